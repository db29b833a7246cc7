//! Puzzles without their types, so that each command is written, and compiled, once.

use std::sync::Arc;

use serde_json::Number;
#[cfg(feature = "cluster")]
use statewave::Peers;
use statewave::puzzle::{Expected, Explanation, Puzzle, Rejection, SolutionOf, Summary};
use statewave::text::Reader;
use statewave::{
    Audit, Cost, Error, Exploration, Film, Gain, Limit, Measure, Play, Problem, Report, Search,
    StateGraph, Stats, Status, Stopped, Ways,
};

use crate::answer::Listing;
use crate::verdict::{Bound, Total, Verdict, number};
use crate::writing::{Conclusion, Writer};

pub(crate) trait AnyPuzzle: Send + Sync {
    fn instances(self: Arc<Self>, input: &mut Reader<'_>) -> Result<Instances, Error>;
    fn summary(&self) -> Option<&dyn Summary>;
    fn places(&self) -> u32;
}

pub(crate) type Instances = Vec<Box<dyn Instance>>;

pub(crate) trait Instance: Send + Sync {
    fn prepare(&self, search: &Search) -> Result<Box<dyn Prepared>, Error>;
}

/// A problem, with the puzzle that made it. A limit with no solution is an [`Error::Stopped`].
pub(crate) trait Prepared: Send + Sync {
    fn identity(&self) -> Option<String>;
    fn is_game(&self) -> bool;
    fn places(&self) -> u32;
    fn fault(&self) -> Option<Error>;
    fn needs_path(&self) -> bool;
    fn needs_plies(&self) -> bool;
    fn hints(&self, search: &Search) -> Vec<String>;
    fn explain(&self, search: &Search) -> Result<Explanation, Error>;
    fn find(&self, search: &Search) -> Result<Conclusion<'_>, Error>;
    #[cfg(feature = "cluster")]
    fn find_among(&self, peers: &mut Peers, search: &Search) -> Result<Conclusion<'_>, Error>;
    fn find_each(&self, search: &Search, which: Listing) -> NextConclusion<'_>;
    /// A limit leaves a film too.
    fn find_filming(&self, search: &Search)
    -> Result<(Result<Conclusion<'_>, Error>, Film), Error>;
    fn check(&self, output: &mut Reader<'_>, best: &Expected<'_>) -> Result<(), Rejection>;
    fn build_table(&self, search: &Search) -> Result<(), Error>;
    fn explore(&self, search: &Search) -> Result<Layers, Error>;
    #[cfg(feature = "cluster")]
    fn explore_among(&self, peers: &mut Peers, search: &Search) -> Result<Layers, Error>;
    /// `None` where costs do not add up.
    fn count_solutions(&self, search: &Search) -> Result<Option<(Option<Number>, Ways)>, Error>;
    fn count_goals(&self, search: &Search) -> Result<u64, Error>;
    fn hardest(&self, search: &Search) -> Result<Farthest, Error>;
    fn graph(&self, search: &Search) -> Result<StateGraph, Error>;
    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error>;
    fn play(&self) -> Result<Play, Error>;
}

/// Finds the next solution, or that there is none, and tells whether free moves form a cycle so far.
type NextConclusion<'a> = Box<dyn FnMut() -> Result<(Conclusion<'a>, bool), Error> + 'a>;

/// An [`Exploration`] with its states described.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Layers {
    /// The number of states at each depth.
    pub counts: Vec<u64>,
    /// Up to ten states of the last layer.
    pub deepest: Vec<String>,
    /// The limit that was reached. The counts given are still exact.
    pub stopped: Option<Stopped>,
    /// The work done.
    pub stats: Stats,
}

/// A [`Hardest`](statewave::Hardest) with its states described.
#[derive(Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Farthest {
    /// The cost from those states to a goal, or `None` if no goal is reachable.
    pub cost: Option<Number>,
    /// How many states are that far.
    pub count: u64,
    /// Up to ten of them.
    pub examples: Vec<String>,
    /// How many reachable states can reach no goal.
    pub hopeless: u64,
}

