//! A file that a command will write, checked before any work is spent on it.

use std::path::{Path, PathBuf};

use same_file::Handle;
use statewave::Error;
use statewave::files::{check_writable, write_whole};

use crate::signals;

#[derive(Debug)]
pub(crate) struct Output(PathBuf);

impl Output {
    /// Refuses a path that cannot be written, or that is one of `inputs` under any name. Among
    /// those, `-` is standard input.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        // Opening a pipe would disturb it, and a terminal may well be both read and written.
        let file = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let input = |path: &Path| if path == "-" { Handle::stdin().ok() } else { file(path) };
        if let Some(own) = file(path)
            && inputs.iter().filter_map(|path| input(path)).any(|input| input == own)
        {
            let path = path.display();
            return Err(Error::File(format!("cannot write {path}: this command reads that file")));
        }
        signals::deferred(|| check_writable(path)).map(|()| Self(path.to_owned()))
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        self.write_with(|path| write_whole(path, text.as_bytes()))
    }

    pub fn write_with(&self, write: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
        match self.0.metadata() {
            // A pipe waits for its reader.
            Ok(found) if !found.is_file() => signals::interruptible(|| write(&self.0)),
            _ => signals::deferred(|| write(&self.0)),
        }
    }
}
