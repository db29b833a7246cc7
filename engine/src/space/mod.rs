//! A problem and a store, seen by the solvers as a graph of ids.
//!
//! Types are erased here, a batch of states at a time. The loops that call the problem are
//! compiled for each problem, with its moves inlined; the solvers above are compiled once. Batches
//! are also what lets a store prefetch, and threads share the work.

mod crew;
mod dense;
mod inspect;
mod interned;
mod recording;
mod stored;
mod view;

pub(crate) use crew::Pool;
pub(crate) use inspect::{Inspect, Inspector, Sketch};
pub(crate) use recording::Recording;
pub(crate) use stored::{Stored, Watcher};
pub(crate) use view::{Abilities, StrayRank, View};

use crate::limits::Meter;
use crate::store::{Id, Marks};
use crate::{Cost, Error, Limit, Outcome, Player};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From the starts, by successors.
    Forward,
    /// From the goals, by predecessors.
    Backward,
}

/// A move out of one state of a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    /// The place of that state in the batch.
    pub from: u32,
    pub to: Id,
    pub cost: Cost,
}

/// Takes the moves of a batch in order, in one or more runs. No state's moves are split.
pub(crate) type Edges = Vec<Vec<Edge>>;

/// The states that breadth-first search finds at one depth.
#[derive(Debug, Default)]
pub(crate) struct Layer {
    pub depth: u64,
    pub ids: Vec<Id>,
    /// If asked for: the parent of every state of every layer so far, in order of discovery.
    pub parents: Option<Vec<Id>>,
    /// If asked for, on the dense store: the depth of every state so far.
    pub marks: Option<Marks>,
    /// How many layers of one state, which is no goal, `discover` may pass through at once. This
    /// layer then becomes the one beyond them.
    pub most_skipped: usize,
    /// If asked for: the goals among the new states.
    pub goals: Option<Vec<Id>>,
}

impl Layer {
    #[inline(always)]
    fn add(
        &mut self,
        id: Id,
        parent: Id,
        is_goal: impl FnOnce() -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        meter.push(&mut self.ids, id)?;
        if let Some(parents) = &mut self.parents {
            meter.push(parents, parent)?;
        }
        match &mut self.goals {
            Some(goals) if is_goal() => meter.push(goals, id),
            _ => Ok(()),
        }
    }
}

/// States by id, and the moves between them.
pub(crate) trait Graph {
    /// A number above every id so far.
    fn bound(&self) -> usize;

    /// No move costs more.
    fn most_cost(&self) -> Cost;

    /// Replaces `edges` with the moves out of a batch of states, or into them.
    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        edges: &mut Edges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;
}

/// A graph that is generated from a problem as it is explored.
pub(crate) trait Space: Graph {
    fn abilities(&self) -> &Abilities;

    /// Whether ids are ranks. Otherwise they count up in order of discovery.
    fn is_dense(&self) -> bool;

    /// The starts or the goals, in the problem's order, duplicates included.
    fn seeds(&mut self, direction: Direction, meter: &mut Meter<'_>) -> Result<Vec<Id>, Error>;

    /// The starts that have ids already.
    fn find_starts(&self) -> Vec<Id>;

    /// The [sources](crate::Problem::source) of the starts, in the same order.
    fn sources(&self) -> Vec<u32>;

    /// Begins a breadth-first search of a fresh space: `layer` gets the distinct seeds.
    fn sow(
        &mut self,
        direction: Direction,
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;

    /// Adds to `layer` the neighbours of a batch that have not been seen. This is `expand` for
    /// solvers that ignore known states, and it is faster by never listing them.
    fn discover(
        &mut self,
        direction: Direction,
        from: &[Id],
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error>;

    /// Promises that the states discovered before `id` will not be met again, and with `discard`
    /// that they will not be asked for either.
    fn retire(&mut self, id: Id, discard: bool);

    /// Extends `path`, which ends in `layer`, back to a seed by the layer's marks. Returns whether
    /// every move could be undone.
    fn walk_back(
        &self,
        path: &mut Vec<Id>,
        layer: &Layer,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit>;

    fn is_goal(&mut self, id: Id) -> bool;

    /// The heuristic's estimate, or 0 without one.
    fn estimate(&mut self, id: Id) -> Option<Cost>;

    fn turn(&mut self, id: Id) -> Option<Player>;

    fn outcome(&mut self, goal: Id) -> Outcome;
}
