//! What a bag of operators makes of each variable, and so of expressions.

use std::collections::BTreeMap;

use statewave_task::{Bounds, Expr, Exprs, Form, Operator, Task, Var, gcd, sort};

use super::bag::{GREATEST, Row};
use crate::restate::draft::Draft;
use crate::restate::ranges::sides;
use crate::work::Derived;

/// Operators, each with a number.
pub(super) type Terms = Vec<(usize, i64)>;

/// How the operators change one variable.
enum Behaviour {
    /// They add their numbers.
    Added(Terms),
    /// They add them, modulo the count of its values.
    Turned(Terms, i64),
    /// They write them. If `true`, each rules out all the others; if not, all write the same.
    Written(Terms, bool),
}

/// A truth about one variable that is written.
pub(super) struct Switch {
    pub holds_at_start: bool,
    /// The operators that turn it round, for good.
    pub turners: Vec<usize>,
}

/// The effects of a task's moves, if the order of those makes no difference to the result.
pub(super) struct Changes {
    kinds: Vec<Behaviour>,
    start: Vec<i64>,
}

impl Changes {
    /// The task's moves must come first among its operators.
    pub fn new(draft: &mut Draft<'_, '_>) -> Derived<Option<Self>> {
        let [start] = &draft.task.starts[..] else { return Ok(None) };
        let mut writers = vec![Vec::new(); start.len()];
        for (at, operator) in draft.moves().enumerate() {
            operator.effects.iter().for_each(|&(variable, new)| writers[variable].push((at, new)));
        }
        draft.work.spend(writers.iter().map(|own| 1 + 16 * own.len()).sum())?;
        let kinds = writers.iter().enumerate().map(|(variable, own)| kind(draft, variable, own));
        Ok(kinds.collect::<Option<_>>().map(|kinds| Self { kinds, start: start.clone() }))
    }

    pub fn switch(&self, exprs: &Exprs, truth: Expr) -> Option<Switch> {
        let variable = exprs.only_variable(truth)?;
        let Behaviour::Written(writers, _) = &self.kinds[variable] else { return None };
        let holds = |number: i64| exprs.value_at(truth, number) != 0;
        let holds_at_start = holds(self.start[variable]);
        let turners = writers.iter().filter(|it| holds(it.1) != holds_at_start).map(|it| it.0);
        Some(Switch { holds_at_start, turners: turners.collect() })
    }

    /// An expression as its value at the start and what each operator adds, if that is all there is to it.
    pub fn counted(&self, exprs: &Exprs, expr: Expr) -> Option<(i64, Terms)> {
        let is_modest = |expr| Bounds::new(-GREATEST, GREATEST).covers(exprs.bounds(expr));
        let mut changes = BTreeMap::<_, i64>::new();
        for (term, factor) in exprs.as_sum(expr).terms {
            let variable = exprs.only_variable(term).filter(|_| is_modest(term))?;
            let value = |number: i64| exprs.value_at(term, number);
            let own: Terms = match &self.kinds[variable] {
                Behaviour::Added(writers) if exprs.as_variable(term).is_some() => writers.clone(),
                Behaviour::Written(writers, true) => {
                    let old = value(self.start[variable]);
                    writers.iter().map(|&(at, number)| (at, value(number) - old)).collect()
                }
                _ => return None,
            };
            for (at, change) in own {
                let total = changes.entry(at).or_default();
                *total = change.saturating_mul(factor).saturating_add(*total);
                (total.unsigned_abs() < GREATEST as u64).then_some(())?;
            }
        }
        let changes = changes.into_iter().filter(|it| it.1 != 0).collect();
        is_modest(expr).then(|| (exprs.value(expr, &|it| self.start[it]), changes))
    }

    /// Whether a truth that holds at both ends of a path holds all along it.
    pub fn is_one_way(&self, exprs: &Exprs, truth: Expr) -> bool {
        let counted = self.counted(exprs, sides(exprs, truth).0);
        counted.is_some_and(|(_, terms)| terms.iter().all(|it| (it.1 > 0) == (terms[0].1 > 0)))
    }

    /// The rows that a bag meets just if a truth holds after it.
    pub fn rows(&self, task: &Task, truth: Expr) -> Option<Vec<Row>> {
        self.row(&task.exprs, truth).map(|row| vec![row]).or_else(|| self.supports(task, truth))
    }

    /// For a truth about two variables that are written once: each value of one needs one of those
    /// of the other that go with it.
    fn supports(&self, task: &Task, truth: Expr) -> Option<Vec<Row>> {
        let [a, b] = task.exprs.reads([truth])[..] else { return None };
        let [Behaviour::Written(own, true), Behaviour::Written(other, true)] =
            [a, b].map(|it| &self.kinds[it])
        else {
            return None;
        };
        let mut numbers: Vec<_> = own.iter().map(|it| it.1).chain([self.start[a]]).collect();
        sort(&mut numbers);
        numbers.dedup();
        let row = |number: i64| {
            let fits =
                |theirs: i64| task.exprs.value(truth, &|it| if it == a { number } else { theirs });
            let (is_start, fits_start) = (i64::from(number == self.start[a]), fits(self.start[b]));
            let mut terms = BTreeMap::<_, i64>::new();
            other.iter().for_each(|it| *terms.entry(it.0).or_default() += fits(it.1) - fits_start);
            own.iter().for_each(|it| {
                *terms.entry(it.0).or_default() -= i64::from(it.1 == number) - is_start
            });
            Row::new(
                terms.into_iter().filter(|it| it.1 != 0).collect(),
                Bounds::at_least(is_start - fits_start),
            )
        };
        Some(numbers.into_iter().map(row).collect())
    }

