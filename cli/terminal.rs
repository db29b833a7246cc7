//! The command line as the driver's host.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use statewave::text::{Room, Source};
use statewave::{Cancel, Error, Progress, Search};
use statewave_driver::{Catalog, Driver, Host, Job};

use crate::flags::SearchArgs;
use crate::output::Output;
use crate::{console, signals};

/// The name of standard input among the arguments.
pub(crate) const STDIN: &str = "-";

/// Where a command gets its driver and its files.
pub(crate) struct Terminal {
    pub catalog: Catalog,
    host: Arc<Process>,
}

#[derive(Default)]
struct Process(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// Every file that has been read, which no output may replace.
    inputs: Vec<PathBuf>,
    /// The notes, while they are held back.
    notes: Option<Vec<String>>,
    places: u32,
}

impl Process {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Process {
    fn open(&self, path: &Path, room: &dyn Room) -> Result<Source, Error> {
        self.seen().inputs.push(path.to_owned());
        match path == STDIN {
            true => Source::load_within("<stdin>", std::io::stdin().lock(), room),
            false => Source::open_within(path, room),
        }
    }

    fn interruption(&self) -> Cancel {
        signals::interruption().clone()
    }

    fn progress(&self, progress: &Progress) {
        console::show_progress(progress);
    }

    fn note(&self, note: &str) {
        match &mut self.seen().notes {
            Some(held) => held.push(note.to_owned()),
            None => console::tell_note(note),
        }
    }
}

impl Terminal {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, host: Arc::default() }
    }

    pub fn driver(&self, spec: &Path, flags: &SearchArgs) -> Result<Driver, Error> {
        let driver = Driver::new(self.catalog.find(spec, &*self.host)?, flags.set.clone())?;
        self.host.seen().places = driver.places();
        Ok(driver.options(flags.options()).host(self.host.clone()))
    }

    /// The decimal places of the costs of the latest driver.
    pub fn places(&self) -> u32 {
        self.host.seen().places
    }

    /// Opens a file that is not the puzzle's input.
    pub fn open(&self, path: &Path) -> Result<Source, Error> {
        self.host.open(path, &Search::new())
    }

    /// Reads an input, which is standard input unless it is given.
    pub fn read(
        &self,
        driver: &Driver,
        input: Option<&Path>,
        strict: bool,
    ) -> Result<(Job, Source), Error> {
        let source = driver.open(input.unwrap_or(STDIN.as_ref()))?;
        let job = if strict { driver.read_strictly(&source) } else { driver.read(&source) }?;
        job.files().iter().for_each(|file| self.protect(file));
        Ok((job, source))
    }

    /// Notes that a file is read.
    pub fn protect(&self, input: &Path) {
        self.host.seen().inputs.push(input.to_owned());
    }

    /// A file to write. Ask for it after reading, and before searching.
    pub fn output(&self, path: &Path) -> Result<Output, Error> {
        Output::new(path, &self.host.seen().inputs)
    }

    /// Does `work`, and tells the notes that it gives rise to only afterwards.
    pub fn holding_notes<T>(&self, work: impl FnOnce() -> T) -> T {
        self.host.seen().notes = Some(Vec::new());
        let result = work();
        self.host.seen().notes.take().iter().flatten().for_each(|note| console::tell_note(note));
        result
    }
}
