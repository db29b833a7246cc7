//! Resources: numbers of which more, or less, is never worse.
//!
//! **Proof condition.** Raise a resource towards its better end, and leave all else alone. Then
//! every condition and the goal go on holding, no cost rises, resources end up no worse, and no other
//! variable ends up different. So the richer state can copy any path of the poorer, and stands
//! still where that only tops a resource up. An operator that
//! fails must obey this too, so that no error is dropped with the poorer state.

use std::sync::Arc;

use foldhash::HashMap;
use statewave_task::{Arith, Bounds, Expr, Exprs, Form, Operator, Origin, Values, Var};

use super::draft::{Draft, Pass};
use super::ranges::{Assuming, sides};
use crate::work::Derived;

/// A variable with fewer values is better left to tell states apart. So are more variables than this.
const FEWEST_VALUES: u64 = 4;
const MOST_RESOURCES: usize = 16;

/// A variable, and 1 if more of it is never worse or -1 if less is.
pub(super) type Resource = (Var, i64);

/// Which ways a value may go when a variable rises.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Trend {
    rises: bool,
    falls: bool,
}

impl Trend {
    const FLAT: Self = Self { rises: false, falls: false };

    fn or(self, other: Self) -> Self {
        Self { rises: self.rises || other.rises, falls: self.falls || other.falls }
    }

    /// That of a function of the value, whose slope lies within bounds.
    fn times(self, slope: Bounds) -> Self {
        let flipped = Self { rises: self.falls, falls: self.rises };
        let [kept, flipped] = [(slope.most > 0, self), (slope.least < 0, flipped)]
            .map(|(is_possible, trend)| if is_possible { trend } else { Self::FLAT });
        kept.or(flipped)
    }
}

/// The trends of expressions in one variable.
struct Trends<'a> {
    exprs: &'a Exprs,
    ranges: &'a [Bounds],
    variable: Var,
    known: HashMap<Expr, Trend>,
}

impl Trends<'_> {
    fn of(&mut self, expr: Expr) -> Trend {
        if !self.exprs.may_read(expr, self.variable) {
            return Trend::FLAT;
        }
        if let Some(&known) = self.known.get(&expr) {
            return known;
        }
        let trend = self.find(expr);
        self.known.insert(expr, trend);
        trend
    }

    fn find(&mut self, expr: Expr) -> Trend {
        let (exprs, ranges) = (self.exprs, self.ranges);
        let (range, up) = (|expr| exprs.range(expr, ranges), Bounds::of(1));
        let slopes: Vec<(Expr, Bounds)> = match exprs[expr] {
            Form::Variable(variable) => {
                return Trend { rises: variable == self.variable, falls: false };
            }
            Form::Sum(ref sum) if range(expr) != Bounds::ANY => {
                sum.terms.iter().map(|&(term, factor)| (term, Bounds::of(factor))).collect()
            }
            Form::Within(number, bounds) => {
                let cuts = |side: &(i64, i64)| match side.0 {
                    1 => bounds.least > range(number).least,
                    _ => bounds.most < range(number).most,
                };
                let sides = sides(exprs, expr).1.into_iter().filter(cuts);
                sides.map(|(sign, _)| (number, Bounds::of(sign))).collect()
            }
            Form::All(ref parts) | Form::Any(ref parts) => {
                parts.iter().map(|&it| (it, up)).collect()
            }
            Form::Select(test, a, b) => {
                vec![(test, Arith::Sub.bounds(range(a), range(b))), (a, up), (b, up)]
            }
            Form::Pick(place, ref options) => {
                options.iter().map(|&it| (it, up)).chain([(place, Bounds::ANY)]).collect()
            }
            Form::Lookup(table, index) if range(index).count() <= 1 << 12 => {
                let (table, Bounds { least, most }) = (exprs.table(table), range(index));
                let step = |at| Bounds::of(table.get(at + 1).cmp(&table.get(at)) as i64);
                vec![(index, (least..most).map(step).fold(Bounds::of(0), Bounds::hull))]
            }
            Form::Binary(Arith::Min | Arith::Max, a, b) => vec![(a, up), (b, up)],
            Form::Binary(Arith::Mul, a, b) if range(expr) != Bounds::ANY => {
                vec![(a, range(b)), (b, range(a))]
            }
            Form::Binary(Arith::Div, a, b) if range(b).least > 0 => {
                vec![(a, up), (b, Arith::Sub.bounds(Bounds::of(0), range(a)))]
            }
            ref form => form.operands().into_iter().map(|it| (it, Bounds::ANY)).collect(),
        };
        slopes
            .into_iter()
            .fold(Trend::FLAT, |all, (part, slope)| all.or(self.of(part).times(slope)))
    }
}