type StateOf<Z> = <<Z as Puzzle>::Problem as Problem>::State;
type MoveOf<Z> = <<Z as Puzzle>::Problem as Problem>::Move;

struct Read<Z: Puzzle>(Arc<Z>, Z::Instance);

struct Ready<Z: Puzzle> {
    puzzle: Arc<Z>,
    problem: Arc<Z::Problem>,
}

struct HeldSolution<'a, Z: Puzzle>(&'a Ready<Z>, Option<SolutionOf<Z>>);

impl<Z: Puzzle> AnyPuzzle for Z {
    fn instances(self: Arc<Self>, input: &mut Reader<'_>) -> Result<Instances, Error> {
        let erase = |instance| Box::new(Read(Arc::clone(&self), instance)) as Box<dyn Instance>;
        Ok(self.read(input)?.into_iter().map(erase).collect())
    }

    fn summary(&self) -> Option<&dyn Summary> {
        Puzzle::summary(self)
    }

    fn places(&self) -> u32 {
        Puzzle::places(self)
    }
}

impl<Z: Puzzle> Instance for Read<Z> {
    fn prepare(&self, search: &Search) -> Result<Box<dyn Prepared>, Error> {
        let problem = self.0.prepare(&self.1, &search.auxiliary()).map_err(|mut error| {
            // What a search within the preparation proved says nothing of the puzzle's optimum.
            if let Error::Stopped(stopped) = &mut error
                && !stopped.is_vouched
            {
                stopped.lower_bound = 0;
            }
            error
        })?;
        Ok(Box::new(Ready { puzzle: Arc::clone(&self.0), problem: Arc::new(problem) }))
    }
}

impl<Z: Puzzle> Ready<Z> {
    fn describe(&self, states: &[StateOf<Z>]) -> Vec<String> {
        states.iter().map(|state| self.problem.describe(state)).collect()
    }

    fn layers(&self, found: Exploration<StateOf<Z>>) -> Layers {
        let deepest = self.describe(&found.deepest);
        Layers { counts: found.layers, deepest, stopped: found.stopped, stats: found.stats }
    }

    fn conclude(&self, report: Report<StateOf<Z>, MoveOf<Z>>) -> Result<Conclusion<'_>, Error> {
        let stats = report.stats.clone();
        let (solution, gap) = match report.status {
            Status::Bounded(found) => {
                let bound = Bound::new(found.lower_bound, found.upper_bound);
                (Some(found.solution), Some((bound.in_places(self.problem.places()), found.limit)))
            }
            _ => (report.into_solution()?, None),
        };
        Ok(self.holding(solution, gap, stats))
    }

    /// `gap` is the bound and the limit, if the solution is not proved optimal.
    #[inline(never)]
    fn holding(
        &self,
        solution: Option<SolutionOf<Z>>,
        gap: Option<(Bound, Option<Limit>)>,
        stats: Stats,
    ) -> Conclusion<'_> {
        let verdict = match (solution.as_ref().map(|it| Total::of(&*self.problem, it)), gap) {
            (None, _) => Verdict::Unsolvable,
            (Some(total), None) => Verdict::Solved(total),
            (Some(total), Some((bound, limit))) => Verdict::Bounded(total, bound, limit),
        };
        Conclusion { verdict, stats, writer: Box::new(HeldSolution(self, solution)) }
    }
}

impl<Z: Puzzle> Writer for HeldSolution<'_, Z> {
    fn moves(&self) -> usize {
        self.1.as_ref().map_or(0, |solution| solution.moves().len())
    }

    fn text(&self, search: &Search) -> Result<String, Error> {
        self.0.puzzle.answer(&self.0.problem, self.1.as_ref(), search)
    }

    fn steps(&self, search: &Search) -> Result<Vec<(String, Cost)>, Error> {
        let Self(Ready { puzzle, problem }, solution) = self;
        solution.as_ref().map_or(Ok(Vec::new()), |it| puzzle.steps(problem, it, search))
    }

    fn gains(&self) -> Option<Vec<Gain>> {
        self.0.problem.as_scoring()?;
        let scored = self.1.as_ref().filter(|solution| solution.score().is_some())?;
        Some(scored.steps().map(|step| step.gain).collect())
    }
}

