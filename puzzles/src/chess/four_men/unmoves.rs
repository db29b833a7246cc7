//! Moves taken back. The earlier position is built without the man who moved, and he is then put
//! back on every square that makes it legal.
//!
//! The rare cases return their results rather than take the visitor, which can then stay in
//! registers.

use cozy_chess::{BitBoard, Piece, Rank, Square, get_between_rays};

use super::places::{Man, king};
use super::{Figures, Position};
use crate::chess::board::Figure;

/// Earlier positions that differ only in the square of the man who moved. He is lifted off it.
#[derive(Clone, Copy)]
struct Retraction {
    lifted: Position,
    origins: BitBoard,
}

impl Retraction {
    /// With another man back on the board.
    fn restoring(self, victim: Man, square: Square) -> Self {
        Self { lifted: self.lifted.placing(victim, square), ..self }
    }

    /// Only the origins that leave the other side's king unattacked.
    #[inline(always)]
    fn legal(self, man: Man) -> Self {
        let Self { lifted, mut origins } = self;
        let (king, occupied) = (lifted.king(!lifted.turn), lifted.occupied());
        origins -= lifted.mover(man).map_or(origins, |figure| figure.attackers(king, occupied));
        for other in 0..2 {
            if other != man
                && let Some((ally, at)) = lifted.man_of(lifted.turn, other)
                && ally.attacks(at, occupied).has(king)
            {
                origins &= get_between_rays(at, king);
            }
        }
        Self { lifted, origins }
    }

    /// The same positions with the right to capture en passant, where they can have it.
    #[inline(never)]
    fn with_en_passant(self, man: Man) -> Self {
        let can_have_it = |&from: &Square| self.lifted.placing(man, from).passed_square().is_some();
        let origins = self.origins.into_iter().filter(can_have_it).collect();
        Self { lifted: Position { en_passant: true, ..self.lifted }, origins }
    }

    #[inline(always)]
    fn put_back(self, man: Man, visit: &mut impl FnMut(Position)) {
        for from in self.origins {
            visit(self.lifted.placing(man, from));
        }
    }
}

impl Position {
    /// Visits every legal position that has the men `earlier` and a move to this one.
    #[inline(always)]
    pub(crate) fn unmoves(self, earlier: Figures, mut visit: impl FnMut(Self)) {
        let pawn = Figure::new(self.turn, Piece::Pawn);
        let has_rival_pawns =
            earlier.contains(&Some(pawn)) && earlier.contains(&Some(pawn.opposite()));
        let before = Self { figures: earlier, turn: !self.turn, en_passant: false, ..self };
        for man in [0, 1, king(before.turn)] {
            let Some(figure) = before.mover(man) else { continue };
            let lifted = Self { places: self.places.without(man), ..before };
            let retraction = match earlier == self.figures {
                true => Retraction { lifted, origins: self.origins(figure, self.places.get(man)) },
                false => self.unconvert(lifted, man, figure),
            };
            let retraction = retraction.legal(man);
            retraction.put_back(man, &mut visit);
            if has_rival_pawns {
                for rare in [retraction, self.untake_en_passant(lifted, man, figure)] {
                    rare.with_en_passant(man).put_back(man, &mut visit);
                }
            }
        }
    }

    /// A man, perhaps the king, if he belongs to the side to move.
    #[inline(always)]
    fn mover(self, man: Man) -> Option<Figure> {
        match man {
            0 | 1 => self.man_of(self.turn, man).map(|(figure, _)| figure),
            _ => Some(Figure::new(self.turn, Piece::King)),
        }
    }

    #[inline(always)]
    fn placing(self, man: Man, square: Square) -> Self {
        Self { places: self.places.with(man, square), ..self }
    }

    /// The squares from which a man may have come to `to` without a capture.
    #[inline(always)]
    fn origins(self, figure: Figure, to: Square) -> BitBoard {
        match figure.piece() {
            Piece::Pawn => self.push_origins(figure, to),
            _ if self.en_passant => BitBoard::EMPTY,
            _ => figure.attacks(to, self.occupied()) - self.occupied(),
        }
    }

    fn push_origins(self, pawn: Figure, to: Square) -> BitBoard {
        let color = pawn.color();
        let single = to.relative_to(color).offset(0, -1).relative_to(color);
        let mut origins = if self.en_passant { BitBoard::EMPTY } else { single.bitboard() };
        if to.rank() == Rank::Fourth.relative_to(color)
            && !self.occupied().has(single)
            && self == self.after_double_step()
        {
            origins |= Square::new(to.file(), Rank::Second.relative_to(color)).bitboard();
        }
        (origins & pawn.squares()) - self.occupied()
    }

    /// The squares from which a man may have come to `to` by a capture.
    fn capture_origins(self, figure: Figure, to: Square) -> BitBoard {
        (figure.attackers(to, self.occupied()) & figure.squares()) - self.occupied()
    }

    /// Takes back a capture, a promotion, or a move that was both, by a man who was a `figure`.
    #[inline(never)]
    fn unconvert(self, lifted: Self, man: Man, figure: Figure) -> Retraction {
        let (to, mover) = (self.places.get(man), lifted.turn);
        let from = |origins| Retraction { lifted, origins };
        let can_have_promoted =
            figure.piece() == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(mover);
        let is_same_man = |now: Figure| now == figure || can_have_promoted;
        if self.figures.get(man).is_some_and(|now| !now.is_some_and(is_same_man)) {
            return from(BitBoard::EMPTY);
        }
        let was_taken = |victim: Man| {
            let could_be = |(taken, _): (Figure, _)| taken.squares().has(to);
            self.figures[victim].is_none() && lifted.man_of(!mover, victim).is_some_and(could_be)
        };
        let mut changed =
            (0..2).filter(|&other| other != man && lifted.figures[other] != self.figures[other]);
        match (changed.next(), changed.next()) {
            (None, _) => from(self.push_origins(figure, to)),
            (Some(victim), None) if was_taken(victim) => {
                from(self.capture_origins(figure, to)).restoring(victim, to)
            }
            _ => from(BitBoard::EMPTY),
        }
    }

    /// Takes back a capture en passant, in an ending of pawn against pawn.
    #[inline(never)]
    fn untake_en_passant(self, lifted: Self, man: Man, figure: Figure) -> Retraction {
        let (to, mover) = (self.places.get(man), lifted.turn);
        let passer = Square::new(to.file(), Rank::Fifth.relative_to(mover));
        if figure.piece() == Piece::Pawn
            && (self.figures[man], self.figures[1 - man]) == (Some(figure), None)
            && to.rank() == Rank::Sixth.relative_to(mover)
            && !self.occupied().has(passer)
        {
            let origins = self.capture_origins(figure, to);
            return Retraction { lifted, origins }.restoring(1 - man, passer).legal(man);
        }
        Retraction { lifted, origins: BitBoard::EMPTY }
    }
}
