//! All that the driver asks of the program around it.

use std::fmt;
use std::path::Path;

use statewave::text::{Room, Source};
use statewave::{Cancel, Error, Progress, Search};

/// The program that a [`Driver`](crate::Driver) runs in. Every method has a default.
///
/// Saved tables and layers on disk are always the machine's own files, which are used only where the
/// options name them. The clock is the platform's.
pub trait Host: Send + Sync {
    /// Whether there is anything to [open](Self::open), where a name has more than one meaning.
    fn has(&self, path: &Path) -> bool {
        path.exists()
    }

    /// Reads a spec, an input, or a file that an input names.
    ///
    /// # Errors
    /// As [`Source::open_within`].
    fn open(&self, path: &Path, room: &dyn Room) -> Result<Source, Error> {
        Source::open_within(path, room)
    }

    /// The flag that stops all work, which is asked for as each instance starts. The driver raises
    /// it too, to stop the other instances when a receiver fails.
    fn interruption(&self) -> Cancel {
        Cancel::new()
    }

    /// The most memory that the process may hold during an instance, given the user's limit. A host
    /// may add what it holds for itself, or set a limit where the user has none.
    fn memory_limit(&self, asked: Option<u64>) -> Option<u64> {
        asked
    }

    /// Hears of a running search, about ten times a second.
    fn progress(&self, progress: &Progress) {
        let _ = progress;
    }

    /// Hears something that the user should know, but that is no result.
    fn note(&self, note: &str) {
        let _ = note;
    }
}

/// The host that reads the machine's files, never interrupts, and listens to nothing.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

impl Host for Plain {}

/// What an input is read within: the limits of a search, and the files of a host.
pub(crate) struct Hosted<'a>(pub &'a Search, pub &'a dyn Host);

impl Room for Hosted<'_> {
    fn check(&self, bytes: u64) -> Result<(), Error> {
        self.0.check(bytes)
    }

    /// A user may give a pipe, but an input cannot name one, nor a device or a folder.
    fn has(&self, path: &Path) -> bool {
        self.1.has(path) && path.metadata().map_or(true, |found| found.is_file())
    }

    fn open(&self, path: &Path, within: &dyn Room) -> Result<Source, Error> {
        self.1.open(path, within)
    }
}

impl fmt::Debug for Hosted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