/// What one variable's being a resource depends on.
struct Candidate {
    variable: Var,
    /// What is against less being better, and what is against more.
    objections: [Option<Arc<Origin>>; 2],
    /// The variables that it has an effect on, and how.
    effects: Vec<(Var, Trend, Arc<Origin>)>,
    /// The variables that topping it up draws on, whether more of them must then be better, and the trend
    /// of the condition, which counts after all if that is not so.
    draws: Vec<(Var, bool, Trend, Arc<Origin>)>,
}

impl Candidate {
    fn direction(&self) -> Option<i64> {
        match self.objections {
            [None, Some(_)] => Some(-1),
            [Some(_), None] => Some(1),
            _ => None,
        }
    }

    fn allows(&self, is_more: bool) -> bool {
        self.objections[usize::from(is_more)].is_none()
    }

    /// Notes the trend of something of which more is welcome.
    fn welcome(&mut self, trend: Trend, origin: &Arc<Origin>) {
        for (objection, harms) in self.objections.iter_mut().zip([trend.rises, trend.falls]) {
            if harms {
                objection.get_or_insert_with(|| Arc::clone(origin));
            }
        }
    }
}

impl Draft<'_, '_> {
    /// The task's resources. `always` must be inlined.
    pub fn resources(&mut self) -> Derived<Vec<Resource>> {
        let candidates = self.candidates()?;
        Ok(candidates.iter().filter_map(|it| Some((it.variable, it.direction()?))).collect())
    }

    /// As [`resources`](Self::resources), with findings.
    pub fn find_dominance(&mut self) -> Derived<Vec<Resource>> {
        let candidates = self.candidates()?;
        let resources: Vec<_> =
            candidates.iter().filter_map(|it| Some((it.variable, it.direction()?))).collect();
        for (direction, end) in [(1, "high"), (-1, "low")] {
            let own: Vec<_> =
                resources.iter().filter(|it| it.1 == direction).map(|it| it.0).collect();
            if !own.is_empty() {
                let verb = if own.len() == 1 { "is" } else { "are" };
                self.found(Pass::Dominance, format!("{} {verb} better {end}", self.names(own)));
            }
        }
        let widest = candidates.iter().max_by_key(|it| self.ranges[it.variable].count());
        if let Some(Candidate { variable, objections: [Some(low), Some(high)], .. }) = widest
            && resources.is_empty()
            && self.ranges[*variable].count() > 32
        {
            let (name, [low_name, high_name]) =
                (self.names([*variable]), [low, high].map(|it| &it.name));
            let reads = |it: &&Operator| self.task.exprs.reads([it.condition]).contains(variable);
            let failing = self.task.operators.iter().filter(|it| it.fails).find(reads);
            if let Some(origin) = failing.map(|it| Arc::clone(&it.origin)) {
                let text = format!(
                    "`{}` may leave a domain or meet another error, by {name}",
                    origin.name
                );
                self.stopped(Pass::Dominance, text, &origin);
                return Ok(resources);
            }
            let text = match low == high {
                true => format!("`{low_name}` may suffer both from more {name} and from less"),
                false => {
                    format!("`{low_name}` may suffer from less {name}, and `{high_name}` from more")
                }
            };
            self.stopped(Pass::Dominance, text, if low.line > high.line { low } else { high });
        }
        Ok(resources)
    }

