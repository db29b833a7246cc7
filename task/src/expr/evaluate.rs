//! The value of an expression in a state, and its bounds in a box of states.

use super::{Expr, Exprs, Form, Var};
use crate::Bounds;

/// The most entries of a table that are looked at for their bounds.
pub(super) const MOST_SCANNED: u64 = 64;

impl Exprs {
    /// Its value, where each variable holds what `held` says. An unknown part counts as 0.
    pub fn value(&self, expr: Expr, held: &impl Fn(Var) -> i64) -> i64 {
        let of = |operand: Expr| match self[operand] {
            Form::Variable(variable) => held(variable),
            _ => self.value(operand, held),
        };
        if let Form::Variable(_) = self[expr] { of(expr) } else { self.compute(&self[expr], &of) }
    }

    /// Its [value](Self::value), where every variable holds `number`.
    pub fn value_at(&self, expr: Expr, number: i64) -> i64 {
        self.value(expr, &|_| number)
    }

    /// The value of a form that is no variable, from those of its operands.
    #[inline(always)]
    pub(super) fn compute(&self, form: &Form, of: &impl Fn(Expr) -> i64) -> i64 {
        match *form {
            Form::Constant(number) => number,
            Form::Sum(ref sum) => sum.terms.iter().fold(sum.constant, |total, &(term, factor)| {
                total.wrapping_add(of(term).wrapping_mul(factor))
            }),
            Form::Within(number, bounds) => bounds.contains(of(number)).into(),
            Form::Differs(number, value) => (of(number) != value).into(),
            Form::All(ref parts) => parts.iter().all(|&part| of(part) != 0).into(),
            Form::Any(ref parts) => parts.iter().any(|&part| of(part) != 0).into(),
            Form::Select(test, a, b) => of(if of(test) != 0 { a } else { b }),
            Form::Pick(place, ref options) => options.get(of(place) as usize).map_or(0, |&o| of(o)),
            Form::Lookup(table, index) => self.tables[table].get(of(index)),
            Form::Binary(arith, a, b) => arith.apply(of(a), of(b)),
            Form::Variable(_) | Form::Unknown(_) => 0,
        }
    }

    /// Bounds on its value, where each variable lies within its entry of `ranges`. None of those
    /// may be empty.
    pub fn range(&self, expr: Expr, ranges: &[Bounds]) -> Bounds {
        match &self[expr] {
            &Form::Variable(variable) => ranges[variable],
            Form::Unknown(_) => self.bounds(expr),
            form => self.bounds_of(form, &|operand| self.range(operand, ranges)),
        }
    }

    /// Bounds on a form's value, from bounds on its operands.
    pub(super) fn bounds_of(&self, form: &Form, of: &impl Fn(Expr) -> Bounds) -> Bounds {
        let truth = |always: bool, ever: bool| Bounds::new(always.into(), ever.into());
        match *form {
            Form::Constant(number) => Bounds::of(number),
            Form::Variable(_) | Form::Unknown(_) => Bounds::ANY,
            Form::Sum(ref sum) => {
                let mut ends = [i128::from(sum.constant); 2];
                for &(term, factor) in &sum.terms {
                    let Bounds { least, most } = of(term);
                    let own = if factor > 0 { [least, most] } else { [most, least] };
                    let add = |at: usize| ends[at].checked_add(own[at] as i128 * factor as i128);
                    let [Some(least), Some(most)] = [0, 1].map(add) else { return Bounds::ANY };
                    ends = [least, most];
                }
                match ends.map(i64::try_from) {
                    [Ok(least), Ok(most)] => Bounds::new(least, most),
                    _ => Bounds::ANY,
                }
            }
            Form::Within(number, bounds) => {
                let own = of(number);
                truth(bounds.covers(own), !bounds.meet(own).is_empty())
            }
            Form::Differs(number, value) => {
                let own = of(number);
                truth(!own.contains(value), own != Bounds::of(value))
            }
            Form::All(ref parts) => {
                parts.iter().map(|&part| of(part)).fold(Bounds::of(1), |a, b| {
                    truth(a.least > 0 && b.least > 0, a.most > 0 && b.most > 0)
                })
            }
            Form::Any(ref parts) => {
                parts.iter().map(|&part| of(part)).fold(Bounds::of(0), |a, b| {
                    truth(a.least > 0 || b.least > 0, a.most > 0 || b.most > 0)
                })
            }
            Form::Select(test, a, b) => match of(test).only() {
                Some(0) => of(b),
                Some(_) => of(a),
                None => of(a).hull(of(b)),
            },
            Form::Pick(place, ref options) => {
                let place = of(place);
                let inside = place.meet(Bounds::new(0, options.len() as i64 - 1));
                let outside = if inside == place { Bounds::EMPTY } else { Bounds::of(0) };
                let picked = (inside.least..=inside.most).map(|at| of(options[at as usize]));
                picked.fold(outside, Bounds::hull)
            }
            Form::Lookup(table, index) => match (&self.tables[table], of(index)) {
                (table, index) if index.count() > MOST_SCANNED => table.bounds,
                (table, index) => (index.least..=index.most)
                    .map(|at| Bounds::of(table.get(at)))
                    .fold(Bounds::EMPTY, Bounds::hull),
            },
            Form::Binary(arith, a, b) => {
                let (a, b) = (of(a), of(b));
                let exact = a.only().zip(b.only()).map(|(a, b)| Bounds::of(arith.apply(a, b)));
                exact.unwrap_or_else(|| arith.bounds(a, b))
            }
        }
    }
}
