//! The cache of states that the depth-first solvers keep.
//!
//! They keep what they learn about a state in columns, like any solver. When the store is full it is
//! rebuilt with the states in use, and those of the rest that took the most work.

use crate::limits::Meter;
use crate::space::{Graph, Space};
use crate::store::{Column, Id};
use crate::{Error, Limit};

/// The most states to remember, however much room there is.
const MOST: usize = 1 << 25;

#[derive(Debug)]
pub(super) struct Cache {
    /// The binary digits in the number of expansions that each state took.
    efforts: Column,
    /// The states at which it forgets or, while `is_growing`, sees whether there is room for more.
    capacity: usize,
    is_growing: bool,
    room_at_first: u64,
    /// The states held.
    len: usize,
    /// How often it has forgotten.
    pub purges: u64,
}

/// The new ids of the states that were kept.
pub(super) struct Renaming {
    old: Vec<Id>,
    new: Vec<Id>,
}

impl Renaming {
    /// Renames a state, and says whether it was kept.
    pub fn apply(&self, id: &mut Id) -> bool {
        self.old.binary_search(id).map(|at| *id = self.new[at]).is_ok()
    }
}

impl Cache {
    pub fn new(space: &Space<'_>, meter: &Meter<'_>) -> Self {
        // The dense store has its columns whole, so forgetting would save nothing.
        let fixed = if space.is_dense() { Some(usize::MAX) } else { meter.cache_limit };
        Self {
            efforts: Column::default(),
            capacity: fixed.unwrap_or(1 << 12),
            is_growing: fixed.is_none(),
            room_at_first: 0,
            len: 0,
            purges: 0,
        }
    }

    /// Counts a state that it did not hold.
    #[inline]
    pub fn add(&mut self, meter: &mut Meter<'_>) {
        self.len += 1;
        meter.stats.stored = meter.stats.stored.max(self.len as u64);
    }

    #[inline]
    pub fn cover(&mut self, bound: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.efforts.cover(bound, &meter.memory)
    }

    /// Notes that a state's search, which began at so many expansions, is over.
    #[inline]
    pub fn finish(&mut self, id: Id, began: u64, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let digits = u64::BITS - (meter.stats.expanded - began).leading_zeros();
        self.efforts.set(id, self.efforts.get(id).max(digits.into()), &meter.memory)
    }

    /// Doubles the capacity, for a search that cannot advance with less.
    pub fn enlarge(&mut self) {
        self.capacity = self.capacity.saturating_mul(2);
    }

    /// The room is looked at only when the states double, so that a few bytes more or less in the
    /// process seldom change the course of a search.
    #[inline]
    pub fn is_full(&mut self, meter: &Meter<'_>) -> bool {
        if self.len >= self.capacity && self.is_growing {
            let room = meter.memory.budget.room();
            self.room_at_first = self.room_at_first.max(room);
            let used = self.room_at_first - room;
            self.is_growing = self.capacity < MOST && used.saturating_mul(3) < room;
            if self.is_growing {
                self.enlarge();
            }
        }
        self.len >= self.capacity
    }

    /// Forgets all but the states `in_use` and the costliest quarter, here and in `columns`. The
    /// former are renamed.
    #[cold]
    pub fn purge(
        &mut self,
        space: &mut Space<'_>,
        in_use: &mut [&mut Id],
        columns: &mut [&mut Column],
        meter: &mut Meter<'_>,
    ) -> Result<Renaming, Error> {
        let efforts = || (0..self.efforts.len() as Id).map(|id| (id, self.efforts.get(id)));
        let mut counts = [0; u64::BITS as usize + 1];
        efforts().for_each(|(_, effort)| counts[effort as usize] += 1);
        let fits = |&least: &usize| counts[least..].iter().sum::<usize>() <= self.capacity / 4;
        let least = (1..counts.len()).find(fits).unwrap_or(counts.len()) as u64;
        let mut old = Vec::new();
        let costly = efforts().filter(|&(_, effort)| effort >= least).map(|(id, _)| id);
        costly
            .chain(in_use.iter().map(|id| **id))
            .try_for_each(|id| meter.memory.push(&mut old, id))?;
        old.sort();
        old.dedup();

        let held = meter.memory.held();
        let renaming = Renaming { new: space.keep_only(&old, meter)?, old };
        in_use.iter_mut().for_each(|id| _ = renaming.apply(id));
        for column in columns.iter_mut().map(|column| &mut **column).chain([&mut self.efforts]) {
            let mut kept = Column::default();
            kept.cover(space.bound(), &meter.memory)?;
            for (&old, &new) in renaming.old.iter().zip(&renaming.new) {
                kept.set(new, column.get(old), &meter.memory)?;
            }
            *column = kept;
            meter.look()?;
        }
        meter.memory.release(held);
        (self.len, self.purges) = (renaming.old.len(), self.purges + 1);
        self.capacity = self.capacity.max(2 * self.len);
        Ok(renaming)
    }
}
