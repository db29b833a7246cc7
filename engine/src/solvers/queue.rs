use super::radix::RadixHeap;
use crate::limits::Meter;
use crate::store::Id;
use crate::{Cost, Limit};

/// Keys that the ring of buckets spans: one for each bit of two levels of words.
const RING: usize = 64 * 16;

/// A priority queue whose least key never falls.
///
/// Keys near the least have a bucket each, in a ring, so the usual small costs need no comparisons;
/// with costs of 0 and 1 it is the two-ended queue of 0-1 search. Distant keys wait in a radix heap.
/// Equal keys come out last in, first out, which takes A* straight along a plateau.
#[derive(Debug, Default)]
pub(crate) struct BucketQueue {
    least: Cost,
    buckets: Vec<Vec<Id>>,
    /// A bit for each bucket in use, and one for each of those words that is not zero.
    used: [u64; RING / 64],
    used_words: u16,
    /// Drained buckets, kept for their capacity.
    spare: Vec<Vec<Id>>,
    distant: RadixHeap,
    len: usize,
}

impl BucketQueue {
    pub fn len(&self) -> usize {
        self.len
    }

    /// A key below the least counts as the least.
    #[inline(always)]
    pub fn push(&mut self, key: Cost, id: Id, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let key = key.max(self.least);
        self.len += 1;
        if key - self.least >= RING as Cost {
            return self.distant.push(key, id, &meter.memory);
        }
        let at = key as usize % RING;
        if self.used[at / 64] >> (at % 64) & 1 == 0 {
            self.open(at);
        }
        meter.memory.push(&mut self.buckets[at], id)
    }

    /// The least key in the queue.
    #[inline]
    pub fn peek(&self) -> Option<Cost> {
        match (self.nearest(), self.distant.peek()) {
            (Some(near), Some(distant)) => Some(near.min(distant)),
            (near, distant) => near.or(distant),
        }
    }

    /// Replaces `batch` with up to `most` entries of the least key, and returns that key.
    #[inline]
    pub fn pop(&mut self, most: usize, batch: &mut Vec<Id>) -> Option<Cost> {
        batch.clear();
        self.least = self.peek()?;
        let at = self.least as usize % RING;
        if self.used[at / 64] >> (at % 64) & 1 != 0 {
            let bucket = &mut self.buckets[at];
            batch.extend(bucket.drain(bucket.len().saturating_sub(most)..));
            if bucket.is_empty() {
                self.spare.push(std::mem::take(bucket));
                self.used[at / 64] &= !(1 << (at % 64));
                self.used_words &= !(u16::from(self.used[at / 64] == 0) << (at / 64));
            }
        }
        while batch.len() < most
            && let Some(id) = self.distant.pop(self.least)
        {
            batch.push(id);
        }
        self.len -= batch.len();
        Some(self.least)
    }

    pub fn free(self, meter: &mut Meter<'_>) {
        self.buckets.into_iter().chain(self.spare).for_each(|bucket| meter.memory.free(bucket));
        self.distant.free(&meter.memory);
    }

    /// The least key in the ring.
    #[inline]
    fn nearest(&self) -> Option<Cost> {
        if self.used_words == 0 {
            return None;
        }
        let at = self.least as usize % RING;
        let ahead = match self.used[at / 64] >> (at % 64) {
            0 => {
                let skipped = self.used_words.rotate_right(at as u32 / 64 + 1).trailing_zeros();
                let word = (at / 64 + 1 + skipped as usize) % self.used.len();
                (word * 64 + self.used[word].trailing_zeros() as usize + RING - at) % RING
            }
            rest => rest.trailing_zeros() as usize,
        };
        Some(self.least + ahead as Cost)
    }

    fn open(&mut self, at: usize) {
        if self.buckets.len() <= at {
            self.buckets.resize_with(at + 1, Vec::new);
        }
        self.buckets[at] = self.spare.pop().unwrap_or_default();
        self.used[at / 64] |= 1 << (at % 64);
        self.used_words |= 1 << (at / 64);
    }
}
