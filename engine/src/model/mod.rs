//! How a puzzle describes itself to the engine.

mod abilities;
mod chance;
mod game;
mod lattice;
mod measure;
mod moves;
mod problem;
mod rank_moves;
mod scoring;

use crate::Cost;
pub(crate) use abilities::{Absent, can_exist};
pub use abilities::{Dense, Heuristic, Packed, Reversible, Symmetry};
pub use chance::{Chance, Expectation, Odds};
pub(crate) use game::LONGEST_DRAWN_LINE;
pub use game::{Game, Outcome, Player, Value};
pub use lattice::Lattice;
pub use measure::{Amount, Measure};
pub(crate) use moves::{Generator, Receiver, Workbench};
pub use moves::{Moves, list_moves, visit_moves};
pub use problem::{Problem, State};
pub use rank_moves::RankMoves;
pub use scoring::{Dominance, Scoring};
