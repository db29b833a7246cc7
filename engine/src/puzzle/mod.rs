//! The text around a [`Problem`]: reading inputs, writing answers and judging other people's.
//!
//! A type that implements [`Puzzle`] gets the whole command line from the `statewave-cli` crate.

mod judge;
mod params;

pub use judge::{Expected, Rejection, replay, replay_score};
pub use params::{Data, Param, Params};

use crate::text::{Reader, Room};
use crate::{Cost, Error, Problem, Search, Solution};

/// The solution type of a puzzle's problems.
pub type SolutionOf<Z> =
    Solution<<<Z as Puzzle>::Problem as Problem>::State, <<Z as Puzzle>::Problem as Problem>::Move>;

/// What a puzzle has worked out about one of its problems without searching it, a sentence each.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// What holds, and makes the search smaller.
    pub found: Vec<String>,
    /// What would have, and what stands in its way.
    pub missed: Vec<String>,
    /// Why there is no solution, if that is known.
    pub obstruction: Option<String>,
}

/// A kind of puzzle and its file formats. The value holds the settings.
///
/// An input is [read](Self::read) into instances, each is [prepared](Self::prepare) into a
/// problem and solved, and the solution is written as an [answer](Self::answer).
pub trait Puzzle: Send + Sync + 'static {
    /// What an input says about one case. Where no preparation is needed, the problem itself.
    type Instance: Send + Sync;
    /// The model that the solvers see.
    type Problem: Problem;

    /// Reads every instance of an input, checking all that can be checked without a search.
    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Self::Instance>, Error>;

    /// Makes the problem. Preparation that is itself a search runs on `search`, which carries the
    /// user's limits and the [`Tables`](crate::Tables) that instances share; any other long work
    /// calls [`Search::check_limits`] now and then.
    fn prepare(&self, instance: &Self::Instance, search: &Search) -> Result<Self::Problem, Error>;

    /// The answer in the puzzle's own format, with no final line end. `solution` is `None` if there
    /// is none; a game always has one.
    fn answer(
        &self,
        problem: &Self::Problem,
        solution: Option<&SolutionOf<Self>>,
        search: &Search,
    ) -> Result<String, Error>;

    /// Whether [`answer`](Self::answer) looks at the moves or states of a solution. If it needs
    /// only the cost, searches save the time and memory of the path.
    fn needs_path(&self) -> bool {
        true
    }

    /// Whether [`answer`](Self::answer) looks at the plies of a game. If it needs only who wins,
    /// alpha-beta search saves the work of counting them.
    fn needs_plies(&self) -> bool {
        true
    }

    /// The decimal [places](Problem::places) that all its problems have.
    fn places(&self) -> u32 {
        0
    }

    /// The label and cost of each move as the player makes it. Override this where one move of the
    /// model stands for several real ones.
    fn steps(
        &self,
        problem: &Self::Problem,
        solution: &SolutionOf<Self>,
        search: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        let _ = search;
        Ok(solution.steps().map(|step| (problem.label(step.from, step.mv), step.cost)).collect())
    }

    /// Likely mistakes in a problem that is not wrong as such, a sentence each. The command line
    /// shows them when there is no solution, and in an audit.
    fn hints(&self, problem: &Self::Problem, search: &Search) -> Vec<String> {
        let _ = (problem, search);
        Vec::new()
    }

    /// What can be said of a problem before it is searched, for `engine explain`.
    ///
    /// # Errors
    /// At a limit of `search`.
    fn explain(&self, problem: &Self::Problem, search: &Search) -> Result<Explanation, Error> {
        let _ = (problem, search);
        Ok(Explanation::default())
    }

    /// Reads someone's answer to one instance from `output`, and judges it. The default compares
    /// tokens with the engine's answer; where several answers are optimal, replay instead.
    fn check(
        &self,
        problem: &Self::Problem,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let _ = problem;
        expected.tokens(output)
    }

    /// What is said of all the instances together, after their answers.
    fn summary(&self) -> Option<&dyn Summary> {
        None
    }
}

impl Room for Search {
    fn check(&self, bytes: u64) -> Result<(), Error> {
        self.check_limits().and_then(|()| self.check_room(bytes))
    }
}

/// The end of an output that has several instances, such as the sum of their answers.
pub trait Summary: Sync {
    /// The text, with no final line end, given the answers of the instances that have a solution.
    fn write(&self, answers: &[String], search: &Search) -> Result<String, Error>;

    /// Whether it is the whole output, and the answers themselves are left out.
    fn replaces_answers(&self) -> bool {
        false
    }
}

/// A puzzle that a spec can ask for by name.
pub trait Configure: Puzzle + Sized {
    /// What the puzzle is, in one line.
    const ABOUT: &'static str;

    /// Makes the puzzle from a spec's `[params]`. Those that it does not ask for are errors.
    fn configure(params: &mut Params) -> Result<Self, Error>;
}

/// Takes puzzles by name, so that a crate can offer all of its own in one call.
pub trait Registry {
    /// Adds a puzzle, in place of any other of that name.
    fn add<Z: Configure>(&mut self, name: &str);
}
