//! Filling the templates of `[output]`.

use statewave::{Cost, Optimal, Outcome, Search};

use crate::fault::Result;
use crate::meter::Meter;
use crate::model::Model;
use crate::spec::{Figure, Spec, Template};
use crate::state::State;
use crate::value::Value;

/// A solution, as templates see it.
#[derive(Default)]
pub(crate) struct Line<'a> {
    pub cost: Cost,
    pub outcome: Option<Outcome>,
    pub states: &'a [State],
    pub labels: Vec<String>,
}

impl Template {
    pub fn fill(&self, model: &Model, line: &Line<'_>, search: &Search) -> Result<String> {
        let (world, search) = (&model.world, &search.auxiliary());
        let last = line.states.last().map(|state| world.values(state)).transpose()?;
        let mut evaluator = world.evaluator(last.as_deref().unwrap_or_default());
        let counts = self.names(Figure::Ways) || self.names(Figure::OnBest);
        let optimal = counts.then(|| search.optimal(model)).transpose()?;
        for &figure in &self.figures {
            let meter = &mut evaluator.meter;
            let value = match (figure, &optimal) {
                _ if !self.names(figure) => Value::Int(0),
                (Figure::Cost, _) => number(line.cost),
                (Figure::Moves, _) => {
                    Value::list(line.labels.iter().map(|label| (**label).into()).collect(), meter)?
                }
                (Figure::Path, _) => records(model, line.states, meter)?,
                (Figure::OnBest, Some(Optimal { states, .. })) => {
                    let mut states = states.clone();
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

fn number(number: impl ToString) -> Value {
    let digits = number.to_string();
    digits.parse().map_or_else(|_| Value::Huge(digits.into()), Value::Int)
}

fn count_states(model: &Model, search: &Search) -> Result<u64> {
    let exploration = search.explore(model)?;
    match exploration.stopped {
        Some(stopped) => Err(statewave::Error::Stopped(Box::new(stopped)).into()),
        None => Ok(exploration.states()),
    }
}

fn records(model: &Model, states: &[State], meter: &mut Meter<'_>) -> Result<Value> {
    let names = Spec::names(&model.world.spec.variables);
    meter.allocate::<[Value; 6]>(states.len() as u64)?;
    let record = |state| Value::record(&names, model.world.layout.read(state, meter)?, meter);
    let records = states.iter().map(record).collect::<Result<_>>()?;
    Value::list(records, meter)
}
