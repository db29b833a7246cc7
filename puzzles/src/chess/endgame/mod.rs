//! Two players, each with a queen or a rook, cooperate to end the game: by checkmate of either
//! king, or with two bare kings.

mod estimate;
mod format;
#[cfg(test)]
mod tests;

pub(crate) use format::ChessEndgame;

use cozy_chess::{Color, Move};
use statewave::scene::{Board, Picture, Piece};
use statewave::{Dense, Heuristic, Moves, Problem, Reversible, Symmetry};

use super::board::{Figure, chequered};
use super::four_men::{Figures, Mirrors, Numbering, Position};

/// In its positions, man 0 is White's and man 1 is Black's.
pub(crate) struct Endgame {
    start: Position,
    mirrors: Mirrors,
    numbering: Numbering,
}

impl Endgame {
    fn new(start: Position) -> Self {
        let figures = start.figures();
        Self { start, mirrors: Mirrors::of(figures), numbering: Numbering::new(figures, |_| true) }
    }

    /// The men that may be left when `color` is mated.
    fn mating_figures(&self, color: Color) -> [Figures; 2] {
        let mut without_defender = self.start.figures();
        without_defender[color as usize] = None;
        [self.start.figures(), without_defender]
    }
}

#[inline(always)]
fn is_bare(position: Position) -> bool {
    position.figures() == [None; 2]
}

impl Problem for Endgame {
    type State = Position;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Position> {
        [self.start]
    }

    #[inline(always)]
    fn is_goal(&self, &position: &Position) -> bool {
        is_bare(position) || position.is_checkmate()
    }

    #[inline(always)]
    fn successors(&self, &position: &Position, out: &mut impl Moves<Position, Move>) {
        if !is_bare(position) {
            position.moves(
                #[inline(always)]
                |mv, next| out.push(mv, 1, next),
            );
        }
    }

    fn label(&self, from: &Position, mv: &Move) -> String {
        let letter = from.figure_on(mv.from).map_or('?', Figure::letter);
        format!("{letter}{}-{}", mv.from, mv.to)
    }

    fn describe(&self, position: &Position) -> String {
        position.to_string()
    }

    fn identity(&self) -> Option<String> {
        let [white, black] = self.start.figures().map(|man| man.map(Figure::letter));
        Some(format!("chess-endgame K{}vK{}", white?, black?))
    }

    fn as_dense(&self) -> Option<impl Dense<Position>> {
        Some(&self.numbering)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Position>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<Position>> {
        Some(estimate::Geometry)
    }

    fn as_symmetry(&self) -> Option<impl Symmetry<Position>> {
        Some(&self.mirrors)
    }

    fn as_picture(&self) -> Option<impl Picture<Position>> {
        Some(self)
    }
}

impl Reversible<Position> for Endgame {
    fn goals(&self) -> impl IntoIterator<Item = Position> {
        Color::ALL.into_iter().flat_map(move |turn| {
            let mates =
                self.mating_figures(turn).map(|figures| self.numbering.mates(figures, turn));
            let bare =
                self.numbering.kings().map(move |kings| Position::new(kings, [None; 2], turn));
            mates.into_iter().flatten().chain(bare)
        })
    }

    #[inline(always)]
    fn predecessors(&self, &position: &Position, out: &mut impl Moves<Position, ()>) {
        let (figures, mover) = (position.figures(), position.turn() as usize);
        if !is_bare(position) {
            position.unmoves(
                figures,
                #[inline(always)]
                |before| out.push((), 1, before),
            );
        }
        if figures[mover].is_none() {
            let mut restored = figures;
            restored[mover] = self.start.figures()[mover];
            position.unmoves(
                restored,
                #[inline(always)]
                |before| out.push((), 1, before),
            );
        }
    }
}

impl Picture<Position> for Endgame {
    fn board(&self) -> Board {
        chequered(8, 8)
    }

    fn pieces(&self, position: &Position) -> Vec<Piece> {
        position.drawn()
    }
}
