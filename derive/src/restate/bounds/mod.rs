//! Lower bounds on the cost of the rest of a path. Gains are negative costs, so they bound scores too.
//!
//! | Module | Relaxes the task by |
//! |---|---|
//! | [`prices`] | Keeping one variable's graph, and putting a price on each resource in place of its limit |
//! | [`economy`] | Letting every operator apply at once, each paying from its own copy of the stocks |
//! | [`prizes`] | Taking every prize as if it were the next |
//! | [`tour`] | Joining the things that must be fetched by a spanning tree |
//!
//! None is used while some operator can fail, since a bound could prune the state where it does.

mod economy;
mod prices;
mod prizes;
mod relaxation;
mod tour;

use statewave_task::{State, Var};

use super::dominance::Resource;
use super::draft::{Draft, Pass};
use super::machine::Machine;
use crate::work::Derived;

pub(super) trait Bound: Send + Sync {
    /// No path from the state costs less, with its last cost. `None` if there is no path.
    fn at(&self, state: &State) -> Option<i64>;
}

impl Draft<'_, '_> {
    pub fn find_bounds(
        &mut self,
        machine: &Machine,
        walkers: &[Var],
        resources: &[Resource],
    ) -> Derived<Vec<Box<dyn Bound>>> {
        let findings = self.findings.len();
        let mut bounds: Vec<Box<dyn Bound>> = Vec::new();
        bounds.extend(self.economy(machine, resources)?.map(|it| Box::new(it) as _));
        bounds.extend(self.prices(machine, !resources.is_empty())?.map(|it| Box::new(it) as _));
        bounds.extend(self.prizes(machine, walkers, resources)?.map(|it| Box::new(it) as _));
        bounds.extend(self.tours(machine, walkers)?.map(|it| Box::new(it) as _));
        if let Some(failing) =
            self.task.operators.iter().find(|it| it.fails).filter(|_| !bounds.is_empty())
        {
            let origin = failing.origin.clone();
            self.findings.truncate(findings);
            let text = format!("`{}` may leave a domain or meet another error", origin.name);
            self.stopped(Pass::Bounds, text, &origin);
            bounds.clear();
        }
        Ok(bounds)
    }
}

/// A wide number as the nearest that is safe to add to others.
fn narrowed(number: i128) -> i64 {
    number.clamp(-(1 << 62), 1 << 62) as i64
}
