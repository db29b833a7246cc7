use std::fmt::Debug;

use crate::Error;

/// The limits that reading keeps to. A [`Search`](crate::Search) is one.
pub trait Room: Debug + Sync {
    /// Fails if a limit is reached, or would be by taking so many more bytes of memory.
    fn check(&self, bytes: u64) -> Result<(), Error>;
}

#[derive(Debug)]
pub(super) struct Unlimited;

impl Room for Unlimited {
    fn check(&self, _: u64) -> Result<(), Error> {
        Ok(())
    }
}
