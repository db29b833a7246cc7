//! Replacing parts of expressions.

use foldhash::HashMap;

use super::{Expr, Exprs, Form, Var};

/// Some expressions and what takes their places, all at once. It remembers its results, so one
/// substitution should serve as many expressions as it can.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    results: HashMap<Expr, Expr>,
    /// Expressions whose filters miss this stay as they are.
    filter: u64,
}

impl Substitution {
    /// Puts the second of each pair in the place of the first, which must not be a constant.
    pub fn new(exprs: &Exprs, pairs: impl IntoIterator<Item = (Expr, Expr)>) -> Self {
        let results: HashMap<_, _> = pairs.into_iter().collect();
        let filter = results.keys().fold(0, |filter, &old| filter | exprs.entry(old).filter);
        Self { results, filter }
    }

    /// Puts expressions in the places of variables.
    pub fn of_variables(exprs: &Exprs, pairs: impl IntoIterator<Item = (Var, Expr)>) -> Self {
        let pairs = pairs.into_iter().map(|(variable, new)| (exprs.variable(variable), new));
        Self::new(exprs, pairs.filter(|&(old, _)| exprs.as_constant(old).is_none()))
    }

    /// Puts numbers in the places of variables.
    pub fn of_values(exprs: &mut Exprs, pairs: impl IntoIterator<Item = (Var, i64)>) -> Self {
        let pairs = pairs.into_iter().map(|(variable, value)| (variable, exprs.constant(value)));
        let pairs: Vec<_> = pairs.collect();
        Self::of_variables(exprs, pairs)
    }

    /// An expression with the replacements made, and simplified. Unknown parts stay as they are.
    pub fn apply(&mut self, exprs: &mut Exprs, expr: Expr) -> Expr {
        if exprs.entry(expr).filter & self.filter == 0 {
            return expr;
        }
        exprs.steps += 1;
        if let Some(&result) = self.results.get(&expr) {
            return result;
        }
        let result = self.rebuild(exprs, expr);
        self.results.insert(expr, result);
        result
    }

    fn rebuild(&mut self, exprs: &mut Exprs, expr: Expr) -> Expr {
        // Only the option that is picked is looked at, however many there are.
        if let Form::Pick(place, _) = exprs[expr] {
            let place = self.apply(exprs, place);
            if let (Some(at), Form::Pick(_, options)) = (exprs.as_constant(place), &exprs[expr]) {
                let option = options.get(at as usize).copied().unwrap_or(Expr::ZERO);
                return self.apply(exprs, option);
            }
        }
        match exprs[expr].clone() {
            Form::Constant(_) | Form::Variable(_) | Form::Unknown(_) => expr,
            Form::Sum(mut sum) => {
                sum.terms.iter_mut().for_each(|(term, _)| *term = self.apply(exprs, *term));
                exprs.sum(sum.constant, sum.terms)
            }
            Form::Within(number, mut bounds) => {
                // An end that is only the number's own says nothing, and must not start to.
                let own = exprs.bounds(number);
                bounds.least = if bounds.least == own.least { i64::MIN } else { bounds.least };
                bounds.most = if bounds.most == own.most { i64::MAX } else { bounds.most };
                let number = self.apply(exprs, number);
                exprs.within(number, bounds)
            }
            Form::Differs(number, value) => {
                let number = self.apply(exprs, number);
                let is_same = exprs.is(number, value);
                exprs.not(is_same)
            }
            Form::All(parts) => {
                self.until(exprs, parts, Expr::FALSE).map_or(Expr::FALSE, |parts| exprs.all(parts))
            }
            Form::Any(parts) => {
                self.until(exprs, parts, Expr::TRUE).map_or(Expr::TRUE, |parts| exprs.any(parts))
            }
            Form::Select(test, a, b) => match self.apply(exprs, test) {
                Expr::TRUE => self.apply(exprs, a),
                Expr::FALSE => self.apply(exprs, b),
                test => {
                    let [a, b] = [a, b].map(|branch| self.apply(exprs, branch));
                    exprs.select(test, a, b)
                }
            },
            Form::Pick(place, options) => {
                let place = self.apply(exprs, place);
                let options = options.into_iter().map(|option| self.apply(exprs, option)).collect();
                exprs.pick(place, options)
            }
            Form::Lookup(table, index) => {
                let index = self.apply(exprs, index);
                exprs.lookup(table, index)
            }
            Form::Binary(arith, a, b) => {
                let [a, b] = [a, b].map(|operand| self.apply(exprs, operand));
                exprs.binary(arith, a, b)
            }
        }
    }

    /// The results for the parts of a junction, unless one of them decides it.
    fn until(&mut self, exprs: &mut Exprs, mut parts: Vec<Expr>, end: Expr) -> Option<Vec<Expr>> {
        for part in &mut parts {
            *part = Some(self.apply(exprs, *part)).filter(|&part| part != end)?;
        }
        Some(parts)
    }
}
