//! A generic state-space search engine: describe a puzzle once, and every solver runs on it.
//!
//! ```
//! use statewave::{Moves, Problem, Search};
//!
//! /// Measure 4 litres with jugs of 3 and 5.
//! struct Jugs;
//!
//! impl Problem for Jugs {
//!     type State = (u8, u8);
//!     type Move = &'static str;
//!
//!     fn starts(&self) -> impl IntoIterator<Item = (u8, u8)> {
//!         [(0, 0)]
//!     }
//!
//!     fn is_goal(&self, &(_, large): &(u8, u8)) -> bool {
//!         large == 4
//!     }
//!
//!     fn successors(&self, &(small, large): &(u8, u8), out: &mut impl Moves<(u8, u8), Self::Move>) {
//!         let poured = large.min(3 - small);
//!         out.push("fill the large jug", 1, (small, 5));
//!         out.push("pour it into the small one", 1, (small + poured, large - poured));
//!         out.push("empty the small one", 1, (0, large));
//!     }
//! }
//!
//! let solution = Search::new().solve(&Jugs)?.into_solution()?;
//! assert_eq!(solution.map(|solution| solution.cost()), Some(6));
//! # Ok::<(), statewave::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | search in one call, from closures | [`closures`] |
//! | describe a puzzle | [`Problem`], and its abilities [`Dense`], [`Packed`], [`Reversible`], [`Heuristic`], [`Symmetry`], [`Game`], [`Scoring`], [`Chance`], [`Dominance`] and [`scene::Picture`] |
//! | solve it, within limits | [`Search`], [`Solver`], [`Store`] |
//! | search a slice at a time, or race searches | [`Search::start`], [`Run`] |
//! | list every optimal solution, or the cheapest few | [`Search::optimal_solutions`], [`Search::solutions`] |
//! | know every state's distance or value | [`Search::table`], [`Search::reachable`], [`Search::field`], [`PatternDatabase`] |
//! | count and examine the space | [`Search::explore`], [`Search::optimal`], [`Search::count_goals`], [`Search::hardest`] |
//! | play by hand, and learn what each move is worth | [`Play`] |
//! | find the mistakes in a model | [`Search::audit`], [`list_moves`] |
//! | read inputs and judge answers | [`text`], [`puzzle`] |
//!
//! The feature `files` adds saved tables and searches on disk, `graph` the export of state graphs, `draw` pictures of
//! solutions (`Search::film`), `cluster` searches across several machines (`Cluster`), and `web` a
//! clock on `wasm32-unknown-unknown`.

mod amounts;
mod analysis;
mod choice;
pub mod closures;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "files")]
mod disk;
#[cfg(feature = "draw")]
mod draw;
mod error;
#[cfg(feature = "files")]
pub mod files;
mod limits;
mod model;
mod pool;
pub mod puzzle;
mod report;
mod run;
pub mod scene;
mod search;
mod solvers;
mod space;
mod stats;
mod store;
mod sys;
mod table;
pub mod text;

pub use amounts::{Cost, Gain, Score};
#[cfg(feature = "graph")]
pub use analysis::StateGraph;
pub use analysis::{
    Audit, Choice, Exploration, Hardest, Law, Optimal, Play, Prospect, Reached, Selecting,
    Violation, Ways,
};
pub use choice::{Solver, Store};
#[cfg(feature = "cluster")]
pub use cluster::{Cluster, ClusterError, Peers};
#[cfg(feature = "files")]
pub use disk::Disk;
#[cfg(feature = "draw")]
pub use draw::{Film, Medium};
pub use error::{Error, Limit, Stopped};
pub use limits::{Cancel, Ledger, Pace, Progress, measure_memory_with};
pub use model::{
    Amount, Chance, Dense, Dominance, Expectation, Game, Heuristic, Lattice, Measure, Moves, Odds,
    Outcome, Packed, Player, Problem, RankMoves, Reversible, Scoring, State, Symmetry, Value,
    list_moves, visit_moves,
};
pub use report::{Bounded, Report, Solution, Status, Step};
pub use run::Run;
pub use search::{Abstraction, Field, Log, PatternDatabase, Search, Solutions, Strategy};
pub use stats::Stats;
pub use table::{DepthCount, Table, TableInfo, Tables};
