use super::zeroed::Zeroed;
use super::{Id, Ranges};
use crate::Limit;
use crate::limits::Memory;

/// Which ranks a breadth-first search has seen, a bit each, and perhaps two more bits that hold 1 +
/// the depth modulo 3. Where moves can be undone, a neighbour's depth differs by at most one, so
/// those are enough to walk back to a start.
#[derive(Debug)]
pub(crate) struct Marks {
    seen: Zeroed,
    depths: Zeroed,
}

/// The marks of a range of ranks.
pub(crate) struct MarksPart<'a> {
    pub seen: &'a mut [[u8; 4]],
    /// Empty unless they are kept.
    pub depths: &'a mut [u8],
    /// The first rank.
    first: Id,
    /// What the depth of a state seen now is written as.
    depth: u8,
}

fn written(depth: u64) -> u8 {
    1 + (depth % 3) as u8
}

impl Marks {
    pub fn new(bound: usize, keeps_depths: bool, memory: &Memory) -> Result<Self, Limit> {
        let depths = Zeroed::new(if keeps_depths { bound.div_ceil(4) } else { 0 }, memory)?;
        Ok(Self { seen: Zeroed::new(bound.div_ceil(32) * 4, memory)?, depths })
    }

    /// Says that ranks will be seen all over.
    pub fn expect_dense_use(&self, memory: &Memory) {
        self.seen.expect_dense_use(memory);
        self.depths.expect_dense_use(memory);
    }

    /// Whether a rank is at a depth, as far as its mark tells.
    #[inline]
    pub fn is_at(&self, rank: Id, depth: u64) -> bool {
        self.depths[rank as usize / 4] >> (rank % 4 * 2) & 3 == written(depth)
    }

    /// Appends to `unseen` the `value` of each item whose rank is not marked. Every value is
    /// written, and only the cursor depends on the test, so there is no branch to mispredict.
    #[inline(always)]
    pub fn sift<T>(
        &self,
        items: &[T],
        unseen: &mut Vec<u32>,
        rank: impl Fn(&T) -> Id,
        value: impl Fn(&T) -> u32,
    ) {
        let (seen, mut values) = (&*self.seen, [0; 256]);
        for items in items.chunks(255) {
            let len = items.iter().fold(0u8, |len, item| {
                let rank = rank(item);
                values[usize::from(len)] = value(item);
                len.wrapping_add(!seen[rank as usize / 8] >> (rank % 8) & 1)
            });
            unseen.extend_from_slice(&values[..len.into()]);
        }
    }

    /// All the marks, for states at a depth.
    #[inline]
    pub fn whole(&mut self, depth: u64) -> MarksPart<'_> {
        MarksPart::whole(self.seen.as_chunks_mut().0, &mut self.depths, depth)
    }

    /// The marks of each range, for states at a depth.
    pub fn parts(&mut self, ranges: Ranges, depth: u64) -> impl Iterator<Item = MarksPart<'_>> {
        let mut depths = ranges.split(&mut self.depths, 2).map(|(_, bytes)| bytes);
        ranges.split(&mut self.seen, 1).map(move |(first, seen)| {
            let depths = depths.next().unwrap_or_default();
            MarksPart { first, ..MarksPart::whole(seen.as_chunks_mut().0, depths, depth) }
        })
    }
}

impl<'a> MarksPart<'a> {
    /// The one that begins at rank 0.
    #[inline(always)]
    pub fn whole(seen: &'a mut [[u8; 4]], depths: &'a mut [u8], depth: u64) -> Self {
        Self { seen, depths, first: 0, depth: written(depth) }
    }

    /// Goes on to the next depth.
    #[inline(always)]
    pub fn deepen(&mut self) {
        self.depth = if self.depth == 3 { 1 } else { self.depth + 1 };
    }

    /// Marks an unseen rank if `admit` agrees. One far out of range is offered to `admit` too. Only
    /// for [all](Marks::whole) the marks.
    #[inline(always)]
    pub fn offer(&mut self, rank: u64, admit: impl FnOnce() -> bool) {
        let Some(word) = usize::try_from(rank / 32).ok().and_then(|at| self.seen.get_mut(at))
        else {
            std::hint::cold_path();
            admit();
            return;
        };
        let seen = u32::from_le_bytes(*word);
        if seen >> (rank % 32) & 1 == 0 && admit() {
            *word = (seen | 1 << (rank % 32)).to_le_bytes();
            self.write_depth(rank as Id);
        }
    }

    /// Marks some ranks. Writes the `values` of those that were unseen to the front of `new`, and
    /// returns their number. Where depths are kept, the values are the ranks.
    #[inline(never)]
    pub fn claim(&mut self, ranks: &[Id], values: &[u32], new: &mut [u32]) -> usize {
        let (seen, first) = (self.seen.as_flattened_mut(), self.first);
        let len = ranks.iter().zip(values).fold(0, |len, (&rank, &value)| {
            let byte = &mut seen[(rank - first) as usize / 8];
            let old = std::mem::replace(byte, *byte | 1 << (rank % 8));
            new[len] = value;
            len + usize::from(old < *byte)
        });
        if !self.depths.is_empty() {
            new[..len].iter().for_each(|&rank| self.write_depth(rank - first));
        }
        len
    }

    #[inline(always)]
    fn write_depth(&mut self, at: Id) {
        if let Some(byte) = self.depths.get_mut(at as usize / 4) {
            *byte |= self.depth << (at % 4 * 2);
        }
    }
}