    fn row(&self, exprs: &Exprs, truth: Expr) -> Option<Row> {
        if let Some(variable) = exprs.only_variable(truth)
            && let Behaviour::Turned(terms, modulus) = &self.kinds[variable]
        {
            let mut wanted = (0..*modulus).filter(|&number| exprs.value_at(truth, number) != 0);
            let only = wanted.next().filter(|_| wanted.next().is_none())?;
            let bounds = Bounds::of((only - self.start[variable]).rem_euclid(*modulus));
            return Some(Row { terms: terms.clone(), bounds, modulus: Some(*modulus) });
        }
        let (number, bounds) = exprs.as_within(truth);
        if let Some((start, terms)) = self.counted(exprs, number) {
            return Some(Row::new(terms, bounds.solved(1, start)));
        }
        let options = if let Form::Any(parts) = &exprs[truth] { &parts[..] } else { &[truth] };
        if let Some(counted) =
            options.iter().map(|&it| self.counted(exprs, it)).collect::<Option<Vec<_>>>()
        {
            let (holding, mut terms) =
                (counted.iter().map(|it| it.0).sum::<i64>(), BTreeMap::new());
            counted
                .iter()
                .flat_map(|it| &it.1)
                .for_each(|it| *terms.entry(it.0).or_default() += it.1);
            let terms = terms.into_iter().filter(|it| it.1 != 0).collect();
            return Some(Row::new(terms, Bounds::at_least(1 - holding)));
        }
        let switches =
            options.iter().map(|&it| self.switch(exprs, it)).collect::<Option<Vec<_>>>()?;
        let mut turners: Vec<_> = switches.iter().flat_map(|it| &it.turners).copied().collect();
        turners.sort_unstable();
        turners.dedup();
        match switches.iter().any(|it| it.holds_at_start) {
            true => (options.len() == 1).then(|| Row::counting(turners, Bounds::at_most(0))),
            false => Some(Row::counting(turners, Bounds::at_least(1))),
        }
    }

    /// False if a truth holds after no bag that has at most so many of each operator, and at most one
    /// operator of each clique.
    pub fn may_hold(&self, exprs: &Exprs, truth: Expr, most: &[i64], cliques: &[usize]) -> bool {
        let (parts, mut most) = (exprs.conjuncts(truth), most.to_vec());
        let switches = parts.iter().filter_map(|&part| self.switch(exprs, part));
        switches
            .filter(|it| it.holds_at_start)
            .flat_map(|it| it.turners)
            .for_each(|at| most[at] = 0);
        parts.iter().all(|&part| {
            if let Form::Any(options) = &exprs[part] {
                return options.iter().any(|&it| self.may_hold(exprs, it, &most, cliques));
            }
            let (number, bounds) = exprs.as_within(part);
            let Some((start, terms)) = self.counted(exprs, number) else { return true };
            let furthest = |sign: i64| {
                let mut best = vec![0; cliques.len()];
                for &(at, factor) in &terms {
                    best[cliques[at]] =
                        best[cliques[at]].max((factor * sign).saturating_mul(most[at]));
                }
                best.into_iter().fold(0, i64::saturating_add)
            };
            let reach =
                Bounds::new(start.saturating_sub(furthest(-1)), start.saturating_add(furthest(1)));
            !bounds.meet(reach).is_empty()
        })
    }

    /// The count beyond which an operator only repeats what fewer of it do, if there is one.
    pub fn most_of_use(&self, operator: &Operator) -> Option<i64> {
        let (mut period, mut writes) = (1, false);
        for &(variable, _) in &operator.effects {
            match self.kinds[variable] {
                Behaviour::Added(_) => return None,
                Behaviour::Turned(_, own) => {
                    period = (period / gcd(period, own) as i64).checked_mul(own)?
                }
                Behaviour::Written(..) => writes = true,
            }
        }
        Some(period - 1 + i64::from(writes))
    }
}

fn kind(draft: &Draft<'_, '_>, variable: Var, writers: &[(usize, Expr)]) -> Option<Behaviour> {
    let (exprs, operators) = (&draft.task.exprs, &draft.task.operators);
    let each = |number: &dyn Fn(&Operator, Expr) -> Option<i64>| -> Option<Terms> {
        writers.iter().map(|&(at, new)| Some((at, number(&operators[at], new)?))).collect()
    };
    if let Some(written) = each(&|_, new| exprs.as_constant(new)) {
        let mut numbers: Vec<_> = written.iter().map(|it| it.1).collect();
        sort(&mut numbers);
        numbers.dedup();
        let is_exclusive = written.iter().all(|&(at, _)| {
            let mut parts = exprs.conjuncts(operators[at].condition);
            parts.retain(|&part| exprs.only_variable(part) == Some(variable));
            numbers.iter().all(|&number| parts.iter().any(|&it| exprs.value_at(it, number) == 0))
        });
        if is_exclusive || numbers.len() == 1 {
            return Some(Behaviour::Written(written, is_exclusive));
        }
    }
    let turned = || each(&|operator, _| draft.turn(operator, variable));
    let added = each(&|operator, _| draft.change(operator, variable)).map(Behaviour::Added);
    added.or_else(|| Some(Behaviour::Turned(turned()?, draft.places(variable) as i64)))
}
