//! Sokoban, in the fewest pushes or the fewest moves.

mod collection;
mod distances;
mod level;
mod lurd;
mod matching;
mod model;
mod read;
mod run_length;
mod squares;
#[cfg(test)]
mod tests;

use statewave::puzzle::{Configure, Expected, Params, Puzzle, Rejection, SolutionOf};
use statewave::text::Reader;
use statewave::{Cost, Error, Search};

use self::distances::Distances;
use self::model::{Metric, Step, Warehouse};
use self::read::Drawing;
use super::answer::AnswerLine;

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
    const ABOUT: &'static str = "Sokoban levels in XSB, SOK or SLC, in the fewest pushes or moves";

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
    type Instance = Drawing;
    type Problem = Warehouse;

    fn read(&self, input: &mut Reader<'_>) -> Result<Vec<Drawing>, Error> {
        match (read::levels(input, self.level)?, self.level) {
            ((_, count), Some(level)) if level > count => {
                let message = format!("expected a level from 1 to {count}, found {level}");
                Err(self.params.error("level", message))
            }
            ((drawings, _), _) => Ok(drawings),
        }
    }

    fn prepare(&self, drawing: &Drawing, search: &Search) -> Result<Warehouse, Error> {
        let level = drawing.level()?;
        let distances = Distances::new(&level, search)?;
        Ok(Warehouse::new(level, self.metric, distances))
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
            lurd::replay(&warehouse.level, self.metric, &lurd::read(output)?)
        })
    }
}
