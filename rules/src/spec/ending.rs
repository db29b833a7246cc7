//! `[goal]` and `[game]`: what is asked, and which keys go together.

use statewave::{Measure, Outcome};

use super::entry::{Entry, Section};
use super::{Ending, keys, optional, units};
use crate::check::{Checker, expected};
use crate::fault::{Fault, Result};
use crate::tree::Expr;
use crate::types::Type;
use crate::value::Value;

/// What the actions need to know of the ending, which is checked after them.
#[derive(Clone, Copy, Default)]
pub(super) struct Question {
    /// Whether an action has a `gain`, or the end a `worth`.
    pub is_scored: bool,
    pub has_chance: bool,
}

impl Question {
    pub fn of(top: &Section<'_>) -> Self {
        let has = |part, key| first_key(top, part, &[key]).is_some();
        let ends = ["goal", "game"].into_iter().filter_map(|key| top.get(key)?.table().ok());
        let has_worth = ends.filter_map(|end| end.get("worth")).next().is_some();
        Self { is_scored: has("action", "gain") || has_worth, has_chance: has("action", "chance") }
    }
}

/// The first of some keys in any of the named tables of a part, such as the actions.
fn first_key<'a>(top: &Section<'a>, part: &str, keys: &[&str]) -> Option<Entry<'a>> {
    let tables = top.get(part)?.table().ok()?.entries.into_iter().filter_map(|it| it.table().ok());
    tables.flat_map(|table| table.entries).find(|entry| keys.contains(&entry.key))
}

/// Refuses some keys wherever they stand: at the top, in the goal, in an action or in a variable.
fn refuse(top: &Section<'_>, goal: &Section<'_>, keys: &[&str], beside: &str) -> Result<()> {
    let own = keys.iter().find_map(|key| top.get(key).or(goal.get(key)));
    match own.or_else(|| first_key(top, "action", keys)).or_else(|| first_key(top, "state", keys)) {
        Some(entry) => {
            Err(Fault::at(entry.at(), format!("`{}` does not go with {beside}", entry.key)))
        }
        None => Ok(()),
    }
}

pub(super) fn ending(
    checker: &mut Checker,
    top: &Section<'_>,
    question: Question,
) -> Result<Ending> {
    match top.at_most_one("goal", "game")? {
        Some(entry) if entry.key == "game" => game(checker, top, &entry, question.is_scored),
        entry => {
            let table = entry.map(|entry| entry.table_of(keys::GOAL)).transpose()?;
            goal(checker, top, &table.unwrap_or_default(), question)
        }
    }
}

/// The fault of a spec that has no goal, and needs one.
pub(super) fn missing_goal(top: &Section<'_>) -> Option<Fault> {
    top.either("goal", "game").and_then(|goal| goal.table()?.require("when")).err()
}

fn goal(
    checker: &mut Checker,
    top: &Section<'_>,
    table: &Section<'_>,
    Question { is_scored, has_chance }: Question,
) -> Result<Ending> {
    let measures = [Measure::Total, Measure::GreatestStep, Measure::Probability];
    let measure =
        table.get("measure").map(|key| key.choice(keys::MEASURE, measures)).transpose()?;
    let measure = measure.unwrap_or_default();
    match measure {
        Measure::GreatestStep => refuse(
            top,
            table,
            &["gain", "worth", "heuristic", "chance", "symmetry"],
            "`greatest-step`",
        ),
        Measure::Probability if has_chance => {
            refuse(top, table, &["cost", "gain", "worth"], "`probability`")
        }
        Measure::Probability => {
            table.without(&["measure"], "is `probability`, but no action has `chance`")
        }
        _ => Ok(()),
    }?;
    if has_chance {
        let advice = "does not go with `chance`; with `if`, make such a state a dead end";
        table.without(&["always"], advice)?;
        refuse(top, table, &["heuristic", "better", "symmetry"], "`chance`")?;
    }
    let when = optional(checker, table, "when", &Type::Bool)?;
    Ok(Ending {
        is_open: when.is_none(),
        reached: Some(when.map_or_else(|| checker.literal(Value::Bool(true), 0), Ok)?),
        always: optional(checker, table, "always", &Type::Bool)?,
        heuristic: optional(checker, table, "heuristic", &Type::Decimal)?,
        worth: optional(checker, table, "worth", &Type::Decimal)?,
        places: units::places(table, checker)?,
        is_scored,
        has_chance,
        measure,
        ..Ending::default()
    })
}

fn game(
    checker: &mut Checker,
    top: &Section<'_>,
    entry: &Entry<'_>,
    is_scored: bool,
) -> Result<Ending> {
    let table = entry.table_of(keys::GAME)?;
    refuse(top, &table, &["chance"], "`[game]`")?;
    match is_scored {
        true => table.without(&["lost", "won", "stuck"], "is for games without scores; use `over`"),
        false => table.without(&["over"], "is for games with a `gain` or a `worth`"),
    }?;
    let outcomes = [Outcome::win(0), Outcome::loss(0), Outcome::DRAW];
    let stuck = table.get("stuck").map(|key| key.choice(keys::STUCK, outcomes)).transpose()?;
    Ok(Ending {
        reached: optional(checker, &table, if is_scored { "over" } else { "lost" }, &Type::Bool)?,
        won: optional(checker, &table, "won", &Type::Bool)?,
        stuck: stuck.or(Some(Outcome::DRAW)),
        worth: optional(checker, &table, "worth", &Type::Decimal)?,
        turn: table.get("turn").map(|entry| turn(checker, top, &entry)).transpose()?,
        places: units::places(&table, checker)?,
        is_scored,
        ..Ending::default()
    })
}

fn turn(checker: &mut Checker, top: &Section<'_>, entry: &Entry<'_>) -> Result<Expr> {
    top.without(&["symmetry"], "does not go with `turn`")?;
    let turn = checker.check(&entry.expression()?)?;
    match turn.ty {
        Type::Int | Type::Bool | Type::Char => Ok(turn),
        _ => Err(expected("the player to move, as an integer, a boolean or a character", &turn)),
    }
}
