//! Iterative-deepening A*.
//!
//! Paths never repeat a state, so it ends on a finite space. Raising the bound to the next
//! estimate is quadratic where each round adds few states, as in a corridor or with many distinct
//! costs. There the bound leaps ahead; a round that overshoots the optimum goes on as branch and
//! bound, and one that grows too large is abandoned for a shorter leap.
//!
//! A large round is cut into subtrees, which threads walk side by side. The first subtree with a
//! goal wins, and those after it count for nothing, so the result is that of one thread.

mod path;
mod walker;

use std::any::Any;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::Weight;
use crate::limits::{Instant, Meter, Pacer, Watch};
use crate::pool::Pool;
use crate::space::Watcher;
use crate::{Cost, Error, Heuristic, Limit, Problem};
use walker::Typed;

/// Rounds smaller than this are cheap however slowly they grow.
const SMALL_ROUND: u64 = 64;
/// The round after one of this size is cut into subtrees,
const LARGE_ROUND: u64 = 1 << 15;
/// about so many, unless their paths would hold more states than this.
const SUBTREES: usize = 1 << 10;
const MOST_COPIES: usize = 1 << 16;
/// Where cycles are rare, only one subtree in so many looks for them.
const SAMPLE: usize = 16;

#[derive(Clone, Copy)]
struct Node {
    cost: Cost,
    estimate: Cost,
    depth: usize,
}

/// A `Vec` of the problem's states, from a start on.
type States = Box<dyn Any + Send + Sync>;

struct Subtree {
    states: States,
    /// That of the last state, which is its root.
    node: Node,
}

struct Goal {
    cost: Cost,
    states: States,
}

/// What a depth-first search is to cover.
#[derive(Clone, Copy)]
struct Walk<'a> {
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
    /// Tells, given the expansions so far, whether the walk is still needed.
    is_needed: &'a (dyn Fn(u64) -> bool + Sync),
}

impl Walk<'_> {
    /// How many more states may be expanded before it asks again.
    fn grant(&self, expanded: u64, watch: &mut Watch<'_>) -> Result<u64, Error> {
        let left = if (self.is_needed)(expanded) { self.most_expanded - expanded } else { 0 };
        Ok(watch.grant(left.min(1 << 20) as usize)? as u64)
    }
}

#[derive(Default)]
struct Walked {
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
    is_unfinished: bool,
}

impl Walked {
    fn absorb(&mut self, later: Self) {
        self.goal = later.goal;
        self.beyond = self.beyond.into_iter().chain(later.beyond).min();
        self.expanded += later.expanded;
        self.generated += later.generated;
        self.held = self.held.max(later.held);
        self.cycles += later.cycles;
    }
}

trait Walker {
    fn walk(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        watch: &mut Watch<'_>,
    ) -> Result<(), Error>;
}

/// The cost and the states of a solution.
type Best<S> = Option<(Cost, Vec<S>)>;

/// Leaves the best solution so far in `best`, even at a limit. With a weight, the meter's cost limit
/// and lower bound are in terms of weighted estimates.
pub(crate) fn ida_star<P: Problem>(
    problem: &P,
    (heuristic, weight): (impl Heuristic<P::State>, Weight),
    best: &mut Best<P::State>,
    watcher: Option<Watcher<'_, P::State>>,
    pool: &Pool,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let fork = || -> Box<dyn Walker + '_> { Box::new(Typed::new(problem, &heuristic, None)) };
    let mut rounds = Rounds {
        walker: &mut Typed::new(problem, &heuristic, watcher),
        // Watching and counting expansions one by one take a single thread.
        fork: (watcher.is_none() && meter.state_limit == u64::MAX).then_some(&fork),
        pool,
        weight,
        best: None,
        cut: 1,
        has_free_moves: *problem.costs().start() == 0,
        has_few_cycles: false,
    };
    let result = rounds.deepen(meter);
    *best = rounds.best.and_then(|goal| Some((goal.cost, *goal.states.downcast().ok()?)));
    result
}

