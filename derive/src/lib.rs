//! Working out from a problem's rules what an expert would add to them.
//!
//! | Step | Modules |
//! |---|---|
//! | The task is seen as rules that test and write single cells | `model`, `summary` |
//! | Invariants sharpen the rules, and show the pieces | `analysis` |
//! | Abilities follow | `backward`, `patterns`, `landmarks`, `pruning`, `symmetry`, `equipped` |
//! | Or the task is restated, as an expert would | `restate`, `explain` |
//! | Searches use them, as far as counted work shows that it pays | `auto`, `informed`, `race`, `strategy`, `work` |
//! | `engine audit` tests them | `audit` |
//!
//! Leaving a domain is an error, and a search that pruned the state where that happens could print
//! a false optimum. So a state that may meet an error counts as a goal of every estimate, and while
//! there is one, nothing is searched backwards and no move is pruned.

mod analysis;
mod audit;
mod auto;
mod backward;
mod equipped;
mod explain;
mod informed;
mod landmarks;
mod model;
mod patterns;
mod pruning;
mod race;
mod random;
mod restate;
mod strategy;
mod summary;
mod symmetry;
#[cfg(test)]
mod tests;
mod work;

pub use model::{Erased, Grounded};
pub use race::Effort;
pub use restate::Renamings;
pub use symmetry::{Claims, Group, Verdict};
pub use work::{Derived, Halt, Work, obstacle};
