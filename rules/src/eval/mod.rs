//! Evaluating checked expressions.
//!
//! This folds constants, fills templates and explains errors. A search runs on bytecode instead,
//! and comes back here only for a state that the bytecode gives up on.

pub(crate) mod common;
pub(crate) mod distances;
pub(crate) mod index;
mod reading;

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Arc, OnceLock};

use self::common::Common;
use self::index::{Index, Indexes, Query};
use crate::fault::{Fault, Result};
use crate::input::Input;
use crate::meter::Meter;
use crate::tree::{Binder, Expr, Kind, Reading, Recurrence, Reduce, Reduction, Survey};
use crate::value::{Op, Table, Value, overflow};

/// What a reduction that took a shortcut counts as.
const SHORTCUT_STEPS: u64 = 256;
/// About how many times faster than the interpreter compiled code tests a filter.
const CODE_IS_FASTER: u64 = 16;

/// The constants of one instance.
#[derive(Debug, Default)]
pub(crate) struct Constants {
    pub named: Vec<Value>,
    /// The constant parts of other expressions, each evaluated when first needed.
    pub memos: Vec<OnceLock<Value>>,
    pub indexes: Indexes,
    pub common: Arc<Common>,
}

impl Constants {
    pub fn new(named: Vec<Value>, memos: usize) -> Self {
        let memos = std::iter::repeat_with(OnceLock::new).take(memos).collect();
        Self { named, memos, ..Self::default() }
    }
}

pub(crate) struct Evaluator<'a, 'r> {
    constants: &'a Constants,
    pub state: &'a [Value],
    pub meter: Meter<'a>,
    pub locals: Vec<Value>,
    /// Where the locals of the current function start.
    base: usize,
    pub input: Option<Input<'a, 'r>>,
    pub shortcut: Option<&'a mut dyn Shortcut>,
    pub surveyor: Option<&'a dyn Surveyor>,
}

/// Makes the tables about every state that a template can ask for.
pub(crate) trait Surveyor {
    fn within(&self, bound: &Value) -> Result<Value>;

    fn by_key(&self, survey: Survey, key: &Expr) -> Result<Value>;
}

/// May know the result of a loop sooner, given the locals of its function.
pub(crate) trait Shortcut {
    fn reduction(&mut self, expr: &Expr, locals: &[Value]) -> Result<Option<Value>>;

    /// The place of the next member that passes a binder's filter, or else the length of the source.
    fn next_passing(
        &mut self,
        binder: &Binder,
        source: &Value,
        from: u64,
        locals: &[Value],
    ) -> Result<Option<u64>>;
}

/// The value of a name, a literal or a constant part that has been evaluated before. Half of all
/// expressions are such, and not worth a call.
#[inline(always)]
fn known<'v>(
    expr: &'v Expr,
    constants: &'v Constants,
    state: &'v [Value],
    locals: &'v [Value],
) -> Option<&'v Value> {
    match &expr.kind {
        Kind::Literal(value) => Some(value),
        Kind::Constant(index) => Some(&constants.named[*index]),
        Kind::Local(index) => Some(&locals[*index]),
        Kind::Variable(index) => Some(&state[*index]),
        _ => constants.memos[expr.memo?].get(),
    }
}

type Visit<'v, 'a, 'r> = &'v mut dyn FnMut(&mut Evaluator<'a, 'r>) -> Result<ControlFlow<()>>;

impl<'a, 'r> Evaluator<'a, 'r> {
    pub fn new(constants: &'a Constants, state: &'a [Value], meter: Meter<'a>) -> Self {
        let (input, shortcut, surveyor) = (None, None, None);
        Self { constants, state, meter, locals: Vec::new(), base: 0, input, shortcut, surveyor }
    }

