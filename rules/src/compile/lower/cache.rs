//! Doing each piece of lowering once.
//!
//! Tables are remembered by the address of the value that they are made from, so a use of a large
//! constant costs no more than a use of a small one. Terms are remembered by their expression and
//! its arguments, so a loop that is written once and used twice is one node, and runs once.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::Lowering;
use super::term::{Sort, Term};
use crate::compile::graph::Node;
use crate::compile::stop::{Lowered, Stop};
use crate::tree::Expr;
use crate::value::Value;

/// Which of the things that can be made from one value is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Place,
    Membership,
    Character,
    Sums,
    Neighbours,
    Members,
    Lengths,
    Set,
    Field(usize),
    /// The places of its members in the collection at this address.
    PlacesIn(usize),
    /// For members with so many parts.
    Parts(usize),
    Joined,
    Pairs,
}

/// Something shared, which its address identifies for as long as it is held.
pub(crate) trait Shared: Clone + 'static {
    fn address(&self) -> Option<usize>;
}

impl<T: ?Sized + 'static> Shared for Rc<T> {
    fn address(&self) -> Option<usize> {
        Some(Rc::as_ptr(self).addr())
    }
}

impl<T: ?Sized + 'static> Shared for Arc<T> {
    fn address(&self) -> Option<usize> {
        Some(Arc::as_ptr(self).addr())
    }
}

impl Shared for Value {
    fn address(&self) -> Option<usize> {
        match self {
            Self::Text(text) => text.address(),
            Self::List(list) => list.address(),
            Self::Set(set) => set.address(),
            Self::Grid(grid) => grid.address(),
            Self::Table(table) => table.address(),
            Self::Record(record) => record.address(),
            _ => None,
        }
    }
}

/// Each entry holds its owner, so that the address is not used again.
pub(super) type Tables = HashMap<(usize, Purpose), Box<dyn Any>>;

/// Terms with the same identity are the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Numbers(Option<Sort>, Vec<Node>),
    Range(Node, Node),
    Span(i64, i64),
    Address(usize, Node),
}

/// What an expression came to: that it has no error, and its term unless it always has one.
pub(super) struct Memo {
    sound: Node,
    term: Option<Term>,
    _arguments: Vec<Term>,
}

/// For one state of the variables.
pub(super) type Memos = HashMap<(usize, Vec<Identity>), Memo>;

impl Lowering<'_> {
    pub(super) fn cached<O: Shared, T: Clone + 'static>(
        &mut self,
        owner: &O,
        purpose: Purpose,
        make: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let Some(key) = owner.address().map(|address| (address, purpose)) else {
            return make(self);
        };
        if let Some((_, made)) = self.tables.get(&key).and_then(|it| it.downcast_ref::<(O, T)>()) {
            return Ok(made.clone());
        }
        let made = make(self)?;
        self.tables.insert(key, Box::new((owner.clone(), made.clone())));
        Ok(made)
    }

    /// The term that `lower` gives for an expression, with the locals as they are.
    pub(super) fn remembered(
        &mut self,
        expr: &Expr,
        lower: impl FnOnce(&mut Self) -> Lowered<Term>,
    ) -> Lowered<Term> {
        let used = self.locals.iter().enumerate().filter(|(at, _)| expr.uses_local(*at));
        let arguments: Vec<_> = used.map(|(_, term)| term.clone()).collect();
        let identities = arguments.iter().map(|term| self.identity(term)).collect();
        let Some(identities) = identities else { return lower(self) };
        let key = (expr.address(), identities);
        let (sound, term) = match self.memos.get(&key) {
            Some(memo) => (memo.sound, memo.term.clone()),
            None => {
                let (sound, term) = self.scoped(lower)?;
                self.memos.insert(key, Memo { sound, term: term.clone(), _arguments: arguments });
                (sound, term)
            }
        };
        self.require(sound)?;
        term.ok_or(Stop::Fails)
    }

    fn identity(&mut self, term: &Term) -> Option<Identity> {
        if let Some((sort, numbers)) = self.graph.numbers(term) {
            return Some(Identity::Numbers(sort, numbers));
        }
        let address = match term {
            &Term::Range(first, last) => return Some(Identity::Range(first, last)),
            &Term::Known(Value::Range { first, len }) => return Some(Identity::Span(first, len)),
            Term::Choice(place, values) => {
                return Some(Identity::Address(values.address()?, *place));
            }
            Term::Known(value) => value.address(),
            Term::List(items) => items.address(),
            Term::Array(_, terms) | Term::Record(_, terms) => terms.address(),
            Term::Set(set) => set.address(),
            Term::Scalar(..) | Term::Vector(..) => None,
        };
        Some(Identity::Address(address?, Node::ZERO))
    }
}
