//! The scenes of a solution. A frame holds only what its move changed, so that a long walk over a
//! crowded board stays small.

use std::collections::{HashMap, HashSet};

use super::effort::Effort;
use super::escape;
use super::layout::{CELL, Cell, Layout, Point};
use super::visits::Visits;
use crate::Error;
use crate::scene::{Board, Colour, Piece};

const MOST_CELLS: usize = 4096 * 4096;
/// Placing a mark takes about as long as looking at so many cells.
const CELLS_OF_A_MARK: usize = 16;
/// The most characters on a piece, and on each cell of a wide one.
const LONGEST_TEXT: usize = 12;
const TEXT_OF_A_CELL: usize = 7;
/// Among more pieces than this that look alike, none stands out.
const CROWD: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Stage {
    pub layout: Layout,
    /// Every distinct piece, standing at the origin.
    pub looks: Vec<Piece>,
    pub marks: Vec<Placed>,
    pub frames: Vec<Frame>,
    pub channel: Option<Colour>,
    pub visits: Visits,
    /// The size of the piece in focus, whose middle the trail follows.
    pub span: (usize, usize),
    numbers: HashMap<Piece, usize>,
    /// The looks that make a crowd, in some frame or among the marks.
    crowds: HashSet<usize>,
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

impl Stage {
    pub fn new(mut board: Board, effort: Effort<'_>) -> Result<Self, Error> {
        let (marks, channel) = (std::mem::take(&mut board.marks), board.channel);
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
            channel,
            crowds: HashSet::new(),
            visits: Visits::default(),
            span: (1, 1),
            numbers: HashMap::new(),
            latest: Vec::new(),
        };
        let is_allowed = |_: &Piece| effort.allows(CELLS_OF_A_MARK, size_of::<Placed>());
        stage.marks = stage.place_all(marks.into_iter().take_while(is_allowed));
        effort.finish(stage)
    }

    pub fn add_frame(&mut self, pieces: Vec<Piece>, focus: Option<Cell>) {
        let pieces = self.place_all(pieces);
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

    fn place_all(&mut self, pieces: impl IntoIterator<Item = Piece>) -> Vec<Placed> {
        let placed: Vec<_> = pieces.into_iter().filter_map(|piece| self.place(piece)).collect();
        let mut looks: Vec<_> = placed.iter().map(|piece| piece.look).collect();
        looks.sort_unstable();
        self.crowds.extend(
            looks.chunk_by(PartialEq::eq).filter(|alike| alike.len() > CROWD).map(|alike| alike[0]),
        );
        placed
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
                let text = escape::clipped(
                    &escape::line(&look.text),
                    LONGEST_TEXT.max(TEXT_OF_A_CELL * size.1),
                );
                self.looks.push(Piece { text, ..*look });
                self.looks.len() - 1
            });
        Some(Placed { look: *look, at })
    }

    pub fn is_crowd(&self, look: usize) -> bool {
        self.crowds.contains(&look)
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
