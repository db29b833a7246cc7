//! Where the cells of a board lie in a drawing.

use crate::scene::{Board, Tile, Tiling};

/// A row and a column.
pub(super) type Cell = (usize, usize);
/// An `x` and a `y`, in the units of an SVG.
pub(super) type Point = (usize, usize);

/// The width of a cell.
pub(super) const CELL: usize = 40;
/// The distance between rows of hexagons: about `CELL` · √3 / 2.
const HEXAGON_PITCH: usize = 34;
/// The space around the cells, for the frame.
pub(super) const MARGIN: usize = 18;
/// Beyond so many cells a side, textures and rounded corners are too small to see.
const DETAILED_SIDE: usize = 80;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub rows: Vec<Vec<Tile>>,
    /// The length of the longest row.
    pub columns: usize,
    pub is_hexagonal: bool,
}

impl Layout {
    pub fn new(board: Board) -> Self {
        let columns = board.rows.iter().map(Vec::len).max().unwrap_or(0);
        Self { rows: board.rows, columns, is_hexagonal: board.tiling == Tiling::Hexagonal }
    }

    pub fn cells(&self) -> usize {
        self.rows.len().saturating_mul(self.columns)
    }

    /// The cells along the longer side.
    pub fn side(&self) -> usize {
        self.rows.len().max(self.columns)
    }

    pub fn is_detailed(&self) -> bool {
        self.side() <= DETAILED_SIDE
    }

    pub fn tile(&self, (row, column): Cell) -> Option<Tile> {
        self.rows.get(row)?.get(column).copied()
    }

    pub fn has(&self, tile: Tile) -> bool {
        self.rows.iter().any(|row| row.contains(&tile))
    }

    /// The half cells before the first of a row.
    pub fn indent(&self, row: usize) -> usize {
        if self.is_hexagonal { self.columns - self.rows[row].len() } else { 0 }
    }

    /// The top left corner of a cell, or of the square around the centre of a hexagon.
    pub fn corner(&self, (row, column): Cell) -> Point {
        let pitch = if self.is_hexagonal { HEXAGON_PITCH } else { CELL };
        (MARGIN + column * CELL + self.indent(row) * CELL / 2, MARGIN + row * pitch)
    }

    /// The width and the height of the drawing.
    pub fn size(&self) -> Point {
        let bottom =
            self.rows.len().checked_sub(1).map_or(MARGIN, |row| self.corner((row, 0)).1 + CELL);
        (self.columns * CELL + 2 * MARGIN, bottom + MARGIN)
    }
}
