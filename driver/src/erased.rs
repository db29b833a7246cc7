//! Puzzles without their types, so that each command is written, and compiled, once.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Number;
#[cfg(feature = "cluster")]
use statewave::Peers;
use statewave::puzzle::{Expected, Explanation, Puzzle, Rejection, SolutionOf, Summary};
use statewave::text::Reader;
use statewave::{
    Audit, Cancel, Cost, Error, Exploration, Film, Measure, Play, Problem, Report, Search,
    StateGraph, Stats, Status, Stopped, Ways,
};

use crate::answer::{Answer, Detail, Listing};
use crate::verdict::{Bound, Total, Verdict, number};

/// About what a move takes as a label, and again in the output.
const BYTES_OF_A_STEP: u64 = 120;
/// The time for writing out a solution after a limit has been reached.
const WRITING_TIME: Duration = Duration::from_secs(1);
const ENDLESS: &str =
    "free moves form a cycle, so solutions are endless; those that repeat no state are listed";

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
    fn hints(&self, search: &Search) -> Vec<String>;
    fn explain(&self, search: &Search) -> Result<Explanation, Error>;
    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error>;
    #[cfg(feature = "cluster")]
    fn solve_among(
        &self,
        peers: &mut Peers,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error>;
    /// An answer for each solution, as it is found, or one that says that there is none.
    fn solutions<'a>(&'a self, search: &'a Search, which: Listing, detail: Detail) -> Answers<'a>;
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
    fn film(&self, search: &Search, detail: Detail) -> Result<(Answer, Film), Error>;
    fn play(&self) -> Result<Play, Error>;
}

pub(crate) type Answers<'a> = Box<dyn Iterator<Item = Result<Answer, Error>> + 'a>;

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

    /// The search that finds as much as the answer needs.
    fn aimed(&self, search: &Search, detail: Detail) -> Search {
        search
            .clone()
            .keep_path(detail != Detail::Text || self.puzzle.needs_path())
            .keep_plies(self.puzzle.needs_plies())
    }

    fn answer(
        &self,
        report: Report<StateOf<Z>, MoveOf<Z>>,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let Status::Bounded(found) = &report.status else {
            let (stats, solution) = (report.stats.clone(), report.into_solution()?);
            return self.write_exact(solution.as_ref(), stats, search, detail);
        };
        let bound =
            Bound::new(found.lower_bound, found.upper_bound).in_places(self.problem.places());
        let verdict =
            Verdict::Bounded(Total::of(&*self.problem, &found.solution), bound, found.limit);
        self.write(Answer::new(verdict, report.stats), Some(&found.solution), search, detail)
    }

    fn write_exact(
        &self,
        solution: Option<&SolutionOf<Z>>,
        stats: Stats,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let verdict = solution
            .map_or(Verdict::Unsolvable, |it| Verdict::Solved(Total::of(&*self.problem, it)));
        self.write(Answer::new(verdict, stats), solution, search, detail)
    }

    fn write(
        &self,
        mut answer: Answer,
        solution: Option<&SolutionOf<Z>>,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let Self { puzzle, problem } = self;
        let writing = writing(&answer.verdict, search);
        let proved = |error| answer.verdict.explain(error, &answer.stats);
        if detail >= Detail::Text {
            let text = search.stage("answer", || puzzle.answer(problem, solution, &writing));
            answer.text = Some(text.map_err(proved)?);
            if solution.is_none() {
                answer.hints = search.stage("answer", || self.hints(search));
            }
        }
        if detail == Detail::Steps {
            let steps = solution.map(|solution| {
                writing.check_room(solution.moves().len() as u64 * BYTES_OF_A_STEP)?;
                puzzle.steps(problem, solution, &writing)
            });
            let shown = |units| number(units, problem.places());
            let costs: Vec<Cost>;
            (answer.moves, costs) =
                steps.transpose().map_err(proved)?.into_iter().flatten().unzip();
            match solution.filter(|solution| solution.score().is_some()) {
                Some(scored) => {
                    answer.move_gains =
                        Some(scored.steps().map(|it| shown(it.gain.into())).collect())
                }
                None => {
                    answer.move_costs = Some(costs.into_iter().map(|it| shown(it.into())).collect())
                }
            }
        }
        problem.fault().map_or(Ok(answer), Err)
    }
}

/// The options for writing a solution out.
fn writing(verdict: &Verdict, search: &Search) -> Search {
    match verdict.limit() {
        None => search.auxiliary(),
        Some(_) => {
            search.auxiliary().time_limit(WRITING_TIME).cancelled_by(&Cancel::new()).started()
        }
    }
}

impl<Z: Puzzle> Prepared for Ready<Z> {
    fn identity(&self) -> Option<String> {
        self.problem.identity()
    }

    fn is_game(&self) -> bool {
        self.problem.as_game().is_some()
    }

    fn hints(&self, search: &Search) -> Vec<String> {
        self.puzzle.hints(&*self.problem, &search.auxiliary())
    }

    fn explain(&self, search: &Search) -> Result<Explanation, Error> {
        self.puzzle.explain(&*self.problem, &search.auxiliary())
    }

    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error> {
        let report = self.aimed(search, detail).solve(&*self.problem)?;
        self.answer(report, search, detail)
    }

    #[cfg(feature = "cluster")]
    fn solve_among(
        &self,
        peers: &mut Peers,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let report = peers.solve(&self.aimed(search, detail), &*self.problem)?;
        // Writing an answer may take searches of its own, and only one process prints it.
        self.answer(report, search, if peers.process() == 0 { detail } else { Detail::Cost })
    }

    fn solutions<'a>(&'a self, search: &'a Search, which: Listing, detail: Detail) -> Answers<'a> {
        let (mut solutions, most) = match which {
            Listing::Optimal => (search.optimal_solutions(&*self.problem), u64::MAX),
            Listing::Cheapest(count) => (search.solutions(&*self.problem), count),
        };
        Box::new((0..most).map_while(move |given| {
            let had_cycle = solutions.has_free_cycle();
            let found = match search.stage("search", || solutions.next()).transpose() {
                Ok(None) if given > 0 => return None,
                Ok(found) => found,
                Err(error) => return Some(Err(error)),
            };
            let answer =
                self.write_exact(found.as_ref(), solutions.stats().clone(), search, detail);
            Some(answer.map(|mut answer| {
                answer
                    .hints
                    .extend((solutions.has_free_cycle() && !had_cycle).then(|| ENDLESS.into()));
                answer
            }))
        }))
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

    fn film(&self, search: &Search, detail: Detail) -> Result<(Answer, Film), Error> {
        let (report, film) = search.solve_filming(&*self.problem)?;
        Ok((
            self.answer(report, search, detail)
                .or_else(|error| Answer::at_limit(error, self.problem.places()))?,
            film,
        ))
    }

    fn play(&self) -> Result<Play, Error> {
        Play::new(Arc::clone(&self.problem))
    }
}
