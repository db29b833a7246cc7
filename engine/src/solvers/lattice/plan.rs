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

/// Steps to neighbouring cells, where there are so many blocks to a row. Most maps have one of a few
/// [sets](neighbours) of them, and written out they take half the time.
pub(super) struct Neighbours<const SET: u16>(pub isize);

/// Sets of steps, as rows of three bits.
pub(super) const SIDES: u16 = 0b010_101_010;
pub(super) const HEXAGON: u16 = 0b110_101_011;
pub(super) const KING: u16 = 0b111_101_111;

/// The set of some steps, if they are all to neighbours.
pub(super) fn neighbours(steps: &[(i32, i32)]) -> Option<u16> {
    steps.iter().try_fold(0, |set, &(down, right)| {
        [down, right]
            .iter()
            .all(|by| (-1..=1).contains(by))
            .then(|| set | 1 << (3 * down + right + 4))
    })
}

/// Cells moved by a column: those that stay in their block, and those that enter the next.
#[inline(always)]
fn across(cells: u64, right: isize) -> [u64; 2] {
    match right {
        1 => [(cells & !RIGHT_EDGE) << 1, (cells & RIGHT_EDGE) >> 7],
        -1 => [(cells & !LEFT_EDGE) >> 1, (cells & LEFT_EDGE) << 7],
        _ => [cells, 0],
    }
}

/// The same by a row.
#[inline(always)]
fn along(cells: u64, down: isize) -> [u64; 2] {
    match down {
        1 => [cells << 8, cells >> 56],
        -1 => [cells >> 8, cells << 56],
        _ => [cells, 0],
    }
}

impl<const SET: u16> Neighbours<SET> {
    /// The cells that some lead to in the block so far down and right.
    #[inline(always)]
    fn landed(cells: u64, block: (isize, isize)) -> u64 {
        let mut landed = 0;
        around(
            #[inline(always)]
            |down, right| {
                let may_reach =
                    (block.0 == 0 || block.0 == down) && (block.1 == 0 || block.1 == right);
                if may_reach && SET >> (3 * down + right + 4) & 1 == 1 {
                    let moved = across(cells, right)[block.1.unsigned_abs()];
                    landed |= along(moved, down)[block.0.unsigned_abs()];
                }
            },
        );
        landed
    }
}

/// Visits a place and its neighbours, with no loop to be unrolled.
#[inline(always)]
fn around(mut visit: impl FnMut(isize, isize)) {
    visit(0, 0);
    visit(0, 1);
    visit(0, -1);
    visit(1, 0);
    visit(-1, 0);
    visit(1, 1);
    visit(-1, -1);
    visit(1, -1);
    visit(-1, 1);
}

impl<const SET: u16> Plan for Neighbours<SET> {
    #[inline(always)]
    fn spread(&self, cells: u64, mut land: impl FnMut(isize, u64)) {
        around(
            #[inline(always)]
            |down, right| {
                if Self::landed(u64::MAX, (down, right)) != 0 {
                    land(down * self.0 + right, Self::landed(cells, (down, right)));
                }
            },
        );
    }

    /// Each set has the opposites of its steps.
    #[inline(always)]
    fn exits(&self, wanted: impl Fn(isize) -> u64) -> u64 {
        let mut exits = 0;
        around(
            #[inline(always)]
            |down, right| {
                if (down, right) != (0, 0) && Self::landed(u64::MAX, (down, right)) != 0 {
                    exits |= Self::landed(wanted(down * self.0 + right), (-down, -right));
                }
            },
        );
        exits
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
