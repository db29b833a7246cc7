//! Puzzles without their types, so that each command is written, and compiled, once.

use std::path::PathBuf;

#[cfg(feature = "cluster")]
use statewave::Peers;
use statewave::puzzle::{Expected, Puzzle, Rejection, SolutionOf, Summary};
use statewave::text::{Reader, Source};
use statewave::{
    Audit, Cost, Error, Exploration, Film, Gain, Outcome, Problem, Report, Score, Search,
    StateGraph, Stats, Stopped, Ways,
};

use crate::gap::Gap;

/// About what a move takes as a label, and again in the output.
const BYTES_OF_A_STEP: u64 = 120;

pub(crate) type Instances<'a> = Vec<Box<dyn Instance + 'a>>;

pub(crate) struct Reading<'a> {
    pub instances: Instances<'a>,
    /// How the input was read, where that is not plain.
    pub notes: Vec<String>,
    /// The other files that it names.
    pub files: Vec<PathBuf>,
}

pub(crate) trait AnyPuzzle {
    fn instances(&self, input: &mut Reader<'_>) -> Result<Instances<'_>, Error>;
    fn summary(&self) -> Option<&dyn Summary>;
}

impl dyn AnyPuzzle {
    pub fn read(&self, source: &Source, strict: bool) -> Result<Reading<'_>, Error> {
        let read = |input: &mut Reader<'_>| Ok((self.instances(input)?, input.files().to_vec()));
        let ((instances, files), notes) = source.read(strict, read)?;
        Ok(Reading { instances, notes, files })
    }

    /// The [fingerprint](Reader::fingerprint) of an input.
    pub fn fingerprint(&self, source: &Source) -> Result<String, Error> {
        Ok(source.read(false, |input| self.instances(input).map(|_| input.fingerprint()))?.0)
    }
}

pub(crate) trait Instance: Send + Sync {
    fn prepare(&self, search: &Search) -> Result<Box<dyn Prepared + '_>, Error>;
}

/// A problem, with the puzzle that made it. A limit is an [`Error::Stopped`].
pub(crate) trait Prepared {
    fn identity(&self) -> Option<String>;
    fn is_game(&self) -> bool;
    fn hints(&self, search: &Search) -> Vec<String>;
    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error>;
    #[cfg(feature = "cluster")]
    fn solve_among(
        &self,
        peers: &mut Peers,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error>;
    /// An answer for each solution, as it is found, or one that says that there is none.
    fn solutions<'a>(&'a self, search: &'a Search, which: Which, detail: Detail) -> Answers<'a>;
    fn check(&self, output: &mut Reader<'_>, best: &Answer) -> Result<(), Rejection>;
    fn build_table(&self, search: &Search) -> Result<(), Error>;
    fn explore(&self, search: &Search) -> Result<Layers, Error>;
    #[cfg(feature = "cluster")]
    fn explore_among(&self, peers: &mut Peers, search: &Search) -> Result<Layers, Error>;
    fn count_solutions(&self, search: &Search) -> Result<(Option<Cost>, Ways), Error>;
    fn hardest(&self, search: &Search) -> Result<Farthest, Error>;
    fn graph(&self, search: &Search) -> Result<StateGraph, Error>;
    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error>;
    fn film(&self, search: &Search) -> Result<Film, Error>;
}

pub(crate) type Answers<'a> = Box<dyn Iterator<Item = Result<Answer, Error>> + 'a>;

/// The solutions to list.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Which {
    Optimal,
    Cheapest(u64),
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
    pub score: Option<Score>,
    /// Unless the solution is proved optimal.
    pub gap: Option<Gap>,
    pub text: String,
    pub steps: Vec<(String, Cost)>,
    pub gains: Vec<Gain>,
    /// Why there may be no solution.
    pub hints: Vec<String>,
    pub stats: Stats,
}

/// An [`Exploration`] with its states described.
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

type StateOf<Z> = <<Z as Puzzle>::Problem as Problem>::State;
type MoveOf<Z> = <<Z as Puzzle>::Problem as Problem>::Move;

struct Read<'a, Z: Puzzle>(&'a Z, Z::Instance);

struct Ready<'a, Z: Puzzle> {
    puzzle: &'a Z,
    problem: Z::Problem,
}

impl<Z: Puzzle> AnyPuzzle for Z {
    fn summary(&self) -> Option<&dyn Summary> {
        Puzzle::summary(self)
    }

