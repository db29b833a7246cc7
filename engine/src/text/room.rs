use std::fmt::Debug;
use std::path::Path;

use super::Source;
use crate::Error;

/// The limits that reading keeps to, and the other files that it may open. A
/// [`Search`](crate::Search) is one, with the machine's files.
pub trait Room: Debug + Sync {
    /// Fails if a limit is reached, or would be by taking so many more bytes of memory.
    fn check(&self, bytes: u64) -> Result<(), Error>;

    /// Whether there is a file to [open](Self::open).
    fn has(&self, path: &Path) -> bool {
        path.is_file()
    }

    /// Reads a file for [`Reader::open`](super::Reader::open), `within` some limits.
    fn open(&self, path: &Path, within: &dyn Room) -> Result<Source, Error> {
        Source::open_within(path, within)
    }
}

#[derive(Debug)]
pub(super) struct Unlimited;

impl Room for Unlimited {
    fn check(&self, _: u64) -> Result<(), Error> {
        Ok(())
    }
}
