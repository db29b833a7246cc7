//! Expressions once they are checked: names are resolved, and every node has a type.

use std::sync::Arc;

use crate::check::Type;
use crate::value::{Op, Value};

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub ty: Type,
    pub at: usize,
    pub needs: Needs,
    /// The levels of recursion that evaluating it takes.
    pub depth: usize,
    /// Where its value is remembered, if it needs nothing and is worth remembering.
    pub memo: Option<usize>,
}

/// What a value depends on, besides the constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// A bit for each local name.
    pub locals: u64,
    pub state: bool,
    pub input: bool,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Literal(Value),
    /// A name of `input` or a constant of `[let]`.
    Constant(usize),
    /// A parameter or a binder, numbered from the outermost in its function.
    Local(usize),
    Variable(usize),
    Apply(Op, Vec<Expr>),
    /// A condition and its two branches, which is also what `and` and `or` become.
    If(Box<[Expr; 3]>),
    /// The body of a function, checked for the types of these arguments.
    Call(Arc<Expr>, Vec<Expr>),
    Reduce(Box<Reduce>),
    Read(Reading, Vec<Expr>),
}

/// A comprehension, and what is made of its items.
#[derive(Debug)]
pub(crate) struct Reduce {
    pub reduction: Reduction,
    pub binders: Vec<Binder>,
    pub item: Expr,
    /// What `first` gives if there are no items.
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    List,
    Sum,
    Min,
    Max,
    All,
    Any,
    First,
}

/// Binds the next local name to `source` or, if it iterates, to each of its members.
#[derive(Debug)]
pub(crate) struct Binder {
    pub name: String,
    pub iterates: bool,
    pub source: Expr,
    pub filter: Option<Expr>,
}

/// What `input` can take from the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    Int,
    Ints,
    Letter,
    Word,
    Words,
    Grid,
}

impl Expr {
    pub fn uses_local(&self, local: usize) -> bool {
        self.needs.locals >> local & 1 == 1
    }
}
