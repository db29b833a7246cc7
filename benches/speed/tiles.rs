//! The sliding puzzle for the peers, with all that the shipped one has: the state knows where its
//! blank is, and the Manhattan distance is updated move by move.

use arrayvec::ArrayVec;

use crate::models::Model;

/// Four bits for the tile on each cell, in ten bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Board {
    tiles: u64,
    blank: u8,
    pub distance: u8,
}

/// The goal has the blank first.
pub struct Tiles {
    start: Board,
    beside: [ArrayVec<u8, 4>; 16],
    /// By tile and cell.
    distances: [[u8; 16]; 16],
}

impl Tiles {
    /// Rows of numbers, where 0 is the blank.
    pub fn parse(board: &str) -> Self {
        let number = |word: &str| word.parse::<usize>().expect("a tile");
        let numbers = Vec::from_iter(board.split_whitespace().map(number));
        let columns = numbers.len() / board.lines().count();
        let steps = |from: usize, to: usize| {
            ((from / columns).abs_diff(to / columns) + (from % columns).abs_diff(to % columns))
                as u8
        };
        let beside =
            |cell| (0..numbers.len() as u8).filter(|&to| steps(cell, to.into()) == 1).collect();
        let distances = std::array::from_fn(|tile| std::array::from_fn(|cell| steps(tile, cell)));
        let mut start = Board { tiles: 0, blank: 0, distance: 0 };
        for (cell, &tile) in numbers.iter().enumerate() {
            start.tiles |= (tile as u64) << (4 * cell);
            match tile {
                0 => start.blank = cell as u8,
                _ => start.distance += steps(tile, cell),
            }
        }
        Self { start, beside: std::array::from_fn(beside), distances }
    }

    #[inline(always)]
    pub fn slides(&self, board: Board) -> impl Iterator<Item = Board> + use<'_> {
        let Board { tiles, blank, distance } = board;
        self.beside[usize::from(blank % 16)].iter().map(move |&cell| {
            let tile = tiles >> (4 * cell) & 15;
            let steps = |cell: u8| self.distances[tile as usize][usize::from(cell % 16)];
            let tiles = tiles ^ tile << (4 * cell) ^ tile << (4 * blank);
            Board { tiles, blank: cell, distance: distance + steps(blank) - steps(cell) }
        })
    }
}

impl Model for Tiles {
    type State = Board;

    fn start(&self) -> Board {
        self.start
    }

    fn moves(&self, &board: &Board, mut visit: impl FnMut(u32, Board)) {
        self.slides(board).for_each(|next| visit(1, next));
    }
}
