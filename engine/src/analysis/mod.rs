//! Questions about a whole state space. None of them uses symmetry, so counts are of real states.

mod audit;
mod claims;
mod erased;
mod explore;
#[cfg(feature = "graph")]
mod graph;
mod images;
mod laws;
mod optimal;
mod play;
mod reachable;
mod sample;

pub use audit::{Audit, Law, Violation};
pub use explore::{Exploration, Hardest};
#[cfg(feature = "graph")]
pub use graph::StateGraph;
pub use optimal::{Optimal, Ways};
pub use play::{Choice, Play, Prospect};
pub use reachable::{Reached, Selecting};
