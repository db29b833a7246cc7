//! The packed and hashed stores: states in an arena, in order of arrival, and an index of them.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::{needs_drop, swap};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::index::{Index, Probed};
use super::{Id, NO_ID};
use crate::limits::Meter;
use crate::space::{Edge, StrayRank, View};
use crate::{Cost, Limit, Problem, State, Store};

const HASHER: FixedState = FixedState::with_seed(0x5747_e3a7_e000_0001);

#[inline(always)]
fn finish(hasher: impl Hasher) -> u64 {
    // The index takes slots from the high half, which one more multiplication mixes well.
    hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
pub(crate) fn hash_state(state: &impl Hash) -> u64 {
    let mut hasher = HASHER.build_hasher();
    state.hash(&mut hasher);
    finish(hasher)
}

/// Packed states laid end to end. They are read a word at a time, so eight spare bytes follow.
#[derive(Debug, Default)]
pub(crate) struct Records {
    bytes: Vec<u8>,
    width: usize,
}

impl Records {
    const SPARE: usize = 8;

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[u8] {
        &self.bytes[at * self.width..][..self.width]
    }

    #[inline(always)]
    fn word(&self, at: usize, offset: usize) -> u64 {
        let bytes = self.bytes[at * self.width + offset..].first_chunk().unwrap_or(&[0; 8]);
        u64::from_le_bytes(*bytes) & (u64::MAX >> (64 - 8 * (self.width - offset).min(8)))
    }

    #[inline(always)]
    fn hash(&self, at: usize) -> u64 {
        let mut hasher = HASHER.build_hasher();
        hasher.write_u64(self.word(at, 0));
        let mut offset = 8;
        while offset < self.width {
            hasher.write_u64(self.word(at, offset));
            offset += 8;
        }
        finish(hasher)
    }

    #[inline(always)]
    fn equals(&self, at: usize, other: &Self, other_at: usize) -> bool {
        if self.width <= 8 {
            self.word(at, 0) == other.word(other_at, 0)
        } else {
            self.get(at) == other.get(other_at)
        }
    }

    /// The zeroed bytes of the record at `at`, which becomes the last.
    #[inline(always)]
    fn start(&mut self, at: usize) -> &mut [u8] {
        let (start, width) = (at * self.width, self.width);
        if self.bytes.len() < start + width + Self::SPARE {
            let len = (start + width + Self::SPARE + 1024).min(self.bytes.capacity());
            self.bytes.resize(len.max(start + width + Self::SPARE), 0);
        }
        if width <= 8 {
            self.bytes[start..][..8].fill(0);
        } else {
            self.bytes[start..][..width].fill(0);
        }
        &mut self.bytes[start..][..width]
    }

    #[inline(always)]
    fn copy(&mut self, at: usize, from: &Self, from_at: usize) {
        self.start(at);
        if self.width <= 8 {
            let word = from.word(from_at, 0).to_le_bytes();
            self.bytes[at * self.width..][..8].copy_from_slice(&word);
        } else {
            self.bytes[at * self.width..][..self.width].copy_from_slice(from.get(from_at));
        }
    }
}

/// Successors that are hashed, and their slots prefetched, before any is looked up. Its buffers
/// and its states are recycled.
#[derive(Debug)]
pub(crate) struct Batch<S> {
    /// Each move, whose `to` is [`NO_ID`] until it is known, and the hash of its state.
    pub moves: Vec<(Edge, u64)>,
    pub states: Vec<S>,
    records: Records,
    stray: Option<StrayRank>,
}

impl<S> Default for Batch<S> {
    fn default() -> Self {
        Self { moves: Vec::new(), states: Vec::new(), records: Records::default(), stray: None }
    }
}

impl<S: State> Batch<S> {
    /// Adds a canonical state, and may leave another in its place.
    #[inline(always)]
    pub fn push<P: Problem<State = S>>(
        &mut self,
        interner: &Interner<S>,
        view: View<'_, P>,
        (from, cost): (u32, Cost),
        state: &mut S,
    ) {
        let at = self.moves.len();
        let hash = match &interner.arena {
            Arena::States(_) => hash_state(state),
            Arena::Packed(records, _) => self.pack(view, records.width, state),
        };
        interner.index.prefetch(hash);
        self.moves.push((Edge { from, to: NO_ID, cost }, hash));
        match self.states.get_mut(at) {
            Some(slot) if needs_drop::<S>() => swap(slot, state),
            Some(slot) => slot.clone_from(state),
            None => self.states.push(state.clone()),
        }
    }

    #[inline]
    fn pack<P: Problem<State = S>>(&mut self, view: View<'_, P>, width: usize, state: &S) -> u64 {
        self.records.width = width;
        if let Err(stray) = view.pack(state, self.records.start(self.moves.len())) {
            self.stray = Some(stray);
        }
        self.records.hash(self.moves.len())
    }

    /// Reports a state that could not be packed.
    pub fn check(&self) -> Result<(), StrayRank> {
        self.stray.map_or(Ok(()), Err)
    }

    /// Looks up the moves from `start` on. With `only_new`, those that are found are dropped.
    pub fn resolve(&mut self, interner: &Interner<S>, start: usize, only_new: bool) {
        let mut kept = start;
        for at in start..self.moves.len() {
            let found = interner.find(self, at);
            self.moves[at].0.to = found.unwrap_or(NO_ID);
            if found.is_none() || !only_new {
                self.moves[kept] = self.moves[at];
                self.states.swap(kept, at);
                let width = self.records.width;
                if width != 0 {
                    self.records.bytes.copy_within(at * width..(at + 1) * width, kept * width);
                }
                kept += 1;
            }
        }
        self.moves.truncate(kept);
    }
}

#[derive(Debug)]
enum Arena<S> {
    States(Vec<S>),
    /// The records, and some state for unpacking to overwrite.
    Packed(Records, Option<S>),
}

impl<S: State> Arena<S> {
    #[inline(always)]
    fn holds(&self, place: usize, batch: &Batch<S>, at: usize) -> bool {
        match self {
            Self::States(states) => states[place] == batch.states[at],
            Self::Packed(records, _) => records.equals(place, &batch.records, at),
        }
    }
}

/// Gives each distinct state the next id.
#[derive(Debug)]
pub(crate) struct Interner<S> {
    arena: Arena<S>,
    index: Index,
    /// The next id.
    len: Id,
    /// The id of the first state in the arena.
    kept: Id,
    /// The id of the first state in the index.
    indexed: Id,
    /// The id at which the index is full.
    full: Id,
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

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    /// The id of a batch's state, if it has one.
    #[inline(always)]
    pub fn find(&self, batch: &Batch<S>, at: usize) -> Option<Id> {
        let skipped = (self.indexed - self.kept) as usize;
        let matches = |number| self.arena.holds(skipped + number as usize, batch, at);
        self.index.find(batch.moves[at].1, matches).map(|number| self.indexed + number)
    }

    /// The id of a batch's state, and whether it is new.
    #[inline(always)]
    pub fn intern(
        &mut self,
        batch: &Batch<S>,
        at: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(Id, bool), Limit> {
        if self.len == self.full {
            self.rebuild(meter)?;
        }
        let skipped = (self.indexed - self.kept) as usize;
        let matches = |number| self.arena.holds(skipped + number as usize, batch, at);
        let (hash, new) = (batch.moves[at].1, self.len - self.indexed);
        if let Some(number) = self.index.find_or_add(hash, new, matches) {
            return Ok((self.indexed + number, false));
        }
        match &mut self.arena {
            Arena::States(states) => meter.push(states, batch.states[at].clone())?,
            Arena::Packed(records, sample) => {
                let place = (self.len - self.kept) as usize;
                let end = (place + 1) * records.width + Records::SPARE;
                let more = end.saturating_sub(records.bytes.len());
                meter.reserve(&mut records.bytes, more)?;
                records.copy(place, &batch.records, at);
                sample.get_or_insert_with(|| batch.states[at].clone());
            }
        }
        self.len += 1;
        Ok((self.len - 1, true))
    }

    #[cold]
    fn rebuild(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        const AHEAD: usize = 64;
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
        let mut hashes = [0; AHEAD];
        for start in (0..live).step_by(AHEAD) {
            meter.tick()?;
            let hashes = &mut hashes[..AHEAD.min(live - start)];
            for (hash, place) in hashes.iter_mut().zip(skipped + start..) {
                *hash = match &self.arena {
                    Arena::States(states) => hash_state(&states[place]),
                    Arena::Packed(records, _) => records.hash(place),
                };
                self.index.prefetch(*hash);
            }
            for (&hash, number) in hashes.iter().zip(start..) {
                self.index.find_or_add(hash, number as u32, |_| false);
            }
        }
        self.full = full;
        Ok(())
    }
}
