//! States as small scenes of cells and pieces, which know nothing of how they are drawn.
//!
//! Cells are `(row, column)` from the top left.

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
    /// A plain background, on which no cells are seen.
    Paper,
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

    /// A line between the middles of two square cells, such as an edge of a graph.
    pub fn line(from: (usize, usize), to: (usize, usize), colour: Colour) -> Self {
        Self::spanning(from, to, Shape::Line, colour)
    }

    /// As [`line`](Self::line), but it points at `to` and stops short of pieces at both ends.
    pub fn arrow(from: (usize, usize), to: (usize, usize), colour: Colour) -> Self {
        Self::spanning(from, to, Shape::Arrow, colour)
    }

    fn spanning(
        from: (usize, usize),
        to: (usize, usize),
        shape: fn(Corner) -> Shape,
        colour: Colour,
    ) -> Self {
        let start = Corner { is_bottom: from.0 > to.0, is_right: from.1 > to.1 };
        let side = |from: usize, to| from.abs_diff(to).saturating_add(1);
        Self::new((from.0.min(to.0), from.1.min(to.1)), shape(start), colour)
            .sized(side(from.0, to.0), side(from.1, to.1))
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
    /// Its cells, filled flat: a lamp, a liquid or a highlight.
    Cell,
    /// The text alone, as words that start at its left end.
    Text,
    /// A line from this corner of its cells to the opposite one: see [`Piece::line`].
    Line(Corner),
    /// The same with a head: see [`Piece::arrow`].
    Arrow(Corner),
}

/// One of the four corner cells of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Corner {
    /// Whether it is in the last row, and not the first.
    pub is_bottom: bool,
    /// Whether it is in the last column.
    pub is_right: bool,
}

impl Corner {
    /// Its row and column within a piece of this size, and those of the opposite corner.
    pub fn ends(self, (rows, columns): (usize, usize)) -> [(usize, usize); 2] {
        let last = |is_last: bool, len: usize| if is_last { len.saturating_sub(1) } else { 0 };
        [true, false].map(|is_own| {
            (last(self.is_bottom == is_own, rows), last(self.is_right == is_own, columns))
        })
    }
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
