//! Iterative-deepening A*.
//!
//! Paths never repeat a state, so it ends on a finite space. Raising the bound to the next
//! estimate is quadratic where each round adds few states, as in a corridor or with many distinct
//! costs. There the bound leaps ahead; a round that overshoots the optimum goes on as branch and
//! bound, and one that grows too large is abandoned for a shorter leap.
//!
//! A large round is cut into subtrees, which threads walk side by side. The first subtree with a
//! goal wins, and those after it count for nothing, so the result is that of one thread. So are
//! the pauses: work that the threads have done ahead is counted only when one thread would get to it.

mod path;
mod rounds;
mod walker;

use super::Weight;
use crate::limits::Watch;
use crate::space::Watcher;
use crate::store::Selection;
use crate::{Cost, Error};
pub(crate) use rounds::Rounds;
pub(crate) use walker::walker;

#[derive(Clone, Copy)]
struct Reckoning {
    cost: Cost,
    estimate: Cost,
    depth: usize,
}

struct Subtree {
    /// From a start on.
    states: Selection,
    /// That of the last state, which is its root.
    node: Reckoning,
}

/// A solution.
pub(crate) struct Goal {
    pub cost: Cost,
    pub states: Selection,
}

/// What a depth-first search is to cover.
#[derive(Clone, Copy)]
pub(crate) struct Walk<'a> {
    /// `None` for all starts.
    root: Option<&'a Subtree>,
    /// The greatest total of cost and estimate. Each goal found lowers it,
    bound: Cost,
    /// unless it costs no more than this, which ends the walk.
    proved: Cost,
    weight: Weight,
    /// The depth at which states are not expanded, but listed as subtrees.
    cut: usize,
    avoids_cycles: bool,
    most_expanded: u64,
    /// Tells whether to go on for now.
    goes_on: &'a (dyn Fn() -> bool + Sync),
}

impl Walk<'_> {
    /// How many more states may be expanded before it asks again.
    fn grant(&self, expanded: u64, watch: &mut Watch<'_>) -> Result<u64, Error> {
        let left = if (self.goes_on)() { self.most_expanded - expanded } else { 0 };
        Ok(watch.grant(left.min(1 << 20) as usize)? as u64)
    }
}

#[derive(Default)]
pub(crate) struct Walked {
    goal: Option<Goal>,
    /// The least total beyond the bound.
    beyond: Option<Cost>,
    subtrees: Vec<Subtree>,
    expanded: u64,
    generated: u64,
    /// The most states held at once.
    held: usize,
    /// How many states were met that were on the path already.
    cycles: u64,
    /// If it was broken off: how many states its walker has left to go on with.
    waiting: usize,
}

impl Walked {
    fn absorb(&mut self, later: Self) {
        (self.goal, self.subtrees) = (later.goal, later.subtrees);
        self.beyond = self.beyond.into_iter().chain(later.beyond).min();
        self.expanded += later.expanded;
        self.generated += later.generated;
        self.held = self.held.max(later.held);
        self.cycles += later.cycles;
        self.waiting = later.waiting;
    }
}

pub(crate) trait Walker: Send {
    /// Begins a walk, or goes on with the one that `walked` says it broke off.
    fn walk(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        watcher: Option<Watcher<'_>>,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error>;
}
