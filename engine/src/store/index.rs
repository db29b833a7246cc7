//! Finding a state's place in an arena by its hash.

pub(super) mod growing;

use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::select_unpredictable;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::zeroed::Zeroed;
use crate::limits::Meter;
use crate::{Limit, sys};

#[inline(always)]
pub(super) fn hasher() -> impl Hasher {
    const HASHER: &FixedState = &FixedState::with_seed(0x5747_e3a7_e000_0001);
    HASHER.build_hasher()
}

#[inline(always)]
pub(super) fn finish(hasher: impl Hasher) -> u64 {
    // The index takes places from the high half, which one more multiplication mixes well.
    hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
pub(crate) fn hash_state(state: &impl Hash) -> u64 {
    let mut hasher = hasher();
    state.hash(&mut hasher);
    finish(hasher)
}

/// A hash table of the numbers from 0 up. It never grows: the interner frees it and builds a
/// larger one from the arena, so that two never exist at once.
#[derive(Debug)]
pub(super) enum Index {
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
pub(super) struct Probed {
    slots: Zeroed,
    /// The number of slots, less one.
    mask: u32,
}

/// Entries that are added together when a table is rebuilt.
pub(super) const GROUP: usize = 64;

pub(super) const NO_VACANCY: u32 = u32::MAX;

type Bucket = [u8; 64];

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    buckets: &'a [Bucket],
    mask: u32,
}

impl Probed {
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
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
    pub fn glance(self, hash: u64) -> (u32, u32) {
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

impl Index {
    /// How many numbers a table of 2^`bits` slots takes.
    pub fn capacity(bits: u32) -> usize {
        (1 << bits) / 8 * 7
    }

    /// Replaces the table with an empty one of 2^`bits` slots.
    pub fn reset(&mut self, bits: u32, meter: &mut Meter<'_>) -> Result<(), Limit> {
        match self {
            Self::Probed(table) if table.slots.len() == 4 << bits => table.slots.fill(0),
            Self::Probed(table) => {
                table.slots.free(meter);
                table.slots = Zeroed::new(4 << bits, meter)?;
                table.slots.expect_dense_use(meter);
                table.mask = u32::MAX >> (32 - bits);
            }
            Self::Hashbrown(table) => {
                meter.release(std::mem::take(table).capacity() / 7 * 8 * 5);
                meter.take(5 << bits)?;
                table.try_reserve(Self::capacity(bits), |_| 0).map_err(|_| Limit::Memory)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        if let Self::Probed(table) = self {
            sys::prefetch(
                table.slots.as_ptr().wrapping_add(table.reader().home(hash) as usize * 4),
            );
        }
    }

    pub fn find(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        match self {
            Self::Probed(table) if table.slots.is_empty() => None,
            Self::Probed(table) => table.reader().probe(hash, matches).ok(),
            Self::Hashbrown(table) => table.find(hash, |&number| matches(number)).copied(),
        }
    }

    /// Adds a number at the vacancy that a [glance](Reader::glance) gave, if it is still vacant. An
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

    /// Adds numbers from `first` up, whose states are not there. The caller keeps the table within its capacity, so
    /// hashbrown never asks for the hash of an old entry.
    #[inline(always)]
    pub fn add(&mut self, hashes: &[u64; GROUP], len: usize, first: u32) {
        let mut vacancies = [NO_VACANCY; GROUP];
        if let Self::Probed(table) = self {
            let table = table.reader();
            vacancies
                .iter_mut()
                .zip(&hashes[..len])
                .for_each(|(vacancy, &hash)| *vacancy = table.vacancy(hash));
        }
        for ((&hash, vacancy), number) in hashes[..len].iter().zip(vacancies).zip(first..) {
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
                let found = table.find(hash, |&number| matches(number)).copied();
                if found.is_none() {
                    table.insert_unique(hash, new, |_| 0);
                }
                found
            }
        }
    }
}
