//! Squares of a level, and sets of them with a word for each row.

use crate::benchmarks::direction::Direction;

/// The most rows, and the most columns.
pub(crate) const SIDE: usize = 64;
pub(crate) const SQUARES: usize = SIDE * SIDE;

/// Ordered as text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Square(pub u16);

impl Square {
    pub fn new(row: usize, column: usize) -> Self {
        Self((row * SIDE + column) as u16)
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % SQUARES
    }

    /// The row and the column.
    pub fn place(self) -> (usize, usize) {
        (self.index() / SIDE, self.index() % SIDE)
    }

    /// The square so many steps away. It wraps round at the edges, which walls keep out of play.
    pub fn step(self, direction: Direction, steps: i16) -> Self {
        let stride = match direction {
            Direction::Up => -(SIDE as i16),
            Direction::Left => -1,
            Direction::Right => 1,
            Direction::Down => SIDE as i16,
        };
        Self(self.0.wrapping_add_signed(stride * steps) % SQUARES as u16)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Squares {
    pub rows: [u64; SIDE],
}

impl Squares {
    pub const EMPTY: Self = Self { rows: [0; SIDE] };

    pub fn contains(&self, square: Square) -> bool {
        let (row, column) = square.place();
        self.rows[row] >> column & 1 != 0
    }

    pub fn insert(&mut self, square: Square) {
        let (row, column) = square.place();
        self.rows[row] |= 1 << column;
    }

    pub fn remove(&mut self, square: Square) {
        let (row, column) = square.place();
        self.rows[row] &= !(1 << column);
    }

    pub fn exchange(&mut self, gained: Square, lost: Square) {
        self.insert(gained);
        self.remove(lost);
    }

    pub fn without(&self, squares: &[Square]) -> Self {
        let mut rest = self.clone();
        squares.iter().for_each(|&square| rest.remove(square));
        rest
    }

    /// In reading order.
    pub fn iter(&self) -> impl Iterator<Item = Square> {
        self.rows.iter().enumerate().flat_map(|(row, &bits)| {
            let rests = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| Square::new(row, rest.trailing_zeros() as usize))
        })
    }

    /// The part of this set that is connected to `seed`, one of its squares, and that part's first.
    #[inline]
    pub fn region(&self, seed: Square) -> (Self, Square) {
        let (mut region, mut top) = (Self::EMPTY, seed.place().0);
        region.insert(seed);
        let mut grown_rows = 1_u64 << top;
        while grown_rows != 0 {
            let row = grown_rows.trailing_zeros() as usize;
            grown_rows &= grown_rows - 1;
            let run = spread(region.rows[row], self.rows[row]);
            (region.rows[row], top) = (run, top.min(row));
            for next in [row.saturating_sub(1), (row + 1).min(SIDE - 1)] {
                let new = run & self.rows[next] & !region.rows[next];
                region.rows[next] |= new;
                grown_rows |= u64::from(new != 0) << next;
            }
        }
        let first = Square::new(top, region.rows[top].trailing_zeros() as usize);
        (region, first)
    }
}

impl FromIterator<Square> for Squares {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        let mut set = Self::EMPTY;
        squares.into_iter().for_each(|square| set.insert(square));
        set
    }
}

/// The runs of `open` that hold a seed. A carry fills each upwards, and doubling steps downwards.
#[inline(always)]
fn spread(seeds: u64, mut open: u64) -> u64 {
    let mut filled = seeds | (open.wrapping_add(seeds) ^ open) & open;
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= filled >> shift & open;
        open &= open >> shift;
    }
    filled
}
