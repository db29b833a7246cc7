//! A restated task as a problem for the engine's solvers, and the way back from its solutions.

use std::ops::RangeInclusive;

use statewave::{
    Cost, Dense, Dominance, Gain, Heuristic, Moves, Packed, Problem, Scoring, Solution,
};
use statewave_task::{Expr, Field, State, Var};

use super::bounds::Bound;
use super::machine::{Machine, Stride};
use super::symmetry::Sorting;
use super::walks::{Forgetting, Roaming};

/// The most bits of a state that serve as its rank.
const MOST_RANKED: u32 = 28;

pub(super) struct Restated {
    pub machine: Machine,
    /// The operators of the first task that each of the machine's stands for.
    pub steps: Vec<Vec<u32>>,
    pub starts: Vec<State>,
    pub goal: Expr,
    pub last_cost: Expr,
    pub costs: RangeInclusive<Cost>,
    pub is_scored: bool,
    pub roaming: Vec<Roaming>,
    pub forgetting: Option<Forgetting>,
    pub sorting: Sorting,
    /// Each with 1 if more is better, and -1 if less is.
    pub resources: Vec<(Field, i64)>,
    pub bounds: Vec<Box<dyn Bound>>,
}

impl Restated {
    pub fn has_bound(&self) -> bool {
        !self.bounds.is_empty() || self.forgetting.as_ref().is_some_and(Forgetting::has_bound)
    }

    /// Makes a state the one that stands for it. Returns false for a dead end.
    #[inline]
    fn reduce(&self, state: &mut State, spare: &mut State, log: impl FnMut(usize)) -> bool {
        let is_alive = self.forgetting.as_ref().is_none_or(|it| it.forget(state));
        self.sorting.sort(state, spare, log);
        is_alive
    }

    /// The start of the first task that a solution begins at, and that task's operators along it.
    pub fn lift(&self, solution: &Solution<State, Stride>) -> Option<(usize, Vec<u32>)> {
        let (states, spare) = (solution.states(), &mut State::default());
        let (start, mut renamings) = self.starts.iter().enumerate().find_map(|(at, start)| {
            let (mut state, mut renamings) = (start.clone(), Vec::new());
            self.reduce(&mut state, spare, |it| renamings.push(it));
            (Some(&state) == states.first()).then_some((at, renamings))
        })?;
        let mut steps = Vec::new();
        for (state, step) in states.iter().zip(solution.moves()) {
            let walk = step.walk.and_then(|(walker, place)| {
                let roaming = self.roaming.iter().find(|it| it.walker == walker as Var)?;
                Some(roaming.walk(&self.machine, state, place as usize))
            });
            let mut state = state.clone();
            for operator in walk.into_iter().flatten().chain(step.operator.map(|it| it as usize)) {
                self.machine.actions[operator].perform(&self.machine, &state.clone(), &mut state);
                steps.extend(&self.steps[self.sorting.unrenamed(&renamings, operator)]);
            }
            self.reduce(&mut state, spare, |it| renamings.push(it));
        }
        Some((start, steps))
    }
}

impl Problem for Restated {
    type State = State;
    type Move = Stride;

    fn starts(&self) -> impl IntoIterator<Item = State> {
        let reduced =
            |mut state| self.reduce(&mut state, &mut State::default(), drop).then_some(state);
        self.starts.iter().cloned().filter_map(reduced)
    }

    fn is_goal(&self, state: &State) -> bool {
        self.machine.value(self.goal, state) != 0
    }

