//! Expressions as they are written. Every place is a byte offset in the spec's file.

mod effects;
mod lexer;
mod parser;
mod pattern;

pub(crate) use effects::{Statement, effect};
pub(crate) use lexer::{Snippet, is_name};
pub(crate) use parser::{binders, expression, signature, statements, template};
pub(crate) use pattern::{Field, Hole, Pattern, Piece, pattern};

use crate::fault::Fault;
use crate::value::{Op, Value};

/// The deepest that an expression may nest, counting binders and the functions that it calls.
/// Every later pass recurses, and relies on this.
pub(crate) const DEEPEST: usize = 200;

pub(crate) fn too_deep(at: usize) -> Fault {
    Fault::at(at, format!("nested more than {DEEPEST} deep; name some parts under `[let]`"))
}

/// Refuses one more key, field or assignment after `earlier`, if there are too many already.
pub(crate) fn within_budget(earlier: usize, at: usize) -> Result<(), Fault> {
    const MOST: usize = 4096;
    if earlier < MOST { Ok(()) } else { Err(Fault::at(at, format!("more than {MOST} of these"))) }
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub at: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub form: Construct,
    pub at: usize,
}

impl Syntax {
    pub fn is_range(&self) -> bool {
        matches!(self.form, Construct::Apply(Op::Through | Op::Until, _))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Construct {
    Literal(Value),
    /// A number with a point or an exponent, which may still be whole.
    Decimal(Value),
    /// A string: a pattern where one is wanted, and otherwise a template.
    Quoted(Snippet),
    Name(String),
    /// An operator, or a bracket that makes a value of its operands.
    Apply(Op, Vec<Syntax>),
    And(Box<[Syntax; 2]>),
    Or(Box<[Syntax; 2]>),
    /// The condition and its two branches.
    If(Box<[Syntax; 3]>),
    Call(String, Vec<Syntax>),
    Field(Box<Syntax>, String),
    /// A list comprehension.
    For(Box<Syntax>, Vec<Clause>),
}

/// `name in source if filter`, or `name = source if filter`.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub name: Name,
    pub iterates: bool,
    pub source: Syntax,
    pub filter: Option<Syntax>,
}

/// What follows the name in a key of `[let]`.
pub(crate) enum Head {
    Plain,
    /// `(a, b)`
    Function(Vec<Name>),
    /// `[key in collection]`
    Table(Box<Clause>),
}

/// `name[index] op= value`.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub name: Name,
    pub index: Option<Syntax>,
    pub op: Option<Op>,
    pub value: Syntax,
}
