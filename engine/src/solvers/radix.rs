//! A radix heap: a priority queue for keys that are never below the last one taken.
//!
//! A key waits in the bucket of the highest digit in which it differs from that one. Only the first
//! bucket is ever spread out again, so an entry moves a few times, in order, and none is compared
//! with a far place in memory.

use crate::limits::Memory;
use crate::store::Id;
use crate::{Cost, Limit};

const DIGIT_BITS: u32 = 4;
const BUCKETS: usize = (Cost::BITS / DIGIT_BITS) as usize * (1 << DIGIT_BITS);
/// An emptied bucket keeps room for so many entries.
const KEPT: usize = 64;

type Keyed = (Cost, Id);

#[derive(Debug, Default)]
pub(super) struct RadixHeap {
    last: Cost,
    /// Each with its least key. The first holds the keys that equal `last`.
    buckets: Vec<(Cost, Vec<Keyed>)>,
    /// A bit for each bucket in use.
    used: [u64; BUCKETS / 64],
    len: usize,
    /// The entries that have been paid for, at twice their size since buckets grow by doubling.
    room: usize,
}

impl RadixHeap {
    pub fn push(&mut self, key: Cost, id: Id, memory: &Memory) -> Result<(), Limit> {
        if self.len == self.room {
            let more = self.room / 4 + KEPT;
            memory.take(2 * more * size_of::<Keyed>())?;
            self.room += more;
        }
        self.len += 1;
        self.place((key, id));
        Ok(())
    }

    /// The least key.
    #[inline]
    pub fn peek(&self) -> Option<Cost> {
        self.first().map(|first| self.buckets[first].0)
    }

    /// Takes the latest entry of a key, if that is the least.
    #[inline]
    pub fn pop(&mut self, key: Cost) -> Option<Id> {
        let first = self.first().filter(|&first| self.buckets[first].0 == key)?;
        if first > 0 {
            let mut entries = std::mem::take(&mut self.buckets[first].1);
            self.used[first / 64] ^= 1 << (first % 64);
            self.last = key;
            entries.drain(..).for_each(|entry| self.place(entry));
            entries.shrink_to(KEPT);
            self.buckets[first].1 = entries;
        }
        let (_, id) = self.buckets[0].1.pop()?;
        self.used[0] ^= u64::from(self.buckets[0].1.is_empty());
        self.len -= 1;
        Some(id)
    }

    pub fn free(self, memory: &Memory) {
        memory.release(2 * self.room * size_of::<Keyed>());
    }

    #[inline]
    fn first(&self) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        let word = self.used.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.used[word].trailing_zeros() as usize)
    }

    #[inline]
    fn place(&mut self, entry @ (key, _): Keyed) {
        let at = (key ^ self.last).checked_ilog2().map_or(0, |bit| {
            let level = bit / DIGIT_BITS;
            (level << DIGIT_BITS) as usize
                + (key >> (level * DIGIT_BITS)) as usize % (1 << DIGIT_BITS)
        });
        if self.buckets.len() <= at {
            self.buckets.resize_with(at + 1, Default::default);
        }
        let (least, entries) = &mut self.buckets[at];
        *least = if entries.is_empty() { key } else { key.min(*least) };
        entries.push(entry);
        self.used[at / 64] |= 1 << (at % 64);
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;

    #[test]
    fn keys_of_every_size_come_out_as_from_a_binary_heap() {
        let memory = Memory::unlimited();
        let (mut heap, mut plain) = (RadixHeap::default(), BinaryHeap::new());
        let (mut random, mut last): (u64, Cost) = (1, 0);
        for id in 0..20_000 {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            if random >> 61 < 4 {
                let key = last.saturating_add(random >> ((random >> 32) % 64));
                heap.push(key, id, &memory).unwrap();
                plain.push(Reverse(key));
            } else if let Some(Reverse(key)) = plain.pop() {
                assert!(key == 0 || heap.pop(key - 1).is_none());
                assert!(heap.pop(key).is_some());
                last = key;
            }
            assert_eq!(heap.peek(), plain.peek().map(|least| least.0));
        }
    }
}
