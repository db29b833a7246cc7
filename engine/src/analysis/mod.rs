//! Questions about a whole state space. None of them uses symmetry, so counts are of real states.

mod explore;
mod optimal;

pub use explore::{Exploration, Hardest};
pub use optimal::{Optimal, Ways};
