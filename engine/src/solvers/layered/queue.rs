use std::ops::Range;

use crate::limits::{Memory, Meter, Watch};
use crate::space::{Edge, Flood, Front, Worker, Workers};
use crate::store::{Batch, Candidates, Marks, Selection};
use crate::{Error, Limit};

pub(crate) type VisitBatch<'a> = &'a mut dyn FnMut(Batch<'_>) -> Result<(), Error>;

/// What a queue keeps beyond the layer being expanded and the one being found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Only what it takes to tell new states from old.
    Nothing,
    /// Every state.
    Layers,
    /// What [`Queue::trace`] needs.
    Paths,
}

/// The states of a layered search in order of discovery, each once.
pub(crate) trait Queue: Sync {
    /// The place of the next state.
    fn len(&self) -> u64;

    /// Gives `visit` the states at some places.
    fn read(&self, places: Range<u64>, visit: VisitBatch<'_>) -> Result<(), Error>;

    /// Prepares to find a new layer.
    fn begin(
        &mut self,
        front: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;

    /// Whether it takes this layer's candidates sorted into shards.
    fn is_sharded(&self) -> bool;

    /// The bytes all over which new states are looked up. A round should have enough moves that
    /// each cache line serves several.
    fn footprint(&self) -> u64 {
        0
    }

    fn keeps_parents(&self) -> bool {
        false
    }

    /// Those of the dense store.
    fn marks(&self) -> Option<&Marks> {
        None
    }

    /// Completes `found`, which has the keys of a batch's moves, with whatever else it needs of those
    /// that may lead to new states. The batch begins at the place `first`.
    fn sift(&self, edges: &[Edge], first: u64, found: &mut Candidates) {
        if self.keeps_parents() {
            found.parents.extend(edges.iter().map(|edge| first as u32 + edge.from));
        }
    }

    /// Copies `found` to `sorted`, in the order of its shards.
    fn shard(
        &self,
        found: &mut Candidates,
        sorted: &mut Candidates,
        memory: &Memory,
    ) -> Result<(), Limit> {
        sorted.sort_by_hash(found, 0, memory)
    }

    /// Appends those of a round's candidates that are new, now or at the end of the layer.
    fn add(
        &mut self,
        slices: &[&Candidates],
        front: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;

    /// Lends its end to a flood, with room for at least so many states, if the layer suits one.
    fn open(
        &mut self,
        _: &Front,
        _room: usize,
        _: &mut Watch<'_>,
    ) -> Result<Option<Flood<'_>>, Limit> {
        Ok(None)
    }

    /// Takes in the states that a flood has added, up to the index `len`.
    fn close(&mut self, _len: usize, _: &Memory) -> Result<(), Limit> {
        Ok(())
    }

    /// The states from a seed to the one at a place and depth, if it keeps [`Keep::Paths`].
    fn trace(
        &self,
        _place: u64,
        _depth: u64,
        _: &mut Worker<'_>,
        _: &mut Meter<'_>,
    ) -> Result<Selection, Error> {
        Ok(Selection::default())
    }

    /// Itself, if it outlasts the process.
    #[cfg(any(feature = "cluster", feature = "files"))]
    fn as_durable(&mut self) -> Option<&mut dyn super::Durable> {
        None
    }
}
