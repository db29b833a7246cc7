use std::marker::PhantomData;

use crate::limits::Meter;
use crate::solvers::{self, Labels};
use crate::space::{Space, Subject, View};
use crate::store::{Id, StateRegistry};
use crate::{Cost, Error, Problem, Search, Solver, State, Stats};

/// For every reachable state, its nearest distinct [sources](Problem::source).
///
/// Its methods take the problem that it was made from.
#[derive(Debug)]
pub struct Field<S> {
    registry: StateRegistry,
    state: PhantomData<S>,
    labels: Labels,
    stats: Stats,
}

impl Search {
    /// Finds the `k` nearest distinct sources of every state, in about `k` times the time of one
    /// search however many sources there are. Goals and symmetry play no part.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and [`Error::Stopped`] at a limit.
    pub fn field<P: Problem>(&self, problem: &P, k: u32) -> Result<Field<P::State>, Error> {
        let ((registry, labels), stats) = self.label(&View::new(problem, false).subject(), k)?;
        Ok(Field { registry, state: PhantomData, labels, stats })
    }

    fn label(
        &self,
        subject: &Subject<'_>,
        k: u32,
    ) -> Result<((StateRegistry, Labels), Stats), Error> {
        self.analyse(
            subject,
            Solver::MultiSource,
            async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
                let (labels, _) = solvers::multi_source(space, k, false, meter).await?;
                Ok((std::mem::take(&mut space.registry), labels))
            },
        )
    }
}

impl<S: State> Field<S> {
    /// A state's nearest sources and their distances, nearest first. There are none if it cannot
    /// be reached.
    pub fn nearest<P: Problem<State = S>>(
        &self,
        problem: &P,
        state: &S,
    ) -> impl Iterator<Item = (u32, Cost)> + use<'_, S, P> {
        let id = View::new(problem, false).find(&self.registry, state);
        // Selecting the next each time allocates nothing, and there are few.
        let after = move |last: Option<(Cost, u32)>| {
            let labels = self.labels.of(id?).map(|(_, source, cost)| (cost, source));
            labels.filter(|&label| Some(label) > last).min()
        };
        std::iter::successors(after(None), move |&last| after(Some(last)))
            .map(|(cost, source)| (source, cost))
    }

    /// Every reachable state, with its distance from the nearest source, in no particular order.
    pub fn distances<P: Problem<State = S>>(&self, problem: &P) -> impl Iterator<Item = (S, Cost)> {
        self.within(problem, Cost::MAX)
    }

    /// Those of the [`distances`](Self::distances) that are at most `bound`. It takes a pass over
    /// the whole field, but makes no other state.
    pub fn within<P: Problem<State = S>>(
        &self,
        problem: &P,
        bound: Cost,
    ) -> impl Iterator<Item = (S, Cost)> {
        let mut state = View::new(problem, false).states(self.registry.keys());
        (0..self.registry.bound() as Id).filter_map(move |id| {
            let distance = self.labels.of(id).map(|(_, _, cost)| cost).min()?;
            (distance <= bound).then(|| (state(id), distance))
        })
    }

    /// The states of a shortest path to `state` from one of its nearest sources.
    pub fn path<P: Problem<State = S>>(
        &self,
        problem: &P,
        source: u32,
        state: &S,
    ) -> Option<Vec<S>> {
        let view = View::new(problem, false);
        let (slot, ..) =
            self.labels.of(view.find(&self.registry, state)?).find(|l| l.1 == source)?;
        let ids = self.labels.trace(slot).into_iter();
        Some(ids.map(view.states(self.registry.keys())).collect())
    }

    /// The work that it took.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}
