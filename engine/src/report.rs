use std::fmt;

use crate::{Cost, Error, Expectation, Gain, Limit, Outcome, Score, Stats, Stopped};

/// What [`Search::solve`](crate::Search::solve) found, and what that took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<S, M> {
    /// How the search ended.
    pub status: Status<S, M>,
    /// The work done.
    pub stats: Stats,
}

impl<S, M> Report<S, M> {
    /// The report of a search that ended with this error, if that is a limit.
    pub(crate) fn of_stop(error: Error) -> Result<Self, Error> {
        let Error::Stopped(stopped) = error else { return Err(error) };
        Ok(Self { stats: stopped.stats.clone(), status: Status::Stopped(*stopped) })
    }

    /// The same ending, with another solution in the place of its own.
    pub(crate) fn map<T, N>(
        &self,
        other: impl FnOnce(&Solution<S, M>) -> Solution<T, N>,
    ) -> Report<T, N> {
        let status = match (&self.status, self.solution().map(other)) {
            (&Status::Bounded(Bounded { lower_bound, upper_bound, limit, .. }), Some(solution)) => {
                Status::Bounded(Bounded { solution, lower_bound, upper_bound, limit })
            }
            (Status::Stopped(stop), _) => Status::Stopped(stop.clone()),
            (_, solution) => solution.map_or(Status::Unsolvable, Status::Solved),
        };
        Report { status, stats: self.stats.clone() }
    }

    /// Its solution, optimal or not.
    pub(crate) fn solution(&self) -> Option<&Solution<S, M>> {
        match &self.status {
            Status::Solved(solution) | Status::Bounded(Bounded { solution, .. }) => Some(solution),
            Status::Unsolvable | Status::Stopped(_) => None,
        }
    }

    /// The solution, or `None` if it is proved that there is none. It is optimal, or within the
    /// [weight](crate::Search::weight) if one was set.
    ///
    /// # Errors
    /// [`Error::Stopped`] if a limit left the question open.
    pub fn into_solution(self) -> Result<Option<Solution<S, M>>, Error> {
        match self.status {
            Status::Solved(solution) => Ok(Some(solution)),
            Status::Unsolvable => Ok(None),
            Status::Bounded(found) => match found.stopped(&self.stats) {
                Some(stopped) => Err(Error::Stopped(Box::new(stopped))),
                None => Ok(Some(found.solution)),
            },
            Status::Stopped(stopped) => Err(Error::Stopped(Box::new(stopped))),
        }
    }
}

/// How a search ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Status<S, M> {
    /// With an optimal solution, or the value of a game.
    Solved(Solution<S, M>),
    /// With proof that no goal can be reached.
    Unsolvable,
    /// At a limit, with the question open.
    Stopped(Stopped),
    /// With a solution that is not proved optimal. This takes a [weight](crate::Search::weight), or
    /// a limit that falls while a solver holds one; [`Auto`](crate::Solver::Auto) never ends so.
    Bounded(Bounded<S, M>),
}

/// A solution, and how much better another could be. It displays as a sentence that says so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bounded<S, M> {
    /// The best that was found.
    pub solution: Solution<S, M>,
    /// No solution costs less than this.
    pub lower_bound: Cost,
    /// If the problem is scored: no solution scores more than this.
    pub upper_bound: Option<Score>,
    /// The limit that stopped the search, or `None` if the solution is within the weight.
    pub limit: Option<Limit>,
}

impl<S, M> fmt::Display for Bounded<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.solution.score, self.upper_bound) {
            (Some(score), Some(Score::Finite(bound))) => {
                write!(f, "score {score} is not proved optimal: upper bound {bound}")
            }
            (Some(score), _) => write!(f, "score {score} is not proved optimal: no upper bound"),
            (None, _) => {
                let (cost, bound) = (self.solution.cost, self.lower_bound);
                write!(f, "cost {cost} is not proved optimal: lower bound {bound}")
            }
        }
    }
}

impl<S, M> Bounded<S, M> {
    /// The limit that stopped the search, as [`Status::Stopped`] would have told it.
    pub fn stopped(&self, stats: &Stats) -> Option<Stopped> {
        let Self { lower_bound, upper_bound, .. } = *self;
        Some(Stopped {
            limit: self.limit?,
            lower_bound,
            upper_bound,
            stats: stats.clone(),
            is_vouched: false,
        })
    }
}

/// A path from a start to a goal or, in a game, a best line. Its [`Status`] says if it is optimal.
#[derive(Clone, Debug)]
pub struct Solution<S, M> {
    pub(crate) cost: Cost,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) score: Option<Score>,
    pub(crate) expectation: Option<Expectation>,
    pub(crate) states: Vec<S>,
    pub(crate) moves: Vec<M>,
    /// The cost of each move, or nothing if all cost the same.
    pub(crate) costs: Vec<Cost>,
    /// The gain of each move, if there is a score.
    pub(crate) gains: Vec<Gain>,
}

/// One move of a [`Solution`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'a, S, M> {
    /// The state before it.
    pub from: &'a S,
    /// The move.
    pub mv: &'a M,
    /// Its cost.
    pub cost: Cost,
    /// Its [gain](crate::Scoring::gain), which is 0 unless the problem is scored.
    pub gain: Gain,
    /// The state after it.
    pub to: &'a S,
}

impl<S, M> Solution<S, M> {
    pub(crate) fn of_cost(cost: Cost) -> Self {
        let (states, moves, costs, gains) = Default::default();
        Self { cost, outcome: None, score: None, expectation: None, states, moves, costs, gains }
    }

    pub(crate) fn of_score(score: Score) -> Self {
        Self { score: Some(score), ..Self::of_cost(0) }
    }

    pub(crate) fn of_outcome(outcome: Outcome) -> Self {
        Self { outcome: Some(outcome), ..Self::of_cost(outcome.plies().unwrap_or(0).into()) }
    }

    /// The same result, without its path.
    pub(crate) fn retyped<T, N>(&self) -> Solution<T, N> {
        let Self { outcome, score, expectation, .. } = *self;
        Solution { outcome, score, expectation, ..Solution::of_cost(self.cost) }
    }

    /// The total cost. In a game it is the plies to the end, and 0 for a draw. With a
    /// [score](Self::score) or an [expectation](Self::expectation) it is 0.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The total, if the problem has [`Scoring`](crate::Scoring). Where it is unbounded, the path
    /// goes round a cycle that gains.
    pub fn score(&self) -> Option<Score> {
        self.score
    }

    /// The best expected cost, score or probability, if the problem has [`Chance`](crate::Chance).
    /// There is then no path.
    pub fn expectation(&self) -> Option<Expectation> {
        self.expectation
    }

    /// The result of a game without scores, for the player who moves first.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The start, and the state after each move. With [`keep_path(false)`](crate::Search::keep_path), none.
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// The moves. A drawn game's line ends with the game, at a repetition or after 100 plies.
    pub fn moves(&self) -> &[M] {
        &self.moves
    }

    /// Each move with its cost and the states around it.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_, S, M>> + DoubleEndedIterator {
        let usual =
            if self.outcome.is_some() { 1 } else { self.cost / self.moves.len().max(1) as Cost };
        self.moves.iter().enumerate().map(move |(at, mv)| {
            let cost = self.costs.get(at).copied().unwrap_or(usual);
            let gain = self.gains.get(at).copied().unwrap_or(0);
            Step { from: &self.states[at], mv, cost, gain, to: &self.states[at + 1] }
        })
    }
}
