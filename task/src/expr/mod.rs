//! Integer expressions over a task's variables, in a normal form.
//!
//! Equal expressions are made once, so that an [`Expr`] is compared and hashed as a number. Every
//! way to build one ends in the same few forms: all linear arithmetic is a [`Sum`], every comparison
//! is a test of one against bounds, and negation is pushed inwards. What reasons about a task thus
//! meets one shape, however the condition was written. All expressions are total; a truth is 0 or 1.

mod arithmetic;
mod cores;
mod evaluate;
mod logic;
mod substitute;
#[cfg(test)]
mod tests;

pub use substitute::Substitution;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::{Arith, Bounds, Lookup};

/// The most levels of an expression that it is safe to recurse along.
const DEEPEST: u32 = 2000;

/// A variable, by its place among those of a task.
pub type Var = usize;

/// An expression, by its place among some [`Exprs`]. Its operands have earlier places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr(u32);

impl Expr {
    /// The constant 0.
    pub const ZERO: Self = Self(0);
    /// The same, as a truth.
    pub const FALSE: Self = Self::ZERO;
    /// The constant 1.
    pub const TRUE: Self = Self(1);
}

/// A constant plus multiples of other expressions, none of which is a sum or a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// What is added to the terms.
    pub constant: i64,
    /// Distinct expressions in order, each with a factor that is not 0.
    pub terms: Vec<(Expr, i64)>,
}

/// What an expression does with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A number.
    Constant(i64),
    /// What a variable holds.
    Variable(Var),
    /// Linear arithmetic.
    Sum(Sum),
    /// Whether a number lies within bounds, which are narrower than its own. If it is a sum, that
    /// has no constant and no common factor, and its first factor is positive.
    Within(Expr, Bounds),
    /// Whether such a number differs from one that lies strictly inside its bounds.
    Differs(Expr, i64),
    /// Whether all of some truths hold.
    All(Vec<Expr>),
    /// Whether any does.
    Any(Vec<Expr>),
    /// The second if the first holds, and else the third.
    Select(Expr, Expr, Expr),
    /// One of several by its place, or 0.
    Pick(Expr, Vec<Expr>),
    /// An entry of one of the [tables](Exprs::table).
    Lookup(usize, Expr),
    /// Arithmetic that is not linear.
    Binary(Arith, Expr, Expr),
    /// Something too hard to state, of which only the bounds are known. It may read any variable.
    Unknown(u32),
}

impl Form {
    /// The expressions directly inside it.
    pub fn operands(&self) -> Vec<Expr> {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Unknown(_) => Vec::new(),
            Self::Sum(sum) => sum.terms.iter().map(|&(term, _)| term).collect(),
            &(Self::Within(a, _) | Self::Differs(a, _) | Self::Lookup(_, a)) => vec![a],
            Self::All(parts) | Self::Any(parts) => parts.clone(),
            &Self::Select(a, b, c) => vec![a, b, c],
            Self::Pick(place, options) => [&[*place], &options[..]].concat(),
            &Self::Binary(_, a, b) => vec![a, b],
        }
    }
}

/// An expression's form, and what is known of it.
#[derive(Clone, Debug)]
struct Entry {
    form: Form,
    bounds: Bounds,
    /// Bit `v % 64` for each variable `v` that it reads.
    filter: u64,
    /// The variable that it reads, if there is just one.
    only: Option<Var>,
    size: u32,
    depth: u32,
    is_known: bool,
}

/// All the expressions of a task.
#[derive(Clone, Debug)]
pub struct Exprs {
    entries: Vec<Entry>,
    known: HashMap<Form, Expr>,
    negations: HashMap<Expr, Expr>,
    variables: Vec<Expr>,
    tables: Vec<Arc<Lookup>>,
    table_places: HashMap<Arc<Lookup>, usize>,
    steps: u64,
}

impl Default for Exprs {
    fn default() -> Self {
        let (entries, known, negations, variables, tables, table_places) = Default::default();
        let mut exprs =
            Self { entries, known, negations, variables, tables, table_places, steps: 0 };
        let truths = [exprs.constant(0), exprs.constant(1)];
        debug_assert_eq!(truths, [Expr::FALSE, Expr::TRUE]);
        exprs
    }
}

impl std::ops::Index<Expr> for Exprs {
    type Output = Form;

    #[inline]
    fn index(&self, expr: Expr) -> &Form {
        &self.entry(expr).form
    }
}

impl Exprs {
    #[inline]
    fn entry(&self, expr: Expr) -> &Entry {
        &self.entries[expr.0 as usize]
    }

    /// Adds the next variable, which holds a number from 0 to `most`.
    pub(crate) fn declare(&mut self, most: i64) -> Var {
        let variable = self.variables.len();
        let expr = self.intern(Form::Variable(variable), Bounds::new(0, most));
        self.variables.push(expr);
        variable
    }

    /// What a variable holds. That is a constant if it has just one value.
    pub fn variable(&self, variable: Var) -> Expr {
        self.variables[variable]
    }

    /// A number.
    pub fn constant(&mut self, number: i64) -> Expr {
        self.intern(Form::Constant(number), Bounds::of(number))
    }

