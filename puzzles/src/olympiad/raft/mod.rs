//! A square raft crosses a lake with islands, from the top left corner to the bottom right.

mod format;

pub(super) use format::RaftFormat;

use std::sync::Arc;

use statewave::scene::{Board, Colour, Piece, Shape, Tile};
use statewave::text::Grid;

use super::floor::{Floor, Position};
use super::walk::{Walk, Walker};

const ISLAND: u8 = b'@';

#[derive(Clone, Debug)]
pub(super) struct Raft {
    lake: Arc<Grid>,
    side: usize,
}

impl Raft {
    /// The walk of the raft's top left corner over the places where the whole raft floats.
    fn voyage(&self) -> Walk<Self> {
        let (side, places) = (self.side, self.lake.height() - self.side + 1);
        let mut floor = Floor::closed(places, places);
        // For each column, the water from this row up; then the running count of columns with too
        // little. A place is open if that count does not grow across it, whatever the raft's size.
        let mut water = vec![0u16; self.lake.width()];
        let (mut shallow, mut flags) = (vec![0u16; water.len() + 1], vec![0; places]);
        for row in 0..self.lake.height() {
            for (depth, &cell) in water.iter_mut().zip(self.lake.row(row)) {
                *depth = (*depth + 1) * u16::from(cell != ISLAND);
            }
            let Some(top) = (row + 1).checked_sub(side) else { continue };
            let mut count = 0;
            for (total, &depth) in shallow[1..].iter_mut().zip(&water) {
                count += u16::from(depth < side as u16);
                *total = count;
            }
            for (flag, (left, right)) in flags.iter_mut().zip(shallow.iter().zip(&shallow[side..]))
            {
                *flag = u8::from(left == right);
            }
            floor.set_row(top, &flags);
        }
        Walk::new(self.clone(), floor, (0, 0), (places - 1, places - 1))
    }
}

impl Walker for Raft {
    fn board(&self, goal: Position) -> Board {
        let tile = |row, column: usize| {
            if self.lake.row(row)[column] == ISLAND { Tile::Grass } else { Tile::Water }
        };
        let harbour = Piece::new(goal, Shape::Ring, Colour::Red).sized(self.side, self.side);
        Board::squares(self.lake.height(), self.lake.width(), tile).marked([harbour])
    }

    fn piece(&self, at: Position) -> Piece {
        Piece::new(at, Shape::Planks, Colour::Brown).sized(self.side, self.side)
    }
}
