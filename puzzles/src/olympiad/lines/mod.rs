//! In the game of Lines, a ball rolls to its target between the other balls.

mod format;

pub(super) use format::LinesFormat;

use std::sync::Arc;

use statewave::scene::{Board, Colour, Piece, Shape, Tile};
use statewave::text::Grid;

use super::floor::Position;
use super::walk::Walker;

const OTHER_BALL: u8 = b'O';

#[derive(Clone, Debug)]
pub(super) struct Ball {
    field: Arc<Grid>,
}

impl Walker for Ball {
    fn board(&self, goal: Position) -> Board {
        let others =
            self.field.find(OTHER_BALL).map(|at| Piece::new(at, Shape::Disc, Colour::Grey));
        let board = Board::squares(self.field.height(), self.field.width(), |_, _| Tile::Floor);
        board.marked(others).marked([Piece::new(goal, Shape::Ring, Colour::Red)])
    }

    fn piece(&self, at: Position) -> Piece {
        Piece::new(at, Shape::Disc, Colour::Red)
    }
}
