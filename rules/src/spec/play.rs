//! `[state]`, `[action]`, `[goal]` and `[game]`.

use std::sync::Arc;

use statewave::Outcome;
use statewave::text::unknown_name;

use super::entry::{Entry, Table};
use super::{Action, Ending, Variable, Write, stateless};
use crate::check::{Checker, Definition, Type, expected};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Assignment, Form, Syntax};
use crate::tree::{Binder, Expr};
use crate::value::{Op, Value};

pub(super) fn variables(
    checker: &mut Checker,
    entries: &[Entry<'_>],
) -> Result<(Vec<Variable>, Vec<Type>)> {
    if entries.is_empty() {
        return Err(Fault::at(0, "a rules spec needs a variable under `[state]`"));
    }
    let declared = entries.iter().map(|entry| variable(checker, entry));
    let (variables, types): (Vec<_>, Vec<_>) = declared.collect::<Result<_>>()?;
    for (index, (entry, ty)) in entries.iter().zip(&types).enumerate() {
        checker.define(&entry.name()?, Definition::Variable(index, ty.clone()))?;
    }
    checker.forget_functions();
    Ok((variables, types))
}

fn variable(checker: &mut Checker, entry: &Entry<'_>) -> Result<(Variable, Type)> {
    let table = entry.table_of(&["for", "in", "subset_of", "at_most", "start", "start_in"])?;
    let index = table.get("for").map(|entry| array_index(checker, &entry)).transpose()?;
    let (domain, start) = (table.either("in", "subset_of")?, table.either("start", "start_in")?);
    let is_subset = domain.key == "subset_of";
    let (domain, member) = checker.collection(&domain.expression()?)?;
    let domain = stateless(domain)?;
    let mut ty = if is_subset { member.set() } else { member };
    let at_most = optional(checker, &table, "at_most", &Type::Int)?.map(stateless).transpose()?;
    if let Some(at_most) = at_most.as_ref().filter(|_| !is_subset) {
        return Err(Fault::at(at_most.at, "`at_most` goes with `subset_of`"));
    }
    let mut starts = stateless(checker.check(&start.expression()?)?)?;
    if start.key == "start" {
        let (at, value) = (starts.at, stored(checker, starts, &ty)?);
        starts = checker.apply(Op::List, vec![value], at)?;
    } else if starts.ty.member().and_then(|member| member.join(&ty)).is_none() {
        return Err(expected(ty.list(), &starts));
    }
    if let Some((_, key)) = checker.locals.pop() {
        ty = Type::Array(Arc::new(key), Arc::new(ty));
    }
    Ok((Variable { name: entry.key.to_owned(), index, domain, is_subset, at_most, starts }, ty))
}

fn array_index(checker: &mut Checker, entry: &Entry<'_>) -> Result<Binder> {
    let binders = checker.binders(&syntax::binders(&entry.snippet()?)?)?;
    match <[Binder; 1]>::try_from(binders) {
        Ok([binder]) if binder.iterates => Ok(Binder {
            source: stateless(binder.source)?,
            filter: binder.filter.map(stateless).transpose()?,
            ..binder
        }),
        _ => {
            let message = "an array has one index, `name in collection`; for two, use vectors";
            Err(Fault::at(entry.at(), message))
        }
    }
}

/// Checks that a value can be kept in a place of some type, and converts it if need be.
fn stored(checker: &mut Checker, value: Expr, place: &Type) -> Result<Expr> {
    let (conversion, wanted) = match (place, &value.ty) {
        (Type::Set(_), Type::List(_) | Type::Array(..)) => (Some(Op::SetOf), place.clone()),
        (Type::Array(_, element) | Type::List(element), found) => {
            let converts = matches!(found, Type::Array(..) | Type::Text);
            (converts.then_some(Op::ListOf), Type::List(Arc::clone(element)))
        }
        _ => (None, place.clone()),
    };
    let value = checker.convert(conversion, value)?;
    if value.ty.join(&wanted).is_some() { Ok(value) } else { Err(expected(wanted, &value)) }
}

fn optional(
    checker: &mut Checker,
    table: &Table<'_>,
    key: &str,
    ty: &Type,
) -> Result<Option<Expr>> {
    table.get(key).map(|entry| checker.typed(&entry.expression()?, ty)).transpose()
}

pub(super) fn action(
    checker: &mut Checker,
    entry: &Entry<'_>,
    variables: &[Variable],
) -> Result<Action> {
    let table = entry.table_of(&["for", "if", "do", "cost", "say"])?;
    let binders = match table.get("for") {
        Some(entry) => checker.binders(&syntax::binders(&entry.snippet()?)?)?,
        None => Vec::new(),
    };
    let guard = optional(checker, &table, "if", &Type::Bool)?;
    let mut writes: Vec<Write> = Vec::new();
    for assignment in syntax::assignments(&table.require("do")?.snippet()?)? {
        let write = write(checker, assignment, variables)?;
        let overlaps = |other: &Write| other.index.is_none() || write.index.is_none();
        if writes.iter().any(|other| other.variable == write.variable && overlaps(other)) {
            let name = &variables[write.variable].name;
            let message = format!("`{name}` is written twice; assignments are simultaneous");
            return Err(Fault::at(write.at, message));
        }
        writes.push(write);
    }
    let cost = match optional(checker, &table, "cost", &Type::Int)? {
        Some(cost) => cost,
        None => checker.literal(Value::Int(1), entry.at())?,
    };
    let say = table.get("say").map(|entry| checker.check(&syntax::template(&entry.snippet()?)?));
    let say = say.transpose()?;
    checker.locals.clear();
    Ok(Action { name: entry.key.to_owned(), binders, guard, writes, cost, say })
}

fn write(checker: &mut Checker, assignment: Assignment, variables: &[Variable]) -> Result<Write> {
    let Assignment { name, index, op, value } = assignment;
    let at = name.at;
    let Some(variable) = variables.iter().position(|variable| variable.name == name.text) else {
        let valid: Vec<_> = variables.iter().map(|variable| &variable.name).collect();
        return Err(Fault::at(at, unknown_name("state variable", &name.text, &valid)));
    };
    if checker.locals.iter().any(|(local, _)| *local == name.text) {
        return Err(Fault::at(at, format!("`{}` is hidden by a parameter of `for`", name.text)));
    }
    let mut place = Syntax { form: Form::Name(name.text.clone()), at };
    if let Some(index) = &index {
        if variables[variable].index.is_none() {
            return Err(Fault::at(at, format!("`{}` is not an array", name.text)));
        }
        place = Syntax { form: Form::Apply(Op::Index, vec![place, index.clone()]), at };
    }
    let (old, mut value) = (checker.check(&place)?, checker.check(&value)?);
    let ty = old.ty.clone();
    if let Some(op) = op {
        value = checker.apply(op, vec![old, value], at)?;
    }
    let index = index.map(|index| checker.check(&index)).transpose()?;
    Ok(Write { variable, index, value: stored(checker, value, &ty)?, at })
}

pub(super) fn ending(checker: &mut Checker, top: &Table<'_>) -> Result<Ending> {
    let entry = top.either("goal", "game")?;
    if entry.key == "goal" {
        let table = entry.table_of(&["when", "always", "heuristic"])?;
        return Ok(Ending {
            reached: Some(checker.typed(&table.require("when")?.expression()?, &Type::Bool)?),
            always: optional(checker, &table, "always", &Type::Bool)?,
            heuristic: optional(checker, &table, "heuristic", &Type::Int)?,
            ..Ending::default()
        });
    }
    let table = entry.table_of(&["lost", "won", "stuck"])?;
    let outcomes = [("win", Outcome::win(0)), ("loss", Outcome::loss(0)), ("draw", Outcome::DRAW)];
    Ok(Ending {
        reached: optional(checker, &table, "lost", &Type::Bool)?,
        won: optional(checker, &table, "won", &Type::Bool)?,
        stuck: Some(table.get("stuck").map_or(Ok(Outcome::DRAW), |key| key.choice(&outcomes))?),
        ..Ending::default()
    })
}
