//! Building numbers.

use super::evaluate::MOST_SCANNED;
use super::{Expr, Exprs, Form, Sum};
use crate::{Arith, Bounds};

impl Exprs {
    /// An expression as a sum, which has one term if it is not linear arithmetic.
    pub fn as_sum(&self, expr: Expr) -> Sum {
        match self[expr] {
            Form::Constant(constant) => Sum { constant, terms: Vec::new() },
            Form::Sum(ref sum) => sum.clone(),
            _ => Sum { constant: 0, terms: vec![(expr, 1)] },
        }
    }

    /// A constant plus multiples of any expressions.
    pub fn sum(&mut self, constant: i64, parts: impl IntoIterator<Item = (Expr, i64)>) -> Expr {
        self.sum_of(constant, &mut parts.into_iter())
    }

    fn sum_of(&mut self, mut constant: i64, parts: &mut dyn Iterator<Item = (Expr, i64)>) -> Expr {
        let mut terms = Vec::new();
        for (part, factor) in parts {
            let own = match &self[part] {
                &Form::Constant(number) => number,
                Form::Sum(sum) => {
                    let scaled = |&(term, own): &(Expr, i64)| (term, own.wrapping_mul(factor));
                    terms.extend(sum.terms.iter().map(scaled));
                    sum.constant
                }
                // A negated truth is one less that truth.
                &Form::Within(truth, _) if self.bounds(truth).is_truth() => {
                    terms.push((truth, factor.wrapping_neg()));
                    1
                }
                _ => {
                    terms.push((part, factor));
                    0
                }
            };
            constant = constant.wrapping_add(own.wrapping_mul(factor));
        }
        self.steps += terms.len() as u64;
        terms.sort_unstable();
        terms.dedup_by(|(term, factor), (kept, total)| {
            let is_same = term == kept;
            *total = total.wrapping_add(if is_same { *factor } else { 0 });
            is_same
        });
        terms.retain(|&(_, factor)| factor != 0);
        match terms[..] {
            [] => self.constant(constant),
            [(only, 1)] if constant == 0 => only,
            _ => self.make(Form::Sum(Sum { constant, terms })),
        }
    }

    /// An expression plus a number.
    pub fn offset(&mut self, expr: Expr, by: i64) -> Expr {
        self.sum(by, [(expr, 1)])
    }

    /// One expression less another.
    pub fn difference(&mut self, a: Expr, b: Expr) -> Expr {
        self.sum(0, [(a, 1), (b, -1)])
    }

    /// Any operation on two numbers.
    pub fn binary(&mut self, arith: Arith, a: Expr, b: Expr) -> Expr {
        let (left, right) = (self.bounds(a), self.bounds(b));
        if let Some((a, b)) = left.only().zip(right.only()) {
            return self.constant(arith.apply(a, b));
        }
        if let Some(mirrored) = arith.mirrored()
            && right.only().is_none()
            && (left.only().is_some() || b < a)
        {
            return self.binary(mirrored, b, a);
        }
        let are_truths = left.is_truth() && right.is_truth();
        match (arith, right.only()) {
            (Arith::Add, _) => self.sum(0, [(a, 1), (b, 1)]),
            (Arith::Sub, _) => self.difference(a, b),
            (Arith::Mul, Some(factor)) => self.sum(0, [(a, factor)]),
            (Arith::Div, Some(1)) | (Arith::Or | Arith::Xor | Arith::Shr, Some(0)) => a,
            (Arith::Mod, Some(modulus)) if left.least >= 0 && left.most < modulus => a,
            (Arith::Min | Arith::Max, _)
                if left.most <= right.least || right.most <= left.least =>
            {
                if (left.most <= right.least) == (arith == Arith::Min) { a } else { b }
            }
            (Arith::And | Arith::Mul | Arith::Min, _) if are_truths => self.all([a, b]),
            (Arith::Or | Arith::Max, _) if are_truths => self.any([a, b]),
            (Arith::Xor, Some(1)) if are_truths => self.not(a),
            (Arith::Xor, _) if are_truths => self.binary(Arith::Ne, a, b),
            _ => self.compare(arith, a, b).unwrap_or_else(|| self.make(Form::Binary(arith, a, b))),
        }
    }

    /// A comparison as a test of the difference, unless that could wrap.
    fn compare(&mut self, arith: Arith, a: Expr, b: Expr) -> Option<Expr> {
        let (bounds, holds) = match arith {
            Arith::Eq | Arith::Ne => (Bounds::of(0), arith == Arith::Eq),
            Arith::Lt | Arith::Ge => (Bounds::at_most(-1), arith == Arith::Lt),
            Arith::Le | Arith::Gt => (Bounds::at_most(0), arith == Arith::Le),
            _ => return None,
        };
        if Arith::Sub.bounds(self.bounds(a), self.bounds(b)) == Bounds::ANY {
            return None;
        }
        let difference = self.difference(a, b);
        let test = self.within(difference, bounds);
        Some(if holds { test } else { self.not(test) })
    }

    /// `a` where the truth `test` holds, and `b` elsewhere.
    pub fn select(&mut self, test: Expr, a: Expr, b: Expr) -> Expr {
        let test = self.truth(test);
        if let Some(truth) = self.as_constant(test).or((a == b).then_some(1)) {
            return if truth != 0 { a } else { b };
        }
        if self.bounds(a).is_truth() && self.bounds(b).is_truth() {
            let other = self.not(test);
            return match (a, b) {
                (Expr::TRUE, _) => self.any([test, b]),
                (_, Expr::TRUE) => self.any([other, a]),
                _ => {
                    let cases = [self.all([test, a]), self.all([other, b])];
                    self.any(cases)
                }
            };
        }
        let (left, right) = (self.as_sum(a), self.as_sum(b));
        match left.constant.checked_sub(right.constant).filter(|_| left.terms == right.terms) {
            Some(step) => self.sum(0, [(b, 1), (test, step)]),
            None => self.make(Form::Select(test, a, b)),
        }
    }

    /// One of some expressions by its place, or 0 if there is none there.
    pub fn pick(&mut self, mut place: Expr, mut options: Vec<Expr>) -> Expr {
        self.steps += options.len() as u64;
        if let Some((core, places)) = self.by_core(place) {
            let option = |at: i64| options.get(at as usize).copied().unwrap_or(Expr::ZERO);
            options = places.into_iter().map(option).collect();
            place = self.offset(core, self.bounds(core).least.wrapping_neg());
        }
        while options.last() == Some(&Expr::ZERO) {
            options.pop();
        }
        match self.as_constant(place) {
            _ if options.is_empty() => Expr::ZERO,
            Some(place) => options.get(place as usize).copied().unwrap_or(Expr::ZERO),
            None => self.make(Form::Pick(place, options)),
        }
    }

    /// An entry of the table at a place.
    pub fn lookup(&mut self, table: usize, index: Expr) -> Expr {
        // Entries that rise or fall evenly, as any two do, are arithmetic.
        let (bounds @ Bounds { least, most }, entries) = (self.bounds(index), self.table(table));
        if (2..=MOST_SCANNED).contains(&bounds.count()) {
            let step = |at: i64| entries.get(at + 1).checked_sub(entries.get(at));
            if let Some(first) =
                step(least).filter(|&it| (least..most).all(|at| step(at) == Some(it)))
            {
                let constant = entries.get(least).wrapping_sub(first.wrapping_mul(least));
                return self.sum(constant, [(index, first)]);
            }
        }
        self.make(Form::Lookup(table, index))
    }
}