    /// A new expression of which nothing is known but its bounds.
    pub fn unknown(&mut self, bounds: Bounds) -> Expr {
        self.intern(Form::Unknown(self.entries.len() as u32), bounds)
    }

    /// The place of a table, for [`lookup`](Self::lookup).
    pub fn add_table(&mut self, table: Arc<Lookup>) -> usize {
        let place = *self.table_places.entry(Arc::clone(&table)).or_insert(self.tables.len());
        self.tables.extend((place == self.tables.len()).then_some(table));
        place
    }

    /// The table at a place.
    pub fn table(&self, place: usize) -> &Lookup {
        &self.tables[place]
    }

    /// Bounds on its value in any state.
    pub fn bounds(&self, expr: Expr) -> Bounds {
        self.entry(expr).bounds
    }

    /// Its value, if that is the same in every state.
    pub fn as_constant(&self, expr: Expr) -> Option<i64> {
        self.bounds(expr).only()
    }

    /// The variable that it is.
    pub fn as_variable(&self, expr: Expr) -> Option<Var> {
        if let Form::Variable(variable) = self[expr] { Some(variable) } else { None }
    }

    /// The variable that it is a function of, if there is just one.
    pub fn only_variable(&self, expr: Expr) -> Option<Var> {
        self.entry(expr).only
    }

    /// The most operations that evaluating or bounding it takes, up to `u32::MAX`. Shared parts
    /// count each time, so a short expression can be far too large to evaluate. One that is too deep
    /// for the stack counts as the largest.
    pub fn size(&self, expr: Expr) -> usize {
        self.entry(expr).size as usize
    }

    /// Whether it has no [`Form::Unknown`] in it, and so can be evaluated.
    pub fn is_known(&self, expr: Expr) -> bool {
        self.entry(expr).is_known
    }

    /// False if it does not read a variable. It may be true even so.
    pub fn may_read(&self, expr: Expr, variable: Var) -> bool {
        let entry = self.entry(expr);
        entry.only.map_or(entry.filter >> (variable % 64) & 1 == 1, |only| only == variable)
    }

    /// Some expressions and all that lie within them, each once and after its operands.
    pub fn parts(&self, exprs: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        self.parts_of(Vec::from_iter(exprs))
    }

    fn parts_of(&self, mut pending: Vec<Expr>) -> Vec<Expr> {
        let mut seen = HashSet::default();
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) {
                pending.extend(self[expr].operands());
            }
        }
        let mut parts = Vec::from_iter(seen);
        parts.sort_unstable();
        parts
    }

    /// The variables that some expressions read, in order, but for those of unknown parts.
    pub fn reads(&self, exprs: impl IntoIterator<Item = Expr>) -> Vec<Var> {
        self.reads_of(Vec::from_iter(exprs))
    }

    fn reads_of(&self, mut pending: Vec<Expr>) -> Vec<Var> {
        let (mut variables, mut seen) = (Vec::new(), HashSet::default());
        while let Some(expr) = pending.pop() {
            match *self.entry(expr) {
                Entry { only: Some(only), .. } => variables.push(only),
                Entry { filter: 1.., ref form, .. } if seen.insert(expr) => {
                    pending.extend(form.operands());
                }
                _ => {}
            }
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The work of building expressions since this was last asked, in operands handled.
    pub fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps) as usize
    }

    /// The expression of a form that is already normal.
    fn make(&mut self, form: Form) -> Expr {
        let bounds = self.bounds_of(&form, &|operand| self.bounds(operand));
        self.intern(form, bounds)
    }

    fn intern(&mut self, form: Form, bounds: Bounds) -> Expr {
        self.steps += 1;
        if let Some(number) = bounds.only().filter(|_| !matches!(form, Form::Constant(_))) {
            return self.constant(number);
        }
        if let Some(&expr) = self.known.get(&form) {
            return expr;
        }
        let operands = form.operands();
        self.steps += 2 + operands.len() as u64;
        let parts = || operands.iter().map(|&operand| self.entry(operand));
        let mut varying = parts().filter(|part| part.bounds.count() > 1).map(|part| part.only);
        let (filter, only) = match form {
            Form::Variable(variable) => (1 << (variable % 64), Some(variable)),
            Form::Unknown(_) => (u64::MAX, None),
            _ => (
                parts().fold(0, |filter, part| filter | part.filter),
                varying.next().flatten().filter(|&first| varying.all(|only| only == Some(first))),
            ),
        };
        let size = parts().map(|part| part.size).fold(1, u32::saturating_add);
        let depth = 1 + parts().map(|part| part.depth).max().unwrap_or(0);
        let size = if depth > DEEPEST { u32::MAX } else { size };
        let is_known = !matches!(form, Form::Unknown(_)) && parts().all(|part| part.is_known);
        let expr = Expr(self.entries.len() as u32);
        self.entries.push(Entry {
            form: form.clone(),
            bounds,
            filter,
            only,
            size,
            depth,
            is_known,
        });
        self.known.insert(form, expr);
        expr
    }
}
