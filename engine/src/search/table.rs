//! Building a problem's table, or finding it among the shared ones.

use crate::limits::Meter;
use crate::space::{View, Watcher};
use crate::{Cost, Error, Limit, Problem, Search, Solver, Table, solvers};

impl Search {
    /// Builds a problem's table, or takes it from the [`Tables`](crate::Tables). Building stores every state that
    /// can reach a goal or, without [`Reversible`](crate::Reversible), every reachable state and
    /// move.
    ///
    /// # Errors
    /// As [`solve`](Self::solve); [`Error::Stopped`] at a limit; [`Error::NotCovered`] if the
    /// tables come from a file that lacks this one.
    pub fn table<P: Problem>(&self, problem: &P) -> Result<Table<P::State>, Error> {
        if let Some((derivation, search)) = self.derivation(problem) {
            return derivation.table(&search);
        }
        let (table, _) = self.metered(problem, Solver::Retrograde, |meter| {
            let table = self.fetch(View::new(problem, self.symmetry), None, meter)?;
            match table.horizon() {
                None => Ok(table),
                Some(Cost::MAX) => Err(Error::Overflow),
                Some(_) => Err(Limit::Cost.into()),
            }
        })?;
        Ok(table)
    }

    pub(crate) fn fetch<'p, P: Problem>(
        &'p self,
        view: View<'p, P>,
        watcher: Option<Watcher<'p, P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<Table<P::State>, Error> {
        let mut build = |meter: &mut Meter<'_>| {
            self.on_store(view, meter, &mut |space, meter| {
                space.watch(view, watcher);
                let entries = solvers::retrograde(space, meter)?;
                view.problem.fault().map_or(Ok(()), Err)?;
                let registry = std::mem::take(&mut space.registry);
                Ok(Table::built(registry, entries, view.symmetric, meter.stats()))
            })
        };
        let identity =
            || view.problem.identity().or_else(|| self.identity.as_deref().map(Into::into));
        let Some((tables, identity)) = self.tables.as_ref().and_then(|t| Some((t, identity()?)))
        else {
            return build(meter);
        };
        if self.is_auxiliary {
            tables.serve_preparation();
        }
        let table = tables.fetch(&identity, view.problem, meter, &mut build)?;
        // Which instance happened to build a shared table must not show in the results.
        meter.stats = table.stats().clone();
        Ok(table)
    }
}
