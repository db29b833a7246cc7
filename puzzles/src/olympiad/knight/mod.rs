//! A knight crosses a board from which some squares are cut out.

mod format;

pub(super) use format::KnightFormat;

use std::sync::Arc;

use statewave::scene::{Board, Colour, Piece, Shape, Tile};
use statewave::text::Grid;

use super::floor::{Position, Step, name};
use super::walk::Walker;

const CUT_OUT: u8 = b'#';

#[derive(Clone, Debug)]
pub(super) struct Knight {
    board: Arc<Grid>,
}

impl Walker for Knight {
    const STEPS: &[Step] =
        &[(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

    fn fewest_steps(rows: usize, columns: usize) -> usize {
        let jumps = rows.max(columns).div_ceil(2).max((rows + columns).div_ceil(3));
        // Every jump changes the colour of the square.
        jumps + (jumps + rows + columns) % 2
    }

    fn label(_: Step, from: Position, to: Position) -> String {
        format!("{} -> {}", name(from), name(to))
    }

    fn board(&self, goal: Position) -> Board {
        let tile = |row, column: usize| match self.board.row(row)[column] {
            CUT_OUT => Tile::Wall,
            _ if (row + column).is_multiple_of(2) => Tile::Light,
            _ => Tile::Dark,
        };
        Board::squares(self.board.height(), self.board.width(), tile).marked([Piece::new(
            goal,
            Shape::Ring,
            Colour::Red,
        )])
    }

    fn piece(&self, at: Position) -> Piece {
        Piece::new(at, Shape::Glyph, Colour::White).labelled('♞')
    }
}
