//! The operators and built-in functions, on terms.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::{Arith, Bounds, Graph, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Op, Value};

impl Lowering<'_> {
    pub fn apply(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        if let Some(values) =
            operands.iter().map(|o| o.known().cloned()).collect::<Option<Vec<_>>>()
        {
            return Ok(Term::Known(op.apply(&values, &mut self.meter)?));
        }
        let checks = self.checks.len();
        match self.directly(op, operands) {
            Err(Stop::Unsupported) => {
                self.checks.truncate(checks);
                self.tabulate(operands, &|values, meter| op.apply(values, meter))
            }
            result => result,
        }
    }

    fn directly(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        let items = || operands.iter().cloned().map(Item::from).collect();
        Ok(match (op, operands) {
            (Op::Not, [a]) => {
                let truth = self.number(a)?;
                let negated = self.graph.not(truth);
                self.truth(negated)
            }
            (Op::Negate, [a]) => self.arithmetic(&Op::Multiply, a, &Term::Known(Value::Int(-1)))?,
            (
                Op::Add
                | Op::Subtract
                | Op::Multiply
                | Op::Divide
                | Op::Remainder
                | Op::Toggle
                | Op::Intersect,
                [a, b],
            ) => self.arithmetic(op, a, b)?,
            (
                Op::Equal
                | Op::Unequal
                | Op::Less
                | Op::AtMost
                | Op::Greater
                | Op::AtLeast
                | Op::In,
                [a, b],
            ) => {
                let holds = self.test(op, a, b)?;
                self.truth(holds)
            }
            (Op::Through | Op::Until, [a, b]) => self.range(a, b, *op == Op::Through)?,
            (Op::Index, [collection, index]) => self.index(collection, index)?,
            (&Op::Field(place), &[Term::Vector(row, column)]) => self.int([row, column][place]),
            (&Op::Field(place), [Term::Record(_, fields)]) => fields[place].clone(),
            (Op::Vector, [row, column]) => Term::Vector(self.number(row)?, self.number(column)?),
            (Op::List, _) => Term::List(items()),
            (Op::Set, _) => Term::Set(Rc::new(SetTerm::Items(items()))),
            (Op::Record(names), _) => Term::Record(Arc::clone(names), operands.into()),
            (Op::Abs | Op::Code | Op::Dist | Op::Left | Op::Right, _) => {
                self.geometry(op, operands)?
            }
            (Op::Count, [Term::Known(Value::Grid(grid)), Term::Known(chars), corner, size]) => {
                self.count_in(grid, chars.chars(), corner, size)?
            }
            (Op::Reach, [start, cells]) => self.reach(start, cells)?,
            _ => self.on_collection(op, operands)?,
        })
    }

    /// Addition, subtraction or multiplication, which must not overflow.
    pub fn checked(&mut self, arith: Arith, a: Node, b: Node) -> Lowered<Node> {
        let test = match arith {
            Arith::Add => Arith::AddFits,
            Arith::Sub => Arith::SubFits,
            _ => Arith::MulFits,
        };
        let fits = self.graph.binary(test, a, b);
        self.require(fits)?;
        Ok(self.graph.binary(arith, a, b))
    }

    fn on_numbers(&mut self, op: &Op, a: Node, b: Node) -> Lowered<Node> {
        let arith = match op {
            Op::Add => return self.checked(Arith::Add, a, b),
            Op::Subtract => return self.checked(Arith::Sub, a, b),
            Op::Multiply => return self.checked(Arith::Mul, a, b),
            Op::Toggle => return Ok(self.graph.binary(Arith::Xor, a, b)),
            Op::Intersect => return Ok(self.graph.binary(Arith::And, a, b)),
            Op::Divide => Arith::Div,
            _ => Arith::Mod,
        };
        let is_defined = self.graph.with(Arith::Ne, b, 0);
        self.require(is_defined)?;
        if arith == Arith::Div {
            let either =
                [self.graph.with(Arith::Ne, a, i64::MIN), self.graph.with(Arith::Ne, b, -1)];
            let fits = self.graph.any(either);
            self.require(fits)?;
        }
        Ok(self.graph.binary(arith, a, b))
    }

    fn arithmetic(&mut self, op: &Op, a: &Term, b: &Term) -> Lowered<Term> {
        if let (Some(algebra), Some(a), Some(b)) = (op.algebra(), a.as_set(), b.as_set()) {
            return Self::set(SetTerm::Combined(algebra, a, b));
        }
        match (self.graph.numbers(a), self.graph.numbers(b)) {
            (Some((Some(super::term::Sort::Char), _)), _) => Err(Stop::Unsupported),
            (Some((first, a)), Some((second, b))) => {
                let pairs = a.iter().cycle().zip(b.iter().cycle()).take(a.len().max(b.len()));
                let numbers = pairs.map(|(&a, &b)| self.on_numbers(op, a, b));
                let numbers = numbers.collect::<Lowered<Vec<_>>>()?;
                Ok(self.graph.term(first.and(second), &numbers))
            }
            _ if is_list(a) || is_list(b) => {
                Ok(Term::List([self.items(a)?, self.items(b)?].concat().into()))
            }
            _ => Err(Stop::Unsupported),
        }
    }

    fn range(&mut self, first: &Term, end: &Term, includes_end: bool) -> Lowered<Term> {
        let (first, end) = (self.number(first)?, self.number(end)?);
        // Ranges that come near the limits of 64 bits are left to the evaluator.
        let ends = [i64::MIN / 4, i64::MAX / 4];
        let [least, most] = ends.map(|end| self.graph.constant(end));
        let [first, end] = [first, end].map(|number| {
            let is_modest = self.graph.between(number, least, most);
            self.checks.push(is_modest);
            self.graph.assume(number, Bounds::new(ends[0], ends[1]))
        });
        Ok(Term::Range(first, self.graph.offset(end, i64::from(includes_end) - 1)))
    }

    fn geometry(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        Ok(match (op, operands) {
            (Op::Abs, [a]) => {
                let number = self.number(a)?;
                let size = self.gap(number, Node::ZERO)?;
                self.int(size)
            }
            (Op::Dist, [a, b]) => {
                let (a, b) = (self.parts(a)?, self.parts(b)?);
                let (rows, columns) = (self.gap(a.0, b.0)?, self.gap(a.1, b.1)?);
                let sum = self.checked(Arith::Add, rows, columns)?;
                self.int(sum)
            }
            (Op::Left, &[Term::Vector(r, c)]) => {
                Term::Vector(self.checked(Arith::Sub, Node::ZERO, c)?, r)
            }
            (Op::Right, &[Term::Vector(r, c)]) => {
                Term::Vector(c, self.checked(Arith::Sub, Node::ZERO, r)?)
            }
            (Op::Code, &[Term::Scalar(_, code)]) => self.int(code),
            _ => return Err(Stop::Unsupported),
        })
    }

    fn gap(&mut self, a: Node, b: Node) -> Lowered<Node> {
        let gap = self.graph.binary(Arith::Gap, a, b);
        let fits = self.graph.with(Arith::Ge, gap, 0);
        self.require(fits).map(|()| gap)
    }

    fn test(&mut self, op: &Op, a: &Term, b: &Term) -> Lowered<Node> {
        match op {
            Op::In => self.contains(b, a),
            Op::Equal => self.equal(a, b),
            Op::Unequal => self.equal(a, b).map(|equal| self.graph.not(equal)),
            Op::Less | Op::AtMost => self.precedes(a, b, *op == Op::Less),
            _ => self.precedes(b, a, *op == Op::Greater),
        }
    }

    pub fn equal(&mut self, a: &Term, b: &Term) -> Lowered<Node> {
        self.spend(1)?;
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
                    self.tabulate(&operands, &|values, meter| Op::Equal.apply(values, meter))?;
                vec![self.number(&equal)?]
            }
        };
        Ok(self.graph.all(parts))
    }

    /// The parts of two records, or of two lists whose lengths are known.
    fn alongside(&mut self, a: &Term, b: &Term) -> Lowered<Option<[Vec<Term>; 2]>> {
        let is_built = |term: &Term| matches!(term, Term::List(_) | Term::Record(..));
        if !is_built(a) && !is_built(b) {
            return Ok(None);
        }
        Ok(self.fixed(a)?.zip(self.fixed(b)?).map(Into::into))
    }

    fn precedes(&mut self, a: &Term, b: &Term, strictly: bool) -> Lowered<Node> {
        if let (Some(a), Some(b)) = (a.as_set(), b.as_set()) {
            let is_subset = self.is_subset(&a, &b)?;
            let is_all = if strictly { self.is_subset(&b, &a)? } else { Node::FALSE };
            let is_proper = self.graph.not(is_all);
            return Ok(self.graph.all([is_subset, is_proper]));
        }
        let ((_, a), (_, b)) =
            self.graph.numbers(a).zip(self.graph.numbers(b)).ok_or(Stop::Unsupported)?;
        Ok(self.graph.precedes(&a, &b, strictly))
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
        let operands = [self.truth(test), a.clone(), b.clone()];
        self.tabulate(&operands, &|values, _| {
            Ok(values[2 - usize::from(values[0].is_true())].clone())
        })
    }
}

/// Whether it is a list that depends on the state in more ways than a choice among known ones.
fn is_list(term: &Term) -> bool {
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
