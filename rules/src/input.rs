//! Running a spec's `input` on the tolerant reader.

use std::sync::Arc;

use statewave::text::{Alphabet, Reader, Source};

use crate::eval::{Constants, Evaluator};
use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::tree::{Expr, Reading};
use crate::value::{Grid, Value};

/// The steps that `input` may take: this many, and `STEPS_A_BYTE` for each byte of the input.
const STEPS: u64 = 1 << 22;
const STEPS_A_BYTE: u64 = 64;

/// What one input says: the values of the names in a spec's `input`.
#[derive(Debug)]
pub struct Instance(pub(crate) Vec<Value>);

pub(crate) struct Input<'a, 'r> {
    reader: &'a mut Reader<'r>,
    /// A copy of the reader's source, which grids keep for errors that are found later.
    source: &'a mut Option<Arc<Source>>,
}

impl Instance {
    pub(crate) fn read(exprs: &[Expr], reader: &mut Reader<'_>) -> Result<Self> {
        let mut meter = Meter::allowing(STEPS + STEPS_A_BYTE * reader.source().text().len() as u64);
        let (mut constants, mut source) = (Constants::default(), None);
        for expr in exprs {
            let mut evaluator = Evaluator::new(&constants, &[], meter.allowance());
            evaluator.input = Some(Input { reader, source: &mut source });
            let value = evaluator.value(expr)?;
            meter = evaluator.meter.allowance();
            constants.named.push(value);
        }
        Ok(Self(constants.named))
    }
}

impl Input<'_, '_> {
    pub fn read(
        &mut self,
        reading: Reading,
        arguments: &[Value],
        meter: &mut Meter<'_>,
    ) -> Result<Value> {
        let each = match reading {
            Reading::Ints => Reading::Int,
            Reading::Words => Reading::Word,
            Reading::Grid => return self.grid(arguments),
            _ => return self.token(reading, &arguments[0], meter),
        };
        let mut items = Vec::new();
        while self.reader.peek().is_some() {
            items.push(self.token(each, &arguments[0], meter)?);
        }
        Value::list(items, meter)
    }

    fn token(&mut self, reading: Reading, allowed: &Value, meter: &mut Meter<'_>) -> Result<Value> {
        let value = match reading {
            Reading::Int => Value::Int(self.int(allowed, meter)?),
            _ => self.word(reading == Reading::Letter, allowed)?,
        };
        if self.reader.at_line_end() {
            self.reader.end_line()?;
        }
        Ok(value)
    }

    fn int(&mut self, allowed: &Value, meter: &mut Meter<'_>) -> Result<i64> {
        let (before, set) = (self.reader.clone(), allowed.to_set(meter)?);
        let ends = [0, set.len().saturating_sub(1)].map(|place| set.member(place)?.code());
        let [Some(least), Some(most)] = ends else {
            return Err(before.expected("a number, but the earlier ones leave none valid").into());
        };
        let number = self.reader.number("a number", least..=most)?;
        if !set.contains(&Value::Int(number)) {
            return Err(before.expected(format!("one of {}", allowed.brief())).into());
        }
        Ok(number)
    }

    fn word(&mut self, is_letter: bool, letters: &Value) -> Result<Value> {
        let (before, alphabet) = (self.reader.clone(), Alphabet::new(&letters.to_string()));
        let token = self.reader.token(if is_letter { "a letter" } else { "a word" })?;
        let codes = self.reader.codes(token, &alphabet)?;
        if is_letter && codes.len() != 1 {
            return Err(before.expected("a single letter").into());
        }
        Ok(Value::text(&codes.iter().map(|&code| alphabet.character(code)).collect::<Vec<_>>()))
    }

    fn grid(&mut self, arguments: &[Value]) -> Result<Value> {
        let size = |place: usize| {
            let Some(size) = arguments.get(place) else { return Ok(None) };
            let negative = |_| Fault::new(format!("a grid cannot have a side of {size}"));
            usize::try_from(size.int()?).map(Some).map_err(negative)
        };
        let (alphabet, columns) = (Alphabet::new(&arguments[0].to_string()), size(2)?);
        let rows = self.reader.rows(&alphabet, size(1)?, |_| columns)?;
        let source = self.source.get_or_insert_with(|| Arc::new(self.reader.source().clone()));
        Ok(Value::Grid(Arc::new(Grid::new(Arc::clone(source), rows, &alphabet))))
    }
}
