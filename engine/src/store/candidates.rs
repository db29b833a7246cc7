use std::ops::Range;

use super::{Batch, Id, Keys, List, Selection};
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
    /// The ranks, if there are no keys.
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

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.list().map_or(self.ids.len(), List::len)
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
            (_, None) => 0..self.len(),
            (before, Some(&end)) => before.map_or(0, |before| self.ends[before])..end,
        }
    }

    /// Becomes `unsorted`, sorted by ranges of ids.
    pub fn sort_by_id(
        &mut self,
        unsorted: &Self,
        ranges: Ranges,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let (ids, mut cursors) = (&unsorted.ids[..], [[0; SHARDS]; LANES]);
        let part = |id: Id| (u64::from(id) >> ranges.shift) as usize % SHARDS;
        in_lanes(ids, ids, |lane, id, _| cursors[lane][part(id)] += 1);
        self.ends.clear();
        (0..ranges.count).fold(0, |start, part| {
            let lanes = cursors.iter_mut().map(|lane| &mut lane[part]);
            let end = lanes.fold(start, |start, count| start + std::mem::replace(count, start));
            self.ends.push(end);
            end
        });
        for (items, sorted) in [(ids, &mut self.ids), (&unsorted.parents, &mut self.parents)] {
            sorted.truncate(items.len());
            memory.cover(sorted, items.len(), 0)?;
            let (mut cursors, sorted) = (cursors, &mut sorted[..]);
            in_lanes(&ids[..items.len()], items, |lane, id, item| {
                let cursor = &mut cursors[lane][part(id)];
                (sorted[*cursor], *cursor) = (item, *cursor + 1);
            });
        }
        Ok(())
    }

    /// Becomes `unsorted`, sorted into shards by hash. Each `level` uses other bits, and so divides
    /// a shard of the level before.
    pub fn sort_by_hash(
        &mut self,
        unsorted: &mut Self,
        level: u32,
        memory: &Memory,
    ) -> Result<(), Limit> {
        let mut shards = Vec::with_capacity(unsorted.len());
        // The index needs the low bits but one shard's worth, and can spare the highest.
        let shard = |&hash: &u64| hash.rotate_left(level * SHARDS.ilog2()) as u8 % SHARDS as u8;
        unsorted.keys.hashes(0..unsorted.len(), |hashes| shards.extend(hashes.iter().map(shard)));
        self.sort_keys(unsorted, shards.iter().map(|&shard| shard.into()), SHARDS, memory)
    }

    /// Becomes `unsorted`, which has keys, sorted into `count` parts: each into the one given.
    #[inline(always)]
    pub fn sort_keys(
        &mut self,
        unsorted: &mut Self,
        parts: impl Iterator<Item = usize> + Clone,
        count: usize,
        memory: &Memory,
    ) -> Result<(), Limit> {
        self.ends.clear();
        self.ends.resize(count, 0);
        let counts = &mut self.ends[..];
        parts.clone().for_each(|part| counts[part] += 1);
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.parents.truncate(unsorted.parents.len());
        if !unsorted.parents.is_empty() {
            memory.cover(&mut self.parents, unsorted.parents.len(), 0)?;
            let parents = parts.clone().zip(unsorted.parents.iter().copied());
            scatter(parents, &mut self.ends.clone(), &mut self.parents);
        }
        // The ids, which keys do not need, serve to hold the new order.
        let Self { keys, ids: order, .. } = unsorted;
        order.resize(keys.len(), 0);
        scatter(parts.zip(0..), &mut self.ends, order);
        self.keys.clear();
        self.keys.extend(Batch { keys, ids: order }, memory)
    }
}

/// Neighbouring ids mostly fall in one range, and each would wait for the last to move its cursor. So
/// a list is cut into so many lanes, which have cursors of their own and take turns.
const LANES: usize = 4;

/// Gives `visit` each id with its lane and its item.
#[inline(always)]
fn in_lanes(ids: &[Id], items: &[u32], mut visit: impl FnMut(usize, Id, u32)) {
    let len = ids.len() / LANES;
    let lanes: [_; LANES] =
        std::array::from_fn(|lane| [ids, items].map(|all| &all[lane * len..][..len]));
    for at in 0..len {
        for (lane, [ids, items]) in lanes.iter().enumerate() {
            visit(lane, ids[at], items[at]);
        }
    }
    (LANES * len..ids.len()).for_each(|at| visit(LANES - 1, ids[at], items[at]));
}

/// Writes each item at its part's cursor, which it advances.
#[inline(always)]
fn scatter(items: impl Iterator<Item = (usize, u32)>, cursors: &mut [usize], sorted: &mut [u32]) {
    items.for_each(|(part, item)| {
        let cursor = cursors[part];
        (sorted[cursor], cursors[part]) = (item, cursor + 1);
    });
}
