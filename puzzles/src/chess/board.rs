//! Chessmen: what they attack on the 8×8 board, and how they are written and drawn.

use std::fmt;
use std::num::NonZeroU8;

use cozy_chess::{BitBoard, Color, File, Piece, Rank, Square};
use statewave::scene::{self, Board, Colour, Shape, Tile};

/// A kind of man of one colour. An `Option<Figure>` takes one byte.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Figure(NonZeroU8);

impl Figure {
    #[inline(always)]
    pub(crate) fn new(color: Color, piece: Piece) -> Self {
        Self(NonZeroU8::MIN.saturating_add(1 + 2 * piece as u8 + color as u8))
    }

    /// A small number for tables: below 16, and 0 only for `None`.
    #[inline(always)]
    pub(crate) fn code(figure: Option<Self>) -> usize {
        usize::from(figure.map_or(0, |figure| figure.0.get()) % 16)
    }

    #[inline(always)]
    pub(crate) fn color(self) -> Color {
        if self.0.get().is_multiple_of(2) { Color::White } else { Color::Black }
    }

    #[inline(always)]
    pub(crate) fn piece(self) -> Piece {
        Piece::try_index(usize::from(self.0.get() / 2).wrapping_sub(1)).unwrap_or(Piece::King)
    }

    /// The same kind of man of the other colour.
    #[inline(always)]
    pub(crate) fn opposite(self) -> Self {
        Self::new(!self.color(), self.piece())
    }

    /// The squares attacked or defended from `from`.
    #[inline(always)]
    pub(crate) fn attacks(self, from: Square, occupied: BitBoard) -> BitBoard {
        let diagonal = || bishop_moves(from, occupied);
        let straight = || rook_moves(from, occupied);
        match self.piece() {
            Piece::Pawn => cozy_chess::get_pawn_attacks(from, self.color()),
            Piece::Knight => cozy_chess::get_knight_moves(from),
            Piece::Bishop => diagonal(),
            Piece::Rook => straight(),
            Piece::Queen => diagonal() | straight(),
            Piece::King => cozy_chess::get_king_moves(from),
        }
    }

    /// The squares from which `target` would be attacked.
    #[inline(always)]
    pub(crate) fn attackers(self, target: Square, occupied: BitBoard) -> BitBoard {
        self.opposite().attacks(target, occupied)
    }

    /// The squares on which it can stand in a game.
    #[inline(always)]
    pub(crate) fn squares(self) -> BitBoard {
        match self.piece() {
            Piece::Pawn => !(Rank::First.bitboard() | Rank::Eighth.bitboard()),
            _ => BitBoard::FULL,
        }
    }

    /// Its capital letter.
    pub(crate) fn letter(self) -> char {
        char::from(self.piece()).to_ascii_uppercase()
    }

    /// Its picture on a cell of a scene.
    pub(crate) fn drawn(self, cell: (usize, usize)) -> scene::Piece {
        let glyph = ['♟', '♞', '♝', '♜', '♛', '♚'][self.piece() as usize];
        let colour = [Colour::White, Colour::Black][self.color() as usize];
        scene::Piece::new(cell, Shape::Glyph, colour).labelled(glyph)
    }
}

// cozy-chess inlines its look-ups, and each unit of code that does so gets its own copy of their
// 700 KB table. These two keep it to one.

#[inline(never)]
fn bishop_moves(from: Square, occupied: BitBoard) -> BitBoard {
    cozy_chess::get_bishop_moves(from, occupied)
}

#[inline(never)]
fn rook_moves(from: Square, occupied: BitBoard) -> BitBoard {
    cozy_chess::get_rook_moves(from, occupied)
}

impl fmt::Debug for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.color(), self.piece())
    }
}

/// The moves that a king needs on an empty board.
#[inline(always)]
pub(crate) fn distance(from: Square, to: Square) -> u8 {
    let files = (from.file() as u8).abs_diff(to.file() as u8);
    files.max((from.rank() as u8).abs_diff(to.rank() as u8))
}

/// The square of a name such as `e4`.
pub(crate) fn square_named(name: &[u8]) -> Option<Square> {
    let &[file, rank] = name else { return None };
    Some(Square::new(char::from(file).try_into().ok()?, char::from(rank).try_into().ok()?))
}

/// The row and column of a square in a diagram, which has the eighth rank at the top.
pub(crate) fn cell_of(square: Square) -> (usize, usize) {
    (square.rank().flip() as usize, square.file() as usize)
}

/// The square at a row and column of a diagram, both below 8.
pub(crate) fn square_at((row, column): (usize, usize)) -> Square {
    Square::new(File::index(column), Rank::index(row).flip())
}

/// An empty board whose bottom left square is dark.
pub(crate) fn chequered(rows: usize, columns: usize) -> Board {
    let is_light = |row: usize, column: usize| (rows - row + column).is_multiple_of(2);
    Board::squares(rows, columns, |row, column| match is_light(row, column) {
        true => Tile::Light,
        false => Tile::Dark,
    })
}
