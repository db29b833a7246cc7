use cozy_chess::{BitBoard, Color, File, Piece, Square};
use statewave::Symmetry;

use super::{Figures, Position};
use crate::chess::board::Figure;

/// The symmetries of the positions that descend from some material. The representative of a class
/// is the position whose squares come first, White's king deciding before any other man.
pub(crate) struct Mirrors {
    /// Pawns allow only the reflection of left and right.
    has_pawns: bool,
    /// Two men that are alike may change places.
    has_twins: bool,
    /// For each square of White's king, those of Black's that make a representative wherever the
    /// other men stand. Most moves leave the kings so.
    settled: [BitBoard; 64],
}

impl Mirrors {
    pub(crate) fn of(figures: Figures) -> Self {
        let has_pawns = figures.iter().flatten().any(|figure| figure.piece() == Piece::Pawn);
        let has_twins = figures[0] == figures[1];
        let is_below = |square: &Square| square.file() as u8 > square.rank() as u8;
        let below_diagonal = Square::ALL.into_iter().filter(is_below).collect();
        let settled = Square::ALL.map(|white| match white.file() {
            file if has_twins || file > File::D => BitBoard::EMPTY,
            _ if has_pawns || is_below(&white) => BitBoard::FULL,
            file if file as u8 == white.rank() as u8 => below_diagonal,
            _ => BitBoard::EMPTY,
        });
        Self { has_pawns, has_twins, settled }
    }

    #[inline(always)]
    pub(crate) fn is_canonical(&self, position: Position) -> bool {
        let mut canonical = position;
        self.canonicalize(&mut canonical);
        canonical == position
    }
}

impl Symmetry<Position> for Mirrors {
    #[inline(always)]
    fn canonicalize(&self, position: &mut Position) {
        let white = position.king(Color::White);
        if self.settled[white as usize].has(position.king(Color::Black)) {
            return;
        }
        // The top bits of the king's file and rank name the corner that is nearest to him.
        let halves = white as u32 >> 2 & if self.has_pawns { 1 } else { 9 };
        let flipped = position.places.flipped(7 * halves);
        let turned = if self.has_pawns { flipped } else { flipped.transposed() };
        position.places = flipped.min(turned);
        if self.has_twins {
            let exchanged = flipped.exchanged().min(turned.exchanged());
            if exchanged < position.places {
                position.places = exchanged;
                position.figures.reverse();
            }
        }
    }
}

impl Position {
    /// The same game with men 0 and 1 in the other order.
    #[inline(always)]
    pub(crate) fn with_men_exchanged(self) -> Self {
        let [first, second] = self.figures;
        Self { places: self.places.exchanged(), figures: [second, first], ..self }
    }

    /// The same game with White and Black in each other's roles, and the board upside down.
    #[inline(always)]
    pub(crate) fn with_colors_swapped(self) -> Self {
        Self {
            places: self
                .places
                .with_kings(self.king(Color::Black), self.king(Color::White))
                .flipped(Square::A8 as u32),
            figures: self.figures.map(|figure| figure.map(Figure::opposite)),
            turn: !self.turn,
            ..self
        }
    }
}
