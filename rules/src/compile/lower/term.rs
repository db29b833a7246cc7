//! Values that depend on the state, in terms of nodes.

use std::rc::Rc;
use std::sync::Arc;

use crate::compile::graph::{Graph, Node};
use crate::value::{Algebra, Keys, Set, Value};

/// What the number of a scalar stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Int,
    Bool,
    Char,
}

impl Sort {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Int(_) => Some(Self::Int),
            Value::Bool(_) => Some(Self::Bool),
            Value::Char(_) => Some(Self::Char),
            _ => None,
        }
    }

    pub fn value(self, code: i64) -> Value {
        match self {
            Self::Int => Value::Int(code),
            Self::Bool => Value::Bool(code != 0),
            Self::Char => Value::Char(char::from_u32(code as u32).unwrap_or_default()),
        }
    }
}

/// Only numbers exist at run time. Everything else is taken apart while compiling.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Known(Value),
    /// One of some known values, by its place.
    Choice(Node, Rc<[Value]>),
    Scalar(Sort, Node),
    Vector(Node, Node),
    /// The integers from the first to the last.
    Range(Node, Node),
    List(Rc<[Item]>),
    Array(Arc<Keys>, Rc<[Term]>),
    Record(Arc<[String]>, Rc<[Term]>),
    Set(Rc<SetTerm>),
}

/// A member of a collection, which may be there in some states only.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub present: Node,
    pub term: Term,
}

impl From<Term> for Item {
    fn from(term: Term) -> Self {
        Self { present: Node::TRUE, term }
    }
}

/// A set as it was written. It is computed only as far as its use demands: a test of membership
/// in a union is two tests, and builds no union.
#[derive(Debug)]
pub(crate) enum SetTerm {
    Known(Arc<Set>),
    Choice(Node, Rc<[Value]>),
    /// A bit for each member of a universe.
    Bits(Arc<Set>, Vec<Node>),
    Items(Rc<[Item]>),
    Combined(Algebra, Rc<SetTerm>, Rc<SetTerm>),
    Select(Node, Rc<SetTerm>, Rc<SetTerm>),
}

impl SetTerm {
    /// Whether it is written with at most so many parts, which are counted off.
    pub fn fits(&self, parts: &mut usize) -> bool {
        let Some(rest) = parts.checked_sub(1) else { return false };
        *parts = rest;
        match self {
            Self::Combined(_, a, b) | Self::Select(_, a, b) => a.fits(parts) && b.fits(parts),
            _ => true,
        }
    }
}

impl Term {
    pub fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn as_set(&self) -> Option<Rc<SetTerm>> {
        match self {
            Self::Set(set) => Some(Rc::clone(set)),
            Self::Known(Value::Set(set)) => Some(Rc::new(SetTerm::Known(Arc::clone(set)))),
            Self::Choice(index, sets) if matches!(sets[0], Value::Set(_)) => {
                Some(Rc::new(SetTerm::Choice(*index, Rc::clone(sets))))
            }
            _ => None,
        }
    }
}

impl Graph {
    pub fn scalar(&self, sort: Sort, node: Node) -> Term {
        self.as_constant(node)
            .map_or(Term::Scalar(sort, node), |code| Term::Known(sort.value(code)))
    }

    pub fn vector(&self, row: Node, column: Node) -> Term {
        match self.as_constant(row).zip(self.as_constant(column)) {
            Some(vector) => Term::Known(vector.into()),
            None => Term::Vector(row, column),
        }
    }

    /// The numbers of a scalar or a vector, and the scalar's sort.
    pub fn numbers(&mut self, term: &Term) -> Option<(Option<Sort>, Vec<Node>)> {
        Some(match *term {
            Term::Scalar(sort, node) => (Some(sort), vec![node]),
            Term::Vector(row, column) => (None, vec![row, column]),
            Term::Known(Value::Vector(r, c)) => (None, vec![self.constant(r), self.constant(c)]),
            Term::Known(ref value) => (Sort::of(value), vec![self.constant(value.code()?)]),
            _ => return None,
        })
    }

    /// The reverse of [`numbers`](Self::numbers).
    pub fn term(&self, sort: Option<Sort>, numbers: &[Node]) -> Term {
        match sort {
            Some(sort) => self.scalar(sort, numbers[0]),
            None => self.vector(numbers[0], numbers[1]),
        }
    }
}
