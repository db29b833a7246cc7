//! Retrograde tables: sharing, asking and saving them.

#[cfg(feature = "files")]
mod blocks;
mod cache;
mod entries;
#[cfg(feature = "files")]
mod file;
mod info;
mod line;
mod probe;
#[cfg(feature = "files")]
mod proof;
#[cfg(feature = "files")]
mod section;

pub use cache::Tables;
pub use info::{DepthCount, TableInfo};
pub(crate) use probe::Tabled;

use std::marker::PhantomData;
use std::sync::Arc;

use crate::solvers::Entries;
use crate::space::View;
use crate::store::{Column, Id, StateRegistry};
use crate::{Cost, Dense, Error, Game, Outcome, Problem, State, Stats};

/// Every state's distance to the nearest goal or, in a game, its outcome.
///
/// The table of a [`Reversible`](crate::Reversible) problem covers all states; any other covers
/// those that its starts reach before a goal. Its methods take the problem that it was made from,
/// or one of the same [identity](Problem::identity). Clones share their data.
#[derive(Debug)]
pub struct Table<S>(Arc<TableData>, PhantomData<S>);

impl<S> Clone for Table<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0), PhantomData)
    }
}

/// A [`Table`] without the type of its states.
#[derive(Debug)]
pub(crate) struct TableData {
    body: Body,
    symmetric: bool,
    /// See [`Entries`].
    complete: bool,
    pub horizon: Option<Cost>,
    pub stats: Stats,
}

#[derive(Debug)]
enum Body {
    Built(StateRegistry, Column),
    #[cfg(feature = "files")]
    Saved(Arc<section::Section>),
}

impl<S: State> Table<S> {
    pub(crate) fn of(data: Arc<TableData>) -> Self {
        Self(data, PhantomData)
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
            return Err(no_distances());
        }
        Ok(self.0.distance_of(self.0.entry(problem, state)?))
    }

    /// The outcome of a game from `state`, for the player to move.
    ///
    /// # Errors
    /// [`Error::NotCovered`], or [`Error::Unsupported`] if the problem is not a game.
    #[inline]
    pub fn outcome<P: Problem<State = S>>(&self, problem: &P, state: &S) -> Result<Outcome, Error> {
        self.0.outcome(problem, state)
    }

    /// The work of building it, which is none for a saved table. Without
    /// [`Reversible`](crate::Reversible), `stored` is the number of reachable states.
    pub fn stats(&self) -> &Stats {
        &self.0.stats
    }
}

impl TableData {
    pub fn built(registry: StateRegistry, entries: Entries, symmetric: bool, stats: Stats) -> Self {
        let Entries { column, complete, horizon } = entries;
        Self { body: Body::Built(registry, column), symmetric, complete, horizon, stats }
    }

    #[inline(always)]
    fn distance_of(&self, entry: u64) -> Option<Cost> {
        entry.checked_sub(if self.complete { 1 } else { 2 })
    }

    #[inline]
    fn outcome<P: Problem>(&self, problem: &P, state: &P::State) -> Result<Outcome, Error> {
        match problem.as_game() {
            Some(game) if problem.is_goal(state) => Ok(game.outcome(state)),
            Some(_) => self.entry(problem, state).map(Outcome::decode),
            None => Err(no_outcomes()),
        }
    }

    #[inline(always)]
    fn entry<P: Problem>(&self, problem: &P, state: &P::State) -> Result<u64, Error> {
        // Pattern databases live on this path, where the lookups of several must overlap.
        if let (Body::Built(StateRegistry::Ranks(bound), column), Some(dense)) =
            (&self.body, problem.as_dense())
            && self.complete
            && !View::new(problem, self.symmetric).is_symmetric()
            && let rank = dense.rank(state)
            && rank < *bound as u64
        {
            return Ok(column.get(rank as Id));
        }
        self.any_entry(problem, state)
    }

    #[inline(never)]
    fn any_entry<P: Problem>(&self, problem: &P, state: &P::State) -> Result<u64, Error> {
        let view = View::new(problem, self.symmetric);
        let canonical = view.symmetric.then(|| view.canonical(state));
        let key = canonical.as_ref().unwrap_or(state);
        let entry = match &self.body {
            Body::Built(registry, column) => {
                view.find(registry, key).map_or(0, |id| column.get(id))
            }
            #[cfg(feature = "files")]
            Body::Saved(section) => section.entry(view, key)?,
        };
        if entry == 0 && !self.complete {
            Err(not_covered(&problem.describe(state)))
        } else {
            Ok(entry)
        }
    }
}

#[cold]
fn not_covered(state: &str) -> Error {
    Error::NotCovered(format!("the table does not hold the position {state}"))
}

#[cold]
fn no_distances() -> Error {
    Error::Unsupported("a game's table holds outcomes, not distances".into())
}

#[cold]
fn no_outcomes() -> Error {
    Error::Unsupported("only a game's table holds outcomes".into())
}
