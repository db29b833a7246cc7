//! The hash table proper: buckets of one cache line, each searched with one comparison. Unlike
//! hashbrown's, a probe can be prefetched and needs no second line.
//!
//! A bucket has a byte of the hash of each of its twelve entries, their count, and their numbers. An
//! entry goes to the end of the bucket that its hash picks or, if that is full, to the next.

use crate::store::Id;
use crate::store::zeroed::Zeroed;
use crate::{Limit, sys};

const LINE: usize = 64;
const SLOTS: u32 = 12;
/// The place of the count, and that of the numbers in words.
const COUNT: usize = 12;
const NUMBERS: usize = 4;

/// What a [glance](Table::glance) gives where it cannot tell that an entry is new.
pub(in crate::store) const NO_VACANCY: u8 = u8::MAX;

type Bucket = [u8; LINE];

/// The memory of a table.
#[derive(Debug, Default)]
pub(crate) struct Buckets {
    bytes: Zeroed,
    /// The bytes before the first cache line.
    skipped: usize,
    /// A power of two, or 0.
    len: usize,
}

impl Buckets {
    /// The bytes that so many buckets take.
    pub(super) fn size(len: usize) -> usize {
        (len + 1).saturating_mul(LINE)
    }

    /// So many empty buckets.
    pub(super) fn new(len: usize) -> Result<Self, Limit> {
        let bytes = Zeroed::for_dense_use(Self::size(len))?;
        Ok(Self { skipped: bytes.as_ptr().addr().wrapping_neg() % LINE, bytes, len })
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn bytes(&mut self) -> &mut Zeroed {
        &mut self.bytes
    }

    #[inline(always)]
    pub fn table(&mut self) -> BucketsMut<'_> {
        BucketsMut(self.bytes[self.skipped..][..self.len * LINE].as_chunks_mut().0)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        sys::prefetch(self.bytes.as_ptr().wrapping_add(self.skipped + home(hash, self.len) * LINE));
    }

    pub(super) fn find(&self, hash: u64, matches: impl FnMut(Id) -> bool) -> Option<Id> {
        let buckets = self.bytes[self.skipped..][..self.len * LINE].as_chunks().0;
        if buckets.is_empty() { None } else { probe(buckets, hash, matches).ok() }
    }
}

#[inline(always)]
fn home(hash: u64, buckets: usize) -> usize {
    (hash >> 32) as usize & buckets.wrapping_sub(1)
}

/// Never 0, which marks an empty slot.
#[inline(always)]
fn tag(hash: u64) -> u8 {
    ((hash >> 24) as u8).max(1)
}

/// A bit for each slot that may match.
#[inline(always)]
fn candidates(bucket: &Bucket, hash: u64) -> u32 {
    u32::from(sys::matching(&bucket.as_chunks().0[0], tag(hash))) % (1 << SLOTS)
}

#[inline(always)]
fn number(bucket: &Bucket, slot: u32) -> Id {
    Id::from_ne_bytes(bucket.as_chunks().0[(NUMBERS + slot as usize) % 16])
}

#[inline(always)]
fn has_room(bucket: &Bucket) -> bool {
    u32::from(bucket[COUNT]) < SLOTS
}

#[inline(always)]
fn append(bucket: &mut Bucket, hash: u64, number: Id) {
    let slot = usize::from(bucket[COUNT]) % 16;
    bucket.as_chunks_mut().0[(NUMBERS + slot) % 16] = number.to_ne_bytes();
    (bucket[slot], bucket[COUNT]) = (tag(hash), slot as u8 + 1);
}

/// The number that `matches`, or else the bucket where it belongs.
#[inline(always)]
fn probe(buckets: &[Bucket], hash: u64, mut matches: impl FnMut(Id) -> bool) -> Result<Id, usize> {
    let mut place = home(hash, buckets.len());
    loop {
        let bucket = &buckets[place];
        let mut slots = candidates(bucket, hash);
        while slots != 0 {
            let number = number(bucket, slots.trailing_zeros());
            if matches(number) {
                return Ok(number);
            }
            slots &= slots - 1;
        }
        if has_room(bucket) {
            return Err(place);
        }
        place = (place + 1) & (buckets.len() - 1);
    }
}

/// A view of [`Buckets`] that a loop can keep in registers. Its user never lets it become full.
pub(crate) struct BucketsMut<'a>(&'a mut [Bucket]);

impl BucketsMut<'_> {
    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        sys::prefetch(self.0.as_ptr().wrapping_add(home(hash, self.0.len())).cast());
    }

    /// Looks at one bucket, without a branch. Returns the first number that may match, or else
    /// any; and, if surely none does, the vacancy where the entry belongs.
    #[inline(always)]
    pub(super) fn glance(&self, hash: u64) -> (Id, u8) {
        let bucket = &self.0[home(hash, self.0.len())];
        let slots = candidates(bucket, hash);
        // The search will go on in the next bucket if this one is full.
        sys::prefetch(bucket.as_ptr().wrapping_add(usize::from(!has_room(bucket)) * LINE));
        // With no candidate this is the last slot, which is mostly empty, and so gives 0.
        let first = number(bucket, (slots | 1 << (SLOTS - 1)).trailing_zeros());
        (first, std::hint::select_unpredictable(slots > 0, NO_VACANCY, bucket[COUNT]))
    }

    /// Adds a number at the vacancy that a glance gave, if that is still vacant. An equal state
    /// added since would have taken that very place.
    #[inline(always)]
    pub(super) fn fill(&mut self, vacancy: u8, hash: u64, number: Id) -> bool {
        let bucket = &mut self.0[home(hash, self.0.len())];
        let is_vacant = bucket[COUNT] == vacancy && has_room(bucket);
        if is_vacant {
            append(bucket, hash, number);
        }
        is_vacant
    }

    /// Adds numbers from `first` up, whose states are not there, while it starts loading the
    /// buckets `ahead`.
    pub(super) fn add(&mut self, hashes: &[u64], ahead: &[u64], first: Id) {
        for ((&hash, &later), number) in hashes.iter().zip(ahead).zip(first..) {
            self.prefetch(later);
            let mut place = home(hash, self.0.len());
            while !has_room(&self.0[place]) {
                place = (place + 1) & (self.0.len() - 1);
            }
            append(&mut self.0[place], hash, number);
        }
    }

    /// Finds a match, or else adds `new`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        hash: u64,
        new: Id,
        matches: impl FnMut(Id) -> bool,
    ) -> Option<Id> {
        probe(self.0, hash, matches).map_err(|place| append(&mut self.0[place], hash, new)).ok()
    }
}
