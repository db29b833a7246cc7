//! Building truths.

use super::{Expr, Exprs, Form, Sum};
use crate::{Arith, Bounds, gcd};

impl Exprs {
    /// Whether a number lies within bounds.
    pub fn within(&mut self, number: Expr, bounds: Bounds) -> Expr {
        let own = self.bounds(number);
        let bounds = bounds.meet(own);
        if bounds.is_empty() || bounds == own {
            return if bounds == own { Expr::TRUE } else { Expr::FALSE };
        }
        if let Form::Lookup(..) | Form::Select(..) = self[number]
            && let Some(test) = self.within_by_core(number, bounds)
        {
            return test;
        }
        match self[number] {
            Form::Sum(ref sum) if own != Bounds::ANY => {
                let sum = sum.clone();
                if let Some(test) = self.sum_within(&sum, own, bounds) {
                    return test;
                }
            }
            Form::Binary(arith @ (Arith::Min | Arith::Max), a, b)
                if bounds.least == own.least || bounds.most == own.most =>
            {
                let is_floor = bounds.most == own.most;
                let side = if is_floor {
                    Bounds::at_least(bounds.least)
                } else {
                    Bounds::at_most(bounds.most)
                };
                let tests = [a, b].map(|operand| self.within(operand, side));
                return if is_floor == (arith == Arith::Min) {
                    self.all(tests)
                } else {
                    self.any(tests)
                };
            }
            Form::Select(test, a, b) if self.as_constant(a).or(self.as_constant(b)).is_some() => {
                let (a, b) = (self.within(a, bounds), self.within(b, bounds));
                return self.select(test, a, b);
            }
            _ => {}
        }
        match bounds.least {
            1 if own.is_truth() => number,
            _ if own.is_truth() => self.not(number),
            _ => self.make(Form::Within(number, bounds)),
        }
    }

    /// A test of a number as one of its core, if the values that pass or those that fail are a run.
    fn within_by_core(&mut self, number: Expr, bounds: Bounds) -> Option<Expr> {
        let (core, values) = self.by_core(number)?;
        let least = self.bounds(core).least;
        [true, false].into_iter().find_map(|passes| {
            let chosen = (least..).zip(&values).filter(|it| bounds.contains(*it.1) == passes);
            let run = chosen.clone().fold(Bounds::EMPTY, |run, it| run.hull(Bounds::of(it.0)));
            let test = (run.count() == chosen.count() as u64).then(|| self.within(core, run))?;
            Some(if passes { test } else { self.not(test) })
        })
    }

    /// A simpler test of a sum with bounds of its `own`, if there is one.
    fn sum_within(&mut self, sum: &Sum, own: Bounds, bounds: Bounds) -> Option<Expr> {
        // At either end, each term is at an end.
        if let Some(end) = bounds.only().filter(|&end| end == own.least || end == own.most) {
            let mut tests = Vec::new();
            for &(term, factor) in &sum.terms {
                let Bounds { least, most } = self.bounds(term);
                let at = if (factor > 0) == (end == own.most) { most } else { least };
                tests.push(self.within(term, Bounds::of(at)));
            }
            return Some(self.all(tests));
        }
        let common = sum.terms.iter().fold(0, |common, term| gcd(common, term.1) as i64);
        let common = common.checked_mul(sum.terms[0].1.signum())?;
        if common == 1 && sum.constant == 0 {
            return None;
        }
        let terms =
            sum.terms.iter().map(|&(term, factor)| Some((term, factor.checked_div(common)?)));
        let base = self.sum(0, terms.collect::<Option<Vec<_>>>()?);
        let fits = self.bounds(base) != Bounds::ANY || sum.terms.len() == 1;
        fits.then(|| self.within(base, bounds.solved(common, sum.constant)))
    }

    /// Whether a number is a given one.
    pub fn is(&mut self, number: Expr, value: i64) -> Expr {
        self.within(number, Bounds::of(value))
    }

    /// Whether a number is not 0.
    pub fn truth(&mut self, number: Expr) -> Expr {
        match self[number] {
            Form::Sum(_) => {}
            _ if self.bounds(number).is_truth() => return number,
            _ => {}
        }
        let is_zero = self.is(number, 0);
        self.not(is_zero)
    }

    /// Whether a number is 0.
    pub fn not(&mut self, truth: Expr) -> Expr {
        if let Some(&known) = self.negations.get(&truth) {
            return known;
        }
        let negation = match self[truth].clone() {
            Form::Constant(number) => self.constant((number == 0).into()),
            Form::Within(number, bounds) => self.outside(number, bounds),
            Form::Differs(number, value) => self.is(number, value),
            Form::All(parts) => {
                let negated: Vec<_> = parts.into_iter().map(|part| self.not(part)).collect();
                self.junction(negated, false)
            }
            Form::Any(parts) => {
                let negated: Vec<_> = parts.into_iter().map(|part| self.not(part)).collect();
                self.all(negated)
            }
            Form::Sum(_) => self.is(truth, 0),
            _ if self.bounds(truth).is_truth() => self.make(Form::Within(truth, Bounds::of(0))),
            _ => self.is(truth, 0),
        };
        self.negations.insert(truth, negation);
        negation
    }

