//! Finding a state's place in a list by its hash.

mod buckets;
mod growing;

pub(crate) use buckets::BucketsMut;
pub(super) use buckets::NO_VACANCY;
pub(crate) use growing::GrowingIndex;

use std::ops::Range;

use hashbrown::HashTable;

use super::{GROUP, Id};
use crate::Limit;
use crate::limits::Memory;
use buckets::Buckets;

/// How far ahead of a look-up its bucket is asked for. Most look-ups may be of recent states, so it
/// takes this many to keep a dozen misses under way.
const AHEAD: usize = 48;

/// Writes the hashes of the states from some place on.
pub(crate) type Hasher<'a> = &'a dyn Fn(usize, &mut [u64]);

/// The hashes of some states a group at a time, each with those a little later.
pub(super) struct Groups {
    hashes: [u64; GROUP + AHEAD],
    rest: Range<usize>,
    is_first: bool,
}

/// The hashes of the states from `first` on, and as many of later states, to prefetch.
pub(super) struct Group<'a> {
    pub first: usize,
    pub hashes: &'a [u64],
    /// Those at the start that no earlier group has prefetched.
    unfetched: &'a [u64],
    ahead: &'a [u64],
}

impl Groups {
    #[inline(always)]
    pub fn new(places: Range<usize>) -> Self {
        Self { hashes: [0; GROUP + AHEAD], rest: places, is_first: true }
    }

    #[inline(always)]
    pub fn next(&mut self, hash: Hasher<'_>) -> Option<Group<'_>> {
        let (first, len) = (self.rest.start, self.rest.len());
        let known = if std::mem::take(&mut self.is_first) { 0 } else { AHEAD };
        if known > 0 && len > 0 {
            self.hashes.copy_within(GROUP.., 0);
        }
        if len > known {
            hash(first + known, &mut self.hashes[known..len.min(GROUP + AHEAD)]);
        }
        self.rest.start += len.min(GROUP);
        let (hashes, ahead) = (&self.hashes[..len.min(GROUP)], &self.hashes[AHEAD..]);
        let unfetched = &hashes[..len.min(AHEAD - known)];
        (len > 0).then_some(Group { first, hashes, unfetched, ahead })
    }
}

/// A hash table of the numbers from 0 up. It never grows: its owner frees it and builds a larger
/// one from the states, so that two never exist at once.
#[derive(Debug)]
pub(super) enum Index {
    Own(Buckets),
    Hashbrown(HashTable<Id>),
}

/// The hash as hashbrown wants it. It takes its places from the lowest bits, which within one shard
/// are all the same.
#[inline(always)]
fn for_hashbrown(hash: u64) -> u64 {
    hash.rotate_left(32)
}

impl Index {
    /// The most numbers for each bucket. Beyond that, too many overflow into the next.
    const LOAD: usize = 10;

    pub fn new(uses_hashbrown: bool) -> Self {
        match uses_hashbrown {
            true => Self::Hashbrown(HashTable::new()),
            false => Self::Own(Buckets::default()),
        }
    }

    /// Replaces the table with an empty one for at least so many numbers, and returns how many it
    /// takes.
    pub fn reset(&mut self, least: usize, memory: &Memory) -> Result<usize, Limit> {
        let len = least.div_ceil(Self::LOAD).next_power_of_two();
        match self {
            Self::Own(buckets) if buckets.len() == len => buckets.bytes().fill(0),
            Self::Own(buckets) => {
                std::mem::take(buckets).bytes().free(memory);
                memory.take(Buckets::size(len))?;
                *buckets = Buckets::new(len)?;
                buckets.bytes().expect_dense_use(memory);
            }
            Self::Hashbrown(_) => {
                self.free(memory);
                let (slots, mut table) =
                    (least.div_ceil(7).next_power_of_two() * 8, HashTable::new());
                memory.take(slots.saturating_mul(5))?;
                table.try_reserve(slots / 8 * 7, |_| 0).map_err(|_| Limit::Memory)?;
                *self = Self::Hashbrown(table);
                return Ok(slots / 8 * 7);
            }
        }
        Ok(len * Self::LOAD)
    }

    pub fn free(&mut self, memory: &Memory) {
        match self {
            Self::Own(buckets) => std::mem::take(buckets).bytes().free(memory),
            Self::Hashbrown(table) => memory.release(std::mem::take(table).capacity() / 7 * 8 * 5),
        }
    }

    pub fn find(&self, hash: u64, mut matches: impl FnMut(Id) -> bool) -> Option<Id> {
        match self {
            Self::Own(buckets) => buckets.find(hash, matches),
            Self::Hashbrown(table) => table.find(for_hashbrown(hash), |&it| matches(it)).copied(),
        }
    }

    /// For each of a group, gives the first number that may match, or else any; and perhaps, if
    /// surely none does, the vacancy where it belongs.
    #[inline(always)]
    pub fn glance(&mut self, group: &Group<'_>, numbers: &mut [Id], vacancies: &mut [u8]) {
        let glances = group.hashes.iter().zip(numbers.iter_mut().zip(vacancies));
        match self {
            Self::Own(buckets) => {
                let table = buckets.table();
                group.unfetched.iter().for_each(|&hash| table.prefetch(hash));
                for ((&hash, (number, vacancy)), &later) in glances.zip(group.ahead) {
                    table.prefetch(later);
                    (*number, *vacancy) = table.glance(hash);
                }
            }
            Self::Hashbrown(table) => glances.for_each(|(&hash, (number, _))| {
                *number = table.find(for_hashbrown(hash), |_| true).map_or(0, |&number| number);
            }),
        }
    }

    /// Adds a group of numbers from `first` up, whose states are not there. The caller keeps the
    /// table within its capacity, so hashbrown never asks for the hash of an old entry.
    pub fn add(&mut self, group: &Group<'_>, first: Id) {
        match self {
            Self::Own(buckets) => buckets.table().add(group.hashes, group.ahead, first),
            Self::Hashbrown(table) => {
                group.hashes.iter().zip(first..).for_each(|(&hash, number)| {
                    table.insert_unique(for_hashbrown(hash), number, |_| 0);
                })
            }
        }
    }

    /// Opens the table for the states that a glance has left in doubt.
    #[inline(always)]
    pub fn adder(&mut self) -> Adder<'_> {
        match self {
            Self::Own(buckets) => Adder::Own(buckets.table()),
            Self::Hashbrown(table) => Adder::Hashbrown(table),
        }
    }
}

pub(super) enum Adder<'a> {
    Own(BucketsMut<'a>),
    Hashbrown(&'a mut HashTable<Id>),
}

impl Adder<'_> {
    /// Adds `new` at the vacancy that a glance gave, and tells whether it could.
    #[inline(always)]
    pub fn fill(&mut self, vacancy: u8, hash: u64, new: Id) -> bool {
        let Self::Own(table) = self else { return false };
        table.fill(vacancy, hash, new)
    }

    /// Finds a match, or else adds `new`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: Id,
        mut matches: impl FnMut(Id) -> bool,
    ) -> Option<Id> {
        match self {
            Self::Own(table) => table.find_or_add(hash, new, matches),
            Self::Hashbrown(table) => {
                let found = table.find(for_hashbrown(hash), |&number| matches(number)).copied();
                if found.is_none() {
                    table.insert_unique(for_hashbrown(hash), new, |_| 0);
                }
                found
            }
        }
    }
}
