//! Legal moves. A side with a man to move faces at most one, so checks and pins are one test.

use cozy_chess::{
    BitBoard, Move, Piece, Square, get_between_rays, get_king_moves, get_pawn_quiets,
};

use super::Position;
use super::places::{Man, king};
use crate::chess::board::{Figure, distance};

impl Position {
    /// What a pawn can become.
    pub(crate) const PROMOTIONS: [Piece; 4] =
        [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight];

    /// Visits every legal move of a legal position, and where it leads.
    #[inline(always)]
    pub(crate) fn moves(self, mut visit: impl FnMut(Move, Self)) {
        for man in 0..2 {
            let Some((figure, from)) = self.man_of(self.turn, man) else { continue };
            let targets = self.targets(man, figure, from);
            match figure.piece() {
                Piece::Pawn => self.pawn_moves(man, figure, targets, &mut visit),
                _ => self.plain_moves(man, targets, &mut visit),
            }
        }
        self.plain_moves(king(self.turn), self.king_targets(), &mut visit);
    }

    /// The moves as a list, for code that is in no hurry.
    pub(crate) fn move_list(self) -> Vec<(Move, Self)> {
        let mut moves = Vec::new();
        self.moves(|mv, next| moves.push((mv, next)));
        moves
    }

    #[inline(always)]
    pub(crate) fn is_checkmate(self) -> bool {
        let is_stuck = |man| {
            let man_of_mover = self.man_of(self.turn, man);
            man_of_mover.is_none_or(|(figure, from)| self.targets(man, figure, from).is_empty())
        };
        self.is_in_check(self.turn) && self.king_targets().is_empty() && (0..2).all(is_stuck)
    }

    /// The squares of the mover's men other than the king.
    #[inline(always)]
    fn own(self) -> BitBoard {
        let under = |man| self.man_of(self.turn, man).map_or(BitBoard::EMPTY, |m| m.1.bitboard());
        under(0) | under(1)
    }

    #[inline(always)]
    fn king_targets(self) -> BitBoard {
        let from = self.king(self.turn);
        let attacked = self.attacks(!self.turn, self.occupied() - from.bitboard());
        get_king_moves(from) - get_king_moves(self.king(!self.turn)) - attacked - self.own()
    }

    #[inline(always)]
    fn targets(self, man: Man, figure: Figure, from: Square) -> BitBoard {
        let (king, occupied) = (self.king(self.turn), self.occupied());
        let mut targets = figure.attacks(from, occupied) - self.own() - king.bitboard();
        if figure.piece() == Piece::Pawn {
            targets = targets & occupied | get_pawn_quiets(from, self.turn, occupied);
        }
        if let Some((enemy, at)) = self.man_of(!self.turn, 1 - man)
            && enemy.attacks(at, occupied - from.bitboard()).has(king)
        {
            targets &= get_between_rays(at, king) | at.bitboard();
        }
        // Taking en passant leaves a bare king, so it is always legal.
        if self.en_passant {
            targets |= self.passed_square().into_iter().collect();
        }
        targets
    }

    /// The position after a man's move, less any man who stood on `taken`.
    #[inline(always)]
    fn after(self, man: Man, to: Square, taken: Option<Square>) -> Self {
        let mut next = Self { turn: !self.turn, en_passant: false, ..self };
        for victim in 0..2 {
            if taken.is_some_and(|square| self.places.under(victim).has(square)) {
                next.figures[victim] = None;
                next.places = next.places.without(victim);
            }
        }
        Self { places: next.places.with(man, to), ..next }
    }

    #[inline(always)]
    fn plain_moves(self, man: Man, targets: BitBoard, visit: &mut impl FnMut(Move, Self)) {
        let (from, occupied) = (self.places.get(man), self.occupied());
        for to in targets & occupied {
            visit(Move { from, to, promotion: None }, self.after(man, to, Some(to)));
        }
        for to in targets - occupied {
            visit(Move { from, to, promotion: None }, self.after(man, to, None));
        }
    }

    #[inline(always)]
    fn pawn_moves(
        self,
        man: Man,
        pawn: Figure,
        targets: BitBoard,
        visit: &mut impl FnMut(Move, Self),
    ) {
        let from = self.places.get(man);
        for to in targets {
            let is_en_passant = self.en_passant && self.passed_square() == Some(to);
            let taken = if is_en_passant { self.pawn_of(!self.turn) } else { Some(to) };
            let next = self.after(man, to, taken);
            let mut next = if distance(from, to) == 2 { next.after_double_step() } else { next };
            let pieces: &[Piece] =
                if pawn.squares().has(to) { &[Piece::Pawn] } else { &Self::PROMOTIONS };
            for &piece in pieces {
                next.figures[man] = Some(Figure::new(self.turn, piece));
                visit(Move { from, to, promotion: (piece != Piece::Pawn).then_some(piece) }, next);
            }
        }
    }
}
