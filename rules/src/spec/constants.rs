//! `input` and `[let]`.

use std::sync::Arc;

use statewave::puzzle::{Param, Params};

use super::entry::Table;
use crate::check::{Checker, Definition, Type};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Assignment, Form, Snippet, Syntax};
use crate::tree::Expr;
use crate::value::{Op, Value};

pub(super) fn input(checker: &mut Checker, top: &Table<'_>) -> Result<Vec<Expr>> {
    let Some(entry) = top.get("input") else { return Ok(Vec::new()) };
    let mut input = Vec::new();
    checker.reading = true;
    for Assignment { name, index, op, value } in syntax::assignments(&entry.snippet()?)? {
        if index.is_some() || op.is_some() {
            return Err(Fault::at(name.at, "expected `name = value`"));
        }
        let value = checker.check(&value)?;
        checker.define(&name, Definition::Constant(input.len(), value.ty.clone()))?;
        input.push(value);
    }
    checker.reading = false;
    Ok(input)
}

/// Defines all of `[let]`, and returns its constants, which are numbered from `first`.
pub(super) fn lets(
    checker: &mut Checker,
    top: &Table<'_>,
    first: usize,
    params: &mut Params,
) -> Result<Vec<Expr>> {
    let mut constants = Vec::new();
    for entry in top.named("let")? {
        let (name, parameters) = syntax::signature(&entry.key_snippet())?;
        let (names, body) = (parameters.as_deref().unwrap_or_default(), entry.expression()?);
        let mut value = checker.function(names, &vec![Type::Unknown; names.len()], &body)?;
        if parameters.is_some() || value.needs.state {
            checker
                .define(&name, Definition::Function(parameters.map(Into::into), Arc::new(body)))?;
            continue;
        }
        if let Some(param) = params.get(&name.text).cloned() {
            let given = overridden(checker, &param, &value);
            value = given.map_err(|fault| params.error(&name.text, fault.message()))?;
        }
        checker.define(&name, Definition::Constant(first + constants.len(), value.ty.clone()))?;
        constants.push(value);
    }
    Ok(constants)
}

/// The value that `--set` gives in place of `original`. A string needs no quotes there.
fn overridden(checker: &mut Checker, param: &Param, original: &Expr) -> Result<Expr> {
    let wanted = Type::Text.join(&original.ty).unwrap_or_else(|| original.ty.clone());
    let given = setting(param, original.at).and_then(|syntax| checker.check(&syntax));
    let given = given.and_then(super::stateless).and_then(|given| match given.ty.join(&wanted) {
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
