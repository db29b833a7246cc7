//! The queue of the packed and hashed stores.

use std::ops::Range;

use super::order::Discovery;
use super::{Keep, Queue, VisitBatch};
use crate::limits::{Memory, Meter, Watch};
use crate::space::{Flood, FloodQueue, Front, Worker, Workers};
use crate::store::{Batch, Candidates, Id, Interner, NO_ID, SHARDS, Selection};
use crate::{Error, Limit};

/// A layer this wide moves the search into shards, unless it is a small part of all that is held.
const WIDE: u64 = 1 << 14;
/// An index of no more states stays in the last cache. Layers of up to `WIDE / 4` then meet again
/// mostly what is in the nearer ones, and need no batches to hide their misses.
const CACHED: u64 = 1 << 18;
/// A layer narrower than this is too short a batch to hide them.
const NARROW: u64 = 16;

/// A search begins in one interner. Once it is wide, what can still be met again is copied into
/// shards, which take all later states.
pub(super) struct InternedQueue {
    /// Shard 0 of the order.
    first: Shard,
    shards: Vec<Shard>,
    order: Discovery,
    keep: Keep,
    /// Whether a state's successors all lie within one layer of it.
    is_undoable: bool,
    /// Sorting into shards copies and hashes every successor once more, which with heavy states
    /// costs all that a second thread gains.
    may_shard: bool,
    /// The states before this place have been retired.
    retired: u64,
}

#[repr(align(128))]
struct Shard {
    states: Interner,
    /// If paths are kept, the place of each state's parent, from the first that is no copy.
    parents: Vec<u32>,
    /// The number of states that were copied here.
    copies: Id,
    /// The number of its states that the order has.
    ordered: Id,
}

impl Shard {
    fn new(states: Interner) -> Self {
        Self { states, parents: Vec::new(), copies: 0, ordered: 0 }
    }

    fn add(
        &mut self,
        part: usize,
        slices: &[&Candidates],
        watch: &mut Watch<'_>,
    ) -> Result<(), Limit> {
        let (memory, parents) = (watch.memory, &mut self.parents);
        parents.truncate((self.states.len() - self.copies) as usize);
        slices.iter().try_for_each(|slice| {
            self.states.intern(&slice.keys, slice.part(part), watch, &mut |group| {
                if !slice.parents.is_empty() {
                    memory.reserve(parents, group.new.len())?;
                    parents.extend(group.new.iter().map(|&at| slice.parents[at as usize]));
                }
                Ok(())
            })
        })
    }
}

impl InternedQueue {
    pub fn new(states: Interner, keep: Keep, is_undoable: bool, may_shard: bool) -> Self {
        let (first, order) = (Shard::new(states), Discovery::default());
        Self { first, shards: Vec::new(), order, keep, is_undoable, may_shard, retired: 0 }
    }

    fn numbered(&self, number: usize) -> &Shard {
        number.checked_sub(1).map_or(&self.first, |number| &self.shards[number])
    }

    /// Lets the shards forget the layers that cannot be met again.
    fn retire(&mut self, front: &Front, memory: &Memory) {
        let discards = self.keep == Keep::Nothing;
        if discards && self.is_sharded() && u64::from(self.first.ordered) <= front.start {
            self.first.states.free(memory);
        }
        if self.is_undoable {
            for (shard, ids) in self.order.locate(self.retired..front.previous) {
                let shard = shard.checked_sub(1).map_or(&mut self.first, |at| &mut self.shards[at]);
                shard.states.retire(ids.end, discards);
            }
            self.retired = front.previous;
        }
        if discards {
            self.order.forget(front.previous);
        }
    }

    /// Copies into shards the states that can still be met again.
    fn split(&mut self, workers: &mut Workers<'_>, meter: &mut Meter<'_>) -> Result<(), Error> {
        self.first.states.close(&meter.memory);
        self.shards.resize_with(SHARDS, || Shard::new(self.first.states.shard()));
        let mut sorted = Candidates::like(self.first.states.keys());
        for start in (self.retired as Id..self.first.ordered).step_by(1 << 16) {
            let mut copies = Selection::like(&sorted.keys);
            let ids = start..self.first.ordered.min(start.saturating_add(1 << 16));
            self.first.states.read(ids, |batch| copies.extend(batch, &meter.memory))?;
            let mut copies = Candidates::from(copies);
            sorted.sort_by_hash(&mut copies, 0, &meter.memory)?;
            copies.free(&meter.memory);
            self.add_to_shards(&[&sorted], workers, meter)?;
        }
        sorted.free(&meter.memory);
        self.shards.iter_mut().for_each(|it| [it.copies, it.ordered] = [it.states.len(); 2]);
        Ok(())
    }

