//! The 15-puzzle and its relatives.

mod board;
mod layouts;
mod model;
mod patterns;
mod ranks;
mod read;
#[cfg(test)]
mod tests;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Cost, Error, Limit, Problem, Search, Solver};

use self::board::{Frame, Goal, Tiles};
use self::model::Sliding;
use self::patterns::Patterns;
use super::answer::{AnswerLine, illegal};
use super::direction::Direction;
use super::if_affordable;

/// The expansions that a board gets to show that it can do without each size of [`Patterns`].
const TRIALS: [u64; 2] = [100_000, 40_000];

#[derive(Debug)]
pub(crate) struct SlidingTiles {
    goal: Goal,
    is_numbered: Option<bool>,
    uses_patterns: bool,
    line: AnswerLine,
}

impl Configure for SlidingTiles {
    const ABOUT: &'static str = "The 15-puzzle and its relatives, up to 5×5";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        let heuristics = [("manhattan", false), ("patterns", true)];
        Ok(Self {
            goal: params.choice("goal", &Goal::NAMED)?.unwrap_or(Goal::BlankLast),
            is_numbered: params.boolean("numbered")?,
            uses_patterns: params.choice("heuristic", &heuristics)?.unwrap_or(true),
            line: AnswerLine::configure(params)?,
        })
    }
}

impl Puzzle for SlidingTiles {
    type Instance = (Frame, Tiles);
    type Problem = Sliding;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Self::Instance>, Error> {
        let (offset, boards) = (input.offset(), read::boards(input, self.is_numbered)?);
        let reaches =
            |goal: Goal, &(frame, start): &Self::Instance| frame.connects(start, goal.tiles(frame));
        // One unsolvable board may be meant so, but a whole file was written for the other goal.
        for (name, other) in Goal::NAMED {
            let suits = |board| reaches(other, board) && !reaches(self.goal, board);
            if boards.len() > 1 && boards.iter().all(suits) {
                let hint = format!("all would be solvable with `--set goal={name}`");
                input.note(offset, format!("no board here can reach the goal; {hint}"));
                break;
            }
        }
        Ok(boards)
    }

    fn prepare(&self, &(frame, start): &Self::Instance, search: &Search) -> Result<Sliding, Error> {
        let mut problem = Sliding::new(frame, start, self.goal);
        if !self.uses_patterns {
            return Ok(problem);
        }
        let (sizes, build) =
            (Patterns::sizes(frame), |size| Patterns::new(frame, self.goal, size, search));
        if search.saves_tables() {
            problem.patterns = Some(build(sizes[1])?);
            return Ok(problem);
        }
        let mut known = 0;
        for (size, trial) in sizes.into_iter().zip(TRIALS) {
            let is_solved = is_solved_within(&problem, trial, search, &mut known);
            if is_solved.map_err(|error| with_bound(error, known))? {
                break;
            }
            let patterns = if_affordable(build(size)).map_err(|error| with_bound(error, known))?;
            let Some(patterns) = patterns else { break };
            problem.patterns = Some(patterns);
        }
        Ok(problem)
    }

    fn answer(
        &self,
        _: &Sliding,
        solution: Option<&SolutionOf<Self>>,
        _: &Search,
    ) -> Result<String, Error> {
        let letters = |moves: &[Direction]| moves.iter().map(|step| step.letter()).collect();
        Ok(self.line.write(solution.map(|found| (found.cost(), letters(found.moves())))))
    }

    fn check(
        &self,
        problem: &Sliding,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        self.line.check(output, expected, "move", |output| {
            let (moves, mut tiles) = (Direction::read_line(output)?, problem.start);
            for (index, &(direction, letter)) in moves.iter().enumerate() {
                let off_board = || illegal(index, letter, "takes the blank off the board");
                tiles = problem.slide(tiles, direction).ok_or_else(off_board)?;
            }
            if !problem.is_goal(&tiles) {
                let end = problem.describe(&tiles);
                return Err(Rejection::Wrong(format!("the moves end at {end}, not at the goal")));
            }
            Ok(moves.len() as Cost)
        })
    }
}

/// Whether IDA* settles the board in so many expansions. The answer depends on the board alone,
/// never on which tables other boards have had built, so neither do the moves that are printed.
/// `known` is raised to the bound that it proves.
fn is_solved_within(
    problem: &Sliding,
    expansions: u64,
    search: &Search,
    known: &mut Cost,
) -> Result<bool, Error> {
    let trial = search.auxiliary().solver(Solver::IdaStar).keep_path(false).state_limit(expansions);
    let Err(error) = trial.solve(problem)?.into_solution() else { return Ok(true) };
    let Error::Stopped(stop) = &error else { return Err(error) };
    *known = stop.lower_bound.max(*known);
    if stop.limit == Limit::States { Ok(false) } else { Err(error) }
}

/// Gives a limit the bound that the trials have proved of the board.
fn with_bound(mut error: Error, known: Cost) -> Error {
    if let Error::Stopped(stop) = &mut error {
        (stop.lower_bound, stop.is_vouched) = (known, true);
    }
    error
}
