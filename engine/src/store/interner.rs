//! The packed and hashed stores: states in an arena, in order of arrival, and an index of them.

use hashbrown::HashTable;

use super::batch::Item;
use super::index::{GROUP, Index, Probed, hash_state};
use super::records::Records;
use super::{Batch, Id, NO_ID};
use crate::limits::Meter;
use crate::space::View;
use crate::{Limit, Problem, State, Store};

#[derive(Debug)]
pub(super) enum Arena<S> {
    States(Vec<S>),
    /// The records, and some state for unpacking to overwrite.
    Packed(Records, Option<S>),
}

impl<S: State> Arena<S> {
    #[inline(always)]
    fn holds(&self, place: usize, batch: &Batch<S>, at: usize) -> bool {
        match self {
            Self::States(states) => states[place] == batch.items[at].state,
            Self::Packed(records, _) => records.equals(place, &batch.records, at),
        }
    }
}

/// Gives each distinct state the next id.
#[derive(Debug)]
pub(crate) struct Interner<S> {
    pub(super) arena: Arena<S>,
    pub(super) index: Index,
    /// The next id.
    len: Id,
    /// The id of the first state in the arena.
    kept: Id,
    /// The id of the first state in the index.
    pub(super) indexed: Id,
    /// The id at which the index is full.
    pub(super) full: Id,
    /// States below this id will not be met again, and whether they may leave the arena too.
    retired: (Id, bool),
}

impl<S: State> Interner<S> {
    /// `width` is that of a packed state, and matters only to the packed store.
    pub fn new(store: Store, width: usize) -> Self {
        let arena = match store {
            Store::Packed => Arena::Packed(Records { bytes: Vec::new(), width }, None),
            _ => Arena::States(Vec::new()),
        };
        let index = match store {
            Store::Hashbrown => Index::Hashbrown(HashTable::new()),
            _ => Index::Probed(Probed::default()),
        };
        Self { arena, index, len: 0, kept: 0, indexed: 0, full: 0, retired: (0, false) }
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The state of an id, unpacked into `scratch` if need be.
    #[inline(always)]
    pub fn state<'a, P: Problem<State = S>>(
        &'a self,
        view: View<'_, P>,
        id: Id,
        scratch: &'a mut Option<S>,
    ) -> &'a S {
        let place = (id - self.kept) as usize;
        match &self.arena {
            Arena::States(states) => &states[place],
            Arena::Packed(records, sample) => {
                let sample = || sample.clone().expect("the first state stored is kept as a sample");
                let state = scratch.get_or_insert_with(sample);
                view.unpack(records.get(place), state);
                state
            }
        }
    }

    /// Lets the index forget the states below `id` when it is next full, and with `discard` the
    /// arena too.
    pub fn retire(&mut self, id: Id, discard: bool) {
        self.retired = (id, discard);
    }

    /// The place in the arena of the first state in the index.
    #[inline(always)]
    pub(super) fn skipped(&self) -> usize {
        (self.indexed - self.kept) as usize
    }

    /// The id of a batch's state, if it has one.
    pub fn find(&self, batch: &Batch<S>, at: usize) -> Option<Id> {
        let matches = |number| self.arena.holds(self.skipped() + number as usize, batch, at);
        self.index.find(batch.items[at].hash, matches).map(|number| self.indexed + number)
    }

    /// Gives ids, in order, to the states of a batch that have none yet. Only those that turn out
    /// to be new stay pending.
    #[inline(never)]
    pub fn commit(&mut self, batch: &mut Batch<S>, meter: &mut Meter<'_>) -> Result<(), Limit> {
        const AHEAD: usize = 16;
        let mut new = 0;
        for next in 0..batch.pending.len() {
            // A long batch comes from another thread, whose prefetches are of no use here.
            if batch.pending.len() > 16 * AHEAD
                && let Some(&later) = batch.pending.get(next + AHEAD)
            {
                self.index.prefetch(batch.items[later as usize].hash);
                meter.tick()?;
            }
            if self.len == self.full {
                self.rebuild(meter)?;
            }
            let (at, number) = (batch.pending[next] as usize, self.len - self.indexed);
            let Item { hash, vacancy, .. } = batch.items[at];
            let is_filled =
                batch.glanced_at == Some(self.full) && self.index.fill(vacancy, hash, number);
            let found = if is_filled { None } else { self.find_or_add(batch, at) };
            batch.items[at].edge.to = found.map_or(self.len, |number| self.indexed + number);
            if found.is_none() {
                self.append(batch, at, meter)?;
                batch.pending[new] = at as u32;
                new += 1;
            }
        }
        batch.pending.truncate(new);
        Ok(())
    }

    #[inline(never)]
    fn find_or_add(&mut self, batch: &Batch<S>, at: usize) -> Option<u32> {
        let (skipped, new) = (self.skipped(), self.len - self.indexed);
        let matches = |number| self.arena.holds(skipped + number as usize, batch, at);
        self.index.find_or_add(batch.items[at].hash, new, matches)
    }

    #[inline(always)]
    fn append(&mut self, batch: &Batch<S>, at: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let state = &batch.items[at].state;
        match &mut self.arena {
            Arena::States(states) => meter.push(states, state.clone())?,
            Arena::Packed(records, sample) => {
                let place = (self.len - self.kept) as usize;
                let end = (place + 1) * records.width + Records::SPARE;
                let more = end.saturating_sub(records.bytes.len());
                meter.reserve(&mut records.bytes, more)?;
                records.copy(place, &batch.records, at);
                sample.get_or_insert_with(|| state.clone());
            }
        }
        self.len += 1;
        Ok(())
    }

    #[cold]
    fn rebuild(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let (first, discard) = self.retired;
        if discard {
            let gone = (first - self.kept) as usize;
            match &mut self.arena {
                Arena::States(states) => drop(states.drain(..gone)),
                Arena::Packed(records, _) => drop(records.bytes.drain(..gone * records.width)),
            }
            self.kept = first;
        }
        let live = (self.len - first) as usize;
        // While a table fits the cache, spare room is cheap and makes rebuilding rare.
        let wanted = if live < 1 << 15 { live * 4 } else { live * 2 };
        let bits = (6..32).find(|&bits| Index::capacity(bits) >= wanted).unwrap_or(32);
        let full = (first as usize + Index::capacity(bits)).min(NO_ID as usize) as Id;
        if full <= self.len {
            return Err(Limit::States);
        }
        self.index.reset(bits, meter)?;
        self.indexed = first;
        let skipped = (first - self.kept) as usize;
        let mut hashes = [0; GROUP];
        for start in (0..live).step_by(GROUP) {
            meter.tick()?;
            let len = GROUP.min(live - start);
            for (hash, place) in hashes[..len].iter_mut().zip(skipped + start..) {
                *hash = match &self.arena {
                    Arena::States(states) => hash_state(&states[place]),
                    Arena::Packed(records, _) => records.hash(place),
                };
                self.index.prefetch(*hash);
            }
            self.index.add(&hashes, len, start as u32);
        }
        self.full = full;
        Ok(())
    }
}
