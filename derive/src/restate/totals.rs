//! Bounds on totals to which each of some things adds at most once, such as the time of the jobs done.
//!
//! Intervals cannot see that such a total stays in its domain. A *ticket* is a fact that no operator
//! brings about, and an operator uses it up if it needs it and changes its variable.

use foldhash::{HashMap, HashSet};
use statewave_task::{Bounds, Var};

use super::draft::Draft;
use super::ranges::Assuming;
use crate::work::Derived;

type Fact = (Var, i64);

impl Draft<'_, '_> {
    /// Drops the errors that would take more than the tickets allow.
    pub fn limit_totals(&mut self) -> Derived<()> {
        let failing = self.task.operators.iter().filter(|it| it.fails).map(|it| it.condition);
        let mut totals = self.task.exprs.reads(failing);
        totals.retain(|&variable| self.ranges[variable].count() > 2);
        if totals.is_empty() {
            return Ok(());
        }
        let effects = self.moves().flat_map(|it| &it.effects);
        let written: HashSet<_> =
            effects.map(|&(it, new)| (it, self.task.exprs.as_constant(new))).collect();
        // For each total, the most that each ticket takes from it and adds to it.
        let mut shares: HashMap<_, HashMap<Fact, Bounds>> =
            totals.iter().map(|&it| (it, HashMap::default())).collect();
        let mut is_unlimited = HashSet::default();
        for at in 0..self.task.operators.len() {
            let operator = &self.task.operators[at];
            let is_ticket = |&(it, number): &Fact| {
                operator.effect(it).is_some()
                    && [None, Some(number)].iter().all(|&new| !written.contains(&(it, new)))
            };
            let ticket = self.facts(operator.condition).into_iter().find(is_ticket);
            for &(variable, new) in &operator.effects {
                let Some(shares) = shares.get_mut(&variable) else { continue };
                let change = self.task.exprs.difference(new, self.task.exprs.variable(variable));
                let change = self.task.exprs.range(change, &self.ranges).hull(Bounds::of(0));
                match ticket {
                    Some(ticket) => {
                        _ = shares
                            .entry(ticket)
                            .and_modify(|it| *it = it.hull(change))
                            .or_insert(change)
                    }
                    None => {
                        is_unlimited.extend((change.least < 0).then_some((variable, -1)));
                        is_unlimited.extend((change.most > 0).then_some((variable, 1)));
                    }
                }
            }
            self.spend(32)?;
        }
        let (task, mut kept) = (&self.task, Vec::new());
        let mut narrowing = Assuming::new(&task.exprs, &self.ranges);
        for operator in &task.operators {
            let reads =
                if operator.fails { task.exprs.reads([operator.condition]) } else { Vec::new() };
            let unused = if operator.fails { self.facts(operator.condition) } else { Vec::new() };
            for (&variable, shares) in reads.iter().filter_map(|it| shares.get_key_value(it)) {
                self.work.spend(shares.len() * (1 + unused.len() / 8) + task.starts.len())?;
                let end = |sign: i64| {
                    let used = shares.iter().filter(|it| !unused.contains(it.0));
                    let used = used
                        .map(|(_, it)| if sign > 0 { it.most } else { it.least.saturating_neg() });
                    let first =
                        task.starts.iter().map(|start| start[variable] * sign).max().unwrap_or(0);
                    if is_unlimited.contains(&(variable, sign)) {
                        i64::MAX
                    } else {
                        used.fold(first, i64::saturating_add)
                    }
                };
                narrowing.ranges[variable] =
                    self.ranges[variable].meet(Bounds::new(-end(-1), end(1)));
            }
            kept.push(!operator.fails || narrowing.under(operator.condition, |_| ()).is_some());
            reads.into_iter().for_each(|it| narrowing.ranges[it] = self.ranges[it]);
        }
        let mut kept = kept.into_iter();
        self.task.operators.retain(|_| kept.next() == Some(true));
        Ok(())
    }
}
