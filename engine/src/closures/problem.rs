use std::fmt;
use std::ops::RangeInclusive;

use crate::{Cost, Heuristic, Moves, Problem, State};

/// A [`Problem`] made by [`problem`] or [`problem_by_steps`]. A move is named by its place among
/// the successors of its state.
#[derive(Clone)]
#[must_use]
pub struct ClosureProblem<S, F, G> {
    starts: Vec<S>,
    costs: RangeInclusive<Cost>,
    successors: F,
    is_goal: G,
    is_undoable: bool,
}

/// A problem whose `successors` gives each next state with the cost of the move.
///
/// `costs` bounds the cost of one move, as [`Problem::costs`] does: the tighter it is, the faster
/// the solver that fits, and `0..=Cost::MAX` always holds. A move outside it ends the search with
/// an error.
///
/// ```
/// use std::time::Duration;
///
/// use statewave::{Search, closures};
///
/// let moves = |&number: &u32| [(number + 1, 1), (number * 2, 3)];
/// let problem = closures::problem([1], 1..=3, moves, |&number| number == 100);
/// let report = Search::new().time_limit(Duration::from_secs(60)).solve(&problem)?;
/// assert_eq!(report.into_solution()?.map(|solution| solution.cost()), Some(18));
/// # Ok::<(), statewave::Error>(())
/// ```
pub fn problem<S, F, I, G>(
    starts: impl IntoIterator<Item = S>,
    costs: RangeInclusive<Cost>,
    successors: F,
    is_goal: G,
) -> ClosureProblem<S, F, G>
where
    S: State,
    F: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = (S, Cost)>,
    G: Fn(&S) -> bool + Send + Sync,
{
    let starts = starts.into_iter().collect();
    ClosureProblem { starts, costs, successors, is_goal, is_undoable: false }
}

/// Gives each state the cost 1. Unlike a `Zip`, it passes `fold` on, so a short list is unrolled.
#[derive(Debug)]
pub struct AtCostOne<I>(I);

impl<I: Iterator> Iterator for AtCostOne<I> {
    type Item = (I::Item, Cost);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, 1))
    }

    #[inline(always)]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(self, first: T, mut step: F) -> T {
        self.0.fold(
            first,
            #[inline(always)]
            |all, state| step(all, (state, 1)),
        )
    }
}

/// A problem whose every move costs 1, so that `successors` gives states alone.
///
/// ```
/// use statewave::{Search, closures};
///
/// let moves = |&number: &u32| [number + 1, number * 2];
/// let problem = closures::problem_by_steps([1], moves, |&number| number == 100);
/// let solution = Search::new().state_limit(1000).solve(&problem)?.into_solution()?;
/// assert_eq!(solution.map(|solution| solution.cost()), Some(8));
/// # Ok::<(), statewave::Error>(())
/// ```
pub fn problem_by_steps<S, F, I, G, T>(
    starts: T,
    successors: F,
    is_goal: G,
) -> ClosureProblem<S, impl Fn(&S) -> AtCostOne<I::IntoIter> + Send + Sync + use<S, F, I, G, T>, G>
where
    S: State,
    F: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = S>,
    G: Fn(&S) -> bool + Send + Sync,
    T: IntoIterator<Item = S>,
{
    let priced = move |state: &S| AtCostOne(successors(state).into_iter());
    problem(starts, 1..=1, priced, is_goal)
}

impl<S, F, G> ClosureProblem<S, F, G>
where
    Self: Problem<State = S, Move = usize>,
    S: State,
{
    /// Declares that every move [can be undone](Problem::is_undoable) at the same cost.
    pub fn undoable(self) -> Self {
        Self { is_undoable: true, ..self }
    }

    /// Adds a [`Heuristic`], for A* and IDA*: at most the least cost from a state to a goal.
    pub fn with_heuristic(
        self,
        estimate: impl Fn(&S) -> Cost + Send + Sync,
    ) -> impl Problem<State = S, Move = usize> {
        Guided { problem: self, estimate }
    }
}

impl<S, F, I, G> Problem for ClosureProblem<S, F, G>
where
    S: State,
    F: Fn(&S) -> I + Send + Sync,
    I: IntoIterator<Item = (S, Cost)>,
    G: Fn(&S) -> bool + Send + Sync,
{
    type State = S;
    type Move = usize;

    fn starts(&self) -> impl IntoIterator<Item = S> {
        self.starts.iter().cloned()
    }

    #[inline]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    #[inline(always)]
    fn successors(&self, state: &S, out: &mut impl Moves<S, usize>) {
        (self.successors)(state).into_iter().fold(
            0,
            #[inline(always)]
            |place, (next, cost)| {
                out.push(place, cost, next);
                place + 1
            },
        );
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.costs.clone()
    }

    fn is_undoable(&self) -> bool {
        self.is_undoable
    }
}

impl<S: fmt::Debug, F, G> fmt::Debug for ClosureProblem<S, F, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClosureProblem")
            .field("starts", &self.starts)
            .field("costs", &self.costs)
            .finish_non_exhaustive()
    }
}

/// A type of its own, so that a problem without a heuristic compiles no solver that needs one.
struct Guided<P, H> {
    problem: P,
    estimate: H,
}

impl<P: Problem, H: Fn(&P::State) -> Cost + Send + Sync> Problem for Guided<P, H> {
    type State = P::State;
    type Move = P::Move;

    fn starts(&self) -> impl IntoIterator<Item = P::State> {
        self.problem.starts()
    }

    #[inline]
    fn is_goal(&self, state: &P::State) -> bool {
        self.problem.is_goal(state)
    }

    #[inline]
    fn successors(&self, state: &P::State, out: &mut impl Moves<P::State, P::Move>) {
        self.problem.successors(state, out);
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.problem.costs()
    }

    fn is_undoable(&self) -> bool {
        self.problem.is_undoable()
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<P::State>> {
        Some(self)
    }
}

impl<P: Problem, H: Fn(&P::State) -> Cost + Send + Sync> Heuristic<P::State> for Guided<P, H> {
    #[inline]
    fn estimate(&self, state: &P::State) -> Option<Cost> {
        Some((self.estimate)(state))
    }
}
