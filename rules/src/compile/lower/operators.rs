//! The operators and built-in functions, on terms.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::compare::is_list;
use super::term::{Item, SetTerm, Term};
use crate::compile::graph::{Arith, Bounds, Node};
use crate::compile::stop::{Lowered, Stop};
use crate::value::{Op, Value};

impl Lowering<'_> {
    pub fn apply(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        if let Some(values) =
            operands.iter().map(|o| o.known().cloned()).collect::<Option<Vec<_>>>()
        {
            return Ok(Term::Known(op.apply(&values, &mut self.meter)?));
        }
        if let Some(term) = self.tried(|this| this.directly(op, operands))? {
            return Ok(term);
        }
        match self
            .tried(|this| this.tabulate(operands, &|values, meter| op.apply(values, meter)))?
        {
            Some(term) => Ok(term),
            None => self.number_theory(op, operands),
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
            (&Op::Field(field), [Term::Choice(place, records)]) => {
                self.field_of(*place, records, field)?
            }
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

    /// What is computed by bytecode only if it is not tabulated, as a table is faster.
    fn number_theory(&mut self, op: &Op, operands: &[Term]) -> Lowered<Term> {
        let number = match (op, operands) {
            (Op::Pow, [base, Term::Known(Value::Int(exponent @ 0..=64))]) => {
                let (base, one) = (self.number(base)?, self.graph.constant(1));
                (0..*exponent).try_fold(one, |power, _| self.checked(Arith::Mul, power, base))?
            }
            (Op::Gcd | Op::Lcm, [a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                let (a, b) = (self.gap(a, Node::ZERO)?, self.gap(b, Node::ZERO)?);
                let gcd = self.graph.binary(Arith::Gcd, a, b);
                let quotient = self.graph.binary(Arith::Div, a, gcd);
                if *op == Op::Gcd { gcd } else { self.checked(Arith::Mul, quotient, b)? }
            }
            _ => return Err(Stop::Unsupported),
        };
        Ok(self.int(number))
    }
}
