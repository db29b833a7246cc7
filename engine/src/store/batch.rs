use std::mem::{needs_drop, swap};

use super::index::{Index, NO_VACANCY, hash_state};
use super::interner::Arena;
use super::records::Records;
use super::{Id, Interner, NO_ID, sift};
use crate::space::{Edge, StrayRank, View};
use crate::{Cost, Problem, State};

#[derive(Debug)]
pub(super) struct Item<S> {
    pub state: S,
    pub hash: u64,
    pub edge: Edge,
    /// See [`Reader::glance`](super::index::Reader::glance).
    pub vacancy: u32,
}

/// Successors on their way into an [`Interner`], in three passes so that cache misses overlap: all
/// are hashed and their buckets prefetched; those already stored are recognised; the rest are
/// committed. Its buffers and its states are recycled.
#[derive(Debug)]
pub(crate) struct Batch<S> {
    /// Those from `len` on are spare.
    pub(super) items: Vec<Item<S>>,
    len: usize,
    /// For the packed store, the bytes of each item.
    pub(super) records: Records,
    /// The places of the items that were not recognised.
    pub(super) pending: Vec<u32>,
    /// Tells the index that the vacancies were seen in, if they were, by the id at which it is full.
    pub(super) glanced_at: Option<Id>,
    stray: Option<StrayRank>,
}

impl<S> Default for Batch<S> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            len: 0,
            records: Records::default(),
            pending: Vec::new(),
            glanced_at: None,
            stray: None,
        }
    }
}

impl<S: State> Batch<S> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        (self.len, self.glanced_at) = (0, None);
        self.pending.clear();
    }

    /// Every move, once the batch is committed.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.items[..self.len].iter().map(|item| item.edge)
    }

    /// The moves that found new states, once the batch is committed.
    pub fn new_states(&self) -> impl Iterator<Item = (Edge, &S)> {
        self.pending.iter().map(|&at| &self.items[at as usize]).map(|item| (item.edge, &item.state))
    }

    /// Adds a canonical state, and may leave another in its place.
    #[inline(always)]
    pub fn push<P: Problem<State = S>>(
        &mut self,
        interner: &Interner<S>,
        view: View<'_, P>,
        (from, cost): (u32, Cost),
        state: &mut S,
    ) {
        let hash = match &interner.arena {
            Arena::Packed(records, _) if view.may_pack() => self.pack(view, records.width, state),
            _ => hash_state(state),
        };
        interner.index.prefetch(hash);
        let edge = Edge { from, to: NO_ID, cost };
        match self.items.get_mut(self.len) {
            Some(item) => {
                if needs_drop::<S>() {
                    swap(&mut item.state, state)
                } else {
                    item.state.clone_from(state)
                }
                (item.hash, item.edge) = (hash, edge);
            }
            None => self.lengthen(Item { state: state.clone(), hash, edge, vacancy: NO_VACANCY }),
        }
        self.len += 1;
    }

    /// Makes this a batch of one canonical state, ready to be committed.
    pub fn look_up<P: Problem<State = S>>(
        &mut self,
        interner: &Interner<S>,
        view: View<'_, P>,
        state: &mut S,
    ) -> Result<(), StrayRank> {
        self.clear();
        self.push(interner, view, (0, 0), state);
        self.pending.push(0);
        self.stray.map_or(Ok(()), Err)
    }

    /// Recognises most of the stored states among the items from `first` on, and leaves the rest
    /// pending.
    #[inline(never)]
    pub fn resolve(&mut self, interner: &Interner<S>, first: usize) -> Result<(), StrayRank> {
        let (Index::Probed(table), true) =
            (&interner.index, interner.len() > interner.indexed as usize)
        else {
            self.pending.extend(first as u32..self.len as u32);
            return self.stray.map_or(Ok(()), Err);
        };
        self.glanced_at = Some(interner.full);
        let (table, indexed) = (table.reader(), interner.indexed);
        let (skipped, items) = (interner.skipped(), &mut self.items[first..self.len]);
        for item in &mut *items {
            let likeliest;
            (likeliest, item.vacancy) = table.glance(item.hash);
            item.edge.to = indexed + likeliest;
        }
        let place = |item: &Item<S>| skipped + (item.edge.to - indexed) as usize;
        let postpone = |at| self.pending.push((first + at) as u32);
        match &interner.arena {
            Arena::States(states) => {
                sift(items, |_, item| states[place(item)] != item.state, postpone)
            }
            Arena::Packed(records, _) => {
                sift(
                    items,
                    |at, item| !records.equals(place(item), &self.records, first + at),
                    postpone,
                );
            }
        }
        self.stray.map_or(Ok(()), Err)
    }

    #[cold]
    fn lengthen(&mut self, item: Item<S>) {
        self.items.push(item);
    }

    #[inline]
    fn pack<P: Problem<State = S>>(&mut self, view: View<'_, P>, width: usize, state: &S) -> u64 {
        self.records.width = width;
        if let Err(stray) = view.pack(state, self.records.start(self.len)) {
            self.stray = Some(stray);
        }
        self.records.hash(self.len)
    }
}
