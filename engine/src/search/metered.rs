//! What every search runs within: a meter for its limits, and a store.

use crate::limits::{Meter, Running};
use crate::space::{Abilities, Space, View};
use crate::{Error, Problem, Search, Solver, Stats, Store};

type Work<'a, 'p, T> = &'a mut dyn FnMut(&mut Space<'p>, &mut Meter<'_>) -> Result<T, Error>;

impl Search {
    /// Runs one piece of work under the limits, and lets the problem's fault override its result.
    pub(crate) fn metered<'a, P: Problem, T>(
        &'a self,
        problem: &P,
        solver: Solver,
        work: impl FnOnce(&mut Meter<'a>) -> Result<T, Error>,
    ) -> Result<(T, Stats), Error> {
        if problem.as_scoring().is_some() {
            refuse_scores(solver)?;
        }
        let mut meter = self.meter();
        let _running = Running::enter(&meter.memory.budget);
        meter.stats.solver = solver;
        let result = work(&mut meter);
        self.log_work(&meter);
        match problem.fault().map_or(result, Err) {
            Ok(value) => Ok((value, meter.stats())),
            Err(error) => Err(meter.explain(error)),
        }
    }

    /// Runs `work` on the store that was chosen. It may be run twice: see [`Store::plan`].
    pub(crate) fn on_store<'p, P: Problem, T>(
        &'p self,
        view: View<'p, P>,
        meter: &mut Meter<'_>,
        work: Work<'_, 'p, T>,
    ) -> Result<T, Error> {
        let abilities = view.abilities();
        let bits = bits_per_rank(meter.stats.solver, &abilities);
        let portable = self.saves_tables() && meter.stats.solver == Solver::Retrograde;
        let plan = self.store.plan(
            &abilities,
            (bits, meter.state_limit),
            portable,
            &meter.memory.budget,
        )?;
        let mut attempt = |store: Store, meter: &mut Meter<'_>| {
            meter.stats.store = Some(store);
            work(&mut Space::new(view, store, &self.pool), meter)
        };
        let first = plan
            .first
            .and_then(|(store, states)| meter.attempt(states, |meter| attempt(store, meter)));
        first.unwrap_or_else(|| attempt(plan.store, meter))
    }
}

/// Keeps the analyses that add up costs from a problem whose moves carry gains instead.
fn refuse_scores(solver: Solver) -> Result<(), Error> {
    let reason = "tables, distances and counts of best solutions are about least costs, but this \
                  problem has scores";
    let is_fit = solver.takes_scores() || matches!(solver, Solver::Auto | Solver::Bfs);
    if is_fit { Ok(()) } else { Err(Error::Unsupported(reason.to_owned())) }
}

/// About what a solver's columns take on the dense store.
fn bits_per_rank(solver: Solver, abilities: &Abilities) -> u64 {
    match solver {
        Solver::Bfs => 3,
        Solver::Retrograde if abilities.reversible => 18,
        Solver::MultiSource | Solver::Bidirectional => 98,
        Solver::Pareto | Solver::Dynamic | Solver::Beam | Solver::DepthFirst => 98,
        _ if abilities.scored => 98,
        _ => 49,
    }
}
