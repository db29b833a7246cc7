//! Which cells of a rectangle are open, a bit each.

use std::ops::Deref;
use std::sync::Arc;

use statewave::text::{Grid, fingerprint};
use statewave::{Dense, Lattice};

/// A cell's number. A step is an addition, and is its own rank.
pub(super) type Cell = u32;

/// A row and a column, from the top left.
pub(super) type Position = (usize, usize);

/// Rows down and columns right.
pub(super) type Step = (i32, i32);

pub(super) const SIDES: [Step; 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

/// The longest side whose cells, twice over, can all be numbered.
pub(super) const LONGEST_SIDE: usize = 40_000;

/// Closed cells surround the rectangle, so that no step of up to two cells needs a bounds check.
const MARGIN: usize = 3;

#[derive(Debug)]
pub(super) struct Floor {
    pub height: usize,
    pub width: usize,
    /// Cells from one row to the next: a whole number of bytes.
    stride: usize,
    bits: Vec<u8>,
}

impl Floor {
    pub fn closed(height: usize, width: usize) -> Self {
        // An odd number of bytes keeps the cells of one column out of one cache set.
        let bytes = (width + MARGIN).div_ceil(8) | 1;
        Self { height, width, stride: bytes * 8, bits: vec![0; (height + 2 * MARGIN) * bytes] }
    }

    pub fn of(grid: &Grid, is_open: impl Fn(u8) -> bool) -> Self {
        Self::of_shifted(grid, grid.width(), |_| 0, is_open)
    }

    /// A floor `width` wide, on which each row of the grid lies `shift(row)` cells to the right.
    pub fn of_shifted(
        grid: &Grid,
        width: usize,
        shift: impl Fn(usize) -> usize,
        is_open: impl Fn(u8) -> bool,
    ) -> Self {
        let (mut floor, mut flags) = (Self::closed(grid.height(), width), Vec::new());
        for row in 0..grid.height() {
            flags.clear();
            flags.resize(shift(row), 0);
            flags.extend(grid.row(row).iter().map(|&cell| u8::from(is_open(cell))));
            floor.set_row(row, &flags);
        }
        floor
    }

    /// The floor of the top left corners at which a square covers only open cells. The square must
    /// fit the rectangle. It takes a pass over the bits for each doubling of the side.
    pub fn places_for_square(mut self, side: usize) -> Self {
        let mut covered = 1;
        while covered < side {
            let more = covered.min(side - covered);
            self.keep_if_open_ahead(more);
            self.keep_if_open_ahead(more * self.stride);
            covered += more;
        }
        let mut places = Self::closed(self.height - side + 1, self.width - side + 1);
        let rows = places.bits.chunks_mut(places.stride / 8).zip(self.bits.chunks(self.stride / 8));
        rows.for_each(|(row, wider)| row.copy_from_slice(&wider[..row.len()]));
        places
    }

    /// Closes every cell unless the one so many cells further on is open too.
    fn keep_if_open_ahead(&mut self, cells: usize) {
        let ahead = [&self.bits[cells / 8..], &vec![0; cells / 8 + 1]].concat();
        for (byte, (&low, &high)) in self.bits.iter_mut().zip(ahead.iter().zip(&ahead[1..])) {
            *byte &= (u16::from_le_bytes([low, high]) >> (cells % 8)) as u8;
        }
    }

    /// Sets a row from one flag, 0 or 1, for each cell.
    fn set_row(&mut self, row: usize, flags: &[u8]) {
        // The multiplication moves the low bit of each byte into the top byte.
        let gather =
            |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        let (eights, rest) = flags.as_chunks();
        let bytes = &mut self.bits[(row + MARGIN) * self.stride / 8..];
        bytes.iter_mut().zip(eights).for_each(|(byte, &eight)| *byte = gather(eight));
        bytes[eights.len()] = rest.iter().rfold(0, |byte, flag| byte << 1 | flag);
    }

    pub fn set(&mut self, at: Position, is_open: bool) {
        let cell = self.cell(at);
        let byte = &mut self.bits[cell as usize / 8];
        *byte = *byte & !(1 << (cell % 8)) | u8::from(is_open) << (cell % 8);
    }

    #[inline(always)]
    pub fn contains(&self, cell: Cell) -> bool {
        self.bits[cell as usize / 8] >> (cell % 8) & 1 != 0
    }

    /// As [`Lattice::block`], from a corner that counts the margin.
    fn block(&self, (top, left): Position) -> [u8; 8] {
        let Self { bits, stride, .. } = self;
        std::array::from_fn(|row| bits.get(((top + row) * stride + left) / 8).copied().unwrap_or(0))
    }

    /// Calls `visit` with each open cell that is one of up to eight `steps` away, and the step's place in the
    /// list. Given constant steps, it unrolls into one load for each row and one test for each step.
    #[inline(always)]
    pub fn around(&self, from: Cell, steps: &[Step], mut visit: impl FnMut(u8, Cell)) {
        let (corner, stride) = (from as usize - 2 * self.stride - 2, self.stride);
        let mut rows = [0; 5];
        for &(down, _) in steps {
            let at = corner / 8 + (down + 2) as usize * (stride / 8);
            let pair = &self.bits[at..at + 2];
            rows[(down + 2) as usize] =
                u32::from(u16::from_le_bytes([pair[0], pair[1]])) >> (corner % 8);
        }
        // The compiler declines to unroll a loop with so large a body.
        macro_rules! try_steps {
            ($($index:literal)*) => {$(
                if let Some(&(down, right)) = steps.get($index) && rows[(down + 2) as usize] >> (right + 2) & 1 != 0 {
                    visit($index, from.wrapping_add_signed(down * stride as i32 + right));
                }
            )*};
        }
        try_steps!(0 1 2 3 4 5 6 7);
    }

    pub fn cell(&self, (row, column): Position) -> Cell {
        ((row + MARGIN) * self.stride + column) as Cell
    }

    #[inline]
    pub fn position(&self, cell: Cell) -> Position {
        let stride = self.stride as Cell;
        ((cell / stride) as usize - MARGIN, (cell % stride) as usize)
    }

    /// A cell as people count, from 1.
    pub fn name(&self, cell: Cell) -> String {
        name(self.position(cell))
    }

    /// The cells of the outermost rows and columns, open or not.
    pub fn border(&self) -> impl Iterator<Item = Cell> {
        (0..self.height).flat_map(move |row| {
            let is_edge = row == 0 || row + 1 == self.height;
            let gap = if is_edge { 1 } else { self.width.max(2) - 1 };
            (0..self.width).step_by(gap).map(move |column| self.cell((row, column)))
        })
    }

    pub fn identity(&self) -> String {
        format!("{}x{} {}", self.height, self.width, fingerprint(&self.bits))
    }
}

pub(super) fn name((row, column): Position) -> String {
    format!("({}, {})", row + 1, column + 1)
}

pub(super) fn side_name(step: Step) -> &'static str {
    match step {
        (0, 1) => "right",
        (0, _) => "left",
        (1, _) => "down",
        _ => "up",
    }
}