    fn successors(&self, state: &State, out: &mut impl Moves<State, Stride>) {
        let (machine, mut has_failed) = (&self.machine, false);
        let (mut next, mut spare) = (State::default(), State::default());
        let take = &mut |mut step: Stride, from: &State| {
            match step.operator.map(|at| &machine.actions[at as usize]) {
                Some(action) if action.fails => return has_failed = true,
                Some(action) => {
                    step.cost = step.cost.saturating_add(action.perform(machine, from, &mut next))
                }
                None => next.clone_from(from),
            }
            if self.reduce(&mut next, &mut spare, drop) {
                let cost = if self.is_scored { 1 } else { step.cost as Cost };
                out.push_with(step, cost, |state| state.clone_from(&next));
            }
        };
        self.each_step(state, take);
        if has_failed {
            out.fail("the task may meet an error");
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.costs.clone()
    }

    fn as_dense(&self) -> Option<impl Dense<State>> {
        (self.machine.words == 1 && self.machine.last_bits <= MOST_RANKED).then_some(self)
    }

    fn as_packed(&self) -> Option<impl Packed<State>> {
        Some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<State>> {
        self.has_bound().then_some(self)
    }

    fn as_scoring(&self) -> Option<impl Scoring<State, Stride>> {
        self.is_scored.then_some(self)
    }

    fn as_dominance(&self) -> Option<impl Dominance<State>> {
        (!self.resources.is_empty()).then_some(self)
    }
}

impl Restated {
    /// Visits each step with the state in which its operator applies.
    fn each_step(&self, state: &State, visit: &mut dyn FnMut(Stride, &State)) {
        let machine = &self.machine;
        self.roaming.iter().for_each(|walker| drop(walker.each_move(machine, state, visit)));
        let is_mirrored = self.sorting.mirrored_in(state);
        let roams = |variable| self.roaming.iter().any(|it| it.walker == variable);
        machine.candidates(state, roams, |at| {
            let is_spared = self.roaming.is_empty() && is_mirrored(at);
            if !is_spared && machine.actions[at as usize].applies(machine, state) {
                visit(Stride { walk: None, operator: Some(at), cost: 0 }, state);
            }
        });
    }
}

impl Dense<State> for Restated {
    fn bound(&self) -> u64 {
        1 << self.machine.last_bits
    }

    fn rank(&self, state: &State) -> u64 {
        state.first
    }

    fn unrank(&self, rank: u64) -> State {
        State::of_word(rank)
    }
}

impl Packed<State> for Restated {
    fn width(&self) -> usize {
        8 * (self.machine.words - 1) + self.machine.last_bits.div_ceil(8).max(1) as usize
    }

    fn pack(&self, state: &State, bytes: &mut [u8]) {
        for (word, bytes) in bytes.chunks_mut(8).enumerate() {
            bytes.copy_from_slice(&state.word(word).to_le_bytes()[..bytes.len()]);
        }
    }

    fn unpack(&self, bytes: &[u8], state: &mut State) {
        for (word, bytes) in bytes.chunks(8).enumerate() {
            *state.word_mut(word) =
                bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        }
    }
}

impl Heuristic<State> for Restated {
    fn estimate(&self, state: &State) -> Option<Cost> {
        let first = self.forgetting.as_ref().map_or(i64::MIN, |it| it.bound(state));
        let least =
            self.bounds.iter().try_fold(first, |best, bound| Some(best.max(bound.at(state)?)))?;
        Some(if self.is_scored { least.saturating_neg() } else { least }.max(0) as Cost)
    }

    fn is_proved(&self) -> bool {
        true
    }
}

impl Scoring<State, Stride> for Restated {
    fn gain(&self, _: &State, step: &Stride, _: &State) -> Gain {
        step.cost.wrapping_neg()
    }

    fn worth(&self, goal: &State) -> Gain {
        self.machine.value(self.last_cost, goal).wrapping_neg()
    }
}

impl Dominance<State> for Restated {
    fn resources(&self) -> usize {
        self.resources.len()
    }

    fn split(&self, state: &mut State, amounts: &mut [i64]) {
        for (&(field, sign), amount) in self.resources.iter().zip(amounts) {
            *amount = field.get(state) as i64 * sign;
            field.set(state, 0);
        }
    }

    fn is_proved(&self) -> bool {
        true
    }
}
