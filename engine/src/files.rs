use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// Writes a file whole or not at all: the bytes go to a new file beside it, which then takes its
/// name. Links are followed and permissions kept. A device or a pipe is written directly.
///
/// # Errors
/// [`Error::File`], with the old file untouched.
pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, bytes)
        .map_err(|error| Error::File(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return File::options().write(true).open(path)?.write_all(bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::metadata(folder)?;
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().make_in(folder, create)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_data()?;
    new.persist(path).map(drop).map_err(|error| error.error)
}