    fn instances(&self, input: &mut Reader<'_>) -> Result<Instances<'_>, Error> {
        let erase = |instance| Box::new(Read(self, instance)) as Box<dyn Instance>;
        Ok(self.read(input)?.into_iter().map(erase).collect())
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
        let (stats, found) = (report.stats.clone(), Gap::split(report)?);
        self.write(found, stats, search, detail)
    }

    fn write(
        &self,
        (solution, gap): (Option<SolutionOf<Z>>, Option<Gap>),
        stats: Stats,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let Self { puzzle, problem } = self;
        let (solution, auxiliary) = (solution.as_ref(), Gap::writing(gap.as_ref(), search));
        let mut answer = Answer {
            cost: solution.map(|solution| solution.cost()),
            outcome: solution.and_then(|solution| solution.outcome()),
            score: solution.and_then(|solution| solution.score()),
            gap,
            gains: Vec::new(),
            text: String::new(),
            steps: Vec::new(),
            hints: Vec::new(),
            stats,
        };
        let proved = |mut error| {
            if let Error::Stopped(stopped) = &mut error {
                let exact = (answer.cost.unwrap_or(0), answer.score);
                (stopped.lower_bound, stopped.upper_bound) =
                    answer.gap.as_ref().map_or(exact, |gap| (gap.lower_bound, gap.upper_bound));
                stopped.stats.clone_from(&answer.stats);
            }
            error
        };
        if detail >= Detail::Text {
            answer.text = search
                .stage("answer", || puzzle.answer(problem, solution, &auxiliary))
                .map_err(proved)?;
            if solution.is_none() {
                answer.hints = search.stage("answer", || self.hints(search));
            }
        }
        if let (Detail::Steps, Some(solution)) = (detail, solution) {
            auxiliary
                .check_room(solution.moves().len() as u64 * BYTES_OF_A_STEP)
                .map_err(proved)?;
            answer.steps = puzzle.steps(problem, solution, &auxiliary).map_err(proved)?;
            if answer.score.is_some() {
                answer.gains = solution.steps().map(|step| step.gain).collect();
            }
        }
        problem.fault().map_or(Ok(answer), Err)
    }
}

impl<Z: Puzzle> Prepared for Ready<'_, Z> {
    fn identity(&self) -> Option<String> {
        self.problem.identity()
    }

    fn is_game(&self) -> bool {
        self.problem.as_game().is_some()
    }

    fn hints(&self, search: &Search) -> Vec<String> {
        self.puzzle.hints(&self.problem, &search.auxiliary())
    }

    fn solve(&self, search: &Search, detail: Detail) -> Result<Answer, Error> {
        let report = self.aimed(search, detail).solve(&self.problem)?;
        self.answer(report, search, detail)
    }

    #[cfg(feature = "cluster")]
    fn solve_among(
        &self,
        peers: &mut Peers,
        search: &Search,
        detail: Detail,
    ) -> Result<Answer, Error> {
        let report = peers.solve(&self.aimed(search, detail), &self.problem)?;
        // Writing an answer may take searches of its own, and only one process prints it.
        self.answer(report, search, if peers.process() == 0 { detail } else { Detail::Cost })
    }

    fn solutions<'a>(&'a self, search: &'a Search, which: Which, detail: Detail) -> Answers<'a> {
        let (mut solutions, most) = match which {
            Which::Optimal => (search.optimal_solutions(&self.problem), u64::MAX),
            Which::Cheapest(count) => (search.solutions(&self.problem), count),
        };
        Box::new((0..most).map_while(move |given| {
            match search.stage("search", || solutions.next()).transpose() {
                Ok(None) if given > 0 => None,
                Ok(found) => {
                    Some(self.write((found, None), solutions.stats().clone(), search, detail))
                }
                Err(error) => Some(Err(error)),
            }
        }))
    }

    fn check(&self, output: &mut Reader<'_>, best: &Answer) -> Result<(), Rejection> {
        let expected = Expected::new(&best.text, best.cost).with_score(best.score);
        self.puzzle.check(&self.problem, output, &expected)
    }

    fn build_table(&self, search: &Search) -> Result<(), Error> {
        search.table(&self.problem).map(drop)
    }

    fn explore(&self, search: &Search) -> Result<Layers, Error> {
        search.explore(&self.problem).map(|found| self.layers(found))
    }

    #[cfg(feature = "cluster")]
    fn explore_among(&self, peers: &mut Peers, search: &Search) -> Result<Layers, Error> {
        peers.explore(search, &self.problem).map(|found| self.layers(found))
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
