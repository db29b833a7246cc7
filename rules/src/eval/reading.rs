//! The expressions that take text from the input.

use super::Evaluator;
use crate::fault::{Fault, Result};
use crate::input::Input;
use crate::tree::{Expr, Part, Reading};
use crate::value::Value;

impl<'a, 'r> Evaluator<'a, 'r> {
    fn input(&mut self) -> Result<&mut Input<'a, 'r>> {
        self.input.as_mut().ok_or_else(no_input)
    }

    pub fn read(&mut self, reading: &Reading, arguments: &[Value]) -> Result<Value> {
        self.input.as_mut().ok_or_else(no_input)?.read(reading, arguments, &mut self.meter)
    }

    /// Evaluates `inside` within the next part of the input, or within each that is left.
    pub fn part(&mut self, part: Part, inside: &Expr) -> Result<Value> {
        let mut items = Vec::new();
        while !part.repeats || self.input()?.has_more() {
            let outer = self.input()?.enter(part.is_block)?;
            let item = self.value(inside)?;
            self.input()?.leave(outer, part.is_block)?;
            if !part.repeats {
                return Ok(item);
            }
            self.meter.push(&mut items, item)?;
        }
        Value::list(items, &mut self.meter)
    }
}

fn no_input() -> Fault {
    Fault::new("there is no input")
}
