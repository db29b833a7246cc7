//! Building a problem's table, or finding it among the shared ones.

use crate::limits::{Meter, Pending};
use crate::solvers::{self, Entries};
use crate::space::{Space, Subject, View, Watcher};
use crate::store::StateRegistry;
use crate::{Cost, Error, Limit, Problem, Run, Search, Solver, Table};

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
            let (view, mut meter) = (View::new(problem, search.symmetry), search.meter(Some(pace)));
            view.abilities().check_sums()?;
            meter.stats.solver = Solver::Retrograde;
            let table = search.fetch(view, None, &mut meter).await;
            let whole = table.and_then(|table| match table.horizon() {
                None => Ok(table),
                Some(Cost::MAX) => Err(Error::Overflow),
                Some(_) => Err(Limit::Cost.into()),
            });
            Ok(search.conclude(whole, problem.fault(), &mut meter)?.0)
        })
    }

    pub(super) async fn fetch<P: Problem>(
        &self,
        view: View<'_, P>,
        watcher: Option<Watcher<'_>>,
        meter: &mut Meter<'_>,
    ) -> Result<Table<P::State>, Error> {
        let build = async |meter: &mut Meter<'_>| {
            let (registry, entries) =
                self.build(Subject { watcher, ..view.subject() }, meter).await?;
            Ok(Table::built(registry, entries, view.symmetric, meter.stats()))
        };
        let identity =
            || view.problem.identity().or_else(|| self.identity.as_deref().map(Into::into));
        let Some((tables, identity)) = self.tables.as_ref().and_then(|t| Some((t, identity()?)))
        else {
            return build(meter).await;
        };
        if self.is_auxiliary {
            tables.serve_preparation();
        }
        let table = tables.fetch(&identity, view.problem, meter, build).await?;
        // Which instance happened to build a shared table must not show in the results.
        meter.replace_stats(table.stats().clone());
        Ok(table)
    }

    fn build<'a>(
        &'a self,
        subject: Subject<'a>,
        meter: &'a mut Meter<'_>,
    ) -> Pending<'a, (StateRegistry, Entries)> {
        Box::pin(async move {
            let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
                let entries = solvers::retrograde(space, meter).await?;
                subject.view.fault().map_or(Ok((std::mem::take(&mut space.registry), entries)), Err)
            };
            self.on_store(&subject, meter, work).await
        })
    }
}
