use crate::{Cost, Error, Heuristic, Problem, Search, Table};

/// A smaller problem that forgets part of another's states, of type `S`.
///
/// Every move of the real problem must be a move here that costs no more, or leave the projection
/// unchanged, and every real goal must project to a goal. Its distances are then lower bounds.
/// Those of several abstractions may be added if no real move has a cost in more than one.
pub trait Abstraction<S>: Problem {
    /// What is left of a real state.
    fn project(&self, state: &S) -> Self::State;
}

/// An [`Abstraction`] with its retrograde [`Table`], which is a [`Heuristic`] for the real problem.
///
/// Give the abstraction an [identity](Problem::identity), and instances share one table, which can
/// be saved.
#[derive(Clone, Debug)]
pub struct PatternDatabase<A: Problem> {
    abstraction: A,
    table: Table<A::State>,
}

impl<A: Problem> PatternDatabase<A> {
    /// Builds the table, or takes it from the search's [`Tables`](crate::Tables).
    ///
    /// # Errors
    /// Those of [`Search::table`].
    pub fn new(abstraction: A, search: &Search) -> Result<Self, Error> {
        Ok(Self { table: search.auxiliary().table(&abstraction)?, abstraction })
    }

    /// The estimate for a state that is projected already.
    #[inline(always)]
    pub fn lookup(&self, projected: &A::State) -> Option<Cost> {
        self.table.distance(&self.abstraction, projected).unwrap_or(Some(0))
    }
}

impl<S, A: Abstraction<S>> Heuristic<S> for PatternDatabase<A> {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Option<Cost> {
        self.lookup(&self.abstraction.project(state))
    }
}