impl Dense<Cell> for Floor {
    fn bound(&self) -> u64 {
        self.bits.len() as u64 * 8
    }

    #[inline(always)]
    fn rank(&self, &cell: &Cell) -> u64 {
        cell.into()
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Cell {
        rank as Cell
    }
}

/// A floor, the steps that a piece takes on it, and the cells where it may end.
#[derive(Clone, Debug)]
pub(super) struct Ground {
    pub floor: Arc<Floor>,
    pub steps: &'static [Step],
    /// Of the floor's size.
    pub goals: Arc<Floor>,
}

impl Ground {
    pub fn new(floor: impl Into<Arc<Floor>>, steps: &'static [Step], goal: Position) -> Self {
        let floor = floor.into();
        let mut goals = Floor::closed(floor.height, floor.width);
        goals.set(goal, true);
        Self { floor, steps, goals: goals.into() }
    }
}

impl Deref for Ground {
    type Target = Floor;

    #[inline(always)]
    fn deref(&self) -> &Floor {
        &self.floor
    }
}

/// Its rows and columns include the margin.
impl Lattice for Ground {
    fn size(&self) -> (usize, usize) {
        (self.floor.height + 2 * MARGIN, self.floor.stride)
    }

    fn steps(&self) -> &[Step] {
        self.steps
    }

    fn is_open(&self, (row, column): Position) -> bool {
        self.floor.contains((row * self.floor.stride + column) as Cell)
    }

    fn block(&self, corner: Position) -> [u8; 8] {
        self.floor.block(corner)
    }

    fn may_have_goal(&self, corner: Position) -> bool {
        self.goals.block(corner) != [0; 8]
    }
}
