//! `input`, `[cases]` and `[let]`.

use std::sync::Arc;

use statewave::puzzle::{Param, Params};

use super::entry::{Entry, Table};
use super::{Cases, Constant, keys, optional, stateless};
use crate::check::{Checker, Definition, Type};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Form, Head, Snippet, Syntax};
use crate::tree::Expr;
use crate::value::{Op, Value};

/// What is read once, and what is read for each case.
pub(super) fn input(checker: &mut Checker, top: &Table<'_>) -> Result<(Vec<Expr>, Option<Cases>)> {
    let names = top.named("let")?.into_iter().map(|entry| syntax::signature(&entry.key_snippet()));
    checker.pending = names.flatten().map(|(name, _)| name.text).collect();
    checker.reading = true;
    let input = top.get("input").map(|entry| statements(checker, &entry, 0)).transpose()?;
    let input = input.unwrap_or_default();
    let cases = top.get("cases").map(|entry| cases(checker, &entry, input.len())).transpose()?;
    checker.reading = false;
    Ok((input, cases))
}

/// Defines the names of an `input`, as constants numbered from `first`.
fn statements(checker: &mut Checker, entry: &Entry<'_>, first: usize) -> Result<Vec<Expr>> {
    let mut values = Vec::new();
    for (name, value) in syntax::statements(&entry.snippet()?)? {
        let value = checker.check(&value)?;
        if let Some(name) = name {
            checker.define(&name, Definition::Constant(first + values.len(), value.ty.clone()))?;
        }
        values.push(value);
    }
    Ok(values)
}

fn cases(checker: &mut Checker, entry: &Entry<'_>, first: usize) -> Result<Cases> {
    let table = entry.table_of(keys::CASES)?;
    let count = optional(checker, &table, "count", &Type::Int)?;
    let until = table.at_most_one("count", "until")?.filter(|entry| entry.key == "until");
    let until = until.map(|entry| match entry.snippet()?.text {
        closing if closing.trim().is_empty() => {
            Err(Fault::at(entry.at(), "the closing line is empty; `block(...)` reads up to one"))
        }
        closing => Ok(closing),
    });
    checker.case = Some(first);
    let input = statements(checker, &table.require("input")?, first + 1)?;
    Ok(Cases { count, until: until.transpose()?, input, at: entry.at() })
}

/// Defines all of `[let]`, and returns its constants, which are numbered from `first`.
pub(super) fn lets(
    checker: &mut Checker,
    top: &Table<'_>,
    first: usize,
    params: &mut Params,
) -> Result<Vec<Constant>> {
    let mut constants = Vec::new();
    for entry in top.named("let")? {
        let ((name, head), body) = (syntax::signature(&entry.key_snippet())?, entry.expression()?);
        checker.defining = Some(name.text.clone());
        // It may name a part of a template, but a table is filled before any search.
        checker.searched =
            (!matches!(head, Head::Table(_))).then_some((Type::Unknown, Type::Unknown));
        let mut value = match &head {
            Head::Plain => checker.function(&[], &[], &body)?,
            Head::Function(names) => {
                checker.function(names, &vec![Type::Unknown; names.len()], &body)?
            }
            Head::Table(key) => stateless(checker.recurrence(&name, key, &body)?)?,
        };
        let definition = match head {
            Head::Function(names) => Definition::Function(Some(names.into()), Arc::new(body)),
            _ if value.needs.state || value.needs.input => {
                Definition::Function(None, Arc::new(body))
            }
            _ => {
                if let Some(param) = params.get(&name.text).cloned() {
                    let given = overridden(checker, &param, &value);
                    value = given.map_err(|fault| params.error(&name.text, fault.message()))?;
                }
                let definition = Definition::Constant(first + constants.len(), value.ty.clone());
                constants.push(Constant { name: name.text.clone(), value });
                definition
            }
        };
        checker.define(&name, definition)?;
    }
    (checker.pending, checker.defining, checker.searched) = (Vec::new(), None, None);
    checker.forget_functions();
    Ok(constants)
}

/// The value that `--set` gives in place of `original`. A string needs no quotes there.
fn overridden(checker: &mut Checker, param: &Param, original: &Expr) -> Result<Expr> {
    let wanted = Type::Text.join(&original.ty).unwrap_or_else(|| original.ty.clone());
    let given = setting(param, original.at).and_then(|syntax| checker.check(&syntax));
    let given = given.and_then(stateless).and_then(|given| match given.ty.join(&wanted) {
        // A decimal that is set to a whole number still divides as a decimal.
        Some(ty) if wanted.is_finer(&given.ty) => Ok(Expr { ty, ..given }),
        Some(_) => Ok(given),
        None => Err(crate::check::expected(&wanted, &given)),
    });
    match given {
        Err(_) if wanted == Type::Text => checker.literal((*param.to_string()).into(), original.at),
        given => given,
    }
}

fn setting(param: &Param, at: usize) -> Result<Syntax> {
    let form = match param {
        Param::Integer(number) => Form::Literal(Value::Int(*number)),
        Param::List(items) => Form::Apply(
            Op::List,
            items.iter().map(|item| setting(item, at)).collect::<Result<_>>()?,
        ),
        _ => return syntax::expression(&Snippet::standing_at(&param.to_string(), at)),
    };
    Ok(Syntax { form, at })
}
