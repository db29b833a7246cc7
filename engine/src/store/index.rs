//! Finding a state's place in an arena by its hash.

use hashbrown::HashTable;

use super::zeroed::Zeroed;
use crate::limits::Meter;
use crate::{Limit, sys};

/// A hash table of the numbers from 0 up. It never grows: the interner frees it and builds a
/// larger one from the arena, so that two never exist at once.
#[derive(Debug)]
pub(super) enum Index {
    Probed(Probed),
    Hashbrown(HashTable<u32>),
}

/// Linear probing over 32-bit slots. Unlike hashbrown it can be prefetched, and a probe touches one
/// cache line. The bits that a slot's number does not need hold a part of the hash.
#[derive(Debug, Default)]
pub(super) struct Probed {
    slots: Zeroed,
    /// The number of slots, less one.
    mask: u32,
}

impl Probed {
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((hash >> 32) as u32 & self.mask) as usize
    }

    /// The number that `matches`, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Result<u32, usize> {
        let slots = self.slots.as_chunks().0;
        let mut at = self.home(hash);
        loop {
            let slot = slots.get(at).map_or(0, |&slot| u32::from_ne_bytes(slot));
            if slot == 0 {
                return Err(at);
            }
            if (slot ^ hash as u32) & !self.mask == 0 && matches((slot & self.mask) - 1) {
                return Ok((slot & self.mask) - 1);
            }
            at = (at + 1) & self.mask as usize;
        }
    }
}

impl Index {
    /// How many numbers a table of 2^`bits` slots takes.
    pub fn capacity(bits: u32) -> usize {
        (1 << bits) / 4 * 3
    }

    /// Replaces the table with an empty one of 2^`bits` slots.
    pub fn reset(&mut self, bits: u32, meter: &mut Meter<'_>) -> Result<(), Limit> {
        match self {
            Self::Probed(table) if table.slots.len() == 4 << bits => table.slots.fill(0),
            Self::Probed(table) => {
                table.slots.free(meter);
                table.slots = Zeroed::new(4 << bits, meter)?;
                table.slots.expect_dense_use();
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
        if let Self::Probed(table) = self
            && let Some(slot) = table.slots.get(table.home(hash) * 4)
        {
            sys::prefetch(slot);
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        match self {
            Self::Probed(table) => table.probe(hash, matches).ok(),
            Self::Hashbrown(table) => table.find(hash, |&number| matches(number)).copied(),
        }
    }

    /// Finds a match, or else adds `new`. The caller keeps the table within its capacity, so
    /// hashbrown never asks for the hash of an old entry.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: u32,
        mut matches: impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        match self {
            Self::Probed(table) => match table.probe(hash, matches) {
                Ok(found) => Some(found),
                Err(at) => {
                    let slot = (hash as u32 & !table.mask) | (new + 1);
                    table.slots.as_chunks_mut().0[at] = slot.to_ne_bytes();
                    None
                }
            },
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
