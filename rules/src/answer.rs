//! Filling the templates of `[output]`.

use statewave::puzzle::Summary;
use statewave::{Cost, Error, Gain, Optimal, Outcome, Search};
use statewave_task::State;

use crate::eval::{Constants, Evaluator};
use crate::fault::Result;
use crate::meter::Meter;
use crate::model::Model;
use crate::spec::{Figure, Spec, Template};
use crate::survey::Surveys;
use crate::types::Type;
use crate::value::Value;

/// A solution, as templates see it.
#[derive(Default)]
pub(crate) struct Line<'a> {
    pub cost: Cost,
    pub score: Gain,
    pub outcome: Option<Outcome>,
    /// With chance: the expected units of cost or score, or the probability.
    pub expectation: f64,
    pub states: &'a [State],
    pub labels: Vec<String>,
}

impl Template {
    pub fn fill(&self, model: &Model, line: &Line<'_>, search: &Search) -> Result<String> {
        let (world, search) = (&model.world, &search.auxiliary());
        let last = line.states.last().map(|state| world.values(state)).transpose()?;
        let tables = Surveys::new(model, search, &self.text);
        let mut evaluator = world.evaluator(last.as_deref().unwrap_or_default());
        evaluator.surveyor = Some(&tables);
        let counts =
            [Figure::Ways, Figure::OnBest, Figure::OnEvery].iter().any(|&it| self.names(it));
        let optimal = counts.then(|| search.optimal(model)).transpose()?;
        for &figure in &self.figures {
            let meter = &mut evaluator.meter;
            let value = match (figure, &optimal) {
                _ if !self.names(figure) => Value::Int(0),
                (Figure::Cost, _) => world.spec.ending.amount(line.cost.into()),
                (Figure::Score, _) => world.spec.ending.amount(line.score.into()),
                (Figure::Moves, _) => {
                    Value::list(line.labels.iter().map(|label| (**label).into()).collect(), meter)?
                }
                (Figure::Path, _) => records(model, line.states, meter)?,
                (Figure::Expectation, _) => world.spec.ending.expectation(line.expectation)?,
                (Figure::Goals, _) => number(search.count_goals(model)?),
                (Figure::OnBest | Figure::OnEvery, Some(Optimal { states, unavoidable, .. })) => {
                    let mut states = match figure {
                        Figure::OnBest => states.clone(),
                        _ => unavoidable.iter().map(|&place| states[place].clone()).collect(),
                    };
                    states.sort_unstable();
                    records(model, &states, meter)?
                }
                (Figure::Ways, Some(Optimal { ways, .. })) => number(ways),
                (Figure::States, _) => number(count_states(model, search)?),
                _ => (*line.outcome.unwrap_or(Outcome::DRAW).value().to_string()).into(),
            };
            evaluator.locals.push(value);
        }
        Ok(evaluator.value(&self.text)?.to_string().trim_end_matches('\n').to_owned())
    }
}

impl Summary for Spec {
    fn replaces_answers(&self) -> bool {
        self.output.summing.as_ref().is_some_and(|summing| summing.replaces_answers)
    }

    fn write(&self, answers: &[String], search: &Search) -> Result<String, Error> {
        let Some(summing) = &self.output.summing else { return Ok(String::new()) };
        let value = |answer: &String| match self.output.found.answer_type() {
            Type::Text => (**answer).into(),
            _ => number(answer),
        };
        let constants = Constants::new(Vec::new(), self.memos);
        let mut evaluator = Evaluator::new(&constants, &[], Meter::new(search));
        let answers = Value::list(answers.iter().map(value).collect(), &mut evaluator.meter);
        let text = answers.and_then(|answers| {
            evaluator.locals.push(answers);
            evaluator.value(&summing.text)
        });
        let text = text.map_err(|fault| fault.into_error(&self.source))?;
        Ok(text.to_string().trim_end_matches('\n').to_owned())
    }
}

fn number(number: impl ToString) -> Value {
    let digits = number.to_string();
    Value::parse_decimal(&digits).unwrap_or_else(|| Value::Huge(digits.into()))
}

fn count_states(model: &Model, search: &Search) -> Result<u64> {
    let exploration = search.explore(model)?;
    match exploration.stopped {
        Some(stopped) => Err(Error::Stopped(Box::new(stopped)).into()),
        None => Ok(exploration.states()),
    }
}

fn records(model: &Model, states: &[State], meter: &mut Meter<'_>) -> Result<Value> {
    meter.allocate::<[Value; 6]>(states.len() as u64)?;
    let record = |state| model.world.record(state, meter);
    let records = states.iter().map(record).collect::<Result<_>>()?;
    Value::list(records, meter)
}
