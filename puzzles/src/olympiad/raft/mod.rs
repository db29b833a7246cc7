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
    /// The raft steps to any side, as long as all of it stays on water. Its place is that of its top
    /// left corner.
    fn voyage(&self) -> Walk<Self> {
        let water = Floor::of(&self.lake, |cell| cell != ISLAND);
        let places = water.places_for_square(self.side);
        let bottom_right = (places.height - 1, places.width - 1);
        Walk::new(self.clone(), places, (0, 0), bottom_right)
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
