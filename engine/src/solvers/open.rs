//! The open lists of best-first search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::queue::BucketQueue;
use super::standing::{Loss, lower};
use crate::limits::Meter;
use crate::store::Id;
use crate::{Cost, Limit};

/// The states that wait to be expanded. One may wait several times over.
pub(crate) trait Open {
    type Key;

    fn push(&mut self, key: Self::Key, id: Id, meter: &mut Meter<'_>) -> Result<(), Limit>;

    /// Replaces `batch` with up to `most` states that are equally due, and says how far the search
    /// has got. `None` means that none are left.
    fn pop(&mut self, most: usize, batch: &mut Vec<Id>) -> Option<Cost>;
}

impl Open for BucketQueue {
    type Key = Cost;

    #[inline(always)]
    fn push(&mut self, key: Cost, id: Id, meter: &mut Meter<'_>) -> Result<(), Limit> {
        BucketQueue::push(self, key, id, meter)
    }

    #[inline(always)]
    fn pop(&mut self, most: usize, batch: &mut Vec<Id>) -> Option<Cost> {
        BucketQueue::pop(self, most, batch)
    }
}

/// When a state is due, and what can come of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Priority {
    /// The least goes first.
    pub rank: u64,
    pub tie: u64,
    /// No solution through the state has a smaller loss.
    pub bound: Loss,
}

type Queued = Reverse<(Priority, Id)>;

/// How much of the space a round of beam search may cover.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    /// The states kept of each layer.
    pub width: usize,
    /// The layers left.
    pub length: u64,
}

/// An open list in any order, which drops states and remembers what might have come of them.
#[derive(Debug)]
pub(super) struct Heap {
    /// States with a greater bound are dropped.
    pub wanted: Loss,
    due: BinaryHeap<Queued>,
    beam: Option<Beam>,
    /// In a beam: the candidates for the next layer.
    next: Vec<Queued>,
    /// The least bound of the states dropped, and of the last batch.
    dropped: Option<Loss>,
    popped: Option<Loss>,
    /// The layers of a beam so far, or else the batches.
    depth: u64,
}

impl Heap {
    pub fn new(wanted: Loss, beam: Option<Beam>) -> Self {
        let (due, next) = Default::default();
        Self { wanted, due, beam, next, dropped: None, popped: None, depth: 0 }
    }

    /// The least bound of all that was pushed and has not been expanded to the end.
    pub fn unexplored(&self) -> Option<Loss> {
        let waiting = self.due.iter().chain(&self.next).map(|entry| entry.0.0.bound);
        waiting.chain(self.dropped).chain(self.popped).min()
    }

    pub fn free(self, meter: &mut Meter<'_>) {
        meter.memory.free(self.due.into_vec());
        meter.memory.free(self.next);
    }

    fn begin_layer(&mut self, beam: Beam) {
        let kept = if self.depth < beam.length { beam.width } else { 0 };
        if self.next.len() > kept {
            self.next.select_nth_unstable_by_key(kept, |entry| entry.0);
            self.next.drain(kept..).for_each(|entry| lower(&mut self.dropped, entry.0.0.bound));
        }
        let spare = std::mem::take(&mut self.due).into_vec();
        self.due = std::mem::replace(&mut self.next, spare).into();
        self.depth += 1;
    }

    /// Drops unwanted states from the top and, if there turn out to be many, from everywhere.
    fn prune(&mut self) {
        let mut keeps = |&Reverse((Priority { bound, .. }, _)): &Queued| {
            bound <= self.wanted || {
                lower(&mut self.dropped, bound);
                false
            }
        };
        let mut patience = self.due.len() / 64;
        while self.due.peek().is_some_and(|top| !keeps(top)) {
            match patience.checked_sub(1) {
                Some(left) => (patience, _) = (left, self.due.pop()),
                None => self.due.retain(&mut keeps),
            }
        }
    }
}

impl Open for Heap {
    type Key = Priority;

    fn push(&mut self, key: Priority, id: Id, meter: &mut Meter<'_>) -> Result<(), Limit> {
        if key.bound > self.wanted {
            lower(&mut self.dropped, key.bound);
        } else if self.beam.is_some() {
            meter.memory.push(&mut self.next, Reverse((key, id)))?;
        } else {
            if self.due.len() == self.due.capacity() {
                let mut entries = std::mem::take(&mut self.due).into_vec();
                let reserved = meter.memory.reserve(&mut entries, 1);
                self.due = entries.into();
                reserved?;
            }
            self.due.push(Reverse((key, id)));
        }
        Ok(())
    }

    fn pop(&mut self, most: usize, batch: &mut Vec<Id>) -> Option<Cost> {
        batch.clear();
        self.popped = None;
        self.prune();
        if let Some(beam) = self.beam.filter(|_| self.due.is_empty()) {
            self.begin_layer(beam);
            self.prune();
        }
        let rank = self.due.peek()?.0.0.rank;
        while let Some(&Reverse((key, id))) = self.due.peek()
            && batch.len() < most
            && (key.rank == rank || self.beam.is_some())
        {
            lower(&mut self.popped, key.bound);
            batch.push(id);
            self.due.pop();
            self.prune();
        }
        self.depth += u64::from(self.beam.is_none());
        Some(self.depth)
    }
}
