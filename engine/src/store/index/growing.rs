use memmap2::MmapMut;

use super::{GROUP, Probed, Reader, Zeroed};
use crate::store::Id;
use crate::sys;

/// Slots at first, as a power of two: a search of a few dozen states never grows.
const FIRST_BITS: u32 = 8;
/// Up to this size it grows fourfold and stays emptier, since time counts for more than memory.
const SMALL_BITS: u32 = 14;
/// From this size on it is worth large pages.
const LARGE_BITS: u32 = 19;

/// The index, for a search that has no limits to heed. Its owner keeps the states, and calls
/// [`grow`](Self::grow) when they number [`capacity`](Self::capacity).
#[derive(Debug)]
pub(crate) struct GrowingIndex {
    table: Probed,
    capacity: usize,
}

impl Reader<'_> {
    #[inline(always)]
    fn slot(self, place: u32) -> u32 {
        u32::from_le_bytes(self.buckets[place as usize / 16].as_chunks().0[place as usize % 16])
    }
}

impl GrowingIndex {
    pub fn new() -> Self {
        Self::of(FIRST_BITS)
    }

    fn of(bits: u32) -> Self {
        let len = 4 << bits;
        let slots = match (bits >= LARGE_BITS).then(|| MmapMut::map_anon(len)) {
            Some(Ok(map)) => {
                sys::prefer_large_pages(map.as_ptr(), len);
                Zeroed::Mapped(map)
            }
            _ => Zeroed::Heap(vec![0; len]),
        };
        let table = Probed { slots, mask: u32::MAX >> (32 - bits) };
        let eighths = match bits {
            ..=SMALL_BITS => 2,
            LARGE_BITS.. => 6,
            _ => 3,
        };
        Self { table, capacity: (1 << (bits - 3)) * eighths }
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        let place = self.table.reader().home(hash) as usize;
        sys::prefetch(self.table.slots.as_ptr().wrapping_add(place * 4));
    }

    pub fn find(&self, hash: u64, matches: impl FnMut(Id) -> bool) -> Option<Id> {
        self.table.reader().probe(hash, matches).ok()
    }

    /// Finds a match, or else adds `new`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: Id,
        mut matches: impl FnMut(Id) -> bool,
    ) -> Option<Id> {
        // Most look-ups end at their first slot, which is quicker to read alone than with its bucket.
        let table = self.table.reader();
        let found = match table.slot(table.home(hash)) {
            0 => Err(table.home(hash)),
            slot if (slot ^ hash as u32) & !table.mask == 0 && matches((slot & table.mask) - 1) => {
                Ok((slot & table.mask) - 1)
            }
            _ => table.probe(hash, matches),
        };
        found.map_err(|place| self.table.put(place, hash, new)).ok()
    }

    /// Enlarges a full index. `hashes` writes those of the states from some place on.
    pub fn grow(&mut self, hashes: &mut dyn FnMut(usize, &mut [u64])) {
        let (len, bits) = (self.capacity, self.table.mask.count_ones());
        assert!(bits < Id::BITS, "the search has more states than 32 bits can number");
        self.table = Probed::default();
        *self = Self::of(bits + if bits < SMALL_BITS { 2 } else { 1 });
        for first in (0..len).step_by(GROUP) {
            let group = &mut [0; GROUP][..GROUP.min(len - first)];
            hashes(first, group);
            group.iter().for_each(|&hash| self.prefetch(hash));
            for (&hash, id) in group.iter().zip(first as Id..) {
                self.find_or_add(hash, id, |_| false);
            }
        }
    }
}
