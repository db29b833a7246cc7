use super::zeroed::Zeroed;
use super::{Id, Ranges};
use crate::Limit;
use crate::limits::Memory;

/// Which ranks a breadth-first search has seen: one bit each, or two that hold 1 + the depth
/// modulo 3. Where moves can be undone, a neighbour's depth differs by at most one, so two bits are
/// enough to walk back to a start.
#[derive(Debug)]
pub(crate) struct Marks {
    bytes: Zeroed,
    /// The logarithm of the bits for each rank.
    scale: u32,
}

/// The marks of a range of ranks.
pub(crate) struct MarksPart<'a> {
    pub words: &'a mut [[u8; 4]],
    pub marker: Marker,
}

/// How to read and write the words of a [`MarksPart`].
#[derive(Clone, Copy)]
pub(crate) struct Marker {
    /// The bits for each rank, and as many ones.
    bits: u64,
    mask: u32,
    /// The first rank.
    first: Id,
    /// What a state seen now is marked with.
    mark: u32,
}

/// The byte of a rank's mark, and the shift within it.
#[inline(always)]
fn locate(rank: u64, scale: u32) -> (usize, u32) {
    ((rank >> (3 - scale)) as usize, (rank << scale) as u32 % 8)
}

fn mark_of(depth: u64, scale: u32) -> u32 {
    1 + (depth % 3) as u32 * scale
}

impl Marks {
    pub fn new(bound: usize, keeps_depths: bool, memory: &Memory) -> Result<Self, Limit> {
        let scale = u32::from(keeps_depths);
        Ok(Self { bytes: Zeroed::new(bound.div_ceil(32 >> scale) * 4, memory)?, scale })
    }

    /// Says that ranks will be seen all over.
    pub fn expect_dense_use(&self, memory: &Memory) {
        self.bytes.expect_dense_use(memory);
    }

    /// Whether a rank is at a depth, as far as its mark tells.
    #[inline]
    pub fn is_at(&self, rank: Id, depth: u64) -> bool {
        let (byte, shift) = locate(rank.into(), self.scale);
        u32::from(self.bytes[byte]) >> shift & (1 + 2 * self.scale) == self.of_depth(depth)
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
        let (bytes, mut values) = (&*self.bytes, [0; 256]);
        for items in items.chunks(255) {
            let mut sift = |scale| {
                items.iter().fold(0u8, |len, item| {
                    let (byte, shift) = locate(rank(item).into(), scale);
                    values[usize::from(len)] = value(item);
                    len.wrapping_add(u8::from(
                        u32::from(bytes[byte]) >> shift & (1 + 2 * scale) < 1,
                    ))
                })
            };
            let len = if self.scale == 0 { sift(0) } else { sift(1) };
            unseen.extend_from_slice(&values[..len.into()]);
        }
    }

    /// The mark of the states at a depth.
    fn of_depth(&self, depth: u64) -> u32 {
        mark_of(depth, self.scale)
    }

    /// All the marks, for states at a depth.
    #[inline]
    pub fn whole(&mut self, depth: u64) -> MarksPart<'_> {
        MarksPart::new(&mut self.bytes, self.scale, 0, depth)
    }

    /// The marks of each range, for states at a depth.
    pub fn parts(&mut self, ranges: Ranges, depth: u64) -> impl Iterator<Item = MarksPart<'_>> {
        let scale = self.scale;
        let parts = ranges.split(&mut self.bytes, 1 << scale);
        parts.map(move |(first, bytes)| MarksPart::new(bytes, scale, first, depth))
    }
}

impl<'a> MarksPart<'a> {
    #[inline]
    fn new(bytes: &'a mut [u8], scale: u32, first: Id, depth: u64) -> Self {
        let (words, mark) = (bytes.as_chunks_mut().0, mark_of(depth, scale));
        Self { words, marker: Marker { bits: 1 << scale, mask: 1 + 2 * scale, first, mark } }
    }

    #[inline(always)]
    pub fn set_depth(&mut self, depth: u64) {
        self.marker.mark = mark_of(depth, self.marker.mask / 2);
    }

    /// Marks an unseen rank if `admit` agrees. One far out of range is offered to `admit` too. Only
    /// for [all](Marks::whole) the marks.
    #[inline(always)]
    pub fn offer(&mut self, rank: u64, admit: impl FnOnce() -> bool) {
        let Marker { bits, mask, mark, .. } = self.marker;
        let bit = rank.wrapping_mul(bits);
        let Some(word) = usize::try_from(bit / 32).ok().and_then(|at| self.words.get_mut(at))
        else {
            std::hint::cold_path();
            admit();
            return;
        };
        let marks = u32::from_le_bytes(*word);
        if marks.rotate_right(bit as u32) & mask == 0 && admit() {
            *word = (marks | mark.rotate_left(bit as u32)).to_le_bytes();
        }
    }

    /// Marks some ranks, each of which is unseen or at the present depth. Writes the `values` of
    /// those that were unseen to the front of `new`, and returns their number.
    #[inline(never)]
    pub fn claim(&mut self, ranks: &[Id], values: &[u32], new: &mut [u32]) -> usize {
        let (bytes, Marker { bits, first, mark, .. }) =
            (self.words.as_flattened_mut(), self.marker);
        let mut claim = |scale| {
            ranks.iter().zip(values).fold(0, |len, (&rank, &value)| {
                let (byte, shift) = locate((rank - first).into(), scale);
                let old = u32::from(bytes[byte]);
                let marked = old | mark << shift;
                (bytes[byte], new[len]) = (marked as u8, value);
                len + usize::from(old < marked)
            })
        };
        if bits == 1 { claim(0) } else { claim(1) }
    }
}
