use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use fastrand::Rng;
use statewave::{
    Cost, Dense, Heuristic, Law, Moves, Packed, Problem, Reversible, Search, Symmetry,
};

use crate::games::random_game;
use crate::graph::Graph;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    None,
    Fickle,
    Dear,
    OneWay,
    RankBeyondBound,
    RankCollision,
    Packing,
    MissingPredecessor,
    FalsePredecessor,
    MissingGoal,
    FalseGoal,
    Overestimate,
    FalseDeadEnd,
    WrongUpdate,
    FalseSymmetry,
}

/// A walk on -10..=10 to either end, with one mistake near 7.
struct Line(Mistake, AtomicU8);

impl Line {
    fn errs(&self, mistake: Mistake, state: i8) -> bool {
        self.0 == mistake && state == 7
    }

    fn beside(state: i8) -> impl Iterator<Item = i8> {
        [state - 1, state + 1].into_iter().filter(|next| next.abs() <= 10)
    }
}

impl Problem for Line {
    type State = i8;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = i8> {
        [0]
    }

    fn is_goal(&self, state: &i8) -> bool {
        state.abs() == 10
    }

    fn successors(&self, &state: &i8, out: &mut impl Moves<i8, ()>) {
        let is_fickle =
            self.errs(Mistake::Fickle, state) && self.1.fetch_add(1, Relaxed).is_multiple_of(2);
        Self::beside(state)
            .for_each(|next| out.push((), 1 + Cost::from(self.errs(Mistake::Dear, state)), next));
        if is_fickle || self.errs(Mistake::OneWay, state) {
            out.push((), 1, if is_fickle { 8 } else { 0 });
        }
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        1..=1
    }

    fn is_undoable(&self) -> bool {
        self.0 != Mistake::Dear
    }

    fn as_dense(&self) -> Option<impl Dense<i8>> {
        Some(self)
    }

    fn as_packed(&self) -> Option<impl Packed<i8>> {
        Some(self)
    }

    fn as_reversible(&self) -> Option<impl Reversible<i8>> {
        (self.0 != Mistake::Dear).then_some(self)
    }

    fn as_heuristic(&self) -> Option<impl Heuristic<i8>> {
        Some(self)
    }

    fn as_symmetry(&self) -> Option<impl Symmetry<i8>> {
        matches!(self.0, Mistake::None | Mistake::FalseSymmetry).then_some(self)
    }
}

impl Dense<i8> for Line {
    fn bound(&self) -> u64 {
        21
    }

    fn rank(&self, &state: &i8) -> u64 {
        let beyond = if self.errs(Mistake::RankBeyondBound, state) { 50 } else { 0 };
        (state + 10 + beyond - i8::from(self.errs(Mistake::RankCollision, state))) as u64
    }

    fn unrank(&self, rank: u64) -> i8 {
        rank as i8 - 10
    }
}

impl Packed<i8> for Line {
    fn width(&self) -> usize {
        1
    }

    fn pack(&self, &state: &i8, bytes: &mut [u8]) {
        bytes[0] = if self.errs(Mistake::Packing, state) { 0 } else { state as u8 };
    }

    fn unpack(&self, bytes: &[u8], state: &mut i8) {
        *state = bytes[0] as i8;
    }
}

impl Reversible<i8> for Line {
    fn goals(&self) -> impl IntoIterator<Item = i8> {
        match self.0 {
            Mistake::MissingGoal => vec![10],
            Mistake::FalseGoal => vec![10, -10, 7],
            _ => vec![10, -10],
        }
    }

    fn predecessors(&self, &state: &i8, out: &mut impl Moves<i8, ()>) {
        let real =
            Self::beside(state).filter(|&earlier| !self.errs(Mistake::MissingPredecessor, earlier));
        real.chain(self.errs(Mistake::FalsePredecessor, state).then_some(0))
            .for_each(|s| out.push((), 1, s));
    }
}

impl Heuristic<i8> for Line {
    fn estimate(&self, &state: &i8) -> Option<Cost> {
        let estimate = 10 - Cost::from(state.unsigned_abs())
            + Cost::from(self.errs(Mistake::Overestimate, state));
        (!self.errs(Mistake::FalseDeadEnd, state)).then_some(estimate)
    }

    fn update(&self, &from: &i8, _: Cost, next: &i8) -> Option<Cost> {
        if self.errs(Mistake::WrongUpdate, from) { Some(0) } else { self.estimate(next) }
    }
}

impl Symmetry<i8> for Line {
    fn canonicalize(&self, state: &mut i8) {
        *state = if self.errs(Mistake::FalseSymmetry, *state) { 3 } else { state.abs() };
    }
}

#[test]
fn each_mistake_is_found_with_its_law_and_state() {
    let cases = [
        (Mistake::Fickle, Law::Determinism, "7"),
        (Mistake::Dear, Law::Costs, "7"),
        (Mistake::OneWay, Law::Undo, "7"),
        (Mistake::RankBeyondBound, Law::Ranks, "7"),
        (Mistake::RankCollision, Law::Ranks, "7"),
        (Mistake::Packing, Law::Packing, "7"),
        (Mistake::MissingPredecessor, Law::Predecessors, "7"),
        (Mistake::FalsePredecessor, Law::Predecessors, "7"),
        (Mistake::MissingGoal, Law::Predecessors, "-10"),
        (Mistake::FalseGoal, Law::Predecessors, "7"),
        (Mistake::Overestimate, Law::Heuristic, "7"),
        (Mistake::FalseDeadEnd, Law::Heuristic, "7"),
        (Mistake::WrongUpdate, Law::Heuristic, "7"),
        (Mistake::FalseSymmetry, Law::Symmetry, "-6"),
    ];
    for (mistake, law, state) in cases {
        let violation =
            Search::new().audit(&Line(mistake, AtomicU8::new(0)), 100).unwrap().violation;
        assert_eq!(
            violation.map(|found| (found.law, found.state)),
            Some((law, state.to_owned())),
            "{mistake:?}"
        );
    }
}

#[test]
fn a_right_model_passes_and_says_how_much_was_covered() {
    let line = Line(Mistake::None, AtomicU8::new(0));
    let audit = Search::new().audit(&line, 100).unwrap();
    assert_eq!((audit.violation, audit.laws.len(), audit.is_complete), (None, 8, true));
    assert_eq!((audit.states, audit.moves, audit.estimates), (21, 40, 21));
    assert!(!Search::new().audit(&line, 5).unwrap().is_complete);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        for problem in [Graph::random(&mut rng, 80), random_game(&mut rng)] {
            assert_eq!(Search::new().audit(&problem, 30).unwrap().violation, None, "seed {seed}");
        }
    }
}