    fn add_to_shards(
        &mut self,
        slices: &[&Candidates],
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let is_shared = slices.iter().map(|slice| slice.len()).sum::<usize>() >= 1 << 12;
        let shards = self.shards.iter_mut().enumerate();
        let add = workers.each(is_shared, shards, meter, &|(part, shard), _, watch| {
            Ok(shard.add(part, slices, watch)?)
        });
        add.map(drop)
    }

    /// Puts the shards' new states in the order.
    fn enlist(&mut self, memory: &Memory) -> Result<(), Limit> {
        let skipped = usize::from(self.is_sharded());
        for (number, shard) in
            [&mut self.first].into_iter().chain(&mut self.shards).enumerate().skip(skipped)
        {
            let first = std::mem::replace(&mut shard.ordered, shard.states.len());
            self.order.extend(number, first..shard.ordered, memory)?;
        }
        let is_too_long = self.keeps_parents() && self.len() >= u64::from(NO_ID);
        if is_too_long { Err(Limit::States) } else { Ok(()) }
    }
}

impl Queue for InternedQueue {
    fn len(&self) -> u64 {
        self.order.len()
    }

    fn read(&self, places: Range<u64>, visit: VisitBatch<'_>) -> Result<(), Error> {
        self.order
            .locate(places)
            .try_for_each(|(at, ids)| self.numbered(at).states.read(ids, &mut *visit))
    }

    fn begin(
        &mut self,
        front: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.retire(front, &meter.memory);
        let is_wide = front.end - front.start >= WIDE.max((front.end - self.retired) / 64);
        if is_wide && self.may_shard && !self.is_sharded() {
            self.split(workers, meter)
        } else {
            Ok(())
        }
    }

    fn is_sharded(&self) -> bool {
        !self.shards.is_empty()
    }

    fn footprint(&self) -> u64 {
        (self.len() - self.retired) * 12
    }

    fn keeps_parents(&self) -> bool {
        self.keep == Keep::Paths
    }

    fn add(
        &mut self,
        slices: &[&Candidates],
        _: &Front,
        workers: &mut Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        match self.is_sharded() {
            true => self.add_to_shards(slices, workers, meter)?,
            false => self.first.add(0, slices, &mut meter.watch())?,
        }
        Ok(self.enlist(&meter.memory)?)
    }

    fn open(
        &mut self,
        front: &Front,
        room: usize,
        watch: &mut Watch<'_>,
    ) -> Result<Option<Flood<'_>>, Limit> {
        let live = front.end - if self.is_undoable { front.previous } else { 0 };
        let widest = if live < CACHED { WIDE / 4 } else { NARROW };
        if self.is_sharded() || front.end - front.start >= widest {
            return Ok(None);
        }
        self.retire(front, watch.memory);
        let (keeps_parents, Shard { states, parents, .. }) =
            (self.keeps_parents(), &mut self.first);
        let Some(tail) = states.tail(room, watch)? else { return Ok(None) };
        let len = tail.keys.len();
        if keeps_parents {
            watch.memory.cover(parents, len + tail.room, 0)?;
        }
        let (queue, offset) = (FloodQueue::Interned(tail), self.order.len() - len as u64);
        Ok(Some(Flood::new(queue, parents, offset, len, *front, widest)))
    }

    fn close(&mut self, _: usize, memory: &Memory) -> Result<(), Limit> {
        self.enlist(memory)
    }

    fn trace(
        &self,
        mut place: u64,
        depth: u64,
        _: &mut Worker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Selection, Error> {
        let (mut path, mut ids) = (Selection::like(self.first.states.keys()), Vec::new());
        meter.memory.reserve(&mut ids, depth as usize + 1)?;
        // The states that lie in the first shard, where every path begins, are copied at once.
        for _ in 0..=depth {
            meter.tick()?;
            let (shard, id) = if place < self.first.ordered.into() {
                (0, place as Id)
            } else {
                self.order.at(place)
            };
            let Shard { states, parents, copies, .. } = self.numbered(shard);
            match shard {
                0 => ids.push(id),
                _ => path.extend(Batch { keys: states.keys(), ids: &[id] }, &meter.memory)?,
            }
            place = parents[(id - copies) as usize].into();
        }
        path.extend(Batch { keys: self.first.states.keys(), ids: &ids }, &meter.memory)?;
        path.ids.reverse();
        Ok(path)
    }
}
