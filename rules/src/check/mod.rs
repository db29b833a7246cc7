//! Resolving names and checking types.
//!
//! Parameters have no declared types, so a function is checked once for each combination of
//! argument types that it is called with, and once with unknown ones for the sake of its names.

pub(crate) mod builtins;
mod derived;
mod numbers;
mod operators;
mod reading;
mod tables;

use std::collections::HashMap;
use std::mem::replace;
use std::sync::Arc;

use statewave::text::unknown_name;
use statewave_task::sort;

use crate::fault::{Fault, Result};
use crate::syntax::{self, Construct, DEEPEST, Name, Syntax, too_deep};
use crate::tree::{Binder, Expr, Kind, Needs, Reduce, Reduction, Survey};
use crate::types::Type;
use crate::value::{Op, Value};

/// The most local names in scope at once: one for each bit of [`Needs::locals`].
const MOST_LOCALS: usize = 64;
const LARGEST_TYPE: usize = 256;
/// The most expressions in a spec, counting a function once for each time that it is checked.
const MOST_EXPRESSIONS: usize = 1 << 20;

/// What a name at the top of a spec stands for.
#[derive(Clone)]
pub(crate) enum Definition {
    Constant(usize, Type),
    Variable(usize, Type),
    /// With no parameters, a name for an expression over the state.
    Function(Option<Arc<[Name]>>, Arc<Syntax>),
}

#[derive(Default)]
pub(crate) struct Checker {
    /// Each definition and its rank. It sees those of lower rank; state variables have rank 0.
    definitions: HashMap<String, (usize, Definition)>,
    /// The rank of the function being checked, which hides itself and what follows it.
    horizon: Option<usize>,
    checked: HashMap<(usize, Vec<Type>), Arc<Expr>>,
    pub locals: Vec<(String, Type)>,
    /// Whether this is `input`, which alone may read.
    pub reading: bool,
    /// In a template that may search, the types of a state and of a cost.
    pub searched: Option<(Type, Type)>,
    /// In a template, the names that others have, and why this one lacks them.
    pub lacking: Option<(&'static [&'static str], &'static str)>,
    /// The names of `[let]` that are not defined yet, and the one that is being checked.
    pub pending: Vec<String>,
    pub defining: Option<String>,
    /// The constant that holds the number of the case, if there are cases.
    pub case: Option<usize>,
    pub memos: usize,
    expressions: usize,
    depth: usize,
}

impl Checker {
    pub fn define(&mut self, name: &Name, definition: Definition) -> Result<()> {
        let is_variable = matches!(definition, Definition::Variable(..));
        let rank = if is_variable { 0 } else { self.definitions.len() + 1 };
        match self.definitions.insert(name.text.clone(), (rank, definition)) {
            None | Some((_, Definition::Variable(_, Type::Unknown))) if is_variable => Ok(()),
            None => Ok(()),
            Some(_) => Err(Fault::at(name.at, format!("`{}` is defined twice", name.text))),
        }
    }

    /// Forgets the functions checked so far, because the state variables now have their types.
    pub fn forget_functions(&mut self) {
        self.checked.clear();
    }

    /// Checks an expression that sees none of the spec's names, but these.
    pub fn apart(&mut self, names: &[Name], types: &[Type], body: &Syntax) -> Result<Expr> {
        let outer = (self.horizon.replace(0), self.case.take());
        let body = self.function(names, types, body);
        (self.horizon, self.case) = outer;
        body
    }

    fn find(&self, name: &str) -> Option<(usize, Definition)> {
        let found = self.definitions.get(name);
        found.filter(|(rank, _)| self.horizon.is_none_or(|horizon| *rank < horizon)).cloned()
    }