impl<Z: Puzzle> Prepared for Ready<Z> {
    fn identity(&self) -> Option<String> {
        self.problem.identity()
    }

    fn is_game(&self) -> bool {
        self.problem.as_game().is_some()
    }

    fn places(&self) -> u32 {
        self.problem.places()
    }

    fn fault(&self) -> Option<Error> {
        self.problem.fault()
    }

    fn needs_path(&self) -> bool {
        self.puzzle.needs_path()
    }

    fn needs_plies(&self) -> bool {
        self.puzzle.needs_plies()
    }

    fn hints(&self, search: &Search) -> Vec<String> {
        self.puzzle.hints(&*self.problem, &search.auxiliary())
    }

    fn explain(&self, search: &Search) -> Result<Explanation, Error> {
        self.puzzle.explain(&*self.problem, &search.auxiliary())
    }

    fn find(&self, search: &Search) -> Result<Conclusion<'_>, Error> {
        self.conclude(search.solve(&*self.problem)?)
    }

    #[cfg(feature = "cluster")]
    fn find_among(&self, peers: &mut Peers, search: &Search) -> Result<Conclusion<'_>, Error> {
        self.conclude(peers.solve(search, &*self.problem)?)
    }

    fn find_each(&self, search: &Search, which: Listing) -> NextConclusion<'_> {
        let mut solutions = match which {
            Listing::Optimal => search.optimal_solutions(&*self.problem),
            Listing::Cheapest(_) => search.solutions(&*self.problem),
        };
        Box::new(move || {
            let next = solutions.next().transpose()?;
            Ok((self.holding(next, None, solutions.stats().clone()), solutions.has_free_cycle()))
        })
    }

    fn find_filming(
        &self,
        search: &Search,
    ) -> Result<(Result<Conclusion<'_>, Error>, Film), Error> {
        search.solve_filming(&*self.problem).map(|(report, film)| (self.conclude(report), film))
    }

    fn check(&self, output: &mut Reader<'_>, best: &Expected<'_>) -> Result<(), Rejection> {
        self.puzzle.check(&*self.problem, output, best)
    }

    fn build_table(&self, search: &Search) -> Result<(), Error> {
        search.table(&*self.problem).map(drop)
    }

    fn explore(&self, search: &Search) -> Result<Layers, Error> {
        search.explore(&*self.problem).map(|found| self.layers(found))
    }

    #[cfg(feature = "cluster")]
    fn explore_among(&self, peers: &mut Peers, search: &Search) -> Result<Layers, Error> {
        peers.explore(search, &*self.problem).map(|found| self.layers(found))
    }

    fn count_solutions(&self, search: &Search) -> Result<Option<(Option<Number>, Ways)>, Error> {
        let problem = &*self.problem;
        let has_sums = problem.measure() == Measure::Total
            && problem.as_scoring().is_none()
            && problem.as_chance().is_none();
        let optimal = has_sums.then(|| search.optimal(problem)).transpose()?;
        Ok(optimal.map(|it| (it.cost.map(|cost| number(cost.into(), problem.places())), it.ways)))
    }

    fn count_goals(&self, search: &Search) -> Result<u64, Error> {
        search.count_goals(&*self.problem)
    }

    fn hardest(&self, search: &Search) -> Result<Farthest, Error> {
        let found = search.hardest(&*self.problem)?;
        let examples = self.describe(&found.examples);
        let cost = found.cost.map(|cost| number(cost.into(), self.problem.places()));
        Ok(Farthest { cost, count: found.count, examples, hopeless: found.hopeless })
    }

    fn graph(&self, search: &Search) -> Result<StateGraph, Error> {
        search.graph(&*self.problem)
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        search.audit(&*self.problem, states)
    }

    fn play(&self) -> Result<Play, Error> {
        Play::new(Arc::clone(&self.problem))
    }
}
