//! Finding a state's place in an arena by its hash.

pub(super) mod growing;

use std::hint::select_unpredictable;

use hashbrown::HashTable;

use super::GROUP;
use super::zeroed::Zeroed;
use crate::limits::Memory;
use crate::{Limit, sys};

/// A hash table of the numbers from 0 up. It never grows: the interner frees it and builds a
/// larger one from the arena, so that two never exist at once.
#[derive(Debug)]
pub(crate) enum Index {
    Probed(Probed),
    Hashbrown(HashTable<u32>),
}

/// Buckets of sixteen 32-bit slots, each bucket one cache line that is searched at once. Unlike
/// hashbrown's, a probe can be prefetched and needs no second line.
///
/// A slot holds one more than its number, and in the bits left over a part of the hash. An entry
/// takes the first empty slot round its bucket from a place that the hash picks, which keeps false
/// matches few when those bits are; if the bucket is full, it goes to the next.
#[derive(Debug, Default)]
pub(crate) struct Probed {
    slots: Zeroed,
    /// The number of slots, less one.
    mask: u32,
}

pub(super) const NO_VACANCY: u32 = u32::MAX;

type Bucket = [u8; 64];

#[derive(Clone, Copy)]
struct Reader<'a> {
    buckets: &'a [Bucket],
    mask: u32,
}

impl Probed {
    #[inline(always)]
    fn reader(&self) -> Reader<'_> {
        Reader { buckets: self.slots.as_chunks().0, mask: self.mask }
    }

    #[inline(always)]
    fn put(&mut self, place: u32, hash: u64, number: u32) {
        let slot = (hash as u32 & !self.mask) | (number + 1);
        self.slots.as_chunks_mut().0[place as usize] = slot.to_le_bytes();
    }
}

impl Reader<'_> {
    #[inline(always)]
    fn home(self, hash: u64) -> u32 {
        (hash >> 32) as u32 & self.mask
    }

    /// Counting round the bucket from `place`: the slots that may match, and the first empty one,
    /// which is 16 if there is none.
    #[inline(always)]
    fn scan(self, place: u32, hash: u64) -> (u16, u32) {
        let bucket = &self.buckets[place as usize / 16];
        let empty = sys::matching(bucket, u32::MAX, 0).rotate_right(place);
        let tagged =
            sys::matching(bucket, !self.mask, hash as u32 & !self.mask).rotate_right(place);
        (tagged & !empty & empty.wrapping_sub(1), empty.trailing_zeros())
    }

    #[inline(always)]
    fn round(place: u32, steps: u32) -> u32 {
        (place & !15) | (place.wrapping_add(steps) & 15)
    }

    #[inline(always)]
    fn number(self, place: u32) -> u32 {
        let slot = self.buckets[place as usize / 16].as_chunks().0[place as usize % 16];
        (u32::from_le_bytes(slot) & self.mask).wrapping_sub(1)
    }

    /// Looks at one bucket, without a branch. Returns the first number that may match, or else 0;
    /// and, if surely none does, the vacancy where the entry belongs.
    #[inline(always)]
    fn glance(self, hash: u64) -> (u32, u32) {
        let place = self.home(hash);
        let (candidates, empty) = self.scan(place, hash);
        // A full bucket will send the full search on to the next.
        sys::prefetch(
            self.buckets.as_ptr().wrapping_add((place / 16 + empty / 16) as usize).cast(),
        );
        let first = self.number(Self::round(place, candidates.trailing_zeros()));
        let is_vacant = u32::from(candidates) + empty / 16 < 1;
        (
            select_unpredictable(candidates > 0, first, 0),
            select_unpredictable(is_vacant, Self::round(place, empty), NO_VACANCY),
        )
    }

    /// Where an entry that is known to be new belongs, unless its bucket is full.
    #[inline(always)]
    fn vacancy(self, hash: u64) -> u32 {
        let (_, empty) = self.scan(self.home(hash), hash);
        if empty < 16 { Self::round(self.home(hash), empty) } else { NO_VACANCY }
    }

    /// The number that `matches`, or else the empty place where it belongs.
    #[inline(always)]
    fn probe(self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Result<u32, u32> {
        let mut place = self.home(hash);
        loop {
            let (mut candidates, empty) = self.scan(place, hash);
            while candidates != 0 {
                let number = self.number(Self::round(place, candidates.trailing_zeros()));
                if matches(number) {
                    return Ok(number);
                }
                candidates &= candidates - 1;
            }
            if empty < 16 {
                return Err(Self::round(place, empty));
            }
            place = place.wrapping_add(16) & self.mask;
        }
    }
}