    fn candidates(&mut self) -> Derived<Vec<Candidate>> {
        let mut numbers = self.used();
        numbers.retain(|&variable| {
            matches!(self.task.variables[variable].values, Values::Integers(_))
                && self.ranges[variable].count() > 1
        });
        if numbers.len() > 8 * MOST_RESOURCES {
            return Ok(Vec::new());
        }
        let mut candidates = Vec::new();
        for variable in numbers {
            candidates.push(self.candidate(variable)?);
        }
        // An objection to one variable is passed on to those that have an effect on it.
        let objections =
            |all: &[Candidate]| all.iter().flat_map(|it| &it.objections).flatten().count();
        loop {
            let before = objections(&candidates);
            for at in 0..candidates.len() {
                for (other, is_more, trend, origin) in candidates[at].draws.clone() {
                    if !candidates.iter().any(|it| it.variable == other && it.allows(is_more)) {
                        candidates[at].welcome(trend, &origin);
                    }
                }
                for (other, trend, origin) in candidates[at].effects.clone() {
                    let other = candidates.iter().find(|it| it.variable == other);
                    let [less, more] =
                        [false, true].map(|way| other.is_some_and(|it| it.allows(way)));
                    let harms = Bounds::new(-i64::from(!more), i64::from(!less));
                    candidates[at].welcome(trend.times(harms), &origin);
                }
            }
            if objections(&candidates) > before {
                continue;
            }
            // One that allows both ways matters to nothing here, but must still be given just one.
            match candidates.iter_mut().find(|it| it.allows(false) && it.allows(true)) {
                Some(free) => {
                    let starts_low =
                        self.task.starts[0][free.variable] == self.ranges[free.variable].least;
                    free.objections[usize::from(starts_low)] =
                        Some(Arc::clone(&self.task.goal_origin));
                }
                None => break,
            }
        }
        let resources = || candidates.iter().filter(|it| it.direction().is_some());
        let is_wide = resources().any(|it| self.ranges[it.variable].count() >= FEWEST_VALUES);
        if !is_wide || resources().count() > MOST_RESOURCES {
            candidates.retain(|it| it.direction().is_none());
        }
        Ok(candidates)
    }

    /// Whether an operator only moves a variable up to the limit that a part of its condition sets, for
    /// a cost and by drawing on other variables. A state beyond the limit does as well by standing still.
    fn only_tops_up(
        &self,
        operator: &Operator,
        variable: Var,
        part: Expr,
        narrowing: &mut Assuming<'_>,
    ) -> bool {
        let (exprs, (number, sides)) = (&self.task.exprs, sides(&self.task.exprs, part));
        let (Some(new), &[(sign, constant)]) = (operator.effect(variable), &sides[..]) else {
            return false;
        };
        let stays_within = |within: &[Bounds]| {
            let Bounds { least, most } = exprs.range(new, within);
            least.saturating_mul(sign).min(most.saturating_mul(sign)).saturating_add(constant) >= -1
        };
        exprs.as_variable(number) == Some(variable)
            && self.change(operator, variable).is_none_or(|change| change * sign < 0)
            && exprs.range(operator.cost, &self.ranges).least >= 0
            && operator
                .effects
                .iter()
                .all(|it| it.0 == variable || self.change(operator, it.0).is_some())
            && narrowing.under(part, stays_within) == Some(true)
    }

    fn candidate(&mut self, variable: Var) -> Derived<Candidate> {
        let (task, down) = (&self.task, Bounds::of(-1));
        let (known, mut narrowing) = (HashMap::default(), Assuming::new(&task.exprs, &self.ranges));
        let mut trends = Trends { exprs: &task.exprs, ranges: &self.ranges, variable, known };
        let mut candidate = Candidate {
            variable,
            objections: [None, None],
            effects: Vec::new(),
            draws: Vec::new(),
        };
        for operator in &task.operators {
            if !candidate.allows(false) && !candidate.allows(true) {
                break;
            }
            self.work.spend(12 + operator.effects.len())?;
            for part in task.exprs.conjuncts(operator.condition) {
                let mut trend = trends.of(part);
                if trend != Trend::FLAT
                    && self.only_tops_up(operator, variable, part, &mut narrowing)
                {
                    let trend = std::mem::take(&mut trend);
                    for &(other, _) in operator.effects.iter().filter(|it| it.0 != variable) {
                        let is_more = self.change(operator, other) < Some(0);
                        if !candidate
                            .draws
                            .iter()
                            .any(|it| (it.0, it.1, it.2) == (other, is_more, trend))
                        {
                            candidate.draws.push((
                                other,
                                is_more,
                                trend,
                                Arc::clone(&operator.origin),
                            ));
                        }
                    }
                }
                candidate.welcome(trend, &operator.origin);
            }
            candidate.welcome(trends.of(operator.cost).times(down), &operator.origin);
            for &(written, new) in &operator.effects {
                let trend = trends.of(new);
                if trend != Trend::FLAT
                    && !candidate.effects.iter().any(|it| (it.0, it.1) == (written, trend))
                {
                    candidate.effects.push((written, trend, Arc::clone(&operator.origin)));
                }
            }
        }
        candidate.welcome(trends.of(task.goal), &task.goal_origin);
        candidate.welcome(trends.of(task.last_cost).times(down), &task.goal_origin);
        self.work.spend(24 * trends.known.len())?;
        Ok(candidate)
    }
}
