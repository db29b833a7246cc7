//! `chance` and `weight`, in terms of plain actions.
//!
//! An action's outcomes become more of its parameters, so that each is a move. A second action, with
//! no effect, lists the odds as its costs: a 0 for each choice, and then the weights of its outcomes.

use super::entry::Section;
use super::{Action, Effect};
use crate::check::Checker;
use crate::fault::{Fault, Result};
use crate::syntax::{self, Clause, Construct, Name, Syntax};
use crate::tree::{Expr, Kind};
use crate::types::Type;
use crate::value::{Math, Op, Value};

/// What no spec can name.
const WEIGHT: &str = "(weight)";
const WEIGHTS: &str = "(weights)";

/// The parts of an action that say what the player chooses, and what chance does.
pub(super) struct Lottery {
    /// With the guard as the last filter.
    choices: Vec<Clause>,
    /// The last is the weight, which is above 0.
    outcomes: Vec<Clause>,
    at: usize,
}

impl Lottery {
    /// That of any action of a spec with chance. One without the key has a single outcome.
    pub fn of(table: &Section<'_>, at: usize) -> Result<Self> {
        let binders =
            |key| table.get(key).map(|entry| syntax::binders(&entry.snippet()?)).transpose();
        let (mut choices, outcomes) = (binders("for")?.unwrap_or_default(), binders("chance")?);
        if let Some(guard) = table.get("if").map(|entry| entry.expression()).transpose()? {
            let mut last = choices.pop().unwrap_or_else(|| naming("(if)", number(0, at), None));
            last.filter = Some(match last.filter {
                Some(filter) => {
                    Syntax { at: guard.at, form: Construct::And(Box::new([filter, guard])) }
                }
                None => guard,
            });
            choices.push(last);
        }
        let at = table.get("chance").map_or(at, |entry| entry.at());
        let weight = table.get("weight").map_or(Ok(number(1, at)), |entry| entry.expression())?;
        let compared = |op| apply(op, vec![name(WEIGHT, weight.at), number(0, weight.at)]);
        let is_natural = require(compared(Op::AtLeast), "a weight is negative");
        let filter =
            Syntax { at, form: Construct::And(Box::new([is_natural, compared(Op::Unequal)])) };
        let mut outcomes = outcomes.unwrap_or_default();
        outcomes.push(naming(WEIGHT, weight, Some(filter)));
        Ok(Self { choices, outcomes, at })
    }

    /// The parameters of the moves, which stay in scope.
    pub fn parameters(&self, checker: &mut Checker) -> Result<Vec<crate::tree::Binder>> {
        let mut binders = checker.binders(&self.choices)?;
        let Some((weight, outcomes)) = self.outcomes.split_last() else { return Ok(binders) };
        binders.extend(checker.binders(outcomes)?);
        refuse_rounding(&checker.typed(&weight.source, &Type::Decimal)?)?;
        binders.extend(checker.binders(std::slice::from_ref(weight))?);
        Ok(binders)
    }

    /// The action that lists the odds, each weight as the bits of a float.
    pub fn odds(self, checker: &mut Checker, action: &Action) -> Result<Action> {
        let Self { mut choices, outcomes, at } = self;
        let bits = apply(Op::Math(Math::Bits), vec![name(WEIGHT, at)]);
        let weights = Syntax { form: Construct::For(Box::new(bits), outcomes), at };
        let has_any =
            apply(Op::Greater, vec![apply(Op::Len, vec![name(WEIGHTS, at)]), number(0, at)]);
        let message = "this choice has no outcome whose weight is above 0";
        choices.push(naming(WEIGHTS, weights, Some(require(has_any, message))));
        let listed = apply(Op::Add, vec![apply(Op::List, vec![number(0, at)]), name(WEIGHTS, at)]);
        choices.push(Clause { iterates: true, ..naming(WEIGHT, listed, None) });
        let (binders, cost) = (checker.binders(&choices)?, checker.check(&name(WEIGHT, at))?);
        checker.locals.clear();
        Ok(Action {
            name: action.name.clone(),
            at: action.at,
            binders,
            guard: None,
            effect: Effect::Assign(Vec::new()),
            cost,
            say: None,
            looks_ahead: false,
        })
    }
}

/// `1 / 6` is 0, which is never what a weight means.
fn refuse_rounding(weight: &Expr) -> Result<()> {
    let advice = "`/` rounds down on integers; for a fraction, write `1.0 / 6` or `decimal(a) / b`";
    match &weight.kind {
        Kind::Apply(Op::Divide, _) if weight.ty == Type::Int => Err(Fault::at(weight.at, advice)),
        Kind::Apply(Op::Add | Op::Subtract | Op::Multiply, parts) => {
            parts.iter().try_for_each(refuse_rounding)
        }
        Kind::If(parts) => parts[1..].iter().try_for_each(refuse_rounding),
        _ => Ok(()),
    }
}

fn naming(text: &str, source: Syntax, filter: Option<Syntax>) -> Clause {
    Clause { name: Name { text: text.to_owned(), at: source.at }, iterates: false, source, filter }
}

fn name(text: &str, at: usize) -> Syntax {
    Syntax { form: Construct::Name(text.to_owned()), at }
}

fn number(number: i64, at: usize) -> Syntax {
    Syntax { form: Construct::Literal(Value::Int(number)), at }
}

fn apply(op: Op, operands: Vec<Syntax>) -> Syntax {
    Syntax { at: operands[0].at, form: Construct::Apply(op, operands) }
}

fn require(condition: Syntax, message: &str) -> Syntax {
    let message = Syntax { form: Construct::Literal(message.into()), at: condition.at };
    apply(Op::Require, vec![condition, message])
}
