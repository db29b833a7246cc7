//! The shortest walk to each piece, found by flooding a bitboard of the whole board.

use std::array;
use std::ops::{BitAnd, BitOr, Sub};

use statewave::Cost;

use super::army::{Army, Cell, Pieces};

/// The longest side that fits a bitboard, which has a spare column to stop a flood from wrapping.
const SIDE: u16 = 15;

/// A set of cells, 16 bits to a row.
#[derive(Clone, Copy, Default)]
struct Cells([u64; 4]);

fn bit(cell: Cell) -> usize {
    usize::from(cell.row * 16 + cell.column)
}

impl Cells {
    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(array::from_fn(|word| join(self.0[word], other.0[word])))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The cells within one king's step, some of them off the board.
    #[inline(always)]
    fn spread(self) -> Self {
        let [a, b, c, d] = self.0.map(|word| word | word << 1 | word >> 1);
        let thicken = |above: u64, word: u64, below: u64| {
            word | word << 16 | word >> 16 | above >> 48 | below << 48
        };
        Self([thicken(0, a, b), thicken(a, b, c), thicken(b, c, d), thicken(c, d, 0)])
    }

    #[inline(always)]
    fn for_each_bit(self, mut visit: impl FnMut(usize)) {
        for (at, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * at + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::default();
        cells.into_iter().for_each(|cell| set.0[bit(cell) / 64] |= 1 << (bit(cell) % 64));
        set
    }
}

impl BitOr for Cells {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitAnd for Cells {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for Cells {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

/// One man as bitboards.
struct Threat {
    cell: Cells,
    aim: Cells,
    /// The pieces in his way, each with the cells that it shields.
    shadows: Vec<(usize, Cells)>,
}

pub(super) struct Flood {
    board: Cells,
    threats: Vec<Threat>,
    /// The piece that starts on each bit, or else the number of pieces.
    piece_on: [u8; 256],
}

impl Flood {
    /// No walk passes a square twice.
    pub(super) const LONGEST: Cost = (SIDE * SIDE) as Cost;

    /// `None` if the board is too large.
    pub(super) fn new(army: &Army) -> Option<Self> {
        if army.rows.max(army.columns) > SIDE {
            return None;
        }
        let row = |row| (0..army.columns).map(move |column| Cell { row, column });
        let cells = || (0..army.rows).flat_map(row);
        let (mut threats, mut piece_on) = (Vec::new(), [army.men.len() as u8; 256]);
        for (piece, man) in army.men.iter().enumerate() {
            let aim = || cells().filter(|&cell| man.aims_at(cell));
            let shadows = (army.men.iter().enumerate())
                .filter(|(_, other)| man.aims_at(other.cell))
                .map(|(at, other)| (at, aim().filter(|&c| man.is_blocked(c, other.cell)).collect()))
                .collect();
            threats.push(Threat {
                cell: Cells::from_iter([man.cell]),
                aim: aim().collect(),
                shadows,
            });
            piece_on[bit(man.cell)] = piece as u8;
        }
        Some(Self { board: cells().collect(), threats, piece_on })
    }

    /// The piece that starts on a cell, or else the number of pieces.
    pub(super) fn piece_on(&self, cell: Cell) -> usize {
        self.piece_on[bit(cell)].into()
    }

    /// Visits each piece that can be the next to fall, with the steps that this takes.
    #[inline]
    pub(super) fn captures(&self, king: Cell, left: Pieces, mut visit: impl FnMut(usize, Cost)) {
        let (mut occupied, mut safe) = (Cells::default(), self.board);
        for threat in left.iter().map(|piece| &self.threats[piece]) {
            let shadows = threat.shadows.iter().filter(|(piece, _)| left.has(*piece));
            safe = safe - shadows.fold(threat.aim, |aim, &(_, shadow)| aim - shadow);
            occupied = occupied | threat.cell;
        }
        let (mut open, mut prey) = (safe - occupied, safe & occupied);
        let (mut front, mut steps) = (Cells::from_iter([king]), 0);
        while !front.is_empty() && !prey.is_empty() {
            let reached = front.spread();
            steps += 1;
            (reached & prey).for_each_bit(|bit| visit(self.piece_on[bit].into(), steps));
            (front, open, prey) = (reached & open, open - reached, prey - reached);
        }
    }
}
