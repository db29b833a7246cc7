//! A model with derived abilities.

use std::ops::RangeInclusive;

use statewave::{Cost, Dense, Error, Heuristic, Moves, Packed, Problem, Reversible, Symmetry};
use statewave_task::State;

use super::backward::Backward;
use super::estimate::Estimator;
use crate::model::{Model, Move};

#[derive(Clone, Copy)]
pub(super) struct Equipped<'a> {
    pub model: &'a Model,
    pub backward: Option<&'a Backward>,
    pub is_undoable: bool,
    pub estimator: Option<&'a Estimator>,
    /// Whether the estimate is at least the author's.
    pub heeds_author: bool,
}

impl<'a> Equipped<'a> {
    /// With nothing derived. Searching this and not the model itself spares a second copy of the
    /// engine's loops.
    pub fn bare(model: &'a Model) -> Self {
        Self { model, backward: None, is_undoable: false, estimator: None, heeds_author: true }
    }

    pub fn reversible(model: &'a Model, backward: &'a Backward) -> Self {
        let is_undoable = backward.is_undoable;
        Self { backward: Some(backward), is_undoable, heeds_author: false, ..Self::bare(model) }
    }

    pub fn informed(model: &'a Model, estimator: &'a Estimator) -> Self {
        Self { estimator: Some(estimator), ..Self::bare(model) }
    }
}

impl Problem for Equipped<'_> {
    type State = State;
    type Move = Move;

    fn starts(&self) -> impl IntoIterator<Item = State> {
        self.model.starts()
    }

    #[inline]
    fn is_goal(&self, state: &State) -> bool {
        self.model.is_goal(state)
    }

    #[inline(always)]
    fn successors(&self, state: &State, out: &mut impl Moves<State, Move>) {
        self.model.successors(state, out);
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.model.costs()
    }

    fn is_undoable(&self) -> bool {
        self.is_undoable
    }

    fn label(&self, from: &State, mv: &Move) -> String {
        self.model.label(from, mv)
    }

    fn describe(&self, state: &State) -> String {
        self.model.describe(state)
    }

    fn fault(&self) -> Option<Error> {
        self.model.fault()
    }

    #[inline(always)]
    fn as_dense(&self) -> Option<impl Dense<State>> {
        self.model.as_dense()
    }

    #[inline(always)]
    fn as_packed(&self) -> Option<impl Packed<State>> {
        self.model.as_packed()
    }

    #[inline(always)]
    fn as_symmetry(&self) -> Option<impl Symmetry<State>> {
        self.model.as_symmetry()
    }

    #[inline(always)]
    fn as_reversible(&self) -> Option<impl Reversible<State>> {
        self.backward.map(|backward| Reversed(self.model, backward))
    }

    #[inline(always)]
    fn as_heuristic(&self) -> Option<impl Heuristic<State>> {
        let has_authors = self.heeds_author && self.model.as_heuristic().is_some();
        (has_authors || self.estimator.is_some()).then_some(self)
    }
}

impl Heuristic<State> for Equipped<'_> {
    fn estimate(&self, state: &State) -> Option<Cost> {
        let derived = self.estimator.map_or(Some(0), |own| own.estimate(|at| state.word(at)))?;
        match self.model.as_heuristic().filter(|_| self.heeds_author) {
            Some(authors) => Some(derived.max(authors.estimate(state)?)),
            None => Some(derived),
        }
    }
}

struct Reversed<'a>(&'a Model, &'a Backward);

impl Reversible<State> for Reversed<'_> {
    fn goals(&self) -> impl IntoIterator<Item = State> {
        self.1.goals.iter().cloned()
    }

    #[inline(always)]
    fn predecessors(&self, state: &State, out: &mut impl Moves<State, ()>) {
        self.1.each_predecessor(self.0, state, &mut |cost, earlier| out.push((), cost, earlier));
    }
}
