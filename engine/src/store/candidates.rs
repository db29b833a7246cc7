use std::ops::Range;

use super::{Batch, Id, Keys, Selection};
use crate::Limit;
use crate::limits::Memory;

/// The parts of a large store. Each takes its own candidates in order, so shards work side by side,
/// and because their number is fixed, the result does not depend on the number of threads.
pub(crate) const SHARDS: usize = 64;

/// A division of the ids below some bound into equal ranges.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranges {
    /// The logarithm of the length of each.
    shift: u32,
    count: usize,
}

impl Ranges {
    /// At most [`SHARDS`], of which no two share a cache line of a column.
    pub fn shards(bound: usize) -> Self {
        Self::of_length(bound, bound.div_ceil(SHARDS))
    }

    pub fn whole(bound: usize) -> Self {
        Self::of_length(bound, bound)
    }

    fn of_length(bound: usize, least: usize) -> Self {
        let shift = (least as u64).next_power_of_two().ilog2().max(9);
        Self { shift, count: (bound as u64).div_ceil(1 << shift).max(1) as usize }
    }

    pub fn count(self) -> usize {
        self.count
    }

    /// The first id and the bytes of each range, in a column of so many bits an id.
    pub(super) fn split(
        self,
        bytes: &mut [u8],
        bits: usize,
    ) -> impl Iterator<Item = (Id, &mut [u8])> {
        let len = usize::try_from((bits as u64) << self.shift >> 3).unwrap_or(usize::MAX);
        (0u64..).map(move |range| (range << self.shift) as Id).zip(bytes.chunks_mut(len))
    }
}

/// States on their way to a store, which may be new to it.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Candidates {
    pub keys: Keys,
    /// The ranks, or else the places in `keys`.
    pub ids: Vec<Id>,
    /// The parent of each, if parents are kept.
    pub parents: Vec<u32>,
    /// Once they are sorted, where each part ends.
    ends: Vec<usize>,
}

impl From<Selection> for Candidates {
    fn from(Selection { keys, ids }: Selection) -> Self {
        Self { keys, ids, ..Self::default() }
    }
}

impl Candidates {
    /// None, in the form of `keys`.
    pub fn like(keys: &Keys) -> Self {
        Self { keys: keys.empty(), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.ids.clear();
        self.parents.clear();
        self.ends.clear();
    }

    /// Becomes some packed states, which are given end to end.
    #[cfg(any(feature = "cluster", feature = "files"))]
    pub fn load(&mut self, states: &[u8]) {
        self.clear();
        super::Records::load(&mut self.keys, states);
        self.ids.extend(0..self.keys.len() as Id);
    }

    pub fn free(mut self, memory: &Memory) {
        self.keys.free(memory);
        memory.free(self.ids);
        memory.free(self.parents);
    }

    /// Becomes `unsorted`, as one part, and leaves its own buffers there.
    pub fn take(&mut self, unsorted: &mut Self) {
        std::mem::swap(self, unsorted);
        self.ends.clear();
    }

    /// The places of one part. Until they are sorted, they are all one part.
    #[inline]
    pub fn part(&self, part: usize) -> Range<usize> {
        match (part.checked_sub(1), self.ends.get(part)) {
            (_, None) => 0..self.ids.len(),
            (before, Some(&end)) => before.map_or(0, |before| self.ends[before])..end,
        }
    }

    /// Becomes `unsorted`, sorted stably into so many parts. `part_at` tells the part of the
    /// candidate at each place.
    #[inline(always)]
    pub fn sort(
        &mut self,
        unsorted: &Self,
        parts: usize,
        part_at: impl Fn(usize) -> usize,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let len = unsorted.ids.len();
        self.ends.clear();
        self.ends.resize(parts, 0);
        let cursors = &mut self.ends[..];
        (0..len).for_each(|at| cursors[part_at(at)] += 1);
        cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for (own, other) in [(&mut self.ids, &unsorted.ids), (&mut self.parents, &unsorted.parents)]
        {
            own.truncate(other.len());
            memory.cover(own, other.len(), 0)?;
        }
        let (ids, parents) = (&mut self.ids[..], &mut self.parents[..]);
        for (at, &id) in unsorted.ids.iter().enumerate() {
            let cursor = &mut cursors[part_at(at)];
            ids[*cursor] = id;
            if let Some(&parent) = unsorted.parents.get(at) {
                parents[*cursor] = parent;
            }
            *cursor += 1;
        }
        self.keys.clear();
        self.keys.extend(Batch { keys: &unsorted.keys, ids }, memory)
    }

    /// Becomes `unsorted`, sorted by ranges of ids.
    pub fn sort_by_id(
        &mut self,
        unsorted: &Self,
        ranges: Ranges,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let ids = &unsorted.ids[..];
        self.sort(
            unsorted,
            ranges.count,
            |at| (u64::from(ids[at]) >> ranges.shift) as usize,
            memory,
        )
    }

    /// Becomes `unsorted`, sorted into shards by hash. Each `level` uses other bits, and so divides
    /// a shard of the level before.
    pub fn sort_by_hash(
        &mut self,
        unsorted: &Self,
        level: u32,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let mut shards = Vec::with_capacity(unsorted.ids.len());
        // The index needs the low bits but one shard's worth, and can spare the highest.
        let shard = |&hash: &u64| hash.rotate_left(level * SHARDS.ilog2()) as u8;
        unsorted
            .keys
            .hashes(0..unsorted.ids.len(), |hashes| shards.extend(hashes.iter().map(shard)));
        self.sort(unsorted, SHARDS, |at| usize::from(shards[at]) % SHARDS, memory)
    }
}