type Fork<'a> = &'a (dyn Fn() -> Box<dyn Walker + 'a> + Sync);

struct Rounds<'a, 'w> {
    walker: &'w mut dyn Walker,
    fork: Option<Fork<'a>>,
    pool: &'a Pool,
    weight: Weight,
    best: Option<Goal>,
    /// The depth at which the last round was cut.
    cut: usize,
    has_free_moves: bool,
    /// Whether looking for cycles saved next to nothing in the last round.
    has_few_cycles: bool,
}

impl Rounds<'_, '_> {
    fn deepen(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let (mut leap, mut last_size): (Cost, u64) = (0, 0);
        loop {
            // The state limit counts expansions here, since next to nothing is stored.
            let allowed = meter.state_limit.saturating_sub(meter.stats.expanded);
            let (proved, expected) = (meter.lower_bound, last_size.saturating_mul(8));
            let walk = Walk {
                root: None,
                bound: proved.saturating_add(leap).min(meter.cost_limit).min(Cost::MAX - 1),
                proved,
                weight: self.weight,
                cut: usize::MAX,
                avoids_cycles: true,
                most_expanded: if leap == 0 { allowed } else { allowed.min(expected) },
                is_needed: &|_| true,
            };
            let mut walked = Walked::default();
            let result = match self.fork.filter(|_| leap == 0 && last_size >= LARGE_ROUND) {
                Some(fork) => self.in_parts(walk, &mut walked, fork, meter),
                None => self.whole(walk, &mut walked, meter),
            };
            meter.stats.expanded += walked.expanded;
            meter.stats.generated += walked.generated;
            meter.stats.stored = meter.stats.stored.max(walked.held as u64);
            self.best = walked.goal;
            result?;
            if walked.is_unfinished {
                if walk.most_expanded == allowed {
                    return Err(Limit::States.into());
                }
                (leap, self.best) = (leap / 4, None);
                continue;
            }
            match walked.beyond.filter(|_| self.best.is_none()) {
                None => return Ok(()),
                Some(Cost::MAX) => return Err(Error::Overflow),
                Some(next) => meter.prove(next)?,
            }
            let size = walked.expanded;
            let is_slow = size > SMALL_ROUND && size < last_size.saturating_mul(2);
            leap = if is_slow { (meter.lower_bound - proved).saturating_mul(2) } else { 0 };
            last_size = size;
        }
    }

    fn whole(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        meter: &Meter<'_>,
    ) -> Result<(), Error> {
        let report = |expanded| {
            meter.report(Instant::now(), expanded);
            true
        };
        let mut watch = Watch { pacer: &mut Pacer::new(), memory: &meter.memory };
        self.walker.walk(Walk { is_needed: &report, ..walk }, walked, &mut watch)
    }

    /// Walks the top of the tree, deep enough to leave many subtrees.
    fn top(&mut self, walk: Walk<'_>, walked: &mut Walked, meter: &Meter<'_>) -> Result<(), Error> {
        loop {
            *walked = Walked::default();
            self.whole(Walk { cut: self.cut, ..walk }, walked, meter)?;
            let count = walked.subtrees.len();
            if walked.goal.is_some() || !(1..SUBTREES.min(MOST_COPIES / self.cut)).contains(&count)
            {
                return Ok(());
            }
            self.cut += if count < 16 { 1 + self.cut / 4 } else { 1 };
        }
    }

    fn in_parts(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        fork: Fork<'_>,
        meter: &Meter<'_>,
    ) -> Result<(), Error> {
        self.top(walk, walked, meter)?;
        let subtrees = std::mem::take(&mut walked.subtrees);
        if walked.goal.is_some() {
            return Ok(());
        }
        let results = Vec::from_iter(subtrees.iter().map(|_| OnceLock::new()));
        let (next, last, expanded) =
            (AtomicUsize::new(0), AtomicUsize::new(usize::MAX), AtomicU64::new(0));
        let sample = if self.has_few_cycles { SAMPLE } else { 1 };
        self.pool.broadcast(&meter.memory.budget, &|thread| {
            let (mut walker, pacer) = (fork(), &mut Pacer::new());
            let take = || Some(next.fetch_add(1, Relaxed)).filter(|&at| at < subtrees.len());
            for at in std::iter::from_fn(take).take_while(|&at| at < last.load(Relaxed)) {
                let is_needed = &|own| {
                    if thread == 0 {
                        meter.report(Instant::now(), expanded.load(Relaxed) + own);
                    }
                    at < last.load(Relaxed)
                };
                let (root, avoids_cycles) = (Some(&subtrees[at]), at % sample == 0);
                let (walk, mut part) =
                    (Walk { root, avoids_cycles, is_needed, ..walk }, Walked::default());
                let result =
                    walker.walk(walk, &mut part, &mut Watch { pacer, memory: &meter.memory });
                expanded.fetch_add(part.expanded, Relaxed);
                if result.is_err() || part.goal.is_some() {
                    last.fetch_min(at, Relaxed);
                }
                results[at].get_or_init(|| (part, result));
            }
        });
        let (mut sampled, mut goes_on) = (0, false);
        for (at, (part, result)) in results.into_iter().map_while(OnceLock::into_inner).enumerate()
        {
            if at % sample == 0 {
                (sampled, goes_on) = (sampled + part.expanded, goes_on || part.beyond.is_some());
            }
            walked.absorb(part);
            if result.is_err() || walked.goal.is_some() {
                return result;
            }
        }
        // Without free moves the bound ends every walk. And once the space is exhausted, no sample
        // goes on, so the next round looks for every cycle and proves it.
        self.has_few_cycles = !self.has_free_moves && goes_on && walked.cycles < sampled / 256;
        Ok(())
    }
}
