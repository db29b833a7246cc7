use std::fmt;

use super::Absent;

/// Moves that chance decides between.
///
/// [`successors`](crate::Problem::successors) lists every outcome as a move. The player makes a
/// *choice*, which is a run of such moves, and one of them then happens, with a probability in
/// proportion to its weight. The [`Solution`](crate::Solution) has an
/// [`expectation`](crate::Solution::expectation) and no path.
///
/// Play ends at a goal, and the expected cost is made least. Only ways to play that reach a goal
/// with probability 1 count, and with none the problem is unsolvable. With
/// [`Scoring`](crate::Scoring), play may end at any goal or go on, and the expected score is made
/// greatest. [`Measure::Probability`](crate::Measure::Probability) asks for the best chance of a
/// goal instead. Heuristics and dominance play no part.
///
/// ```
/// use statewave::{Chance, Moves, Odds, Problem, Search};
///
/// /// Toss a coin until it shows heads three times in a row.
/// struct Heads;
///
/// impl Problem for Heads {
///     type State = u8;
///     type Move = &'static str;
///
///     fn starts(&self) -> impl IntoIterator<Item = u8> {
///         [0]
///     }
///     fn is_goal(&self, &run: &u8) -> bool {
///         run == 3
///     }
///     fn successors(&self, &run: &u8, out: &mut impl Moves<u8, Self::Move>) {
///         out.push("heads", 1, run + 1);
///         out.push("tails", 1, 0);
///     }
///     fn as_chance(&self) -> Option<impl Chance<u8, Self::Move>> {
///         Some(self)
///     }
/// }
///
/// impl Chance<u8, &'static str> for Heads {
///     fn odds(&self, _: &u8, moves: &[&'static str]) -> impl IntoIterator<Item = Odds> {
///         moves.iter().map(|_| Odds { choice: 0, weight: 1.0 })
///     }
/// }
///
/// let solution = Search::new().solve(&Heads)?.into_solution()?;
/// let tosses = solution.and_then(|solution| solution.expectation()).expect("it ends surely");
/// assert!((tosses.value() - 14.0).abs() < 1e-7);
/// # Ok::<(), statewave::Error>(())
/// ```
pub trait Chance<S, M>: Send + Sync {
    /// The odds of each of the moves from a state, in their order.
    fn odds(&self, from: &S, moves: &[M]) -> impl IntoIterator<Item = Odds>;

    /// How far the [value](Expectation::value) may be from the truth: by this much or, beyond 1, by
    /// this share of it.
    fn precision(&self) -> f64 {
        1e-9
    }
}

/// Which choice a move is an outcome of, and how likely it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// Moves in a row that have the same number here are the outcomes of one choice.
    pub choice: u64,
    /// Finite and not negative. Those of one choice may have any sum but 0.
    pub weight: f64,
}

/// Bounds on the best expected cost, score or probability. It displays as its value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expectation {
    /// The truth is no less, but for the rounding of floats.
    pub lower: f64,
    /// The truth is no more, likewise.
    pub upper: f64,
}

impl Expectation {
    /// Halfway between the bounds, which is within the [precision](Chance::precision).
    pub fn value(self) -> f64 {
        self.lower.midpoint(self.upper)
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

impl<S, M> Chance<S, M> for Absent {
    fn odds(&self, _: &S, _: &[M]) -> impl IntoIterator<Item = Odds> {
        []
    }
}

impl<S, M, T: Chance<S, M>> Chance<S, M> for &T {
    fn odds(&self, from: &S, moves: &[M]) -> impl IntoIterator<Item = Odds> {
        T::odds(self, from, moves)
    }
    fn precision(&self) -> f64 {
        T::precision(self)
    }
}
