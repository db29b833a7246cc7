//! `[state]`, `[action]` and `[symmetry]`.

use std::sync::Arc;

use super::chance::Lottery;
use super::effects::Scope;
use super::ending::Question;
use super::entry::{Entry, Section};
use super::{Action, Variable, keys, optional, stateless};
use crate::check::{Checker, Definition, expected};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Name};
use crate::tree::{Binder, Expr};
use crate::types::Type;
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
    let table = entry.table_of(keys::VARIABLE)?;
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
    let better = table.get("better").map(|entry| match ty {
        Type::Int | Type::Decimal | Type::Bool | Type::Char | Type::Set(_) => {
            entry.choice(keys::BETTER, [1, -1])
        }
        _ => Err(Fault::at(entry.at(), format!("there is no more or less of {ty}"))),
    });
    let (name, better) = (entry.key.to_owned(), better.transpose()?);
    if let Some((_, key)) = checker.locals.pop() {
        ty = Type::Array(Arc::new(key), Arc::new(ty));
    }
    Ok((Variable { name, index, domain, is_subset, at_most, starts, better }, ty))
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
pub(super) fn stored(checker: &mut Checker, value: Expr, place: &Type) -> Result<Expr> {
    let (conversion, wanted) = match (place, &value.ty) {
        (Type::Set(_), Type::List(_) | Type::Array(..)) => (Some(Op::SetOf), place.clone()),
        (Type::Array(_, element) | Type::List(element), found) => {
            let converts = matches!(found, Type::Array(..) | Type::Text);
            (converts.then_some(Op::ListOf), Type::List(Arc::clone(element)))
        }
        _ => (None, place.clone()),
    };
    let value = checker.convert(conversion, value)?;
    let fits = value.ty.join(&wanted).is_some() && !value.ty.is_finer(&wanted);
    if fits { Ok(value) } else { Err(expected(wanted, &value)) }
}

/// An action and, in a spec with chance, the one that lists its odds.
pub(super) fn action(
    checker: &mut Checker,
    entry: &Entry<'_>,
    scope: Scope<'_>,
    state: &Type,
    Question { is_scored, has_chance }: Question,
) -> Result<(Action, Option<Action>)> {
    let table = entry.table_of(keys::ACTION)?;
    if is_scored {
        table.without(&["cost"], "plays no part beside a score; make it a negative `gain`")?;
    }
    if table.get("chance").is_none() {
        table.without(&["weight"], "goes with `chance`")?;
    }
    let lottery = has_chance.then(|| Lottery::of(&table, entry.at())).transpose()?;
    let (binders, guard) = match &lottery {
        Some(lottery) => (lottery.parameters(checker)?, None),
        None => {
            let written = table.get("for").map(|entry| syntax::binders(&entry.snippet()?));
            let binders = checker.binders(&written.transpose()?.unwrap_or_default())?;
            (binders, optional(checker, &table, "if", &Type::Bool)?)
        }
    };
    let effect = scope.check(checker, &syntax::effect(&table.require("do")?.snippet()?)?)?;
    let mut looks_ahead = !checker.knows("next");
    if looks_ahead {
        checker.bind(&Name { text: "next".to_owned(), at: entry.at() }, state.clone())?;
    }
    let (mut cost, mut say) = cost_and_label(checker, &table, is_scored, entry.at())?;
    if looks_ahead && !say.iter().chain([&cost]).any(|expr| expr.uses_local(binders.len())) {
        checker.locals.pop();
        looks_ahead = false;
        (cost, say) = cost_and_label(checker, &table, is_scored, entry.at())?;
    }
    checker.locals.clear();
    let (name, at) = (entry.key.to_owned(), entry.at());
    let action = Action { name, at, binders, guard, effect, cost, say, looks_ahead };
    let odds = lottery.map(|lottery| lottery.odds(checker, &action)).transpose()?;
    Ok((action, odds))
}

fn cost_and_label(
    checker: &mut Checker,
    table: &Section<'_>,
    is_scored: bool,
    at: usize,
) -> Result<(Expr, Option<Expr>)> {
    let key = if is_scored { "gain" } else { "cost" };
    let cost = match optional(checker, table, key, &Type::Decimal)? {
        Some(cost) => cost,
        None => checker.literal(Value::Int(if is_scored { 0 } else { 1 }), at)?,
    };
    let say = table.get("say").map(|entry| checker.check(&syntax::template(&entry.snippet()?)?));
    Ok((cost, say.transpose()?))
}

pub(super) fn symmetries(
    checker: &mut Checker,
    top: &Section<'_>,
    scope: Scope<'_>,
    state: &Type,
) -> Result<Vec<Action>> {
    let declared = top.get("symmetry").map(|entry| entry.table()).transpose()?;
    let symmetry = |entry: &Entry<'_>| {
        entry.table_of(keys::SYMMETRY)?;
        let (symmetry, _) = action(checker, entry, scope, state, Question::default())?;
        if symmetry.plain().is_none() {
            return Err(Fault::at(symmetry.effect_at(), "a symmetry has only plain assignments"));
        }
        Ok(symmetry)
    };
    declared.iter().flat_map(|table| &table.entries).map(symmetry).collect()
}
