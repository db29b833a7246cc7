//! What every search runs within: a meter for its limits, a store, and a loop that steps it.

use std::time::Duration;

use super::auto::{self, Stores};
use crate::limits::Meter;
use crate::space::{Space, Subject};
use crate::{Cost, Error, Pace, Problem, Run, Search, Solver, Stats};

/// How often a search that is waited for tells its progress.
const REPORTS: Duration = Duration::from_millis(100);

impl Search {
    /// Does all of a run, and tells whoever asked for its [progress](Self::on_progress).
    ///
    /// # Errors
    /// The run's.
    pub fn wait<T>(&self, mut run: Run<'_, T>) -> Result<T, Error> {
        while let Some(report) = &self.progress
            && !run.step_for(REPORTS)
        {
            report(&run.progress());
        }
        run.finish()
    }

    /// The meter for one search under these limits. Without a pace it never pauses.
    pub(crate) fn meter<'a>(&self, pace: Option<&'a Pace>) -> Meter<'a> {
        let mut meter = Meter::new(self.budget(), pace);
        meter.state_limit = self.states.unwrap_or(u64::MAX);
        meter.cost_limit = self.cost.unwrap_or(Cost::MAX);
        meter.cache_limit = self.remembered;
        meter
    }

    /// Ends a search. A fault of the problem overrides its result.
    pub(crate) fn conclude<T>(
        &self,
        result: Result<T, Error>,
        fault: Option<Error>,
        meter: &mut Meter<'_>,
    ) -> Result<(T, Stats), Error> {
        let stats = meter.publish();
        self.log_work(&stats);
        match fault.map_or(result, Err) {
            Ok(value) => Ok((value, stats)),
            Err(error) => Err(meter.explain(error)),
        }
    }

    /// Does work that needs no store under the limits, in one piece.
    pub(crate) fn metered<P: Problem, T>(
        &self,
        problem: &P,
        solver: Solver,
        work: impl FnOnce(&mut Meter<'_>) -> Result<T, Error>,
    ) -> Result<(T, Stats), Error> {
        let mut meter = self.meter(None);
        meter.stats.solver = solver;
        let result = work(&mut meter);
        self.conclude(result, problem.fault(), &mut meter)
    }

    /// Does work on a store under the limits, and waits for it.
    pub(crate) fn analyse<T>(
        &self,
        subject: &Subject<'_>,
        solver: Solver,
        work: impl AsyncFnMut(&mut Space<'_>, &mut Meter<'_>) -> Result<T, Error>,
    ) -> Result<(T, Stats), Error> {
        if solver != Solver::Bfs {
            subject.abilities.check_sums()?;
        }
        self.wait(Run::new(async |pace| {
            let mut meter = self.meter(Some(pace));
            meter.stats.solver = solver;
            let result = self.on_store(subject, &mut meter, work).await;
            self.conclude(result, subject.view.fault(), &mut meter)
        }))
    }

    /// Runs `work` on the store for the meter's solver. It may be run twice: see [`Stores`].
    pub(crate) async fn on_store<T>(
        &self,
        subject: &Subject<'_>,
        meter: &mut Meter<'_>,
        mut work: impl AsyncFnMut(&mut Space<'_>, &mut Meter<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let solver = meter.stats.solver;
        let needs = (meter.state_limit, self.saves_tables() && solver == Solver::Retrograde);
        let Stores { mut first, store } =
            auto::stores((solver, self.store), &subject.abilities, needs, &meter.memory.budget)?;
        loop {
            let (store, states) = first.take().unwrap_or((store, u64::MAX));
            meter.stats.store = Some(store);
            let attempt = async |meter: &mut Meter<'_>| {
                work(&mut Space::new(subject, store, &self.pool), meter).await
            };
            if let Some(result) = meter.attempt(states, Cost::MAX, attempt).await {
                return result;
            }
        }
    }
}
