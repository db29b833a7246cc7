//! From a whole input to its instances, and from each to its model.

use std::sync::Arc;

use statewave::Search;
use statewave::text::{Reader, quote};

use crate::compile::{Compiled, SharedMoves, fold};
use crate::derive::claims;
use crate::eval::common::Common;
use crate::eval::index::Indexes;
use crate::eval::{Constants, Evaluator};
use crate::fault::{Fault, Result};
use crate::input::{Context, Input};
use crate::meter::Meter;
use crate::model::Model;
use crate::spec::{Cases, Spec, reads};
use crate::tree::Expr;
use crate::value::Value;
use crate::world::World;

/// The steps that `input` may take: this many, and `STEPS_A_BYTE` for each byte of the input.
const STEPS: u64 = 1 << 22;
const STEPS_A_BYTE: u64 = 64;

/// What the input says of one case: the values of the names in a spec's `input`.
#[derive(Debug)]
pub struct Instance {
    values: Vec<Value>,
    common: Arc<Common>,
    moves: Arc<SharedMoves>,
}

impl Instance {
    pub(crate) fn world(&self, spec: &Arc<Spec>, search: &Search) -> Result<World> {
        let read = Constants::new(self.values.clone(), spec.memos);
        World::new(spec, Constants { common: Arc::clone(&self.common), ..read }, search, fold)
    }

    pub(crate) fn model(&self, spec: &Arc<Spec>, search: &Search) -> Result<Model> {
        let world = self.world(spec, search)?;
        let (starts, program) = (world.starts()?, Compiled::new(&world, &self.moves)?);
        let symmetry = claims::declared(&world, &starts)?;
        Ok(Model::new(world, starts, program, symmetry))
    }
}

/// An input, and the values read from it so far.
struct Progress<'a, 'r> {
    input: Input<'a, 'r>,
    meter: Meter<'static>,
    constants: Constants,
}

pub(crate) fn instances(spec: &Spec, reader: &mut Reader<'_>) -> Result<Vec<Instance>> {
    let meter = Meter::allowing(STEPS + STEPS_A_BYTE * reader.source().text().len() as u64);
    let (mut shared, constants) = (Context::default(), Constants::default());
    let mut progress = Progress { input: Input::new(reader, &mut shared), meter, constants };
    progress.define(&spec.input)?;
    let cases = match &spec.cases {
        Some(cases) => progress.cases(cases)?,
        None => vec![progress.constants.named],
    };
    let (common, moves) = (Common::new(spec, &cases), Arc::<SharedMoves>::default());
    let instance = |values| Instance { values, common: common.clone(), moves: moves.clone() };
    Ok(cases.into_iter().map(instance).collect())
}

impl Progress<'_, '_> {
    fn value(&mut self, expr: &Expr) -> Result<Value> {
        // Each case has constants of its own.
        self.constants.indexes = Indexes::default();
        let mut evaluator = Evaluator::new(&self.constants, &[], self.meter.allowance());
        evaluator.input = Some(Input::new(self.input.reader, self.input.shared));
        let value = evaluator.value(expr);
        self.meter = evaluator.meter.allowance();
        value
    }

    fn define(&mut self, exprs: &[Expr]) -> Result<()> {
        exprs.iter().try_for_each(|expr| self.value(expr).map(|it| self.constants.named.push(it)))
    }

    fn cases(&mut self, cases: &Cases) -> Result<Vec<Vec<Value>>> {
        let count = cases.count.as_ref().map(|count| self.value(count)?.int()).transpose()?;
        let (shared, mut instances) = (self.constants.named.len(), Vec::new());
        let is_read = cases.input.iter().any(reads);
        for case in 1..=count.unwrap_or(i64::MAX) {
            let reader = &mut *self.input.reader;
            let start = reader.peek().map(|token| token.offset);
            match (count, &cases.until, start) {
                (_, Some(closing), _) if closes(reader, closing)? => break,
                (_, Some(closing), None) => {
                    return Err(reader.expected(format!("a case or {}", quote(closing))).into());
                }
                (Some(count), _, None) if is_read => {
                    return Err(reader.expected(format!("case {case} of {count}")).into());
                }
                (None, None, None) if case > 1 => break,
                _ => {}
            }
            self.constants.named.push(Value::Int(case));
            self.define(&cases.input)?;
            if count.is_none() && self.input.reader.peek().map(|token| token.offset) == start {
                return Err(Fault::at(cases.at, "with no `count`, a case must read something"));
            }
            self.meter.allocate::<Value>(self.constants.named.len() as u64)?;
            instances.push(self.constants.named.clone());
            self.constants.named.truncate(shared);
        }
        Ok(instances)
    }
}

/// Reads the closing line, if that is what comes next.
fn closes(reader: &mut Reader<'_>, closing: &str) -> Result<bool> {
    let mut ahead = reader.clone();
    let mut is_next = |word: &str| match word.parse::<i64>() {
        Ok(number) => ahead.number("", number..=number).is_ok(),
        Err(_) => ahead.token("").is_ok_and(|token| token.text == word),
    };
    let is_closed = closing.split_whitespace().all(&mut is_next) && ahead.at_line_end();
    if is_closed {
        ahead.end_line()?;
        *reader = ahead;
    }
    Ok(is_closed)
}
