//! What a search that can be resumed asks of its queue.

use crate::Error;
use crate::limits::Meter;
use crate::space::Workers;

/// The work of one process up to the end of a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Checkpoint {
    pub expanded: u64,
    pub generated: u64,
    pub stored: u64,
}

/// A [`Queue`](super::Queue) that keeps its finished layers for a later run.
pub(crate) trait Durable {
    /// How many layers an earlier run has left.
    fn finished(&self) -> usize;

    /// Takes up so many of those, and drops the rest.
    fn resume(&mut self, layers: usize, meter: &mut Meter<'_>) -> Result<Vec<Checkpoint>, Error>;

    /// Adds the new states of the layer, and records it with the work so far.
    fn finish(
        &mut self,
        work: Checkpoint,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;

    /// Removes all that it has kept.
    fn remove(&mut self) -> Result<(), Error>;
}
