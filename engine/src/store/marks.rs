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
    bytes: &'a mut [u8],
    scale: u32,
    /// The first rank.
    first: Id,
    /// What a state seen now is marked with.
    mark: u32,
}

/// The byte of a rank's mark, and the shift within it.
#[inline(always)]
fn locate(rank: u64, scale: u32) -> (usize, u32) {
    let byte = usize::try_from(rank >> (3 - scale)).unwrap_or(usize::MAX);
    (byte, (rank << scale) as u32 % 8)
}

fn mark_of(depth: u64, scale: u32) -> u32 {
    1 + (depth % 3) as u32 * scale
}

impl Marks {
    pub fn new(bound: usize, keeps_depths: bool, memory: &Memory) -> Result<Self, Limit> {
        let scale = u32::from(keeps_depths);
        Ok(Self { bytes: Zeroed::new(bound.div_ceil(8 >> scale), memory)?, scale })
    }

    /// Says that ranks will be seen all over.
    pub fn expect_dense_use(&self, memory: &Memory) {
        self.bytes.expect_dense_use(memory);
    }

    /// A function that gives the mark of a rank, which is 0 if it is unseen.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(Id) -> u32 {
        let (bytes, scale) = (&*self.bytes, self.scale);
        move |rank| {
            let (byte, shift) = locate(rank.into(), scale);
            u32::from(bytes[byte]) >> shift & (1 + 2 * scale)
        }
    }

    /// The mark of the states at a depth.
    pub fn of_depth(&self, depth: u64) -> u32 {
        mark_of(depth, self.scale)
    }

    /// All the marks, for states at a depth.
    #[inline]
    pub fn whole(&mut self, depth: u64) -> MarksPart<'_> {
        let mark = self.of_depth(depth);
        MarksPart { bytes: &mut self.bytes, scale: self.scale, first: 0, mark }
    }

    /// The marks of each range, for states at a depth.
    pub fn parts(&mut self, ranges: Ranges, depth: u64) -> impl Iterator<Item = MarksPart<'_>> {
        let (scale, mark) = (self.scale, self.of_depth(depth));
        let parts = ranges.split(&mut self.bytes, 1 << scale);
        parts.map(move |(first, bytes)| MarksPart { bytes, scale, first, mark })
    }
}

impl MarksPart<'_> {
    #[inline(always)]
    pub fn set_depth(&mut self, depth: u64) {
        self.mark = mark_of(depth, self.scale);
    }

    /// Marks an unseen rank if `admit` agrees. One far out of range is offered to `admit` too. Only
    /// for [all](Marks::whole) the marks.
    #[inline(always)]
    pub fn offer(&mut self, rank: u64, admit: impl FnOnce() -> bool) {
        let (byte, shift) = locate(rank, self.scale);
        let byte = self.bytes.get_mut(byte);
        let bits = byte.as_deref().map_or(0, |&bits| u32::from(bits));
        if bits >> shift & (1 + 2 * self.scale) == 0
            && admit()
            && let Some(byte) = byte
        {
            *byte = (bits | self.mark << shift) as u8;
        }
    }

    /// Marks a rank that is unseen or at the present depth, and returns 1 if it was unseen. It does
    /// not branch.
    #[inline(always)]
    pub fn claim(&mut self, rank: Id) -> usize {
        let (byte, shift) = locate((rank - self.first).into(), self.scale);
        let old = u32::from(self.bytes[byte]);
        let new = old | self.mark << shift;
        self.bytes[byte] = new as u8;
        usize::from(old < new)
    }
}
