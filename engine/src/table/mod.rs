//! Retrograde tables: building, sharing, asking and saving them.

#[cfg(feature = "files")]
mod blocks;
mod entries;
#[cfg(feature = "files")]
mod file;
mod info;
mod line;
mod pattern;
#[cfg(feature = "files")]
mod section;
mod shelf;

pub use info::{DepthCount, TableInfo};
pub use pattern::{Abstraction, PatternDatabase};
pub use shelf::Tables;

use std::marker::PhantomData;
use std::sync::Arc;

use crate::limits::Meter;
use crate::solvers::{self, Entries};
use crate::space::{View, Watcher};
use crate::store::{Column, Id, Registry};
use crate::{Cost, Dense, Error, Game, Limit, Outcome, Problem, Search, Solver, State, Stats};

/// Every state's distance to the nearest goal or, in a game, its outcome.
///
/// The table of a [`Reversible`](crate::Reversible) problem covers all states; any other covers
/// those that its starts reach before a goal. Its methods take the problem that it was made from,
/// or one of the same [identity](Problem::identity). Clones share their data.
#[derive(Debug)]
pub struct Table<S>(Arc<Data>, PhantomData<S>);

impl<S> Clone for Table<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0), PhantomData)
    }
}

#[derive(Debug)]
struct Data {
    body: Body,
    symmetric: bool,
    /// See [`Entries`].
    complete: bool,
    horizon: Option<Cost>,
    stats: Stats,
}

#[derive(Debug)]
enum Body {
    Built(Registry, Column),
    #[cfg(feature = "files")]
    Saved(Arc<section::Section>),
}

impl Search {
    /// Builds a problem's table, or takes it from the [`Tables`]. Building stores every state that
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
            match table.0.horizon {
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
                let Entries { column, complete, horizon } = solvers::retrograde(space, meter)?;
                view.problem.fault().map_or(Ok(()), Err)?;
                let body = Body::Built(std::mem::take(&mut space.registry), column);
                let (symmetric, stats) = (view.symmetric, meter.stats());
                Ok(Table::new(Data { body, symmetric, complete, horizon, stats }))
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

impl<S: State> Table<S> {
    fn new(data: Data) -> Self {
        Self(Arc::new(data), PhantomData)
    }

    /// The least cost from `state` to a goal, or `None` if none can be reached.
    ///
    /// # Errors
    /// [`Error::NotCovered`], or [`Error::Unsupported`] for a game.
    #[inline(always)]
    pub fn distance<P: Problem<State = S>>(
        &self,
        problem: &P,
        state: &S,
    ) -> Result<Option<Cost>, Error> {
        if problem.as_game().is_some() {
            return Err(Error::Unsupported("a game's table holds outcomes, not distances".into()));
        }
        Ok(self.entry(problem, state)?.checked_sub(if self.0.complete { 1 } else { 2 }))
    }

    /// The outcome of a game from `state`, for the player to move.
    ///
    /// # Errors
    /// [`Error::NotCovered`], or [`Error::Unsupported`] if the problem is not a game.
    #[inline]
    pub fn outcome<P: Problem<State = S>>(&self, problem: &P, state: &S) -> Result<Outcome, Error> {
        match problem.as_game() {
            Some(game) if problem.is_goal(state) => Ok(game.outcome(state)),
            Some(_) => self.entry(problem, state).map(Outcome::decode),
            None => Err(Error::Unsupported("only a game's table holds outcomes".into())),
        }
    }

    /// The work of building it, which is none for a saved table. Without
    /// [`Reversible`](crate::Reversible), `stored` is the number of reachable states.
    pub fn stats(&self) -> &Stats {
        &self.0.stats
    }

    #[inline(always)]
    fn entry<P: Problem<State = S>>(&self, problem: &P, state: &S) -> Result<u64, Error> {
        // Pattern databases live on this path, where the lookups of several must overlap.
        if let (Body::Built(Registry::Ranks(bound), column), Some(dense)) =
            (&self.0.body, problem.as_dense())
            && self.0.complete
            && !View::new(problem, self.0.symmetric).is_symmetric()
            && let rank = dense.rank(state)
            && rank < *bound as u64
        {
            return Ok(column.get(rank as Id));
        }
        self.any_entry(problem, state)
    }

    #[inline(never)]
    fn any_entry<P: Problem<State = S>>(&self, problem: &P, state: &S) -> Result<u64, Error> {
        let view = View::new(problem, self.0.symmetric);
        let canonical = view.symmetric.then(|| view.canonical(state));
        let key = canonical.as_ref().unwrap_or(state);
        let entry = match &self.0.body {
            Body::Built(registry, column) => {
                view.find(registry, key).map_or(0, |id| column.get(id))
            }
            #[cfg(feature = "files")]
            Body::Saved(section) => section.entry(view, key)?,
        };
        if entry == 0 && !self.0.complete { Err(not_covered(problem, state)) } else { Ok(entry) }
    }
}

#[cold]
fn not_covered<P: Problem>(problem: &P, state: &P::State) -> Error {
    Error::NotCovered(format!("the table does not hold the position {}", problem.describe(state)))
}
