//! Arrangements of tiles, and the frame in which they slide.

use crate::benchmarks::direction::Direction;

pub(crate) const MOST_CELLS: usize = 25;
/// The bits of one tile in [`Tiles`].
pub(crate) const FIELD: usize = 5;
const BLANK_SHIFT: usize = FIELD * (MOST_CELLS - 1);

/// The tiles in reading order, each less one and with the blank left out, and above them the blank's
/// cell. A move along a row then changes only the blank, and the order is ready to be ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiles(u128);

impl Tiles {
    /// From the number on each cell, where 0 is the blank.
    pub fn new(numbers: &[u8]) -> Self {
        let tiles = numbers.iter().rev().filter_map(|number| number.checked_sub(1));
        let order = tiles.fold(0, |order, tile| order << FIELD | u128::from(tile));
        Self::from_parts(order, numbers.iter().take_while(|&&number| number != 0).count())
    }

    #[inline(always)]
    pub fn from_parts(order: u128, blank: usize) -> Self {
        Self(order | (blank as u128) << BLANK_SHIFT)
    }

    #[inline(always)]
    pub fn blank(self) -> usize {
        (self.0 >> BLANK_SHIFT) as usize % 32
    }

    #[inline(always)]
    pub fn order(self) -> u128 {
        self.0 & ((1 << BLANK_SHIFT) - 1)
    }

    /// The tile on a cell other than the blank's.
    #[inline(always)]
    pub fn on(self, cell: usize) -> usize {
        (self.0 >> (FIELD * (cell - usize::from(cell > self.blank())))) as usize % 32
    }

    /// The cell and the tile of each of the first `count` tiles in reading order.
    #[inline(always)]
    pub fn placed(self, count: usize) -> impl Iterator<Item = (usize, usize)> {
        let (mut order, blank) = (self.0, self.blank());
        (0..count).map(move |place| {
            let tile = order as usize % 32;
            order >>= FIELD;
            (place + usize::from(place >= blank), tile)
        })
    }

    /// Whether an odd number of pairs among the first `count` tiles are out of order.
    pub fn is_odd(self, count: usize) -> bool {
        let inversions = self.placed(count).map(|(cell, tile)| {
            self.placed(count).filter(|&(later, other)| later > cell && other < tile).count()
        });
        inversions.sum::<usize>() % 2 == 1
    }
}

/// The shape of a board. Cells are numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub rows: usize,
    pub columns: usize,
}

impl Frame {
    #[inline(always)]
    pub fn cells(self) -> usize {
        self.rows * self.columns
    }

    #[inline(always)]
    pub fn tiles(self) -> usize {
        self.cells() - 1
    }

    pub fn place(self, cell: usize) -> (usize, usize) {
        (cell / self.columns, cell % self.columns)
    }

    pub fn neighbour(self, cell: usize, direction: Direction) -> Option<usize> {
        let (row, column) = self.place(cell);
        match direction {
            Direction::Up => (row > 0).then(|| cell - self.columns),
            Direction::Left => (column > 0).then(|| cell - 1),
            Direction::Right => (column + 1 < self.columns).then_some(cell + 1),
            Direction::Down => (row + 1 < self.rows).then_some(cell + self.columns),
        }
    }

    /// Whether taking the blank from cell 0 to `blank` changes the parity of the tiles' order. A
    /// vertical move carries one tile past `columns - 1` others.
    pub fn flips_parity(self, blank: usize) -> bool {
        self.place(blank).0 * (self.columns - 1) % 2 == 1
    }

    /// Which half of all arrangements this one belongs to. No move leaves a half.
    pub fn parity(self, tiles: Tiles) -> bool {
        tiles.is_odd(self.tiles()) != self.flips_parity(tiles.blank())
    }

    pub fn connects(self, from: Tiles, to: Tiles) -> bool {
        match self.rows.min(self.columns) {
            1 => from.order() == to.order(),
            _ => self.parity(from) == self.parity(to),
        }
    }
}

/// One move of the blank from one cell, as masks over [`Tiles`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slide {
    /// The tile that moves, and those that it passes in reading order.
    mover: u128,
    passed: u128,
    /// The bits that the mover travels.
    leap: u8,
    /// The blank's old cell xor its new one.
    blank: u8,
}

impl Slide {
    pub fn new(from: usize, to: usize) -> Self {
        let fields =
            |first: usize, count: usize| ((1u128 << (FIELD * count)) - 1) << (FIELD * first);
        let between = from.abs_diff(to) - 1;
        let (mover, passed) = if to < from { (to, to + 1) } else { (to - 1, from) };
        Self {
            mover: fields(mover, 1),
            passed: fields(passed, between),
            leap: (FIELD * between) as u8,
            blank: (from ^ to) as u8,
        }
    }

    #[inline(always)]
    pub fn apply(&self, Tiles(bits): Tiles, direction: Direction) -> Tiles {
        let (mover, passed, leap) = (bits & self.mover, bits & self.passed, self.leap % 64);
        let change = match direction {
            Direction::Up => (mover | passed) ^ (mover << leap | passed >> FIELD),
            Direction::Down => (mover | passed) ^ (mover >> leap | passed << FIELD),
            Direction::Left | Direction::Right => 0,
        };
        Tiles(bits ^ change ^ u128::from(self.blank) << BLANK_SHIFT)
    }
}

/// The order in which the tiles end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    BlankLast,
    BlankFirst,
    /// Clockwise from the top left, and then the blank.
    Spiral,
}

impl Goal {
    pub const NAMED: [(&str, Self); 3] = [
        ("blank-last", Self::BlankLast),
        ("blank-first", Self::BlankFirst),
        ("spiral", Self::Spiral),
    ];

    /// The cell on which each tile belongs.
    pub fn homes(self, frame: Frame) -> Vec<usize> {
        let mut cells = Vec::from_iter(0..frame.cells());
        match self {
            Self::BlankLast => {}
            Self::BlankFirst => cells.rotate_left(1),
            Self::Spiral => cells.sort_by_key(|&cell| {
                let (row, column) = frame.place(cell);
                let (below, after) = (frame.rows - 1 - row, frame.columns - 1 - column);
                // The nearest side is that of its ring, and along that side it is so far.
                let sides =
                    [(row, 0, column), (after, 1, row), (below, 2, after), (column, 3, below)];
                sides.into_iter().min()
            }),
        }
        cells.pop();
        cells
    }

    pub fn tiles(self, frame: Frame) -> Tiles {
        let mut numbers = vec![0; frame.cells()];
        self.homes(frame).into_iter().zip(1..).for_each(|(home, number)| numbers[home] = number);
        Tiles::new(&numbers)
    }
}
