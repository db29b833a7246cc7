//! Decimal costs and gains, which the solvers add up as whole units of the last decimal place.
//!
//! Sums are then exact, and the same in any order. Costs round up and estimates down (for scores,
//! the other way), so an estimate that is right for the decimals is right for the units too.

use super::entry::Section;
use super::{Action, Ending};
use crate::check::Checker;
use crate::fault::{Fault, Result};
use crate::tree::{Expr, Kind};
use crate::types::Type;
use crate::value::{Math, Op, Value};

const USUAL_PLACES: u32 = 9;
const MOST_PLACES: i64 = 15;

/// `places` of `[goal]` or `[game]`.
pub(super) fn places(table: &Section<'_>, checker: &mut Checker) -> Result<u32> {
    let Some(entry) = table.get("places") else { return Ok(USUAL_PLACES) };
    match checker.check(&entry.expression()?)?.kind {
        Kind::Literal(Value::Int(places @ 0..=MOST_PLACES)) => Ok(places as u32),
        _ => Err(Fault::at(entry.at(), format!("`places` is a number from 0 to {MOST_PLACES}"))),
    }
}

/// Makes an integer of every cost, gain, worth and estimate.
pub(super) fn convert(
    checker: &mut Checker,
    actions: &mut [Action],
    ending: &mut Ending,
) -> Result<()> {
    let amounts = actions.iter_mut().map(|action| &mut action.cost).chain(&mut ending.worth);
    let amounts: Vec<_> = amounts.collect();
    let counts_plies = ending.stuck.is_some() && !ending.is_scored;
    ending.has_decimals = !counts_plies && amounts.iter().any(|amount| amount.ty == Type::Decimal);
    let places = if ending.has_decimals { ending.places } else { 0 };
    let mut convert = |amount: &mut Expr, rounds_up: bool| {
        let (at, mut operands) = (amount.at, vec![amount.clone()]);
        if amount.ty == Type::Decimal {
            refuse_lost_fraction(amount)?;
        }
        let op = match amount.ty {
            Type::Decimal => Op::Math(Math::Units { places, rounds_up }),
            _ if places == 0 => return Ok(()),
            _ => {
                operands.push(checker.literal(Value::Int(10i64.pow(places)), at)?);
                Op::Multiply
            }
        };
        checker.apply(op, operands, at).map(|units| *amount = units)
    };
    amounts.into_iter().try_for_each(|amount| convert(amount, !ending.is_scored))?;
    ending.heuristic.iter_mut().try_for_each(|estimate| convert(estimate, ending.is_scored))
}

/// `1 / 2 + 0.25` is 0.25, which is never what a decimal cost means.
fn refuse_lost_fraction(amount: &Expr) -> Result<()> {
    match &amount.kind {
        Kind::Apply(Op::Divide, parts) => match (&parts[0].kind, &parts[1].kind) {
            (Kind::Literal(Value::Int(a)), Kind::Literal(Value::Int(b)))
                if a.checked_rem(*b).is_some_and(|rest| rest != 0) =>
            {
                let advice = format!("`/` rounds down on integers; write `{a}.0 / {b}`");
                Err(Fault::at(amount.at, advice))
            }
            _ => Ok(()),
        },
        Kind::Apply(Op::Add | Op::Subtract | Op::Multiply, parts) => {
            parts.iter().try_for_each(refuse_lost_fraction)
        }
        Kind::If(parts) => parts[1..].iter().try_for_each(refuse_lost_fraction),
        _ => Ok(()),
    }
}

impl Ending {
    /// The type of a cost or a score in a template.
    pub fn amount_type(&self) -> Type {
        if self.has_decimals || self.has_chance { Type::Decimal } else { Type::Int }
    }

    /// The decimal places of one unit of cost or gain.
    pub fn unit_places(&self) -> u32 {
        if self.has_decimals { self.places } else { 0 }
    }

    /// An expected cost or score in units, or a probability, to the digits that are proved.
    pub fn expectation(&self, units: f64) -> Result<Value> {
        let value = units / 10f64.powi(self.unit_places() as i32);
        let places = self.places.saturating_sub((value.abs() as u64).max(1).ilog10());
        Value::of_units(Value::of_float(value)?.units(places)?, places)
    }

    /// The cost or the score that so many units stand for.
    pub fn amount(&self, units: i128) -> Value {
        let huge = |_| Value::Huge(units.to_string().into());
        Value::of_units(units, self.unit_places()).unwrap_or_else(huge)
    }
}
