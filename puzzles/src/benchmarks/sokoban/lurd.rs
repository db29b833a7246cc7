//! Solutions step by step: filling in the walks between pushes, and replaying other people's.

use statewave::puzzle::Rejection;
use statewave::text::Reader;
use statewave::{Cost, Error, Moves, Problem, Search, Solution};

use super::level::Level;
use super::model::{Metric, Position, Step};
use super::run_length;
use super::squares::{Square, Squares};
use crate::benchmarks::answer::illegal;
use crate::benchmarks::direction::Direction;

/// The most steps that the runs of one line may add.
const MOST_REPEATS: usize = 1 << 20;

/// The player's way between two squares, past boxes that stay where they are.
struct Walk {
    free: Squares,
    from: Square,
    to: Square,
}

impl Problem for Walk {
    type State = Square;
    type Move = Step;

    fn starts(&self) -> impl IntoIterator<Item = Square> {
        [self.from]
    }

    fn is_goal(&self, &square: &Square) -> bool {
        square == self.to
    }

    fn successors(&self, &from: &Square, out: &mut impl Moves<Square, Step>) {
        for direction in Direction::ALL {
            let to = from.step(direction, 1);
            if self.free.contains(to) {
                out.push(Step { from, direction, pushes: false }, 1, to);
            }
        }
    }
}

/// Every step of a solution, with a shortest walk before each move that needs one.
pub(crate) fn steps(
    level: &Level,
    solution: &Solution<Position, Step>,
    search: &Search,
) -> Result<Vec<Step>, Error> {
    let (mut steps, mut player) = (Vec::new(), level.player);
    for (position, &step) in solution.states().iter().zip(solution.moves()) {
        if player != step.from {
            let walk =
                Walk { free: level.floor.without(&position.boxes), from: player, to: step.from };
            let way = search.auxiliary().solve(&walk)?.into_solution()?;
            steps.extend(way.ok_or_else(|| Error::Model("a push is out of reach".into()))?.moves());
        }
        steps.push(step);
        player = step.from.step(step.direction, 1);
    }
    Ok(steps)
}

/// Reads the rest of a line of steps, which may be run-length encoded.
pub(crate) fn read(output: &mut Reader<'_>) -> Result<Vec<(Direction, char)>, Rejection> {
    let (mut steps, mut spare) = (Vec::new(), MOST_REPEATS);
    while !output.at_line_end() {
        let word = output.token("moves")?;
        let letters = run_length::expand(word.text, word.offset, word.text.len() + spare);
        let letters = letters.map_err(|(at, why)| output.error(at, why))?;
        spare -= letters.len().saturating_sub(word.text.len());
        for (letter, at) in letters {
            steps.push(Direction::written(output, letter, at)?);
        }
    }
    Ok(steps)
}

/// Plays steps by the bare rules, and returns their cost. Whether a step pushes follows from the
/// position, so the case of its letter is not held against it.
pub(crate) fn replay(
    level: &Level,
    metric: Metric,
    steps: &[(Direction, char)],
) -> Result<Cost, Rejection> {
    let (mut boxes, mut player) = (Squares::from_iter(level.boxes.iter().copied()), level.player);
    let mut cost = 0;
    for (index, &(direction, letter)) in steps.iter().enumerate() {
        player = player.step(direction, 1);
        let (pushes, beyond) = (boxes.contains(player), player.step(direction, 1));
        if !level.floor.contains(player) {
            return Err(illegal(index, letter, "walks into a wall"));
        } else if pushes && !level.floor.contains(beyond) {
            return Err(illegal(index, letter, "pushes a box into a wall"));
        } else if pushes && boxes.contains(beyond) {
            return Err(illegal(index, letter, "pushes a box into another"));
        } else if pushes {
            boxes.exchange(beyond, player);
        }
        cost += Cost::from(pushes || metric == Metric::Moves);
    }
    let Some(bare) = level.targets.iter().find(|&&target| !boxes.contains(target)) else {
        return Ok(cost);
    };
    let (row, column) = (bare.place().0 + 1, bare.place().1 + 1);
    Err(Rejection::Wrong(format!(
        "the moves leave no box on the target in row {row}, column {column}"
    )))
}
