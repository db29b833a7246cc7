//! A first try at a search, on the lazy search's tree, with no store to set up.
//!
//! Preparing a store and a solver takes microseconds, and columns for a million ranks a hundred
//! times that: more than most searches that programs make. So where the store is left to `auto`, a
//! search begins here, and starts again in a store only if it proves not to be small.

use super::auto::SMALL_SEARCH;
use super::job::Solved;
use crate::limits::Meter;
use crate::model::{Generator, Receiver};
use crate::space::{Draft, View};
use crate::store::{Id, NO_ID, OrderedQueue, Selection, Tree, hash_state};
use crate::{Cost, Error, Heuristic, Limit, Problem, Solution, Solver};

/// It fails with [`Limit::States`] if the search is not small.
pub(super) async fn solve<P: Problem>(
    view: View<'_, P>,
    solver: Solver,
    meter: &mut Meter<'_>,
) -> Solved {
    let mut search = Small::new(view, solver);
    let goal = search.run(meter).await;
    search.count(meter);
    meter.memory.take(search.tree.size())?;
    let Small { tree, .. } = search;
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
    /// The state being expanded, and its cost.
    from: (Id, Cost),
    generated: u64,
    /// Whether a state was left out, for its number or for a cost that does not fit.
    is_outgrown: bool,
}

impl<'p, P: Problem> Small<'p, P> {
    fn new(view: View<'p, P>, solver: Solver) -> Self {
        let queue = (solver != Solver::Bfs).then(|| OrderedQueue::with_capacity(32));
        let is_informed = solver == Solver::AStar;
        Self {
            view,
            tree: Tree::new(),
            queue,
            is_informed,
            from: (NO_ID, 0),
            generated: 0,
            is_outgrown: false,
        }
    }

    fn count(&self, meter: &mut Meter<'_>) {
        (meter.stats.stored, meter.stats.generated) = (self.tree.len() as u64, self.generated);
    }

    /// The nearest goal.
    async fn run(&mut self, meter: &mut Meter<'_>) -> Result<Option<Id>, Error> {
        let problem = self.view.problem;
        for (mut start, count) in problem.starts().into_iter().zip(0..=SMALL_SEARCH) {
            self.is_outgrown |= count == SMALL_SEARCH;
            self.offer(&mut start, NO_ID, 0);
        }
        let (mut generator, mut tested) = (Generator::new(problem), 0);
        while !self.is_outgrown {
            let id = match &mut self.queue {
                Some(queue) => queue.pop(),
                None => Some(meter.stats.expanded as Id).filter(|&id| id < self.tree.len() as Id),
            };
            let Some(id) = id else { return Ok(None) };
            if std::mem::replace(&mut self.tree[id].label.is_closed, true) {
                continue;
            }
            // Breadth first, a goal's cost is known as soon as it is met.
            let mut known = match self.queue {
                Some(_) => id..id + 1,
                None => std::mem::replace(&mut tested, self.tree.len() as Id)..tested,
            };
            if let Some(goal) = known.find(|&id| problem.is_goal(&self.tree[id].state)) {
                return Ok(Some(goal));
            }
            let (from, so_far) = (self.tree[id].state.clone(), self.tree[id].label.cost);
            if !self.is_informed {
                meter.prove(so_far)?;
            }
            if meter.is_due() {
                self.count(meter);
                meter.suspend().await?;
            }
            meter.tick()?;
            meter.stats.expanded += 1;
            self.from = (id, so_far);
            generator.successors(&from, self);
            generator.check()?;
        }
        Err(Limit::States.into())
    }

    #[inline(always)]
    fn offer(&mut self, state: &mut P::State, parent: Id, cost: Cost) {
        if cost == Cost::MAX || self.tree.len() as u64 == SMALL_SEARCH {
            self.is_outgrown = true;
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

impl<P: Problem> Receiver<P::State, P::Move> for Small<'_, P> {
    #[inline(always)]
    fn receive(&mut self, _: P::Move, cost: Cost, next: &mut P::State) {
        self.generated += 1;
        self.offer(next, self.from.0, self.from.1.saturating_add(cost));
    }
}