    fn outside(&mut self, number: Expr, bounds: Bounds) -> Expr {
        let own = self.bounds(number);
        let below = (own.least < bounds.least).then(|| Bounds::at_most(bounds.least - 1));
        let above = (bounds.most < own.most).then(|| Bounds::at_least(bounds.most + 1));
        if let Some(value) = bounds.only().filter(|_| below.and(above).is_some()) {
            return self.make(Form::Differs(number, value));
        }
        let sides = below.into_iter().chain(above);
        let sides: Vec<_> = sides.map(|side| self.within(number, side)).collect();
        self.junction(sides, false)
    }

    /// A truth as bounds on some number: its operand if it is a [`Form::Within`], and else itself.
    pub fn as_within(&self, truth: Expr) -> (Expr, Bounds) {
        match self[truth] {
            Form::Within(number, bounds) => (number, bounds),
            _ => (truth, Bounds::of(1)),
        }
    }

    /// The variable and the value, if a truth says just that the one holds the other.
    pub fn as_fact(&self, truth: Expr) -> Option<(super::Var, i64)> {
        let (number, bounds) = self.as_within(truth);
        self.as_variable(number).zip(bounds.only())
    }

    /// The conditions that all hold just when this one does.
    pub fn conjuncts(&self, truth: Expr) -> Vec<Expr> {
        match &self[truth] {
            Form::All(parts) => parts.clone(),
            _ => Vec::from_iter((truth != Expr::TRUE).then_some(truth)),
        }
    }

    /// Whether all of some truths hold. Tests of one number are merged.
    pub fn all(&mut self, parts: impl IntoIterator<Item = Expr>) -> Expr {
        self.flattened(&mut parts.into_iter(), true).map_or(Expr::FALSE, |parts| self.all_of(parts))
    }

    fn all_of(&mut self, mut parts: Vec<Expr>) -> Expr {
        let subject = |exprs: &Self, part: Expr| match exprs[part] {
            Form::Within(number, _) | Form::Differs(number, _) => number,
            _ => part,
        };
        parts.sort_by_key(|&part| subject(self, part));
        let (mut merged, mut rest) = (Vec::new(), &parts[..]);
        while let [first, ..] = *rest {
            let number = subject(self, first);
            let count = rest.iter().take_while(|&&part| subject(self, part) == number).count();
            match count {
                1 => merged.push(first),
                _ => self.merge(number, &rest[..count], &mut merged),
            }
            rest = &rest[count..];
        }
        self.junction(merged, true)
    }

    /// Appends the fewest tests of a number that say as much as some.
    fn merge(&mut self, number: Expr, tests: &[Expr], merged: &mut Vec<Expr>) {
        let (mut bounds, mut holes) = (self.bounds(number), Vec::new());
        for &test in tests {
            match self[test] {
                Form::Differs(_, hole) => holes.push((hole, test)),
                _ => bounds = bounds.meet(self.as_within(test).1),
            }
        }
        // A hole lies strictly inside the number's own bounds, so neither end overflows.
        holes.sort_unstable();
        holes.iter().for_each(|&(hole, _)| bounds.least += i64::from(hole == bounds.least));
        holes.iter().rev().for_each(|&(hole, _)| bounds.most -= i64::from(hole == bounds.most));
        merged.push(self.within(number, bounds));
        merged.extend(holes.iter().filter(|hole| bounds.contains(hole.0)).map(|hole| hole.1));
    }

    /// Whether any of some truths holds.
    pub fn any(&mut self, parts: impl IntoIterator<Item = Expr>) -> Expr {
        self.flattened(&mut parts.into_iter(), false).map_or(Expr::TRUE, |parts| self.any_of(parts))
    }

    fn any_of(&mut self, parts: Vec<Expr>) -> Expr {
        let is_opposed = |part: &Expr| {
            self.negations.get(part).is_some_and(|other| parts.binary_search(other).is_ok())
        };
        if parts.iter().any(is_opposed) { Expr::TRUE } else { self.junction(parts, false) }
    }

    fn junction(&mut self, parts: Vec<Expr>, is_all: bool) -> Expr {
        match self.flattened(&mut parts.into_iter(), is_all) {
            None => self.constant((!is_all).into()),
            Some(parts) if parts.len() > 1 => {
                self.make(if is_all { Form::All(parts) } else { Form::Any(parts) })
            }
            Some(parts) => parts.first().copied().unwrap_or_else(|| self.constant(is_all.into())),
        }
    }

    /// The distinct parts of a junction in order, unless one of them decides it.
    fn flattened(
        &mut self,
        parts: &mut dyn Iterator<Item = Expr>,
        is_all: bool,
    ) -> Option<Vec<Expr>> {
        let mut flat = Vec::new();
        for part in parts {
            let part = self.truth(part);
            match (&self[part], is_all) {
                (Form::All(inner), true) | (Form::Any(inner), false) => flat.extend(inner),
                (&Form::Constant(number), _) => ((number != 0) == is_all).then_some(())?,
                _ => flat.push(part),
            }
        }
        self.steps += flat.len() as u64;
        flat.sort_unstable();
        flat.dedup();
        Some(flat)
    }
}