/// The hash as hashbrown wants it. It takes its places from the lowest bits, which within one shard
/// are all the same.
#[inline(always)]
fn for_hashbrown(hash: u64) -> u64 {
    hash.rotate_left(32)
}

impl Index {
    pub fn new(uses_hashbrown: bool) -> Self {
        match uses_hashbrown {
            true => Self::Hashbrown(HashTable::new()),
            false => Self::Probed(Probed::default()),
        }
    }

    /// How many numbers a table of 2^`bits` slots takes.
    pub fn capacity(bits: u32) -> usize {
        usize::try_from((1u64 << bits) / 8 * 7).unwrap_or(usize::MAX)
    }

    /// Replaces the table with an empty one of 2^`bits` slots.
    pub fn reset(&mut self, bits: u32, memory: &Memory) -> Result<(), Limit> {
        let size = |slot: u64| usize::try_from(slot << bits).map_err(|_| Limit::Memory);
        if let Self::Probed(table) = self
            && table.slots.len() == size(4)?
        {
            table.slots.fill(0);
            return Ok(());
        }
        self.free(memory);
        match self {
            Self::Probed(table) => {
                table.slots = Zeroed::new(size(4)?, memory)?;
                table.slots.expect_dense_use(memory);
                table.mask = u32::MAX >> (32 - bits);
            }
            Self::Hashbrown(table) => {
                memory.take(size(5)?)?;
                table.try_reserve(Self::capacity(bits), |_| 0).map_err(|_| Limit::Memory)?;
            }
        }
        Ok(())
    }

    pub fn free(&mut self, memory: &Memory) {
        match self {
            Self::Probed(table) => table.slots.free(memory),
            Self::Hashbrown(table) => memory.release(std::mem::take(table).capacity() / 7 * 8 * 5),
        }
    }

    /// Starts loading the buckets of some hashes.
    #[inline(always)]
    pub fn prefetch_all(&self, hashes: &[u64]) {
        if let Self::Probed(table) = self {
            let (slots, table) = (table.slots.as_ptr(), table.reader());
            for &hash in hashes {
                sys::prefetch(slots.wrapping_add(table.home(hash) as usize * 4));
            }
        }
    }

    /// For each hash, gives the first number that may match, or else 0; and perhaps, if surely none
    /// does, the vacancy where it belongs.
    #[inline(always)]
    pub fn glance(&self, hashes: &[u64], numbers: &mut [u32], vacancies: &mut [u32]) {
        let glances = hashes.iter().zip(numbers.iter_mut().zip(vacancies));
        match self {
            Self::Probed(table) => {
                let table = table.reader();
                glances.for_each(|(&hash, (number, vacancy))| {
                    (*number, *vacancy) = table.glance(hash)
                });
            }
            Self::Hashbrown(table) => glances.for_each(|(&hash, (number, _))| {
                *number = table.find(for_hashbrown(hash), |_| true).map_or(0, |&number| number);
            }),
        }
    }

    pub fn find(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        match self {
            Self::Probed(table) if table.slots.is_empty() => None,
            Self::Probed(table) => table.reader().probe(hash, matches).ok(),
            Self::Hashbrown(table) => {
                table.find(for_hashbrown(hash), |&number| matches(number)).copied()
            }
        }
    }

    /// Adds a number at the vacancy that a [glance](Self::glance) gave, if it is still vacant. An
    /// equal state added since would have taken that very place.
    #[inline(always)]
    pub fn fill(&mut self, vacancy: u32, hash: u64, number: u32) -> bool {
        let Self::Probed(table) = self else { return false };
        if vacancy == NO_VACANCY || table.slots.as_chunks().0[vacancy as usize] != [0; 4] {
            return false;
        }
        table.put(vacancy, hash, number);
        true
    }

    /// Adds a group of numbers from `first` up, whose states are not there. The caller keeps the
    /// table within its capacity, so hashbrown never asks for the hash of an old entry.
    #[inline(always)]
    pub fn add(&mut self, hashes: &[u64], first: u32) {
        let mut vacancies = [NO_VACANCY; GROUP];
        if let Self::Probed(table) = self {
            let table = table.reader();
            vacancies
                .iter_mut()
                .zip(hashes)
                .for_each(|(vacancy, &hash)| *vacancy = table.vacancy(hash));
        }
        for ((&hash, vacancy), number) in hashes.iter().zip(vacancies).zip(first..) {
            if !self.fill(vacancy, hash, number) {
                self.find_or_add(hash, number, |_| false);
            }
        }
    }

    /// Finds a match, or else adds `new`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: u32,
        mut matches: impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        match self {
            Self::Probed(table) => table
                .reader()
                .probe(hash, matches)
                .map_err(|place| table.put(place, hash, new))
                .ok(),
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
