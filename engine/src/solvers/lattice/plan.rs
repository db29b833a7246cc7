//! The steps of a piece, as operations on the word of a block.
//!
//! Bit `8 * row + column` is a cell of the block. A step takes some of its cells to each of up to
//! four blocks, and for each that is one mask and one rotation.

/// The side of a block, which is the longest step.
pub(super) const SIDE: usize = 8;

const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

/// A way to take every step from many cells at once.
pub(super) trait Plan {
    /// Gives `land` the cells that some lead to, once for each block, with the distance to that block.
    fn spread(&self, cells: u64, land: impl FnMut(isize, u64));

    /// The cells of a block from which a step leads to one that `wanted` gives for another block.
    fn exits(&self, wanted: impl Fn(isize) -> u64) -> u64;
}

/// The four steps to the sides, where there are so many blocks to a row. Most maps have these, and
/// written out they take half the time.
pub(super) struct Sides(pub isize);

impl Sides {
    pub fn are(steps: &[(i32, i32)]) -> bool {
        steps.len() == 4 && [(0, 1), (1, 0), (0, -1), (-1, 0)].iter().all(|it| steps.contains(it))
    }
}

impl Plan for Sides {
    #[inline(always)]
    fn spread(&self, cells: u64, mut land: impl FnMut(isize, u64)) {
        land(0, (cells & !RIGHT_EDGE) << 1 | (cells & !LEFT_EDGE) >> 1 | cells << 8 | cells >> 8);
        land(1, (cells & RIGHT_EDGE) >> 7);
        land(-1, (cells & LEFT_EDGE) << 7);
        land(self.0, cells >> 56);
        land(-self.0, cells << 56);
    }

    #[inline(always)]
    fn exits(&self, wanted: impl Fn(isize) -> u64) -> u64 {
        let across = (wanted(1) & LEFT_EDGE) << 7 | (wanted(-1) & RIGHT_EDGE) >> 7;
        across | wanted(self.0) << 56 | wanted(-self.0) >> 56
    }
}

/// Any steps.
pub(super) struct Steps(Vec<Landing>);

/// What leads to one block.
struct Landing {
    distance: isize,
    /// The cells from which anything does.
    from: u64,
    /// Cells, and the rotation that moves them.
    parts: Vec<(u64, u32)>,
}

impl Steps {
    /// For steps of at most a side, where there are so many blocks to a row.
    pub fn new(steps: &[(i32, i32)], across: isize) -> Self {
        let landing = |(down, right): (i32, i32)| {
            let part = |step: &(i32, i32)| {
                let lands = |bit: &i32| {
                    ((bit / 8 + step.0).div_euclid(8), (bit % 8 + step.1).div_euclid(8))
                        == (down, right)
                };
                let cells = (0..64).filter(lands).fold(0, |cells, bit| cells | 1 << bit);
                let rotation = 8 * step.0 + step.1 - 8 * right;
                (cells != 0).then_some((cells, rotation.rem_euclid(64) as u32))
            };
            let parts: Vec<(u64, u32)> = steps.iter().filter_map(part).collect();
            let from = parts.iter().fold(0, |from, part| from | part.0);
            Landing { distance: down as isize * across + right as isize, from, parts }
        };
        let around = (0..9).map(|place| landing((place / 3 - 1, place % 3 - 1)));
        Self(around.filter(|landing| !landing.parts.is_empty()).collect())
    }
}

impl Plan for Steps {
    #[inline(always)]
    fn spread(&self, cells: u64, mut land: impl FnMut(isize, u64)) {
        for Landing { distance, parts, .. } in self.0.iter().filter(|it| cells & it.from != 0) {
            let moved = parts.iter().map(|&(part, by)| (cells & part).rotate_left(by));
            land(*distance, moved.fold(0, |all, cells| all | cells));
        }
    }

    fn exits(&self, wanted: impl Fn(isize) -> u64) -> u64 {
        let others = self.0.iter().filter(|landing| landing.distance != 0);
        others.fold(0, |exits, Landing { distance, parts, .. }| {
            let wanted = wanted(*distance);
            parts.iter().fold(exits, |exits, &(part, by)| exits | wanted.rotate_right(by) & part)
        })
    }
}