    /// The fault of a name that is not a value, or with `called` not a function.
    fn unknown(&self, name: &str, called: bool, at: usize) -> Fault {
        if self.defining.as_deref() == Some(name) {
            let advice = format!("a table, \"{name}[key in keys]\", may read its earlier entries");
            return Fault::at(
                at,
                format!("`{name}` uses itself; there is no recursion, but {advice}"),
            );
        }
        if let Some((_, reason)) =
            self.lacking.filter(|(names, _)| !called && names.contains(&name))
        {
            return Fault::at(at, format!("there is no `{name}` {reason}"));
        }
        if self.pending.iter().any(|later| later == name) {
            let advice = if self.reading { "`input` comes before `[let]`" } else { "move that up" };
            return Fault::at(at, format!("`{name}` is used before its definition; {advice}"));
        }
        if self.horizon == Some(0) && self.definitions.contains_key(name) {
            return Fault::at(
                at,
                format!("`{name}` belongs to one case; this sees only `answers`"),
            );
        }
        let takes_arguments =
            |name: &str| Some(matches!(self.find(name)?.1, Definition::Function(Some(_), _)));
        let defined = self.definitions.keys().map(String::as_str);
        let mut valid: Vec<_> = defined.filter(|n| takes_arguments(n) == Some(called)).collect();
        sort(&mut valid);
        let is_function = takes_arguments(name).unwrap_or(builtins::functions().contains(&name));
        if !called && is_function {
            return Fault::at(at, format!("`{name}` is a function; call it as `{name}(...)`"));
        }
        if called {
            valid.extend(builtins::functions());
        } else {
            valid.splice(..0, self.locals.iter().map(|(name, _)| name.as_str()));
            valid.extend(builtins::CONSTANTS);
        }
        Fault::at(at, unknown_name(if called { "function" } else { "name" }, name, &valid))
    }

    /// Checks an expression that must have a certain type.
    pub fn typed(&mut self, syntax: &Syntax, wanted: &Type) -> Result<Expr> {
        let expr = self.check(syntax)?;
        if expr.ty.fits(wanted) { Ok(expr) } else { Err(expected(wanted, &expr)) }
    }

    /// Checks a collection, and gives the type of its members too.
    pub fn collection(&mut self, syntax: &Syntax) -> Result<(Expr, Type)> {
        let expr = self.check(syntax)?;
        let member = member(&expr)?;
        Ok((expr, member))
    }

    pub fn check(&mut self, syntax: &Syntax) -> Result<Expr> {
        self.nested(syntax.at, |this| this.form(&syntax.form, syntax.at))
    }

    /// Checks something one level deeper, within the budgets.
    pub fn nested<T>(
        &mut self,
        at: usize,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expressions += 1;
        if self.depth > DEEPEST {
            return Err(too_deep(at));
        }
        if self.expressions > MOST_EXPRESSIONS {
            return Err(Fault::at(at, format!("more than {MOST_EXPRESSIONS} expressions")));
        }
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        checked
    }

    pub fn all(&mut self, operands: &[Syntax]) -> Result<Vec<Expr>> {
        operands.iter().map(|operand| self.check(operand)).collect()
    }

    fn form(&mut self, form: &Construct, at: usize) -> Result<Expr> {
        match form {
            Construct::Literal(value) => self.literal(value.clone(), at),
            Construct::Decimal(number) => {
                self.make(Kind::Literal(number.clone()), Type::Decimal, at)
            }
            Construct::Quoted(string) if string.text.contains("${") => {
                self.check(&syntax::template(string)?)
            }
            Construct::Quoted(string) => self.literal((*string.text).into(), at),
            Construct::Name(name) => self.name(name, at),
            Construct::Apply(op, written) => {
                let operands = self.all(written)?;
                match is_from_the_end(op, written, &operands) {
                    true => self.derived("a[len(a) + b]", operands, at),
                    false => self.apply(op.clone(), operands, at),
                }
            }
            Construct::And(operands) => self.connective(operands, false, at),
            Construct::Or(operands) => self.connective(operands, true, at),
            Construct::If(parts) => self.conditional(parts, at),
            Construct::Call(name, arguments) => match self.find(name) {
                Some((rank, Definition::Function(Some(parameters), body))) => {
                    let arguments = self.all(arguments)?;
                    self.call((rank, name), &parameters, &body, arguments, at)
                }
                _ => self.builtin(name, arguments, at),
            },
            Construct::Field(record, name) => self.field(record, name, at),
            Construct::For(item, binders) => self.comprehension(item, binders, at),
        }
    }

    pub fn literal(&mut self, value: Value, at: usize) -> Result<Expr> {
        let ty = Type::of_literal(&value);
        self.make(Kind::Literal(value), ty, at)
    }

    fn name(&mut self, name: &str, at: usize) -> Result<Expr> {
        if let Some(local) = self.locals.iter().rposition(|(other, _)| other == name) {
            return self.make(Kind::Local(local), self.locals[local].1.clone(), at);
        }
        match self.find(name) {
            Some((_, Definition::Constant(index, ty))) => self.make(Kind::Constant(index), ty, at),
            Some((_, Definition::Variable(index, ty))) => self.make(Kind::Variable(index), ty, at),
            Some((rank, Definition::Function(None, body))) => {
                self.call((rank, name), &[], &body, Vec::new(), at)
            }
            _ => match self.case.filter(|_| name == "case") {
                Some(index) => self.make(Kind::Constant(index), Type::Int, at),
                None => self.builtin_constant(name, at),
            },
        }
    }

