//! Sokoban, in the fewest pushes or the fewest moves.

mod distances;
mod level;
mod lurd;
mod matching;
mod model;
mod read;
mod squares;
#[cfg(test)]
mod tests;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Cost, Error, Search};

use self::distances::Distances;
use self::level::Level;
use self::model::{Metric, Step, Warehouse};
use super::answer::AnswerLine;
use super::direction::Direction;

#[derive(Debug)]
pub(crate) struct Sokoban {
    /// The one level to solve, counted from 1.
    level: Option<usize>,
    /// Kept to point at `level` if the file has too few.
    params: Params,
    metric: Metric,
    line: AnswerLine,
}

impl Configure for Sokoban {
    const ABOUT: &'static str = "Sokoban levels in XSB, in the fewest pushes or moves";

    fn configure(params: &mut Params) -> Result<Self, Error> {
        let metrics = [("pushes", Metric::Pushes), ("moves", Metric::Moves)];
        Ok(Self {
            level: params.integer("level", 1..=i32::MAX.into())?.map(|level| level as usize),
            metric: params.choice("metric", &metrics)?.unwrap_or(Metric::Pushes),
            line: AnswerLine::configure(params)?,
            params: params.clone(),
        })
    }
}

impl Puzzle for Sokoban {
    type Instance = Level;
    type Problem = Warehouse;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Level>, Error> {
        let all = read::split(input)?;
        let chosen = match self.level {
            None => &all,
            Some(level) => all.get(level - 1..level).ok_or_else(|| {
                let message = format!("expected a level from 1 to {}, found {level}", all.len());
                self.params.error("level", message)
            })?,
        };
        chosen.iter().map(|rows| read::level(input, rows)).collect()
    }

    fn prepare(&self, level: &Level, search: &Search) -> Result<Warehouse, Error> {
        Ok(Warehouse::new(level.clone(), self.metric, Distances::new(level, search)?))
    }

    fn answer(
        &self,
        warehouse: &Warehouse,
        solution: Option<&SolutionOf<Self>>,
        search: &Search,
    ) -> Result<String, Error> {
        let written = solution.map(|found| {
            let steps = lurd::steps(&warehouse.level, found, search)?;
            Ok::<_, Error>((found.cost(), steps.into_iter().map(Step::letter).collect()))
        });
        Ok(self.line.write(written.transpose()?))
    }

    fn steps(
        &self,
        warehouse: &Warehouse,
        solution: &SolutionOf<Self>,
        search: &Search,
    ) -> Result<Vec<(String, Cost)>, Error> {
        let cost = |step: Step| Cost::from(step.pushes || self.metric == Metric::Moves);
        let steps = lurd::steps(&warehouse.level, solution, search)?;
        Ok(steps.into_iter().map(|step| (step.letter().into(), cost(step))).collect())
    }

    fn check(
        &self,
        warehouse: &Warehouse,
        output: &mut Reader<'_>,
        expected: &Expected<'_>,
    ) -> Result<(), Rejection> {
        let unit = if self.metric == Metric::Pushes { "push" } else { "move" };
        self.line.check(output, expected, unit, |output| {
            lurd::replay(&warehouse.level, self.metric, &Direction::read_line(output)?)
        })
    }
}
