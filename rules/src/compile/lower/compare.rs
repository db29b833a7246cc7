//! Comparing terms, and choosing between two.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::choices::Column;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::{Arith, Graph, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::meter::Meter;
use crate::value::{Op, Value};

impl Lowering<'_> {
    pub fn test(&mut self, op: &Op, a: &Term, b: &Term) -> Lowered<Node> {
        match op {
            Op::In => self.contains(b, a),
            Op::Equal => self.equal(a, b),
            Op::Unequal => self.equal(a, b).map(|equal| self.graph.not(equal)),
            Op::Less | Op::AtMost => self.is_below(a, b, *op == Op::Less),
            _ => self.is_below(b, a, *op == Op::Greater),
        }
    }

    pub fn equal(&mut self, a: &Term, b: &Term) -> Lowered<Node> {
        self.spend(1)?;
        match (a, b) {
            (Term::Known(a), Term::Known(b)) => return Ok(self.graph.constant((a == b).into())),
            (Term::Choice(place, values), other @ (Term::Choice(..) | Term::Known(_)))
            | (other @ Term::Known(_), Term::Choice(place, values)) => {
                return self.is_choice(*place, values, other);
            }
            _ => {}
        }
        if let (Some(a), Some(b)) = (a.as_set(), b.as_set()) {
            return self.is_same_set(&a, &b);
        }
        let parts = match (self.graph.numbers(a), self.graph.numbers(b), self.alongside(a, b)?) {
            (Some((_, a)), Some((_, b)), _) => {
                a.into_iter().zip(b).map(|(a, b)| self.graph.binary(Arith::Eq, a, b)).collect()
            }
            (.., Some([a, b])) if a.len() != b.len() => vec![Node::FALSE],
            (.., Some([a, b])) => {
                a.iter().zip(&b).map(|(a, b)| self.equal(a, b)).collect::<Lowered<_>>()?
            }
            _ => {
                let operands = [a.clone(), b.clone()];
                let equal =
                    |values: &[Value], _: &mut Meter<'_>| Ok(Value::Bool(values[0] == values[1]));
                match self.tried(|this| this.tabulate(&operands, &equal))? {
                    Some(equal) => vec![self.number(&equal)?],
                    None if is_list(a) || is_list(b) => self.agreements(a, b)?,
                    None => return Err(Stop::Unsupported),
                }
            }
        };
        Ok(self.graph.all(parts))
    }

    /// What holds just when two lists are equal, whose lengths depend on the state.
    fn agreements(&mut self, a: &Term, b: &Term) -> Lowered<Vec<Node>> {
        let (len, other) = (self.len(a)?, self.len(b)?);
        let (a, b) = (self.items(a)?, self.items(b)?);
        let mut tests = vec![self.graph.binary(Arith::Eq, len, other)];
        for place in 0..a.len().min(b.len()) as i64 {
            let place = self.graph.constant(place);
            let inside = [self.graph.binary(Arith::Lt, place, len), tests[0]];
            let inside = self.graph.all(inside);
            let agree = self.when(inside, |this| {
                let (a, b) = (this.nth(&a, place)?, this.nth(&b, place)?);
                this.equal(&a, &b)
            })?;
            tests.push(self.graph.implies(inside, agree.unwrap_or(Node::TRUE)));
        }
        Ok(tests)
    }

    /// The parts of two records, or of two lists whose lengths are known.
    fn alongside(&mut self, a: &Term, b: &Term) -> Lowered<Option<[Vec<Term>; 2]>> {
        let is_built = |term: &Term| matches!(term, Term::List(_) | Term::Record(..));
        if !is_built(a) && !is_built(b) {
            return Ok(None);
        }
        Ok(self.fixed(a)?.zip(self.fixed(b)?).map(Into::into))
    }

    /// `<` or `<=`, which for sets is inclusion.
    fn is_below(&mut self, a: &Term, b: &Term, strictly: bool) -> Lowered<Node> {
        let (Some(a), Some(b)) = (a.as_set(), b.as_set()) else {
            return self.precedes(a, b, strictly);
        };
        let is_subset = self.is_subset(&a, &b)?;
        let is_all = if strictly { self.is_subset(&b, &a)? } else { Node::FALSE };
        let is_proper = self.graph.not(is_all);
        Ok(self.graph.all([is_subset, is_proper]))
    }

    /// The order in which values sort.
    pub fn precedes(&mut self, a: &Term, b: &Term, strictly: bool) -> Lowered<Node> {
        self.spend(1)?;
        if let Some(((_, a), (_, b))) = self.graph.numbers(a).zip(self.graph.numbers(b)) {
            return Ok(self.graph.precedes(&a, &b, strictly));
        }
        let has_parts = |value: &Value| {
            !value.is_number() && !matches!(value, Value::Table(_) | Value::Grid(_))
        };
        let is_plain = |term: &Term| match term {
            Term::Known(value) => has_parts(value),
            Term::Choice(_, values) => has_parts(&values[0]),
            _ => !matches!(term, Term::Set(_) | Term::Scalar(..)),
        };
        let is_known = a.known().is_some() && b.known().is_some();
        let parts = match is_plain(a) && is_plain(b) && !is_known {
            true => self.fixed(a)?.zip(self.fixed(b)?),
            false => None,
        };
        let Some((a, b)) = parts else {
            let precedes = self.tabulate(&[a.clone(), b.clone()], &|values, _| {
                Ok(Value::Bool(if strictly {
                    values[0] < values[1]
                } else {
                    values[0] <= values[1]
                }))
            })?;
            return self.number(&precedes);
        };
        let if_tied = a.len() < b.len() || (a.len() == b.len() && !strictly);
        let mut precedes = self.graph.constant(if_tied.into());
        for (a, b) in a.iter().zip(&b).rev() {
            let tied = [self.equal(a, b)?, precedes];
            let either = [self.precedes(a, b, true)?, self.graph.all(tied)];
            precedes = self.graph.any(either);
        }
        Ok(precedes)
    }

    /// `a` in the states where `test` holds, and `b` in the others.
    pub fn select(&mut self, test: Node, a: &Term, b: &Term) -> Lowered<Term> {
        self.spend(1)?;
        if let Some(truth) = self.graph.as_constant(test) {
            return Ok(if truth != 0 { a.clone() } else { b.clone() });
        }
        if let (Some(a), Some(b)) = (a.as_set(), b.as_set()) {
            return Self::set(SetTerm::Select(test, a, b));
        }
        if let (Some((sort, a)), Some((_, b))) = (self.graph.numbers(a), self.graph.numbers(b)) {
            let numbers: Vec<_> =
                a.into_iter().zip(b).map(|(a, b)| self.graph.select(test, a, b)).collect();
            return Ok(self.graph.term(sort, &numbers));
        }
        if let Some([first, second]) = self.alongside(a, b)?.filter(|[a, b]| a.len() == b.len()) {
            let parts = first.iter().zip(&second).map(|(a, b)| self.select(test, a, b));
            let parts = parts.collect::<Lowered<Vec<_>>>()?;
            return Ok(match (a, b) {
                (Term::Record(names, _), _) | (_, Term::Record(names, _)) => {
                    Term::Record(Arc::clone(names), parts.into())
                }
                _ => Term::List(parts.into_iter().map(Item::from).collect()),
            });
        }
        if is_list(a) || is_list(b) {
            let (mut items, otherwise) = (Vec::new(), self.graph.not(test));
            for (list, test) in [(a, test), (b, otherwise)] {
                for Item { present, term } in self.items(list)? {
                    items.push(Item { present: self.graph.all([test, present]), term });
                }
            }
            return Ok(Term::List(items.into()));
        }
        let options = |term: &Term| match term {
            Term::Known(value) => Some((Node::ZERO, Rc::from([value.clone()]))),
            Term::Choice(place, values) => Some((*place, Rc::clone(values))),
            _ => None,
        };
        match options(a).zip(options(b)) {
            Some(((x, a), (y, b))) if Rc::ptr_eq(&a, &b) => {
                let place = self.graph.select(test, x, y);
                self.at(&Column::Others(a), place)
            }
            Some(((x, a), (y, b))) => {
                let y = self.graph.offset(y, a.len() as i64);
                let place = self.graph.select(test, x, y);
                self.choose(place, [a, b].concat())
            }
            None => self.tabulate(&[self.truth(test), a.clone(), b.clone()], &|values, _| {
                Ok(values[2 - usize::from(values[0].is_true())].clone())
            }),
        }
    }
}

/// Whether it is a list that depends on the state in more ways than a choice among known ones.
pub(super) fn is_list(term: &Term) -> bool {
    matches!(term, Term::List(_) | Term::Range(..))
}

impl Graph {
    /// Compares the numbers of two scalars or two vectors.
    pub fn precedes(&mut self, a: &[Node], b: &[Node], strictly: bool) -> Node {
        let last = a.len() - 1;
        let mut precedes =
            self.binary(if strictly { Arith::Lt } else { Arith::Le }, a[last], b[last]);
        for (&a, &b) in a.iter().zip(b).rev().skip(1) {
            let tied = self.binary(Arith::Eq, a, b);
            let either = [self.binary(Arith::Lt, a, b), self.all([tied, precedes])];
            precedes = self.any(either);
        }
        precedes
    }
}