    /// `or` if the first operand is `decisive` when true, and `and` if it is when false.
    fn connective(&mut self, [a, b]: &[Syntax; 2], decisive: bool, at: usize) -> Result<Expr> {
        let (a, b) = (self.typed(a, &Type::Bool)?, self.typed(b, &Type::Bool)?);
        let decided = self.literal(Value::Bool(decisive), at)?;
        let parts = if decisive { [a, decided, b] } else { [a, b, decided] };
        self.make(Kind::If(Box::new(parts)), Type::Bool, at)
    }

    fn conditional(&mut self, [condition, a, b]: &[Syntax; 3], at: usize) -> Result<Expr> {
        let condition = self.typed(condition, &Type::Bool)?;
        let (a, b) = (self.check(a)?, self.check(b)?);
        let (a, b) = self.reconcile(a, b)?;
        let ty = a.ty.join(&b.ty).ok_or_else(|| expected(&a.ty, &b))?;
        self.make(Kind::If(Box::new([condition, a, b])), ty, at)
    }

    fn field(&mut self, record: &Syntax, name: &str, at: usize) -> Result<Expr> {
        let record = self.check(record)?;
        let fields: Vec<_> = match &record.ty {
            Type::Vector => vec![("r", Type::Int), ("c", Type::Int)],
            ty if ty.is_triple() => ["x", "y", "z"].map(|axis| (axis, Type::Int)).into(),
            Type::Record(names, types) => {
                names.iter().map(String::as_str).zip(types.iter().cloned()).collect()
            }
            Type::Unknown => vec![(name, Type::Unknown)],
            _ => return Err(expected("a vector or a record", &record)),
        };
        let Some(place) = fields.iter().position(|(field, _)| *field == name) else {
            let valid: Vec<_> = fields.iter().map(|(field, _)| field).collect();
            return Err(Fault::at(at, unknown_name("field", name, &valid)));
        };
        let ty = fields[place].1.clone();
        self.make(Kind::Apply(Op::Field(place), vec![record]), ty, at)
    }

    fn call(
        &mut self,
        (rank, name): (usize, &str),
        parameters: &[Name],
        body: &Syntax,
        arguments: Vec<Expr>,
        at: usize,
    ) -> Result<Expr> {
        if parameters.len() != arguments.len() {
            let names: Vec<_> = parameters.iter().map(|name| name.text.as_str()).collect();
            return Err(wrong_arguments(name, &names.join(", "), arguments.len(), at));
        }
        let key = (rank, arguments.iter().map(|argument| argument.ty.clone()).collect::<Vec<_>>());
        if !self.checked.contains_key(&key) {
            let horizon = self.horizon.replace(rank);
            let checked = self.function(parameters, &key.1, body);
            self.horizon = horizon;
            self.checked.insert(key.clone(), Arc::new(checked?));
        }
        let body = Arc::clone(&self.checked[&key]);
        let ty = body.ty.clone();
        self.make(Kind::Call(body, arguments), ty, at)
    }

    /// Checks the body of a function for arguments of some types.
    pub fn function(&mut self, parameters: &[Name], types: &[Type], body: &Syntax) -> Result<Expr> {
        self.with_locals(parameters, types, |this| this.check(body))
    }

    /// Checks something that has no local names but these.
    pub fn with_locals<T>(
        &mut self,
        parameters: &[Name],
        types: &[Type],
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::take(&mut self.locals);
        let mut bound = parameters.iter().zip(types);
        let bound = bound.try_for_each(|(name, ty)| self.bind(name, ty.clone()));
        let body = bound.and_then(|()| check(self));
        self.locals = outer;
        body
    }

    /// A call of a body that was checked [with](Self::with_locals) locals like these arguments.
    pub fn calling(&mut self, body: Expr, arguments: &[Expr]) -> Result<Expr> {
        let (ty, at, mut copied) = (body.ty.clone(), body.at, Vec::from_iter(arguments));
        while let Some(part) = copied.pop() {
            self.nested(at, |_| Ok(()))?;
            copied.extend(part.kind.parts());
        }
        self.make(Kind::Call(Arc::new(body), arguments.to_vec()), ty, at)
    }

    /// Whether the spec has given a meaning to a name.
    pub fn knows(&self, name: &str) -> bool {
        self.definitions.contains_key(name) || self.locals.iter().any(|(local, _)| local == name)
    }