    #[inline(always)]
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        match known(expr, self.constants, self.state, &self.locals[self.base..]) {
            Some(&Value::Int(number)) => Ok(Value::Int(number)),
            Some(&Value::Vector(row, column)) => Ok(Value::Vector(row, column)),
            Some(value) => Ok(value.clone()),
            None => self.compound(expr),
        }
    }

    /// The value of an expression, or a placeholder for one that is [known].
    #[inline(always)]
    fn unless_known(&mut self, expr: &Expr) -> Result<Value> {
        match known(expr, self.constants, self.state, &self.locals[self.base..]) {
            Some(_) => Ok(Value::Int(0)),
            None => self.compound(expr),
        }
    }

    #[inline(never)]
    fn compound(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.compute(expr).map_err(|fault| fault.or_at(expr.at))?;
        Ok(match expr.memo {
            Some(memo) => self.constants.memos[memo].get_or_init(|| value).clone(),
            None => value,
        })
    }

    /// Whether a condition holds, if there is one.
    pub fn passes(&mut self, condition: Option<&Expr>) -> Result<bool> {
        condition.map_or(Ok(true), |condition| Ok(self.value(condition)?.is_true()))
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.value(expr)?);
        }
        Ok(values)
    }

    #[inline(always)]
    fn compute(&mut self, expr: &Expr) -> Result<Value> {
        self.meter.spend(2)?;
        match &expr.kind {
            Kind::Literal(_) | Kind::Constant(_) | Kind::Local(_) | Kind::Variable(_) => {
                self.value(expr)
            }
            Kind::Apply(op, operands) => self.apply(op, operands),
            Kind::If(parts) => {
                let branch = if self.value(&parts[0])?.is_true() { 1 } else { 2 };
                self.value(&parts[branch])
            }
            Kind::Call(body, arguments) => self.call(body, arguments),
            Kind::Reduce(reduce) => {
                if let Some(shortcut) = &mut self.shortcut
                    && let Some(value) = shortcut.reduction(expr, &self.locals[self.base..])?
                {
                    // Code looks at the limits only in long loops, and many short ones add up.
                    return self.meter.spend(SHORTCUT_STEPS).map(|()| value);
                }

                let outer = self.locals.len();
                let value = self.reduce(reduce);
                self.locals.truncate(outer);
                value
            }
            Kind::Read(Reading::Part(part), inside) => self.part(*part, &inside[0]),
            Kind::Read(reading, arguments) => match &arguments[..] {
                [only] => self.value(only).and_then(|only| self.read(reading, &[only])),
                _ => self.values(arguments).and_then(|arguments| self.read(reading, &arguments)),
            },
            Kind::Distances(graph) => {
                let outer = self.locals.len();
                let value = self.distances(graph);
                self.locals.truncate(outer);
                value
            }
            Kind::Recurrence(table) => self.recurrence(table),
            Kind::Survey(survey, argument) => match (self.surveyor, survey) {
                (None, _) => Err(Fault::new("this can be used only in `found` and `none`")),
                (Some(surveyor), Survey::Within) => surveyor.within(&self.value(argument)?),
                (Some(surveyor), _) => surveyor.by_key(*survey, argument),
            },
        }
    }

    /// One or two operands are lent where they lie. Copying would count references, and a value that
    /// has just been written is slow to move.
    #[inline(always)]
    fn apply(&mut self, op: &Op, operands: &[Expr]) -> Result<Value> {
        match (op, operands) {
            (Op::Record(names), _) => Value::record(names, self.values(operands)?, &mut self.meter),
            (_, [a]) => {
                let only = self.unless_known(a);
                let Ok(value) = &only else { return only };
                let known = known(a, self.constants, self.state, &self.locals[self.base..]);
                op.on_one(known.unwrap_or(value), &mut self.meter)
            }
            (_, [a, b]) => {
                let first = self.unless_known(a);
                let Ok(left) = &first else { return first };
                let second = self.unless_known(b);
                let Ok(right) = &second else { return second };
                let (constants, state, locals) =
                    (self.constants, self.state, &self.locals[self.base..]);
                let left = known(a, constants, state, locals).unwrap_or(left);
                match (left, known(b, constants, state, locals).unwrap_or(right)) {
                    (&Value::Int(a), &Value::Int(b)) if let Some(it) = op.on_plain_ints(a, b) => {
                        Ok(it)
                    }
                    (a, b) => op.on_two(a, b, &mut self.meter),
                }
            }
            _ => op.apply(&self.values(operands)?, &mut self.meter),
        }
    }

    fn call(&mut self, body: &Expr, arguments: &[Expr]) -> Result<Value> {
        let (arguments, base) = (self.values(arguments)?, self.locals.len());
        let outer = std::mem::replace(&mut self.base, base);
        self.locals.extend(arguments);
        let value = self.value(body);
        self.locals.truncate(base);
        self.base = outer;
        value
    }

    /// Fills a table in place: between two entries, nothing else holds it.
    fn recurrence(&mut self, Recurrence { keys, entry }: &Recurrence) -> Result<Value> {
        let order = self.value(keys)?;
        let mut table = Arc::new(Table::unfilled(order.to_set(&mut self.meter)?, &mut self.meter)?);
        for key in order.members() {
            self.locals.extend([Value::Table(Arc::clone(&table)), key.clone()]);
            let value = self.value(entry);
            self.locals.clear();
            let value = value.map_err(|f| f.noting(format_args!("; in entry {}", key.brief())))?;
            Arc::make_mut(&mut table).set(&key, value, &mut self.meter)?;
        }
        Ok(Value::Table(table))
    }

    /// Calls `visit` with the binders bound in every way, until it breaks. A fault leaves them
    /// bound as they were, so that its message can show them.
    pub fn bind(
        &mut self,
        binders: &[Binder],
        visit: Visit<'_, 'a, 'r>,
    ) -> Result<ControlFlow<()>> {
        self.bind_where(binders, None, visit)
    }

    /// As [`bind`](Self::bind), for a `visit` that first tests a condition, and does nothing unless
    /// it holds. Ways in which it cannot may be left out.
    pub fn bind_where(
        &mut self,
        binders: &[Binder],
        condition: Option<&Expr>,
        visit: Visit<'_, 'a, 'r>,
    ) -> Result<ControlFlow<()>> {
        let Some((binder, rest)) = binders.split_first() else { return visit(self) };
        let source = self.value(&binder.source)?;
        let mut bind_one = |this: &mut Self, value, granted| {
            this.meter.spend(1).map_err(|fault| fault.or_at(binder.source.at))?;
            this.locals.push(value);
            let passes =
                binder.filter.as_ref().map_or(Ok(true), |test| this.holds(test, granted))?;
            let flow = if passes { this.bind_where(rest, condition, visit)? } else { Continue(()) };
            this.locals.pop();
            Ok(flow)
        };
        if !binder.iterates {
            return bind_one(self, source, None);
        }
        let (local, mut done) = (self.locals.len() - self.base, 0);
        let query = Query { binders, condition, local, source: &source };
        if query.is_long() {
            let index = query.index(self.constants, &mut self.meter, false)?;
            let matches = index
                .as_deref()
                .and_then(|index| Some((index.matches(&self.probe(index).ok()?), index.granted)));
            // Code tests every member sooner than this tests a large share of them.
            let are_few = matches
                .is_some_and(|(places, _)| places.len() as u64 <= source.len() / CODE_IS_FASTER);
            while !are_few
                && let Some(shortcut) = &mut self.shortcut
                && let Some(place) =
                    shortcut.next_passing(binder, &source, done, &self.locals[self.base..])?
            {
                self.meter.spend(place - done + SHORTCUT_STEPS)?;
                let Some(member) = source.member(place) else { return Ok(Continue(())) };
                if bind_one(self, member, binder.filter.as_ref().map(Expr::address))?.is_break() {
                    return Ok(Break(()));
                }
                done = place + 1;
            }
            if let Some((places, granted)) = matches {
                let places =
                    places.iter().map(|&place| u64::from(place)).filter(|&place| place >= done);
                for member in places.filter_map(|place| source.member(place)) {
                    if bind_one(self, member, granted)?.is_break() {
                        return Ok(Break(()));
                    }
                }
                return Ok(Continue(()));
            }
        }
        for member in source.members().skip(done as usize) {
            if bind_one(self, member, None)?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    fn probe(&mut self, index: &Index) -> Result<Value> {
        let outer = self.locals.len();
        self.locals.resize(self.base + index.scope, Value::Int(0));
        let key = self.value(&index.probe);
        self.locals.truncate(outer);
        key
    }

    /// Whether a test holds, of which the part at some address is known to.
    fn holds(&mut self, test: &Expr, granted: Option<usize>) -> Result<bool> {
        match granted.and(test.as_and()) {
            _ if granted == Some(test.address()) => Ok(true),
            Some([a, b]) => Ok(self.holds(a, granted)? && self.holds(b, granted)?),
            None => Ok(self.value(test)?.is_true()),
        }
    }

    fn reduce(&mut self, reduce: &Reduce) -> Result<Value> {
        let Reduce { reduction, binders, item, otherwise } = reduce;
        let (mut items, mut sum, mut best) = (Vec::new(), 0, None::<Value>);
        let condition = Some(item).filter(|_| *reduction == Reduction::Any);
        let flow = self.bind_where(binders, condition, &mut |this| {
            let item = this.value(item)?;
            match reduction {
                Reduction::List => this.meter.push(&mut items, item)?,
                Reduction::Sum => sum += i128::from(item.int()?),
                Reduction::All if !item.is_true() => return Ok(Break(())),
                Reduction::Any if item.is_true() => return Ok(Break(())),
                Reduction::All | Reduction::Any => {}
                Reduction::First => {
                    best = Some(item);
                    return Ok(Break(()));
                }
                Reduction::Min | Reduction::Max => {
                    this.meter.spend(item.weight())?;
                    let pick = if *reduction == Reduction::Min { Ord::min } else { Ord::max };
                    best = best.take().into_iter().chain([item]).reduce(pick);
                }
            }
            Ok(Continue(()))
        })?;
        match (reduction, best, otherwise) {
            (Reduction::List, ..) => Value::list(items, &mut self.meter),
            (Reduction::Sum, ..) => sum.try_into().map(Value::Int).map_err(|_| overflow()),
            (Reduction::All, ..) => Ok(Value::Bool(flow.is_continue())),
            (Reduction::Any, ..) => Ok(Value::Bool(flow.is_break())),
            (_, Some(best), _) => Ok(best),
            (_, None, Some(otherwise)) => self.value(otherwise),
            (_, None, None) => Err(Fault::new("there are no items to choose from")),
        }
    }
}
