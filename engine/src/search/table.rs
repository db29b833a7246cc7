//! Building a problem's table, or finding it among the shared ones.

use std::sync::Arc;

use crate::limits::{Memory, Meter, Pending};
use crate::solvers;
use crate::space::{Space, Subject, View, Watcher};
use crate::table::{TableData, Tabled};
use crate::{Cost, Error, Limit, Pace, Problem, Run, Search, Solver, Table};

impl Search {
    /// Builds a problem's table, or takes it from the [`Tables`](crate::Tables). Building stores
    /// every state that can reach a goal or, without [`Reversible`](crate::Reversible), every
    /// reachable state and move.
    ///
    /// # Errors
    /// As [`solve`](Self::solve); [`Error::Stopped`] at a limit; [`Error::NotCovered`] if the
    /// tables come from a file that lacks this one.
    pub fn table<P: Problem>(&self, problem: &P) -> Result<Table<P::State>, Error> {
        self.wait(self.start_table(problem))
    }

    /// As [`table`](Self::table), a step at a time.
    pub fn start_table<'p, P: Problem>(&self, problem: &'p P) -> Run<'p, Table<P::State>> {
        if let Some((strategy, search)) = self.strategy(problem) {
            return strategy.start_table(search);
        }
        let search = self.clone();
        Run::new(async move |pace| {
            search.whole_table(&View::new(problem, search.symmetry), pace).await.map(Table::of)
        })
    }

    fn whole_table<'a>(
        &'a self,
        problem: &'a dyn Tabled,
        pace: &'a Pace,
    ) -> Pending<'a, Arc<TableData>> {
        Box::pin(async move {
            let mut meter = self.meter(Some(pace));
            problem.as_subject().abilities.check_sums()?;
            meter.stats.solver = Solver::Retrograde;
            let table = self.fetch(problem, None, &mut meter).await;
            let whole = table.and_then(|table| match table.horizon {
                None => Ok(table),
                Some(Cost::MAX) => Err(Error::Overflow),
                Some(_) => Err(Limit::Cost.into()),
            });
            Ok(self.conclude(whole, problem.fault(), &mut meter)?.0)
        })
    }

    pub(super) async fn fetch(
        &self,
        problem: &dyn Tabled,
        watcher: Option<Watcher<'_>>,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<TableData>, Error> {
        let build = async |meter: &mut Meter<'_>| self.build(problem, watcher, meter).await;
        let identity = || problem.identity().or_else(|| self.identity.as_deref().map(Into::into));
        let Some((tables, identity)) = self.tables.as_ref().and_then(|t| Some((t, identity()?)))
        else {
            return build(meter).await.map(Arc::new);
        };
        if self.is_auxiliary {
            tables.serve_preparation();
        }
        let table = tables.fetch(&identity, problem, meter, build).await?;
        // Which instance happened to build a shared table must not show in the results.
        meter.replace_stats(table.stats.clone());
        meter.memory = Memory::new(Arc::clone(&meter.memory.budget));
        Ok(table)
    }

    fn build<'a>(
        &'a self,
        problem: &'a dyn Tabled,
        watcher: Option<Watcher<'a>>,
        meter: &'a mut Meter<'_>,
    ) -> Pending<'a, TableData> {
        Box::pin(async move {
            let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
                let entries = solvers::retrograde(space, meter).await?;
                problem.fault().map_or(Ok((std::mem::take(&mut space.registry), entries)), Err)
            };
            let subject = Subject { watcher, ..problem.as_subject() };
            let (registry, entries) = self.on_store(&subject, meter, work).await?;
            Ok(TableData::built(registry, entries, problem.uses_symmetry(), meter.stats()))
        })
    }
}
