use super::{Batch, Id, Interner};
use crate::space::View;
use crate::{Dense, Problem, State};

/// The correspondence between states and ids. It borrows no problem, so it can outlive a search.
#[derive(Debug)]
pub(crate) enum Keys<S> {
    /// Ids are ranks, below this bound.
    Ranks(usize),
    Interned(Interner<S>),
}

impl<S: State> Keys<S> {
    /// A number above every id so far.
    #[inline]
    pub fn bound(&self) -> usize {
        match self {
            Self::Ranks(bound) => *bound,
            Self::Interned(interner) => interner.len(),
        }
    }

    /// The state of an id, put into `scratch` unless the store has it as it is.
    #[inline(always)]
    pub fn state<'a, P: Problem<State = S>>(
        &'a self,
        view: View<'_, P>,
        id: Id,
        scratch: &'a mut Option<S>,
    ) -> &'a S {
        match (self, view.problem.as_dense()) {
            (Self::Interned(interner), _) => interner.state(view, id, scratch),
            (Self::Ranks(_), Some(dense)) => scratch.insert(dense.unrank(id.into())),
            (Self::Ranks(_), None) => unreachable!("only a dense problem is given ranks for ids"),
        }
    }

    /// The id of a canonical state, if it has one.
    #[inline]
    pub fn find<P: Problem<State = S>>(&self, view: View<'_, P>, state: &S) -> Option<Id> {
        match self {
            Self::Ranks(bound) => {
                let rank = view.problem.as_dense()?.rank(state);
                (rank < *bound as u64).then_some(rank as Id)
            }
            Self::Interned(interner) => {
                let mut batch = Batch::default();
                batch.look_up(interner, view, &mut state.clone()).ok()?;
                interner.find(&batch, 0)
            }
        }
    }
}
