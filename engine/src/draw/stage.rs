//! The scenes of a solution. A frame holds only what its move changed, so that a long walk over a
//! crowded board stays small.

use std::collections::HashMap;

use super::escape;
use super::layout::{CELL, Cell, Layout, Point};
use crate::Error;
use crate::scene::{Board, Piece};

const MOST_CELLS: usize = 4096 * 4096;
const LONGEST_TEXT: usize = 12;
/// How many shades tell early visits from late ones.
pub(super) const SHADES: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Stage {
    pub layout: Layout,
    /// Every distinct piece, standing at the origin.
    pub looks: Vec<Piece>,
    pub marks: Vec<Placed>,
    pub frames: Vec<Frame>,
    pub visits: Visits,
    /// The size of the piece in focus, whose middle the trail follows.
    pub span: (usize, usize),
    numbers: HashMap<Piece, usize>,
    latest: Vec<Placed>,
}

/// One of the looks, on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Placed {
    pub look: usize,
    pub at: Cell,
}

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub pieces: usize,
    /// The places in the list of pieces that differ from the frame before, in order.
    pub changes: Vec<(usize, Placed)>,
    pub focus: Option<Cell>,
}

/// The order in which the search first came to each cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Visits {
    /// From 1, with 0 for never.
    order: Vec<Vec<u32>>,
    cells: u32,
}

impl Visits {
    pub fn new(layout: &Layout) -> Self {
        Self { order: layout.rows.iter().map(|row| vec![0; row.len()]).collect(), cells: 0 }
    }

    pub fn add(&mut self, cell: Option<Cell>) {
        if let Some(order @ 0) =
            cell.and_then(|(row, column)| self.order.get_mut(row)?.get_mut(column))
        {
            self.cells += 1;
            *order = self.cells;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cells == 0
    }

    /// Spreads each visit over the cells that a piece of this size covers.
    fn widen(&mut self, (rows, columns): (usize, usize)) {
        let earlier =
            |one: u32, other: u32| one.wrapping_sub(1).min(other.wrapping_sub(1)).wrapping_add(1);
        for _ in 1..columns {
            for row in &mut self.order {
                (1..row.len()).rev().for_each(|at| row[at] = earlier(row[at], row[at - 1]));
            }
        }
        for row in (1..rows).flat_map(|_| (1..self.order.len()).rev()).collect::<Vec<_>>() {
            let (above, below) = self.order.split_at_mut(row);
            for (cell, &over) in below[0].iter_mut().zip(&above[row - 1]) {
                *cell = earlier(*cell, over);
            }
        }
    }

    /// From 0 for the first cells visited to `SHADES - 1` for the last.
    pub fn shade(&self, (row, column): Cell) -> Option<usize> {
        let order = self.order.get(row)?.get(column)?.checked_sub(1)?;
        Some(order as usize * SHADES / self.cells as usize)
    }
}

impl Stage {
    pub fn new(mut board: Board) -> Result<Self, Error> {
        let marks = std::mem::take(&mut board.marks);
        let layout = Layout::new(board);
        if layout.cells() > MOST_CELLS {
            return Err(Error::Unsupported(format!(
                "a board of {} × {} cells is too large to draw: the most is {MOST_CELLS} cells",
                layout.rows.len(),
                layout.columns,
            )));
        }
        let mut stage = Self {
            layout,
            looks: Vec::new(),
            marks: Vec::new(),
            frames: Vec::new(),
            visits: Visits::default(),
            span: (1, 1),
            numbers: HashMap::new(),
            latest: Vec::new(),
        };
        stage.marks = marks.into_iter().filter_map(|mark| stage.place(mark)).collect();
        Ok(stage)
    }

    pub fn add_frame(&mut self, pieces: Vec<Piece>, focus: Option<Cell>) {
        let pieces: Vec<_> = pieces.into_iter().filter_map(|piece| self.place(piece)).collect();
        let focus = focus.filter(|&cell| self.layout.tile(cell).is_some());
        if let ([], [piece]) = (&self.frames[..], &pieces[..])
            && Some(piece.at) == focus
        {
            self.span = self.looks[piece.look].size;
            self.visits.widen(self.span);
        }
        let changes = pieces.iter().copied().enumerate();
        let changes = changes.filter(|(index, piece)| self.latest.get(*index) != Some(piece));
        self.frames.push(Frame { pieces: pieces.len(), changes: changes.collect(), focus });
        self.latest = pieces;
    }

    /// A piece off the board is left out, and one that overhangs it is cut to fit.
    fn place(&mut self, piece: Piece) -> Option<Placed> {
        let at @ (row, column) = piece.at;
        self.layout.tile(at)?;
        let size = (
            piece.size.0.clamp(1, self.layout.rows.len() - row),
            piece.size.1.clamp(1, self.layout.columns - column),
        );
        let look =
            self.numbers.entry(Piece { at: (0, 0), size, ..piece }).or_insert_with_key(|look| {
                let text = escape::clipped(&escape::line(&look.text), LONGEST_TEXT);
                self.looks.push(Piece { text, ..*look });
                self.looks.len() - 1
            });
        Some(Placed { look: *look, at })
    }

    /// Whether one piece's trail tells the whole story.
    pub fn is_walk(&self) -> bool {
        let is_lone = |frame: &Frame| frame.pieces == usize::from(frame.focus.is_some());
        self.frames.iter().all(is_lone)
    }

    /// The pieces in a frame, from the bottom up. It replays the frames before.
    pub fn pieces(&self, frame: usize) -> Vec<Placed> {
        let mut pieces = Vec::new();
        for frame in &self.frames[..=frame] {
            pieces.truncate(frame.pieces);
            for &(index, piece) in &frame.changes {
                match pieces.get_mut(index) {
                    Some(old) => *old = piece,
                    None => pieces.push(piece),
                }
            }
        }
        pieces
    }

    /// The cells in focus, up to a frame.
    pub fn trail(&self, frame: usize) -> Vec<Cell> {
        self.frames[..=frame].iter().filter_map(|frame| frame.focus).collect()
    }

    /// Where the trail passes when this cell is in focus.
    pub fn waypoint(&self, cell: Cell) -> Point {
        self.middle(cell, self.span)
    }

    pub fn middle(&self, cell: Cell, (rows, columns): (usize, usize)) -> Point {
        let (x, y) = self.layout.corner(cell);
        (x + columns * CELL / 2, y + rows * CELL / 2)
    }
}
