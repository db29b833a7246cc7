//! The seam between a problem and the rest of the engine.

use std::ops::Range;

use super::{Aspect, Flood, IsDecisive};
use crate::limits::Watch;
use crate::store::{Batch, Id, Keys, Selection};
use crate::{Cost, Error, Gain, Odds, Outcome, Player};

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

/// One thread's means of asking a problem about stored states.
///
/// It is all that a stored search compiles for each problem. The moves are inlined into its loops,
/// and those take many states at a time, so the indirect call costs little. The states that it
/// gives are canonical, and in the form of the keys that take them.
pub(crate) trait Expander<'p>: Send {
    /// Another, for another thread.
    fn fork(&self) -> Box<dyn Expander<'p> + 'p>;

    /// Adds the starts or the goals to `seeds`, in the problem's order, and calls `check` before
    /// each.
    fn seeds(
        &mut self,
        direction: Direction,
        seeds: &mut Selection,
        check: &mut dyn FnMut(&mut Selection) -> Result<(), Error>,
    ) -> Result<(), Error>;

    /// The [sources](crate::Problem::source) of the starts, in the same order.
    fn sources(&self) -> Vec<u32>;

    /// Replaces `edges` with the moves out of a part of a batch, or into it. Each leads to a rank,
    /// or to the place of a state that is appended to `keys`.
    fn expand(
        &mut self,
        direction: Direction,
        batch: Batch<'_>,
        part: Range<usize>,
        edges: &mut Vec<Edge>,
        keys: &mut Keys,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error>;

    /// Expands and stores in one loop.
    fn flood(&mut self, flood: &mut Flood<'_>, watch: &mut Watch<'_>) -> Result<(), Error>;

    /// The place of the first goal in a batch.
    fn find_goal(&mut self, batch: Batch<'_>) -> Option<usize>;

    /// The heuristic's estimate, or 0 without one.
    fn estimate(&mut self, keys: &Keys, id: Id) -> Option<Cost>;

    fn turn(&mut self, keys: &Keys, id: Id) -> Option<Player>;

    fn outcome(&mut self, keys: &Keys, goal: Id) -> Outcome;

    /// The worth of a goal, or 0 without scores.
    fn worth(&mut self, keys: &Keys, goal: Id) -> Gain;

    /// Replaces `odds` with those of the moves from a state, if the problem has chance.
    fn odds(&mut self, keys: &Keys, id: Id, odds: &mut Vec<Odds>) -> Result<(), Error>;

    /// Gives a state's resources, and leaves the state without them as the only one in `rest`.
    fn split(&mut self, keys: &Keys, id: Id, amounts: &mut Vec<i64>, rest: &mut Keys);

    /// Fails, and shows why, unless the first state can keep up with the second.
    fn check_dominance(&mut self, keys: &Keys, pair: [Id; 2]) -> Result<(), Error>;

    fn describe(&mut self, keys: &Keys, id: Id) -> String;

    /// Replaces `aspects` with the moves of a game from a position, up to one that is decisive, and
    /// tells whether one is. Each leads to a rank, or to a state that is appended to `next`.
    fn replies(
        &mut self,
        from: (&Keys, Id),
        is_decisive: IsDecisive<'_>,
        aspects: &mut Vec<Aspect>,
        next: &mut Keys,
    ) -> Result<bool, Error>;

    /// Adds the [images](crate::Game::images) of a position to a selection.
    fn images(&mut self, keys: &Keys, id: Id, images: &mut Selection) -> Result<(), Error>;
}
