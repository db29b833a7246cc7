//! `input`, `[cases]` and `[let]`.

use std::sync::Arc;

use statewave::puzzle::{Data, Param, Params};

use super::entry::{Entry, Section};
use super::{Cases, Constant, data, keys, optional, stateless};
use crate::check::{Checker, Definition};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Construct, Head, Snippet, Syntax};
use crate::tree::{Expr, Kind, Reading};
use crate::types::Type;
use crate::value::{Op, Value};

/// What is read once, and what is read for each case. Where a program gives data for a name that
/// would be read, the data stands for the whole input, which is then one case.
pub(super) fn input(
    checker: &mut Checker,
    top: &Section<'_>,
    params: &mut Params,
) -> Result<(Vec<Expr>, Option<Cases>)> {
    let names = top.named("let")?.into_iter().map(|entry| syntax::signature(&entry.key_snippet()));
    checker.pending = names.flatten().map(|(name, _)| name.text).collect();
    checker.reading = true;
    let given = &mut Given { params, replaced: None, unread: None };
    let input = top.get("input").map(|entry| statements(checker, &entry, 0, given)).transpose()?;
    let mut input = input.unwrap_or_default();
    let cases = top.get("cases").map(|entry| cases(checker, &entry, input.len(), given));
    let mut cases = cases.transpose()?;
    if let Some(replaced) = &given.replaced {
        if let Some(unread) = &given.unread {
            let message = format!("data stands for the whole input, so give `{unread}` too");
            return Err(given.params.error(replaced, message).into());
        }
        if let Some(cases) = &mut cases {
            (cases.count, cases.until) = (Some(checker.literal(Value::Int(1), cases.at)?), None);
        }
        let all = input.iter_mut().chain(cases.iter_mut().flat_map(|cases| &mut cases.input));
        for unnamed in all.filter(|statement| reads(statement)) {
            *unnamed = checker.literal(Value::Bool(true), unnamed.at)?;
        }
    }
    checker.reading = false;
    Ok((input, cases))
}

/// The data for the names of `input`.
struct Given<'a> {
    params: &'a mut Params,
    /// The first name that would be read and has data, and the first that has none.
    replaced: Option<String>,
    unread: Option<String>,
}

impl Given<'_> {
    fn instead(&mut self, checker: &mut Checker, name: &str, stated: Expr) -> Result<Expr> {
        let given = self.params.data(name).map(|data| of_data(checker, name, data, &stated));
        if reads(&stated) {
            let first = if given.is_some() { &mut self.replaced } else { &mut self.unread };
            first.get_or_insert_with(|| name.to_owned());
        }
        let Some(given) = given else { return Ok(stated) };
        // Unlike a default in `[let]`, a reader says of what type all values are.
        let given = given.and_then(|given| match given.ty.is_finer(&stated.ty) {
            true => Err(crate::check::expected(&stated.ty, &given)),
            false => Ok(given),
        });
        given.map_err(|fault| self.params.error(name, fault.message()).into())
    }
}

/// Whether an expression can take text from the input.
pub(crate) fn reads(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Read(Reading::Require, arguments) => arguments.iter().any(reads),
        _ => expr.needs.input,
    }
}

fn of_data(checker: &mut Checker, name: &str, data: &Data, original: &Expr) -> Result<Expr> {
    let (value, ty) = data::value(name, data, original)?;
    Ok(Expr { ty, ..checker.literal(value, original.at)? })
}

/// Defines the names of an `input`, as constants numbered from `first`.
fn statements(
    checker: &mut Checker,
    entry: &Entry<'_>,
    first: usize,
    given: &mut Given<'_>,
) -> Result<Vec<Expr>> {
    let mut values = Vec::new();
    for (name, value) in syntax::statements(&entry.snippet()?)? {
        let mut value = checker.check(&value)?;
        if let Some(name) = name {
            value = given.instead(checker, &name.text, value)?;
            checker.define(&name, Definition::Constant(first + values.len(), value.ty.clone()))?;
        }
        values.push(value);
    }
    Ok(values)
}

fn cases(
    checker: &mut Checker,
    entry: &Entry<'_>,
    first: usize,
    given: &mut Given<'_>,
) -> Result<Cases> {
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
    let input = statements(checker, &table.require("input")?, first + 1, given)?;
    Ok(Cases { count, until: until.transpose()?, input, at: entry.at() })
}

/// Defines all of `[let]`, and returns its constants, which are numbered from `first`.
pub(super) fn lets(
    checker: &mut Checker,
    top: &Section<'_>,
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
                    let given = match &param {
                        Param::Data(data) => of_data(checker, &name.text, data, &value),
                        stated => overridden(checker, stated, &value),
                    };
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
        Param::Integer(number) => Construct::Literal(Value::Int(*number)),
        Param::List(items) => Construct::Apply(
            Op::List,
            items.iter().map(|item| setting(item, at)).collect::<Result<_>>()?,
        ),
        _ => return syntax::expression(&Snippet::standing_at(&param.to_string(), at)),
    };
    Ok(Syntax { form, at })
}
