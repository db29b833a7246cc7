//! Puzzles without their types, so that each command is written, and compiled, once.

use statewave::puzzle::{Expected, Puzzle, Rejection};
use statewave::text::{Reader, Source};
use statewave::{
    Audit, Cost, Error, Film, Outcome, Problem, Search, StateGraph, Stats, Stopped, Ways,
};

pub(crate) type Instances<'a> = Vec<Box<dyn Instance + 'a>>;

pub(crate) trait AnyPuzzle {
    /// The instances of an input, and notes on how it was read.
    fn read(&self, source: &Source, strict: bool) -> Result<(Instances<'_>, Vec<String>), Error>;
}

pub(crate) trait Instance: Send + Sync {
    fn prepare(&self, search: &Search) -> Result<Box<dyn Prepared + '_>, Error>;
}

/// A problem, with the puzzle that made it. A limit is an [`Error::Stopped`].
pub(crate) trait Prepared {
    fn identity(&self) -> Option<String>;
    fn is_game(&self) -> bool;
    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error>;
    fn check(&self, output: &mut Reader<'_>, best: &Answer) -> Result<(), Rejection>;
    fn build_table(&self, search: &Search) -> Result<(), Error>;
    fn explore(&self, search: &Search) -> Result<Layers, Error>;
    fn count_solutions(&self, search: &Search) -> Result<(Option<Cost>, Ways), Error>;
    fn hardest(&self, search: &Search) -> Result<Farthest, Error>;
    fn graph(&self, search: &Search) -> Result<StateGraph, Error>;
    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error>;
    fn film(&self, search: &Search) -> Result<Film, Error>;
}

/// How much of an answer to write out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// The path is found and replayed, but only its cost is kept.
    Cost,
    Text,
    Steps,
}

#[derive(Debug)]
pub(crate) struct Answer {
    /// `None` if there is no solution.
    pub cost: Option<Cost>,
    pub outcome: Option<Outcome>,
    pub text: String,
    pub steps: Vec<(String, Cost)>,
    pub stats: Stats,
}

/// An [`Exploration`](statewave::Exploration) with its states described.
#[derive(Debug, Default)]
pub(crate) struct Layers {
    pub counts: Vec<u64>,
    pub deepest: Vec<String>,
    pub stopped: Option<Stopped>,
    pub stats: Stats,
}

/// A [`Hardest`](statewave::Hardest) with its states described.
#[derive(Debug)]
pub(crate) struct Farthest {
    pub cost: Option<Cost>,
    pub count: u64,
    pub examples: Vec<String>,
    pub hopeless: u64,
}

struct Read<'a, Z: Puzzle>(&'a Z, Z::Instance);

struct Ready<'a, Z: Puzzle> {
    puzzle: &'a Z,
    problem: Z::Problem,
}

impl<Z: Puzzle> AnyPuzzle for Z {
    fn read(&self, source: &Source, strict: bool) -> Result<(Instances<'_>, Vec<String>), Error> {
        let (instances, notes) = source.read(strict, |input| Puzzle::read(self, input))?;
        let erase = |instance| Box::new(Read(self, instance)) as Box<dyn Instance>;
        Ok((instances.into_iter().map(erase).collect(), notes))
    }
}

impl<Z: Puzzle> Instance for Read<'_, Z> {
    fn prepare(&self, search: &Search) -> Result<Box<dyn Prepared + '_>, Error> {
        let problem = self.0.prepare(&self.1, &search.auxiliary()).map_err(|mut error| {
            // What a search within the preparation proved says nothing of the puzzle's optimum.
            if let Error::Stopped(stopped) = &mut error {
                stopped.lower_bound = 0;
            }
            error
        })?;
        Ok(Box::new(Ready { puzzle: self.0, problem }))
    }
}

impl<Z: Puzzle> Ready<'_, Z> {
    fn describe(&self, states: &[<Z::Problem as Problem>::State]) -> Vec<String> {
        states.iter().map(|state| self.problem.describe(state)).collect()
    }
}

impl<Z: Puzzle> Prepared for Ready<'_, Z> {
    fn identity(&self) -> Option<String> {
        self.problem.identity()
    }

    fn is_game(&self) -> bool {
        self.problem.as_game().is_some()
    }

    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error> {
        let Self { puzzle, problem } = self;
        let path = detail != Detail::Text || puzzle.needs_path();
        let report = search.clone().path(path).solve(problem)?;
        let (stats, solution) = (report.stats.clone(), report.into_solution()?);
        let (solution, auxiliary) = (solution.as_ref(), search.auxiliary());
        let mut answer = Answer {
            cost: solution.map(|solution| solution.cost()),
            outcome: solution.and_then(|solution| solution.outcome()),
            text: String::new(),
            steps: Vec::new(),
            stats,
        };
        let proved = |mut error| {
            if let Error::Stopped(stopped) = &mut error {
                stopped.lower_bound = answer.cost.unwrap_or(0);
            }
            error
        };
        if detail >= Detail::Text {
            answer.text = puzzle.answer(problem, solution, &auxiliary).map_err(proved)?;
        }
        if let (Detail::Steps, Some(solution)) = (detail, solution) {
            answer.steps = puzzle.steps(problem, solution, &auxiliary).map_err(proved)?;
        }
        problem.fault().map_or(Ok(answer), Err)
    }

    fn check(&self, output: &mut Reader<'_>, best: &Answer) -> Result<(), Rejection> {
        self.puzzle.check(&self.problem, output, &Expected::new(&best.text, best.cost))
    }

    fn build_table(&self, search: &Search) -> Result<(), Error> {
        search.table(&self.problem).map(drop)
    }

    fn explore(&self, search: &Search) -> Result<Layers, Error> {
        let found = search.explore(&self.problem)?;
        let deepest = self.describe(&found.deepest);
        Ok(Layers { counts: found.layers, deepest, stopped: found.stopped, stats: found.stats })
    }

    fn count_solutions(&self, search: &Search) -> Result<(Option<Cost>, Ways), Error> {
        search.optimal(&self.problem).map(|optimal| (optimal.cost, optimal.ways))
    }

    fn hardest(&self, search: &Search) -> Result<Farthest, Error> {
        let found = search.hardest(&self.problem)?;
        let examples = self.describe(&found.examples);
        Ok(Farthest { cost: found.cost, count: found.count, examples, hopeless: found.hopeless })
    }

    fn graph(&self, search: &Search) -> Result<StateGraph, Error> {
        search.graph(&self.problem)
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        search.audit(&self.problem, states)
    }

    fn film(&self, search: &Search) -> Result<Film, Error> {
        search.film(&self.problem)
    }
}
