//! A model with derived abilities.

use std::ops::RangeInclusive;

use statewave::{Cost, Dense, Error, Heuristic, Moves, Packed, Problem, Reversible, Symmetry};
use statewave_task::{Move, State};

use crate::backward::Backward;
use crate::landmarks::Landmarks;
use crate::model::Erased;
use crate::patterns::Estimator;

#[derive(Clone, Copy)]
pub(crate) struct Equipped<'a> {
    pub model: &'a Erased<'a>,
    pub backward: Option<&'a Backward>,
    pub is_undoable: bool,
    pub estimator: Option<&'a Estimator>,
    pub landmarks: Option<&'a Landmarks>,
    /// Whether the estimate is at least the author's.
    pub heeds_author: bool,
}

impl<'a> Equipped<'a> {
    /// With nothing derived.
    pub fn bare(model: &'a Erased<'a>) -> Self {
        Self {
            model,
            backward: None,
            is_undoable: false,
            estimator: None,
            landmarks: None,
            heeds_author: true,
        }
    }

    pub fn reversible(model: &'a Erased<'a>, backward: &'a Backward) -> Self {
        let is_undoable = backward.is_undoable;
        Self { backward: Some(backward), is_undoable, heeds_author: false, ..Self::bare(model) }
    }

    pub fn informed(model: &'a Erased<'a>, estimator: &'a Estimator) -> Self {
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
        let push = &mut |mv, cost, next: &State| push(out, mv, cost, next);
        if let Err(error) = self.model.each_move(state, push) {
            out.fail(error);
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.model.costs.clone()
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
        self.model.ranks.map(|_| self.model)
    }

    #[inline(always)]
    fn as_packed(&self) -> Option<impl Packed<State>> {
        self.model.width.map(|_| self.model)
    }

    #[inline(always)]
    fn as_symmetry(&self) -> Option<impl Symmetry<State>> {
        self.model.is_symmetric.then_some(self.model)
    }

    #[inline(always)]
    fn as_reversible(&self) -> Option<impl Reversible<State>> {
        self.backward.map(|backward| Reversed(self.model, backward))
    }

    #[inline(always)]
    fn as_heuristic(&self) -> Option<impl Heuristic<State>> {
        let has_authors = self.heeds_author && self.model.has_estimate;
        (has_authors || self.estimator.is_some() || self.landmarks.is_some()).then_some(self)
    }
}

impl Heuristic<State> for Equipped<'_> {
    fn is_proved(&self) -> bool {
        !(self.heeds_author && self.model.has_estimate)
    }

    fn estimate(&self, state: &State) -> Option<Cost> {
        let derived = self.estimator.map_or(Some(0), |own| own.estimate(|at| state.word(at)))?;
        let derived =
            self.landmarks.map_or(Some(derived), |own| Some(own.estimate(state)?.max(derived)))?;
        match self.heeds_author && self.model.has_estimate {
            true => Some(derived.max(self.model.estimate(state)?)),
            false => Some(derived),
        }
    }
}

struct Reversed<'a>(&'a Erased<'a>, &'a Backward);

impl Reversible<State> for Reversed<'_> {
    fn goals(&self) -> impl IntoIterator<Item = State> {
        self.1.goals.iter().cloned()
    }

    #[inline(always)]
    fn predecessors(&self, state: &State, out: &mut impl Moves<State, ()>) {
        if self.1.is_undoable {
            // The model keeps any error of its own.
            _ = self.0.each_move(state, &mut |_, cost, next| push(out, (), cost, next));
            return;
        }
        self.1.each_predecessor(self.0, state, &mut |cost, earlier| push(out, (), cost, earlier));
    }
}

#[inline(always)]
fn push<M>(out: &mut impl Moves<State, M>, mv: M, cost: Cost, next: &State) {
    match next.rest.is_empty() {
        true => out.push(mv, cost, State::of_word(next.first)),
        false => out.push_with(mv, cost, |state| state.clone_from(next)),
    }
}
