use super::buckets::Buckets;
use super::{Groups, Hasher};
use crate::store::Id;
use crate::sys;

/// Buckets at first: a search of a few dozen states never grows.
const FIRST: usize = 8;
/// Up to this many it grows fourfold, since time counts for more than memory.
const SMALL: usize = 1 << 9;
/// From this many on it is worth large pages.
const LARGE: usize = 1 << 15;
/// The numbers for each bucket.
const LOAD: usize = 8;

/// The index, for a search that has no limits to heed. Its owner keeps the states, and calls
/// [`grow`](Self::grow) when they number [`capacity`](Self::capacity).
#[derive(Debug)]
pub(crate) struct GrowingIndex(Buckets);

impl GrowingIndex {
    pub fn new() -> Self {
        Self::of(FIRST)
    }

    fn of(len: usize) -> Self {
        let mut buckets = Buckets::new(len).expect("out of memory");
        if len >= LARGE {
            sys::prefer_large_pages(buckets.bytes().as_ptr(), buckets.bytes().len());
        }
        Self(buckets)
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.0.len() * LOAD
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        self.0.prefetch(hash);
    }

    pub fn find(&self, hash: u64, matches: impl FnMut(Id) -> bool) -> Option<Id> {
        self.0.find(hash, matches)
    }

    /// Finds a match, or else adds `new`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: Id,
        matches: impl FnMut(Id) -> bool,
    ) -> Option<Id> {
        self.0.table().find_or_add(hash, new, matches)
    }

    /// Enlarges a full index.
    pub fn grow(&mut self, hash: Hasher<'_>) {
        let (mut groups, len) =
            (Groups::new(0..self.capacity()), std::mem::take(&mut self.0).len());
        assert!(
            len * LOAD <= Id::MAX as usize / 2,
            "the search has more states than 32 bits can number"
        );
        *self = Self::of(len * if len < SMALL { 4 } else { 2 });
        while let Some(group) = groups.next(hash) {
            self.0.table().add(group.hashes, group.ahead, group.first as Id);
        }
    }
}
