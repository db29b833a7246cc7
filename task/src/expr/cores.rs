//! Expressions that are functions of one number with few values, their *core*.
//!
//! An index into an array is often a long way round to say something simple about its core: which of
//! a stack's four places is the top, say. Stated by the core, alike indices have one form.

use super::{Expr, Exprs, Form};
use crate::{Bounds, gcd};

/// The most values of a core, and the most operations from it to an expression.
const MOST_VALUES: u64 = 16;
const DEEPEST: u32 = 6;

impl Exprs {
    /// An expression's core, and its value for each of the core's, from the least up.
    pub(super) fn by_core(&mut self, expr: Expr) -> Option<(Expr, Vec<i64>)> {
        let core = self.core(expr, DEEPEST)?;
        let Bounds { least, most } = Some(self.bounds(core)).filter(|_| core != expr)?;
        Some((core, (least..=most).map(|number| self.given(expr, core, number)).collect()))
    }

    fn core(&mut self, expr: Expr, depth: u32) -> Option<Expr> {
        let inner = match &self[expr] {
            Form::Sum(sum) if sum.terms.len() > 1 => {
                let common = sum.terms.iter().fold(0, |common, term| gcd(common, term.1) as i64);
                let common = common.checked_mul(sum.terms[0].1.signum())?;
                let terms =
                    sum.terms.iter().map(|&(it, factor)| Some((it, factor.checked_div(common)?)));
                let is_few = self.bounds(expr).count() / common.unsigned_abs() <= MOST_VALUES;
                let base = self.sum(0, is_few.then(|| terms.collect::<Option<Vec<_>>>())??);
                return (self.bounds(base).count() <= MOST_VALUES).then_some(base);
            }
            Form::Variable(_) | Form::Pick(..) | Form::Unknown(_) => None,
            form => Some(form.operands()).filter(|operands| depth > 0 && operands.len() <= 4),
        };
        let mut inner = inner.unwrap_or_default();
        inner.retain(|&operand| self.as_constant(operand).is_none());
        let mut cores = inner.into_iter().map(|operand| self.core(operand, depth - 1));
        let shared =
            cores.next().flatten().filter(|&first| cores.all(|other| other == Some(first)));
        shared.or((self.bounds(expr).count() <= MOST_VALUES).then_some(expr))
    }

    fn given(&self, expr: Expr, core: Expr, number: i64) -> i64 {
        match (&self[expr], &self[core]) {
            _ if expr == core => number,
            (Form::Sum(sum), Form::Sum(base)) if sum.terms.len() > 1 => {
                number.wrapping_mul(sum.terms[0].1 / base.terms[0].1).wrapping_add(sum.constant)
            }
            (form, _) => self.compute(form, &|operand| self.given(operand, core, number)),
        }
    }
}
