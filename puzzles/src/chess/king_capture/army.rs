//! The black pieces on a board of any size, and the squares that they attack.

use cozy_chess::Piece;
use statewave::text::fingerprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub(super) row: u16,
    pub(super) column: u16,
}

impl Cell {
    /// The rows down and the columns right to another cell.
    #[inline]
    fn towards(self, to: Self) -> (i32, i32) {
        (i32::from(to.row) - i32::from(self.row), i32::from(to.column) - i32::from(self.column))
    }

    /// The steps that a king needs on an empty board.
    #[inline]
    pub(super) fn distance(self, to: Self) -> u16 {
        self.row.abs_diff(to.row).max(self.column.abs_diff(to.column))
    }

    /// Whether it lies strictly between two cells of one row, column or diagonal.
    #[inline]
    pub(super) fn is_between(self, from: Self, to: Self) -> bool {
        let ((down, right), steps) = (from.towards(to), from.distance(self));
        let along = (down.signum() * i32::from(steps), right.signum() * i32::from(steps));
        (1..from.distance(to)).contains(&steps) && from.towards(self) == along
    }
}

impl From<Cell> for (usize, usize) {
    fn from(cell: Cell) -> Self {
        (cell.row.into(), cell.column.into())
    }
}

/// A knight, a bishop or a rook.
#[derive(Clone, Copy, Debug)]
pub(super) struct Man {
    pub(super) piece: Piece,
    pub(super) cell: Cell,
}

impl Man {
    /// Whether he would attack a cell if he were alone on the board.
    #[inline]
    pub(super) fn aims_at(self, target: Cell) -> bool {
        let (down, right) = self.cell.towards(target);
        match self.piece {
            Piece::Knight => (down * right).abs() == 2,
            Piece::Bishop => down.abs() == right.abs() && down != 0,
            _ => (down == 0) != (right == 0),
        }
    }

    /// Whether a piece on `blocker` shields a cell at which he aims.
    #[inline]
    pub(super) fn is_blocked(self, target: Cell, blocker: Cell) -> bool {
        self.piece != Piece::Knight && blocker.is_between(self.cell, target)
    }
}

/// A set of men, by their places in the [`Army`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pieces(pub(super) u32);

impl Pieces {
    pub(super) const MOST: usize = u32::BITS as usize;

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn has(self, piece: usize) -> bool {
        self.0 >> piece & 1 == 1
    }

    pub(super) fn without(self, piece: usize) -> Self {
        Self(self.0 & !(1 << piece))
    }

    #[inline]
    pub(super) fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let piece = (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(piece)
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Army {
    pub(super) rows: u16,
    pub(super) columns: u16,
    /// At most [`Pieces::MOST`].
    pub(super) men: Vec<Man>,
}

impl Army {
    pub(super) fn all(&self) -> Pieces {
        Pieces(((1u64 << self.men.len()) - 1) as u32)
    }

    #[inline]
    pub(super) fn piece_on(&self, cell: Cell, left: Pieces) -> Option<usize> {
        left.iter().find(|&piece| self.men[piece].cell == cell)
    }

    /// One of the men `left` who attacks or defends a cell.
    #[inline]
    pub(super) fn attacker(&self, cell: Cell, left: Pieces) -> Option<Man> {
        let men = || left.iter().map(|piece| self.men[piece]);
        men().find(|man| man.aims_at(cell) && !men().any(|other| man.is_blocked(cell, other.cell)))
    }

    /// Visits the cell and the men left after each step that the king may make.
    #[inline]
    pub(super) fn steps(&self, king: Cell, left: Pieces, mut visit: impl FnMut(Cell, Pieces)) {
        let around = |line: u16, lines: u16| line.saturating_sub(1)..lines.min(line + 2);
        for row in around(king.row, self.rows) {
            for column in around(king.column, self.columns) {
                let cell = Cell { row, column };
                if cell != king && self.attacker(cell, left).is_none() {
                    visit(cell, self.piece_on(cell, left).map_or(left, |at| left.without(at)));
                }
            }
        }
    }

    /// Names the table of a hunt of this army by such `moves`.
    pub(super) fn identity(&self, moves: &str) -> String {
        let men = self.men.iter().map(|man| format!("{}{} ", man.piece, self.name(man.cell)));
        let men = fingerprint(men.collect::<String>().as_bytes());
        format!("king-capture {}x{} {moves} {men}", self.rows, self.columns)
    }

    /// A square's name as in chess, from `a1` at the bottom left. After file `z` comes `aa`.
    pub(super) fn name(&self, cell: Cell) -> String {
        let mut name = (self.rows - cell.row).to_string();
        for file in std::iter::successors(Some(cell.column), |file| (file / 26).checked_sub(1)) {
            name.insert(0, char::from(b'a' + (file % 26) as u8));
        }
        name
    }
}
