//! States as small scenes of cells and pieces, which know nothing of how they are drawn.
//!
//! Cells are `(row, column)` from the top left.

use crate::model::Absent;

/// Describes a puzzle's states as scenes: one fixed board, and the pieces on it.
pub trait Picture<S>: Send + Sync {
    /// What stays the same in every state. It is asked for once.
    fn board(&self) -> Board;

    /// What stands on the board in this state, from the bottom up.
    fn pieces(&self, state: &S) -> Vec<Piece>;

    /// The cell where the action is, if there is one. The solution leaves a trail through these
    /// cells, and those of all expanded states are shaded as visited. With no focus, the cells
    /// to which pieces moved are shaded instead.
    fn focus(&self, state: &S) -> Option<(usize, usize)> {
        let _ = state;
        None
    }
}

/// The ground of a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Board {
    /// The shape of the cells.
    pub tiling: Tiling,
    /// The cells, row by row. Rows may differ in length.
    pub rows: Vec<Vec<Tile>>,
    /// Pieces that never move, such as targets.
    pub marks: Vec<Piece>,
    /// The colour with which the trail fills its cells, if it is more than a line.
    pub channel: Option<Colour>,
}

impl Board {
    /// A rectangle of square cells.
    pub fn squares(rows: usize, columns: usize, tile: impl Fn(usize, usize) -> Tile) -> Self {
        let row = |row| (0..columns).map(|column| tile(row, column)).collect();
        Self {
            tiling: Tiling::Square,
            rows: (0..rows).map(row).collect(),
            marks: Vec::new(),
            channel: None,
        }
    }

    /// Rows of hexagons, each centred under the one above.
    pub fn hexagons(rows: Vec<Vec<Tile>>) -> Self {
        Self { tiling: Tiling::Hexagonal, rows, marks: Vec::new(), channel: None }
    }

    /// Adds pieces that never move.
    #[must_use]
    pub fn marked(mut self, marks: impl IntoIterator<Item = Piece>) -> Self {
        self.marks.extend(marks);
        self
    }

    /// Makes the trail fill its cells, where moves dig or paint what the states do not record.
    #[must_use]
    pub fn channelled(self, colour: Colour) -> Self {
        Self { channel: Some(colour), ..self }
    }
}

/// The shape of a board's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tiling {
    /// Squares, with rows aligned on the left.
    Square,
    /// Hexagons, with rows centred.
    Hexagonal,
}

/// What a cell is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tile {
    /// Not part of the board.
    Void,
    /// Plain open ground.
    Floor,
    /// An obstacle.
    Wall,
    /// A lake or the sea.
    Water,
    /// An island, a field or a wood.
    Grass,
    /// Sand, a swamp or wax.
    Sand,
    /// A crater or an enemy.
    Hazard,
    /// A light square of a chessboard.
    Light,
    /// A dark square of a chessboard.
    Dark,
}

/// Something on the board.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Piece {
    /// Its top left cell.
    pub at: (usize, usize),
    /// The rows and columns that it covers.
    pub size: (usize, usize),
    /// Its outline.
    pub shape: Shape,
    /// Its colour.
    pub colour: Colour,
    /// A few characters written on it.
    pub text: String,
}

impl Piece {
    /// A piece of one cell, with no text.
    pub fn new(at: (usize, usize), shape: Shape, colour: Colour) -> Self {
        Self { at, size: (1, 1), shape, colour, text: String::new() }
    }

    /// Makes it cover more cells.
    #[must_use]
    pub fn sized(self, rows: usize, columns: usize) -> Self {
        Self { size: (rows, columns), ..self }
    }

    /// Writes on it.
    #[must_use]
    pub fn labelled(self, text: impl ToString) -> Self {
        Self { text: text.to_string(), ..self }
    }
}

/// The outline of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A ball or a player.
    Disc,
    /// A tile or a car.
    Block,
    /// A raft or a crate.
    Planks,
    /// A target.
    Ring,
    /// A small mark.
    Dot,
    /// The text alone, as large as the cell: a chess figure such as `♞`.
    Glyph,
}

/// The colour of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Colour {
    White,
    Black,
    Grey,
    Red,
    Orange,
    Yellow,
    Green,
    Blue,
    Purple,
    Brown,
}

impl<S> Picture<S> for Absent {
    fn board(&self) -> Board {
        match *self {}
    }
    fn pieces(&self, _: &S) -> Vec<Piece> {
        match *self {}
    }
}

impl<S, T: Picture<S>> Picture<S> for &T {
    fn board(&self) -> Board {
        T::board(self)
    }
    fn pieces(&self, state: &S) -> Vec<Piece> {
        T::pieces(self, state)
    }
    fn focus(&self, state: &S) -> Option<(usize, usize)> {
        T::focus(self, state)
    }
}
