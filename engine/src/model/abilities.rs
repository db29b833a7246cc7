//! What a [`Problem`](super::Problem) may offer beyond its moves.

use super::{Cost, Moves};
use crate::scene::{Board, Picture, Piece};

/// A numbering of the states. The dense store keeps no states, only flat columns indexed by rank.
///
/// Distinct states have distinct ranks, and `unrank(rank(s)) == s`. Ranks may leave gaps.
pub trait Dense<S>: Send + Sync {
    /// A number above every rank. The dense store takes bounds below 2³².
    fn bound(&self) -> u64;
    /// The number of a state.
    fn rank(&self, state: &S) -> u64;
    /// The state of a number that `rank` returned.
    fn unrank(&self, rank: u64) -> S;
}

/// A fixed-width encoding of the states, the same on every machine.
///
/// Equal states give equal bytes, and unpacking them gives the state back.
pub trait Packed<S>: Send + Sync {
    /// The number of bytes in a packed state.
    fn width(&self) -> usize;
    /// Writes a state into `width()` zeroed bytes.
    fn pack(&self, state: &S, bytes: &mut [u8]);
    /// Overwrites `state`, which is some other state of this problem, with the packed one.
    fn unpack(&self, bytes: &[u8], state: &mut S);
}

/// The puzzle seen from its end.
pub trait Reversible<S>: Send + Sync {
    /// Every goal; in a game, drawn ones too.
    fn goals(&self) -> impl IntoIterator<Item = S>;
    /// Gives `out` every state with a move to `state`, at the cost of that move.
    fn predecessors(&self, state: &S, out: &mut impl Moves<S, ()>);
}

/// A lower bound on the cost of reaching a goal. It need not be consistent.
///
/// With [`Scoring`](super::Scoring) it is an upper bound on what can still be gained instead.
pub trait Heuristic<S>: Send + Sync {
    /// At most the least cost from `state` to a goal, or `None` if surely none can be reached.
    fn estimate(&self, state: &S) -> Option<Cost>;

    /// The estimate of `next`, one move from a state whose estimate is known. It must equal
    /// `estimate(next)`; override it where an update is cheaper, and IDA* gains.
    #[inline(always)]
    fn update(&self, from: &S, estimate: Cost, next: &S) -> Option<Cost> {
        let _ = (from, estimate);
        self.estimate(next)
    }

    /// Whether it is known to be a true bound. Otherwise every answer that rests on it is held
    /// against the solution's own states, and after a small search against one without it.
    /// A state whose proved estimate is above 0 may never be tested as a goal.
    fn is_proved(&self) -> bool {
        false
    }
}

/// An equivalence that preserves moves, costs, goals and the outcomes of games, but not starts.
pub trait Symmetry<S>: Send + Sync {
    /// Replaces `state` with the one representative of its class.
    fn canonicalize(&self, state: &mut S);

    /// Whether [`Dense`] ranks and [`Reversible::goals`] cover only the representatives, which
    /// makes tables smaller. A search that does not use the symmetry then does without both.
    fn is_required(&self) -> bool {
        false
    }
}

/// The ability of a problem that lacks it.
pub(crate) enum Absent {}

/// Whether an ability of this type can exist. Code behind a false answer is never compiled.
pub(crate) const fn can_exist<Ability>() -> bool {
    size_of::<Option<Ability>>() != 0
}

impl<S> Dense<S> for Absent {
    fn bound(&self) -> u64 {
        match *self {}
    }
    fn rank(&self, _: &S) -> u64 {
        match *self {}
    }
    fn unrank(&self, _: u64) -> S {
        match *self {}
    }
}

impl<S> Packed<S> for Absent {
    fn width(&self) -> usize {
        match *self {}
    }
    fn pack(&self, _: &S, _: &mut [u8]) {}
    fn unpack(&self, _: &[u8], _: &mut S) {}
}

impl<S> Reversible<S> for Absent {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        []
    }
    fn predecessors(&self, _: &S, _: &mut impl Moves<S, ()>) {}
}

impl<S> Heuristic<S> for Absent {
    fn estimate(&self, _: &S) -> Option<Cost> {
        match *self {}
    }
}

impl<S> Symmetry<S> for Absent {
    fn canonicalize(&self, _: &mut S) {}
}

impl<S> Picture<S> for Absent {
    fn board(&self) -> Board {
        match *self {}
    }
    fn pieces(&self, _: &S) -> Vec<Piece> {
        match *self {}
    }
}

impl<S, T: Dense<S>> Dense<S> for &T {
    fn bound(&self) -> u64 {
        T::bound(self)
    }
    #[inline(always)]
    fn rank(&self, state: &S) -> u64 {
        T::rank(self, state)
    }
    #[inline(always)]
    fn unrank(&self, rank: u64) -> S {
        T::unrank(self, rank)
    }
}

impl<S, T: Packed<S>> Packed<S> for &T {
    fn width(&self) -> usize {
        T::width(self)
    }
    #[inline(always)]
    fn pack(&self, state: &S, bytes: &mut [u8]) {
        T::pack(self, state, bytes);
    }
    #[inline(always)]
    fn unpack(&self, bytes: &[u8], state: &mut S) {
        T::unpack(self, bytes, state);
    }
}

impl<S, T: Reversible<S>> Reversible<S> for &T {
    fn goals(&self) -> impl IntoIterator<Item = S> {
        T::goals(self)
    }
    #[inline(always)]
    fn predecessors(&self, state: &S, out: &mut impl Moves<S, ()>) {
        T::predecessors(self, state, out);
    }
}

impl<S, T: Heuristic<S>> Heuristic<S> for &T {
    #[inline(always)]
    fn estimate(&self, state: &S) -> Option<Cost> {
        T::estimate(self, state)
    }
    #[inline(always)]
    fn update(&self, from: &S, estimate: Cost, next: &S) -> Option<Cost> {
        T::update(self, from, estimate, next)
    }
    fn is_proved(&self) -> bool {
        T::is_proved(self)
    }
}

impl<S, T: Symmetry<S>> Symmetry<S> for &T {
    #[inline(always)]
    fn canonicalize(&self, state: &mut S) {
        T::canonicalize(self, state);
    }
    fn is_required(&self) -> bool {
        T::is_required(self)
    }
}
