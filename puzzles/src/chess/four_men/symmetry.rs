use cozy_chess::{Color, Piece, Square};
use statewave::Symmetry;

use super::{Figures, Position};
use crate::chess::board::Figure;

/// The symmetries of the positions that descend from some material. The representative of a class
/// is the position whose squares come first, White's king deciding before any other man.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mirrors {
    /// Pawns allow only the reflection of left and right.
    has_pawns: bool,
    /// Two men that are alike may change places.
    has_twins: bool,
}

impl Mirrors {
    pub(crate) fn of(figures: Figures) -> Self {
        let has_pawns = figures.iter().flatten().any(|figure| figure.piece() == Piece::Pawn);
        Self { has_pawns, has_twins: figures[0] == figures[1] }
    }

    #[inline(always)]
    pub(crate) fn is_canonical(self, position: Position) -> bool {
        let mut canonical = position;
        self.canonicalize(&mut canonical);
        canonical == position
    }
}

impl Symmetry<Position> for Mirrors {
    #[inline(always)]
    fn canonicalize(&self, position: &mut Position) {
        // The top bits of the king's file and rank name the corner that is nearest to him.
        let halves = position.king(Color::White) as u32 >> 2;
        let flipped = position.places.flipped(7 * (halves & if self.has_pawns { 1 } else { 9 }));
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
