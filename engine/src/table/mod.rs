//! Retrograde tables: sharing, asking and saving them.

#[cfg(feature = "files")]
mod blocks;
mod cache;
mod entries;
#[cfg(feature = "files")]
mod file;
mod info;
mod line;
#[cfg(feature = "files")]
mod proof;
#[cfg(feature = "files")]
mod section;

pub use cache::Tables;
pub use info::{DepthCount, TableInfo};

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
    Built(StateRegistry, Column),
    #[cfg(feature = "files")]
    Saved(Arc<section::Section>),
}

impl<S: State> Table<S> {
    fn new(data: Data) -> Self {
        Self(Arc::new(data), PhantomData)
    }

    pub(crate) fn built(
        registry: StateRegistry,
        entries: Entries,
        symmetric: bool,
        stats: Stats,
    ) -> Self {
        let Entries { column, complete, horizon } = entries;
        Self::new(Data { body: Body::Built(registry, column), symmetric, complete, horizon, stats })
    }

    /// See [`Entries`].
    pub(crate) fn horizon(&self) -> Option<Cost> {
        self.0.horizon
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
        if let (Body::Built(StateRegistry::Ranks(bound), column), Some(dense)) =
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
