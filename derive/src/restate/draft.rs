//! A task while it is being restated, and what has been found out about it.

use std::fmt;

use statewave_task::{Bounds, Expr, Operator, Origin, Substitution, Task, Var};

use crate::work::{Derived, Work, obstacle};

/// The units of work in one step of building expressions.
const BUILDING: usize = 4;
/// The most operations in one expression.
pub(super) const LARGEST: usize = 1 << 19;
/// The most values of a variable that turns round a cycle.
const LONGEST_CYCLE: u64 = 64;
/// The most names in one finding.
const MOST_NAMED: usize = 4;

/// A way to restate a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Pass {
    /// Moves that only walk are contracted.
    Walks,
    /// Alike states are searched once.
    Symmetry,
    /// Moves that commute are tried in one order.
    Orders,
    /// A state is dropped for one with more of its resources.
    Dominance,
    /// What the rest of a path can come to is bounded.
    Bounds,
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a pass found, or what stopped it, in the task's own names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which pass.
    pub pass: Pass,
    /// Whether it applies. If not, it nearly did.
    pub applies: bool,
    /// What was found, or what stood in the way.
    pub text: String,
    /// The line of the statement that stood in the way.
    pub line: Option<usize>,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pass, applies, text, line } = self;
        write!(f, "{}{pass}: {text}", if *applies { "" } else { "no " })?;
        line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

/// Each pass changes the task into one with the same optimum, whose operators name the
/// [steps](Operator::steps) of the first that they stand for.
pub(super) struct Draft<'a, 'w> {
    pub task: Task,
    /// What each variable can hold in a reachable state.
    pub ranges: Vec<Bounds>,
    /// The most moves in any path, if that is known.
    pub horizon: Option<usize>,
    /// What must keep its value beside the task's own expressions.
    pub observed: Vec<Expr>,
    pub findings: Vec<Finding>,
    pub work: &'a mut Work<'w>,
    /// Whether joining operators has made an expression too large to evaluate.
    is_overgrown: bool,
}

impl<'a, 'w> Draft<'a, 'w> {
    pub fn new(mut task: Task, work: &'a mut Work<'w>) -> Self {
        (0..).zip(&mut task.operators).for_each(|(at, operator)| operator.steps = vec![at]);
        let ranges = (0..task.variables.len()).map(|variable| task.domain(variable)).collect();
        let (observed, findings) = Default::default();
        Self { task, ranges, horizon: None, observed, findings, work, is_overgrown: false }
    }

    /// Counts some units of work, and that of the expressions built since the last time.
    pub fn spend(&mut self, units: usize) -> Derived<()> {
        if self.is_overgrown {
            return obstacle("a run of moves comes to too long a formula");
        }
        self.work.spend(units + self.task.exprs.take_steps() * BUILDING)
    }

    pub fn found(&mut self, pass: Pass, text: String) {
        self.findings.push(Finding { pass, applies: true, text, line: None });
    }

    pub fn stopped(&mut self, pass: Pass, text: String, origin: &Origin) {
        let finding = Finding { pass, applies: false, text, line: Some(origin.line) };
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    /// Some variables' names, for a finding.
    pub fn names(&self, variables: impl IntoIterator<Item = Var>) -> String {
        listed(variables.into_iter().map(|variable| &self.task.variables[variable].name))
    }

    /// The operators that are moves.
    pub fn moves(&self) -> impl Iterator<Item = &Operator> + Clone {
        self.task.operators.iter().filter(|operator| !operator.fails)
    }

    /// The variables that a condition fixes, with their numbers.
    pub fn facts(&self, condition: Expr) -> Vec<(Var, i64)> {
        let parts = self.task.exprs.conjuncts(condition).into_iter();
        parts.filter_map(|part| self.task.exprs.as_fact(part)).collect()
    }

    /// The number that an operator needs a variable to hold.
    pub fn needed(&self, operator: &Operator, variable: Var) -> Option<i64> {
        self.facts(operator.condition)
            .into_iter()
            .find(|fact| fact.0 == variable)
            .map(|fact| fact.1)
    }

    /// What an operator adds to a variable, if that is the same wherever it applies.
    pub fn change(&self, operator: &Operator, variable: Var) -> Option<i64> {
        let Some(new) = operator.effect(variable) else { return Some(0) };
        let sum = self.task.exprs.as_sum(new);
        match sum.terms[..] {
            [] => Some(sum.constant - self.needed(operator, variable)?),
            [(term, 1)] if term == self.task.exprs.variable(variable) => Some(sum.constant),
            _ => None,
        }
    }

    /// As [`change`](Self::change), modulo the count of the variable's numbers.
    pub fn turn(&self, operator: &Operator, variable: Var) -> Option<i64> {
        let (exprs, count) = (&self.task.exprs, self.task.domain(variable).count());
        let Some(new) = operator.effect(variable) else { return Some(0) };
        (count <= LONGEST_CYCLE && exprs.only_variable(new) == Some(variable)).then_some(())?;
        let (after, count) = (|number: i64| exprs.value_at(new, number), count as i64);
        let turns = |number: i64| after(number) == (after(0).rem_euclid(count) + number) % count;
        (0..count).all(turns).then(|| after(0))
    }

    /// Whether the parts of the goal that read just one variable allow it to hold a number.
    pub fn goal_allows(&self, variable: Var) -> impl Fn(i64) -> bool + use<'_> {
        let exprs = &self.task.exprs;
        let mut parts = exprs.conjuncts(self.task.goal);
        parts.retain(|&part| part == Expr::FALSE || exprs.only_variable(part) == Some(variable));
        move |number| parts.iter().all(|&part| exprs.value_at(part, number) != 0)
    }

    /// One operator and then another, as one, unless the other can never follow.
    pub fn then(&mut self, first: &Operator, next: &Operator) -> Option<Operator> {
        let exprs = &mut self.task.exprs;
        let mut after = Substitution::of_variables(exprs, first.effects.iter().copied());
        let condition = [first.condition, after.apply(exprs, next.condition)];
        let condition = Some(exprs.all(condition)).filter(|&both| both != Expr::FALSE)?;
        self.is_overgrown |= exprs.size(condition) > LARGEST;
        if next.fails {
            return Some(Operator::failing(condition, &next.origin));
        }
        let kept = first.effects.iter().filter(|effect| next.effect(effect.0).is_none()).copied();
        let written =
            next.effects.iter().map(|&(variable, new)| (variable, after.apply(exprs, new)));
        let effects = kept.chain(written).collect();
        let costs = [(first.cost, 1), (after.apply(exprs, next.cost), 1)];
        let cost = exprs.sum(0, costs);
        let steps = [&first.steps[..], &next.steps].concat();
        let both =
            Operator { steps, ..Operator::new(exprs, condition, effects, cost, &next.origin) };
        self.is_overgrown |= both.exprs().any(|expr| exprs.size(expr) > LARGEST);
        Some(both)
    }
}

/// Some names in backticks, each once, as a list in a sentence.
pub(super) fn listed<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let (mut shown, mut more) = (Vec::new(), 0);
    for name in names.into_iter().map(|name| format!("`{name}`")) {
        match shown.len() {
            _ if shown.contains(&name) => {}
            MOST_NAMED => more += 1,
            _ => shown.push(name),
        }
    }
    let last = if more > 0 { format!("{more} more") } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}
