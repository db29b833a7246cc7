//! Chess with at most four men, played to mate by two opponents.
//!
//! Each material is a game of its own. It ends at checkmate, or at a capture or a promotion, whose
//! outcome stands in the table of another material that was solved before.

mod fen;
mod format;
mod material;
mod notation;
#[cfg(test)]
mod tests;
mod wrappers;

pub(crate) use format::ChessTablebase;

use std::sync::{Arc, OnceLock};

use cozy_chess::{Color, Move};
use statewave::scene::{Board, Picture, Piece};
use statewave::{Dense, Error, Game, Moves, Outcome, Problem, Reversible, Search, Symmetry, Table};

use super::board::chequered;
use super::four_men::{Mirrors, Numbering, Position};
use material::{Material, Normal};

/// The game of one material. Its states have the colours of the [`Material`]; what people see has
/// those of the input.
pub(crate) struct Ending {
    material: Material,
    /// `None` if only the table is wanted.
    start: Option<Normal>,
    mirrors: Mirrors,
    numbering: Numbering,
    /// Every material that can arise from this one, and perhaps others.
    solved: Vec<Arc<Solved>>,
    /// What tables are asked of.
    search: Search,
    /// The first failure to read a saved table.
    fault: OnceLock<Error>,
}

struct Solved {
    ending: Ending,
    table: Table<Position>,
}

impl Ending {
    /// Solves the materials that can arise from a position, but not its own.
    fn new(start: Position, search: &Search) -> Result<Self, Error> {
        let start = Normal::of(start);
        let smaller = search.auxiliary().symmetry(true);
        let ending = Self::of_material(start.material, &mut Vec::new(), &smaller)?;
        Ok(Self { start: Some(start), search: search.clone(), ..ending })
    }

    fn of_material(
        material: Material,
        solved: &mut Vec<Arc<Solved>>,
        search: &Search,
    ) -> Result<Self, Error> {
        for next in material.conversions().into_iter().map(|(figures, _)| Material::of(figures)) {
            if solved.iter().all(|known| known.ending.material != next) {
                let ending = Self::of_material(next, solved, search)?;
                solved.push(Arc::new(Solved { table: search.table(&ending)?, ending }));
            }
        }
        let mirrors = Mirrors::of(material.figures());
        Ok(Self {
            material,
            start: None,
            numbering: Numbering::new(material.figures(), |kings| mirrors.is_canonical(kings)),
            mirrors,
            solved: solved.clone(),
            search: search.clone(),
            fault: OnceLock::new(),
        })
    }

    fn is_swapped(&self) -> bool {
        self.start.is_some_and(|start| start.is_swapped)
    }

    /// A state in the colours of the input, or the reverse.
    fn shown(&self, position: Position) -> Position {
        if self.is_swapped() { position.with_colors_swapped() } else { position }
    }
}

impl Problem for Ending {
    type State = Position;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = Position> {
        self.start.map(|start| start.position)
    }

    #[inline(always)]
    fn is_goal(&self, &position: &Position) -> bool {
        position.figures() != self.material.figures() || position.is_checkmate()
    }

    #[inline(always)]
    fn successors(&self, &position: &Position, out: &mut impl Moves<Position, Move>) {
        position.moves(
            #[inline(always)]
            |mv, next| out.push(mv, 1, next),
        );
    }

    fn label(&self, &from: &Position, &mv: &Move) -> String {
        let flipped = Move { from: mv.from.flip_rank(), to: mv.to.flip_rank(), ..mv };
        notation::algebraic(self.shown(from), if self.is_swapped() { flipped } else { mv })
    }

    fn describe(&self, &position: &Position) -> String {
        self.shown(position).to_string()
    }

    fn identity(&self) -> Option<String> {
        Some(format!("chess-tablebase {}", self.material))
    }

    fn fault(&self) -> Option<Error> {
        self.fault.get().cloned()
    }

    fn as_dense(&self) -> Option<impl Dense<Position>> {
        Some(&self.numbering)
    }

    fn as_reversible(&self) -> Option<impl Reversible<Position>> {
        Some(self)
    }

    fn as_symmetry(&self) -> Option<impl Symmetry<Position>> {
        Some(self)
    }

    fn as_game(&self) -> Option<impl Game<Position>> {
        Some(self)
    }

    fn as_picture(&self) -> Option<impl Picture<Position>> {
        Some(self)
    }
}

impl Game<Position> for Ending {
    fn outcome(&self, &goal: &Position) -> Outcome {
        let Normal { material, position, .. } = Normal::of(goal);
        match self.solved.iter().rfind(|known| known.ending.material == material) {
            Some(known) => known.table.outcome(&known.ending, &position).unwrap_or_else(|error| {
                self.fault.get_or_init(|| error);
                Outcome::DRAW
            }),
            None => Outcome::loss(0),
        }
    }
}

impl Reversible<Position> for Ending {
    fn goals(&self) -> impl IntoIterator<Item = Position> {
        let Self { material, numbering, mirrors, .. } = self;
        let mates = Color::ALL.map(|turn| numbering.mates(material.figures(), turn));
        let converted = material.conversions().into_iter().flat_map(move |(figures, turn)| {
            numbering.kings().flat_map(move |kings| numbering.placements(kings, figures, turn))
        });
        let goals = mates.into_iter().flatten().chain(converted.filter(|goal| goal.is_legal()));
        goals.filter(|&goal| mirrors.is_canonical(goal))
    }

    #[inline(always)]
    fn predecessors(&self, &position: &Position, out: &mut impl Moves<Position, ()>) {
        position.unmoves(
            self.material.figures(),
            #[inline(always)]
            |before| out.push((), 1, before),
        );
    }
}

impl Symmetry<Position> for Ending {
    #[inline(always)]
    fn canonicalize(&self, position: &mut Position) {
        self.mirrors.canonicalize(position);
    }

    fn is_required(&self) -> bool {
        true
    }
}

impl Picture<Position> for Ending {
    fn board(&self) -> Board {
        chequered(8, 8)
    }

    fn pieces(&self, &position: &Position) -> Vec<Piece> {
        self.shown(position).drawn()
    }
}