    pub fn bind(&mut self, name: &Name, ty: Type) -> Result<()> {
        if self.locals.len() == MOST_LOCALS {
            return Err(Fault::at(
                name.at,
                format!("more than {MOST_LOCALS} names are bound here"),
            ));
        }
        self.locals.push((name.text.clone(), ty));
        Ok(())
    }

    /// Checks binders, and leaves their names in scope.
    pub fn binders(&mut self, binders: &[syntax::Clause]) -> Result<Vec<Binder>> {
        let check = |syntax::Clause { name, iterates, source, filter }: &syntax::Clause| {
            let source = self.check(source)?;
            self.bind(name, if *iterates { member(&source)? } else { source.ty.clone() })?;
            let filter = filter.as_ref().map(|test| self.typed(test, &Type::Bool)).transpose()?;
            Ok(Binder { name: name.text.clone(), iterates: *iterates, source, filter })
        };
        binders.iter().map(check).collect()
    }

    fn comprehension(
        &mut self,
        item: &Syntax,
        binders: &[syntax::Clause],
        at: usize,
    ) -> Result<Expr> {
        let outer = self.locals.len();
        let (binders, item) = (self.binders(binders)?, self.check(item)?);
        self.locals.truncate(outer);
        let ty = item.ty.clone().list();
        let reduce = Reduce { reduction: Reduction::List, binders, item, otherwise: None };
        self.make(Kind::Reduce(Box::new(reduce)), ty, at)
    }

    fn make(&mut self, kind: Kind, ty: Type, at: usize) -> Result<Expr> {
        let (mut needs, mut levels, mut deepest) = (Needs::default(), 1, 0);
        match &kind {
            Kind::Local(local) => needs.locals = 1 << local,
            Kind::Variable(_) => needs.state = true,
            Kind::Call(body, _) => {
                (needs, deepest) = (Needs { locals: 0, ..body.needs }, body.depth)
            }
            Kind::Reduce(reduce) => levels += 2 * reduce.binders.len(),
            Kind::Distances(graph) => levels += 4 + 2 * graph.binders.len(),
            Kind::Read(..) | Kind::Survey(..) => needs.input = true,
            _ => {}
        }
        for part in kind.parts() {
            needs.locals |= part.needs.locals;
            needs.state |= part.needs.state;
            needs.input |= part.needs.input;
            deepest = deepest.max(part.depth);
        }
        needs.state &= !matches!(kind, Kind::Survey(Survey::Costs | Survey::Origins, _));
        if matches!(kind, Kind::Reduce(_) | Kind::Distances(_) | Kind::Recurrence(_)) {
            needs.locals &= ((1u128 << self.locals.len()) - 1) as u64;
        }
        if levels + deepest > DEEPEST || ty.size() > LARGEST_TYPE {
            return Err(too_deep(at));
        }
        let is_worth_keeping = deepest > 0 && needs == Needs::default() && !self.reading;
        let next = self.memos + 1;
        let memo = is_worth_keeping.then(|| replace(&mut self.memos, next));
        Ok(Expr { kind, ty, at, needs, depth: levels + deepest, memo })
    }
}

/// Whether this is `list[-1]` or the like. Only an index written so counts from the end: one that
/// turns out negative is a mistake.
fn is_from_the_end(op: &Op, written: &[Syntax], operands: &[Expr]) -> bool {
    let (Op::Index, [_, Syntax { form: Construct::Apply(Op::Negate, number), .. }]) = (op, written)
    else {
        return false;
    };
    matches!(number[0].form, Construct::Literal(Value::Int(1..)))
        && matches!(operands[0].ty, Type::List(_) | Type::Text | Type::Char)
}

pub(crate) fn expected(wanted: impl std::fmt::Display, found: &Expr) -> Fault {
    Fault::at(found.at, format!("expected {wanted}, found {}", found.ty))
}

pub(crate) fn wrong_arguments(name: &str, parameters: &str, found: usize, at: usize) -> Fault {
    let plural = if found == 1 { "" } else { "s" };
    Fault::at(at, format!("expected `{name}({parameters})`, found {found} argument{plural}"))
}

fn member(collection: &Expr) -> Result<Type> {
    collection.ty.member().ok_or_else(|| match collection.ty {
        Type::Grid => expected("a collection, such as `cells(grid)`", collection),
        Type::Table(..) => expected("a collection: `keys(table)` or `values(table)`", collection),
        _ => expected("a collection", collection),
    })
}
