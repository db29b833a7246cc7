use std::ops::Range;

use crate::Limit;
use crate::limits::Memory;
use crate::store::Id;

/// The order of discovery of states that lie in several shards, each of which numbers its own.
#[derive(Debug, Default)]
pub(super) struct Discovery {
    runs: Vec<Stretch>,
    /// The last run, which most searches never get beyond.
    last: Stretch,
    len: u64,
}

/// States that follow each other both in the order and in one shard.
#[derive(Clone, Copy, Debug, Default)]
struct Stretch {
    place: u64,
    shard: u32,
    id: Id,
}

impl Discovery {
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Appends some states of a shard.
    pub fn extend(&mut self, shard: usize, ids: Range<Id>, memory: &Memory) -> Result<(), Limit> {
        if !ids.is_empty() && self.ends_in(shard) != Some(ids.start) {
            memory.push(&mut self.runs, self.last)?;
            self.last = Stretch { place: self.len, shard: shard as u32, id: ids.start };
        }
        self.len += ids.len() as u64;
        Ok(())
    }

    /// If the last run is in this shard, the id after it.
    fn ends_in(&self, shard: usize) -> Option<Id> {
        let Stretch { place, id, .. } = self.last;
        (self.last.shard as usize == shard).then(|| id + (self.len - place) as Id)
    }

    /// Whether all the states from a place on are in shard 0.
    pub fn is_unsharded_from(&self, place: u64) -> bool {
        self.last.shard == 0 && self.last.place <= place
    }

    /// The shards and ids of the states at some places.
    pub fn locate(&self, places: Range<u64>) -> impl Iterator<Item = (usize, Range<Id>)> {
        let run = |at: usize| self.runs.get(at).unwrap_or(&self.last);
        let first = match self.last.place <= places.start {
            true => self.runs.len(),
            false => self.runs.partition_point(|run| run.place <= places.start).saturating_sub(1),
        };
        (first..=self.runs.len()).map_while(move |at| {
            let Stretch { place, shard, id } = *run(at);
            let end = if at < self.runs.len() { run(at + 1).place } else { self.len };
            let ids = (places.start.max(place) - place)..places.end.min(end).checked_sub(place)?;
            let ids = id + ids.start as Id..id + ids.end as Id;
            (place < places.end).then_some((shard as usize, ids))
        })
    }

    /// The shard and id of one state.
    pub fn at(&self, place: u64) -> (usize, Id) {
        self.locate(place..place + 1).next().map_or((0, 0), |(shard, ids)| (shard, ids.start))
    }

    /// Forgets the states before a place.
    pub fn forget(&mut self, place: u64) {
        let gone = self.runs.partition_point(|run| run.place <= place).saturating_sub(1);
        self.runs.drain(..gone);
    }
}
