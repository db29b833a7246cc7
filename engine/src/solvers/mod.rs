//! The algorithms. All but IDA*, which stores nothing, work on ids and know no problem.
//!
//! Each is an `async fn` that awaits [`Meter::pause`](crate::limits::Meter::pause) before a batch,
//! which is all that it takes to be stepped. The loops over states are ordinary functions.

mod adjacency;
mod alpha_beta;
mod anytime;
mod best_first;
mod bidirectional;
mod breadth_first;
mod cache;
mod chance;
mod depth_first;
mod dynamic;
mod fronts;
mod game;
mod ida_star;
mod lattice;
pub(crate) mod layered;
mod multi_source;
mod open;
mod queue;
mod radix;
mod ranking;
mod recording;
mod retrograde;
mod row_trees;
mod standing;
mod survey;

#[cfg(feature = "graph")]
pub(crate) use adjacency::Adjacency;
pub(crate) use alpha_beta::{Question, Verdict, alpha_beta};
pub(crate) use anytime::{anytime, beam};
pub(crate) use best_first::{BestFirst, best_first};
pub(crate) use bidirectional::bidirectional;
pub(crate) use breadth_first::breadth_first;
pub(crate) use chance::expectation;
pub(crate) use depth_first::depth_first;
pub(crate) use dynamic::dynamic;
pub(crate) use fronts::Fronts;
pub(crate) use ida_star::{Rounds, Walker, walker};
pub(crate) use lattice::is_sweepable;
pub(crate) use multi_source::{Labels, multi_source};
pub(crate) use ranking::Ranking;
pub(crate) use recording::Recording;
pub(crate) use retrograde::{Entries, distances_in, retrograde};
pub(crate) use standing::{LEAST, Standing, Weight};
pub(crate) use survey::{Extent, Hop, Survey};

use crate::Cost;
use crate::store::Id;

/// A goal that a solver reached.
#[derive(Debug)]
pub(crate) struct Found {
    pub cost: Cost,
    /// The states from a start to the goal, or the goal alone if no path was asked for.
    pub path: Vec<Id>,
}

/// What a forward search is asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    /// The number of nearest goals.
    pub goals: usize,
    pub path: bool,
}
