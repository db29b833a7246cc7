//! A first try at a search, on the lazy search's tree, with no store to set up.
//!
//! Preparing a store and a solver takes microseconds, and columns for a million ranks a hundred
//! times that: more than most searches that programs make. So where the store is left to `auto`, a
//! search begins here, and starts again in a store only if it proves not to be small.

use std::task::Poll;

use super::job::Solved;
use crate::limits::Meter;
use crate::model::{Generator, Receiver};
use crate::space::{Draft, View};
use crate::store::{Id, NO_ID, OrderedQueue, Selection, Tree, hash_state};
use crate::{Cost, Error, Heuristic, Limit, Problem, Solution, Solver};

/// It fails with [`Limit::States`] at the meter's state limit, which is a low one.
pub(super) async fn solve<P: Problem>(
    view: View<'_, P>,
    solver: Solver,
    meter: &mut Meter<'_>,
) -> Solved {
    let mut search = Small::new(view, solver, meter.state_limit);
    let goal = loop {
        match search.advance(meter) {
            Ok(Poll::Pending) => meter.pause().await?,
            Ok(Poll::Ready(goal)) => break Ok(goal),
            Err(error) => break Err(error),
        }
    };
    let tree = &search.tree;
    meter.memory.take(tree.size())?;
    let draft =
        |goal| Draft::new(Solution::of_cost(tree[goal].label.cost), Selection::of(tree.path(goal)));
    Ok(goal?.map(draft))
}

struct Cheapest {
    cost: Cost,
    is_closed: bool,
}

struct Small<'p, P: Problem> {
    view: View<'p, P>,
    tree: Tree<P::State, Cheapest>,
    /// Breadth first there is none, since states are expanded in order of arrival.
    queue: Option<OrderedQueue<Cost>>,
    is_informed: bool,
    most_states: u64,
    /// Breadth first, a goal's cost is known as soon as it is met. Those before this have been tested.
    tested: Id,
    /// Whether a state was left out, for its number or for a cost that does not fit.
    is_outgrown: bool,
}

/// Takes the moves from one state, which has this id and cost.
struct Branching<'a, 'p, P: Problem> {
    search: &'a mut Small<'p, P>,
    from: (Id, Cost),
    generated: u64,
}

impl<'p, P: Problem> Small<'p, P> {
    fn new(view: View<'p, P>, solver: Solver, most_states: u64) -> Self {
        let mut search = Self {
            view,
            tree: Tree::new(),
            queue: (solver != Solver::Bfs).then(|| OrderedQueue::with_capacity(32)),
            is_informed: solver == Solver::AStar,
            most_states,
            tested: 0,
            is_outgrown: false,
        };
        for (mut start, count) in view.problem.starts().into_iter().zip(0..=most_states) {
            search.is_outgrown |= count == most_states;
            search.offer(&mut start, NO_ID, 0);
        }
        search
    }

    /// Goes on towards the nearest goal, until the limits or the step are due to be looked at.
    #[inline(never)]
    fn advance(&mut self, meter: &mut Meter<'_>) -> Result<Poll<Option<Id>>, Error> {
        let most = meter.slice().expansions.clamp(1, self.most_states) as usize;
        let (problem, last) =
            (self.view.problem, meter.stats.expanded + meter.watch().grant(most)? as u64);
        let mut generator = Generator::new(problem);
        let (mut expanded, mut end) = (meter.stats.expanded, Poll::Pending);
        let mut branching = Branching { search: self, from: (NO_ID, 0), generated: 0 };
        while expanded < last && !branching.search.is_outgrown {
            let Self { tree, queue, tested, .. } = &mut *branching.search;
            let (id, mut known) = match queue {
                Some(queue) => queue.pop().map_or((NO_ID, 0..0), |id| (id, id..id + 1)),
                None => (expanded as Id, std::mem::replace(tested, tree.len() as Id)..*tested),
            };
            let goal = known.find(|&id| problem.is_goal(&tree[id].state));
            if goal.is_some() || id >= tree.len() as Id {
                end = Poll::Ready(goal);
                break;
            }
            let node = &mut tree[id];
            if !std::mem::replace(&mut node.label.is_closed, true) {
                let from = node.state.clone();
                (branching.from, expanded) = ((id, node.label.cost), expanded + 1);
                generator.successors(&from, &mut branching);
            }
        }
        let Branching { from: (_, so_far), generated, .. } = branching;
        (meter.stats.expanded, meter.stats.stored) = (expanded, self.tree.len() as u64);
        meter.stats.generated += generated;
        generator.check()?;
        let least = self.queue.as_ref().and_then(OrderedQueue::last).unwrap_or(so_far);
        meter.prove(least.max(meter.lower_bound))?;
        if self.is_outgrown { Err(Limit::States.into()) } else { Ok(end) }
    }

    #[inline(always)]
    fn offer(&mut self, state: &mut P::State, parent: Id, cost: Cost) {
        if self.is_outgrown {
            return;
        }
        self.view.canonicalize(state);
        let best = || Cheapest { cost, is_closed: false };
        let id = match self.tree.add(hash_state(state), state.clone(), parent, best()) {
            Ok(new) => new,
            Err(known) if self.tree[known].label.cost <= cost => return,
            Err(known) => {
                (self.tree[known].parent, self.tree[known].label) = (parent, best());
                known
            }
        };
        self.is_outgrown |= cost == Cost::MAX || u64::from(id) >= self.most_states;
        if self.queue.is_some() {
            self.open(id, cost);
        }
    }

    fn open(&mut self, id: Id, cost: Cost) {
        let (Some(queue), state) = (&mut self.queue, &self.tree[id].state) else { return };
        let heuristic = self.view.problem.as_heuristic().filter(|_| self.is_informed);
        if let Some(estimate) = heuristic.map_or(Some(0), |guide| guide.estimate(state)) {
            queue.push(cost.saturating_add(estimate), id);
        }
    }
}

impl<P: Problem> Receiver<P::State, P::Move> for Branching<'_, '_, P> {
    #[inline(always)]
    fn receive(&mut self, _: P::Move, cost: Cost, next: &mut P::State) {
        self.generated += 1;
        self.search.offer(next, self.from.0, self.from.1.saturating_add(cost));
    }
}
