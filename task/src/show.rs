//! Tasks as people read them.

use std::fmt;

use crate::{Bounds, Expr, Form, Task, Values, Var};

/// The most operands of one expression that are written out, and the most levels.
const MOST_SHOWN: usize = 8;
const DEEPEST: usize = 4;

impl Task {
    /// What a number in a variable stands for.
    pub fn show_value(&self, variable: Var, number: i64) -> String {
        match &self.variables[variable].values {
            Values::Integers(first) => first.wrapping_add(number).to_string(),
            Values::Flag => (number != 0).to_string(),
            Values::Named(names) => names.get(number as usize).cloned().unwrap_or_default(),
        }
    }

    /// An expression in the names of the variables. Long ones are cut short.
    pub fn show(&self, expr: Expr) -> String {
        self.shown(expr, 0)
    }

    fn shown(&self, expr: Expr, depth: usize) -> String {
        let inner = |part: &Expr| match self.exprs[*part] {
            Form::All(_) | Form::Any(_) | Form::Select(..) => {
                format!("({})", self.shown(*part, depth + 1))
            }
            _ => self.shown(*part, depth + 1),
        };
        let joined = |parts: &[Expr], between: &str| {
            let more = (parts.len() > MOST_SHOWN).then(|| "...".to_owned());
            parts.iter().take(MOST_SHOWN).map(inner).chain(more).collect::<Vec<_>>().join(between)
        };
        match &self.exprs[expr] {
            Form::Constant(_) | Form::Variable(_) | Form::Sum(_) => {
                let (terms, constant) = self.terms(expr, depth);
                match constant {
                    _ if terms.is_empty() => constant.to_string(),
                    0 => terms,
                    ..0 => format!("{terms} - {}", constant.unsigned_abs()),
                    _ => format!("{terms} + {constant}"),
                }
            }
            _ if depth > DEEPEST => "...".to_owned(),
            &Form::Within(number, bounds) => match (self.exprs.bounds(number), bounds) {
                (own, _) if own.is_truth() && !self.is_named(number) => {
                    format!("not {}", inner(&number))
                }
                (_, Bounds { least, most }) if least == most => {
                    self.test(number, "==", least, depth)
                }
                (own, Bounds { least, most }) => {
                    let low = (least > own.least).then(|| self.test(number, ">=", least, depth));
                    let high = (most < own.most).then(|| self.test(number, "<=", most, depth));
                    low.into_iter().chain(high).collect::<Vec<_>>().join(" and ")
                }
            },
            &Form::Differs(number, value) => self.test(number, "!=", value, depth),
            Form::All(parts) => joined(parts, " and "),
            Form::Any(parts) => joined(parts, " or "),
            Form::Select(test, a, b) => {
                format!("{} if {} else {}", inner(a), inner(test), inner(b))
            }
            Form::Pick(place, options) => format!("[{}][{}]", joined(options, ", "), inner(place)),
            Form::Lookup(_, index) => format!("table[{}]", inner(index)),
            Form::Binary(arith, a, b) => {
                format!("{}({}, {})", format!("{arith:?}").to_lowercase(), inner(a), inner(b))
            }
            Form::Unknown(_) => "?".to_owned(),
        }
    }

    fn is_named(&self, expr: Expr) -> bool {
        let variable = self.exprs.as_variable(expr);
        variable.is_some_and(|variable| !matches!(self.variables[variable].values, Values::Flag))
    }

    fn test(&self, number: Expr, relation: &str, value: i64, depth: usize) -> String {
        let (terms, constant) = self.terms(number, depth);
        let value = match self.exprs.as_variable(number) {
            Some(variable) => self.show_value(variable, value),
            None => value.wrapping_sub(constant).to_string(),
        };
        format!("{terms} {relation} {value}")
    }

    /// The terms of a sum, and the constant that goes with them where a variable's name stands for
    /// its integer rather than for its number.
    fn terms(&self, expr: Expr, depth: usize) -> (String, i64) {
        let (sum, mut text) = (self.exprs.as_sum(expr), String::new());
        let mut constant = sum.constant;
        for (at, &(term, factor)) in sum.terms.iter().enumerate() {
            let variable = self.exprs.as_variable(term).map(|variable| &self.variables[variable]);
            if let Some(&Values::Integers(first)) = variable.map(|variable| &variable.values) {
                constant = constant.wrapping_sub(first.wrapping_mul(factor));
            }
            if at >= MOST_SHOWN {
                text += if at == MOST_SHOWN { " + ..." } else { "" };
                continue;
            }
            text += [["", "-"], [" + ", " - "]][usize::from(at > 0)][usize::from(factor < 0)];
            if factor.unsigned_abs() != 1 {
                text += &format!("{} * ", factor.unsigned_abs());
            }
            text += &match (variable, &self.exprs[term]) {
                (Some(variable), _) => variable.name.clone(),
                (_, Form::Binary(..) | Form::Lookup(..) | Form::Pick(..)) => {
                    self.shown(term, depth + 1)
                }
                _ => format!("({})", self.shown(term, depth + 1)),
            };
        }
        (text, constant)
    }
}

/// A line for each operator, and one for the goal.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for operator in &self.operators {
            write!(f, "{}: if {}, ", operator.origin.name, self.show(operator.condition))?;
            for &(variable, new) in &operator.effects {
                let name = &self.variables[variable].name;
                match self.exprs.as_constant(new) {
                    Some(number) => write!(f, "{name} = {}; ", self.show_value(variable, number)),
                    None => write!(f, "{name} holds {}; ", self.show(new)),
                }?;
            }
            match operator.fails {
                true => writeln!(f, "an error"),
                false => writeln!(f, "cost {}", self.show(operator.cost)),
            }?;
        }
        let [goal, cost, always] = [self.goal, self.last_cost, self.always].map(|e| self.show(e));
        write!(f, "goal: if {goal}, cost {cost}; always {always}")
    }
}
