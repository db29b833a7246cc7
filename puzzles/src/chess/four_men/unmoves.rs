//! Moves taken back. The earlier position is built without the man who moved, and he is then put
//! back on every square that makes it legal.

use cozy_chess::{BitBoard, Piece, Rank, Square, get_between_rays};

use super::places::{Man, king};
use super::{Figures, Position};
use crate::chess::board::Figure;

impl Position {
    /// Visits every legal position that has the men `earlier` and a move to this one.
    #[inline(always)]
    pub(crate) fn unmoves(self, earlier: Figures, mut visit: impl FnMut(Self)) {
        if earlier != self.figures {
            return self.unconvert(earlier, &mut visit);
        }
        let (mover, occupied) = (!self.turn, self.occupied());
        for man in [0, 1, king(mover)] {
            let Some((figure, to)) = self.mover(man) else { continue };
            let origins = match figure.piece() {
                Piece::Pawn => self.push_origins(figure, to),
                _ if self.en_passant => continue,
                _ => figure.attacks(to, occupied),
            };
            self.lifted(man, earlier).put_back(man, figure, origins - occupied, &mut visit);
        }
    }

    /// Takes back a capture, a promotion, or a move that was both.
    fn unconvert(self, earlier: Figures, visit: &mut impl FnMut(Self)) {
        let (mover, occupied) = (!self.turn, self.occupied());
        let pawn = Figure::new(mover, Piece::Pawn);
        for man in [0, 1, king(mover)] {
            let Some((now, to)) = self.mover(man) else { continue };
            let is_promoted = earlier.get(man).is_some_and(|&was| was != Some(now));
            let is_on_last_rank = to.rank() == Rank::Eighth.relative_to(mover);
            if is_promoted && !(earlier[man] == Some(pawn) && is_on_last_rank) {
                continue;
            }
            let (figure, before) =
                (if is_promoted { pawn } else { now }, self.lifted(man, earlier));
            let mut changed = (0..2).filter(|&m| m != man && earlier[m] != self.figures[m]);
            let (victim, None) = (changed.next(), changed.next()) else { continue };
            let Some(victim) = victim else {
                before.put_back(man, figure, self.push_origins(pawn, to) - occupied, visit);
                continue;
            };
            let is_taken = |was: &Figure| was.color() != mover && self.figures[victim].is_none();
            let Some(taken) = earlier[victim].filter(is_taken) else { continue };
            let origins = (figure.attackers(to, occupied) - occupied) & figure.squares();
            let restored = |square| Self { places: before.places.with(victim, square), ..before };
            if taken.squares().has(to) {
                restored(to).put_back(man, figure, origins, visit);
            }
            let passer = Square::new(to.file(), Rank::Fifth.relative_to(mover));
            if (figure, taken) == (pawn, pawn.opposite()) && !occupied.has(passer) {
                restored(passer).put_back(man, figure, origins, &mut |before: Self| {
                    if before.en_passant && before.passed_square() == Some(to) {
                        visit(before);
                    }
                });
            }
        }
    }

    /// A man, perhaps the king, if he belongs to the side that has just moved.
    #[inline(always)]
    fn mover(self, man: Man) -> Option<(Figure, Square)> {
        match man {
            0 | 1 => self.man_of(!self.turn, man),
            _ => Some((Figure::new(!self.turn, Piece::King), self.places.get(man))),
        }
    }

    /// The squares from which a pawn may have advanced to `to`, if they are empty.
    #[inline(always)]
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
        origins & pawn.squares()
    }

    #[inline(always)]
    fn lifted(self, man: Man, figures: Figures) -> Self {
        Self { places: self.places.without(man), figures, turn: !self.turn, en_passant: false }
    }

    /// Puts a lifted man on each of `origins` that leaves the other side's king unattacked.
    #[inline(always)]
    fn put_back(self, man: Man, figure: Figure, origins: BitBoard, visit: &mut impl FnMut(Self)) {
        let (king, occupied) = (self.king(!self.turn), self.occupied());
        let mut origins = origins - figure.attackers(king, occupied);
        for other in 0..2 {
            if other != man
                && let Some((ally, at)) = self.man_of(self.turn, other)
                && ally.attacks(at, occupied).has(king)
            {
                origins &= get_between_rays(at, king);
            }
        }
        if self.pawn_of(self.turn).is_some() && self.pawn_of(!self.turn).is_some() {
            self.put_back_en_passant(man, origins, visit);
        }
        for from in origins {
            visit(Self { places: self.places.with(man, from), ..self });
        }
    }

    /// The positions that differ from the others only by the right to capture en passant.
    #[inline(never)]
    fn put_back_en_passant(self, man: Man, origins: BitBoard, visit: &mut impl FnMut(Self)) {
        for from in origins {
            let before = Self { places: self.places.with(man, from), ..self }.after_double_step();
            if before.en_passant {
                visit(before);
            }
        }
    }
}
