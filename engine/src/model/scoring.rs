use super::Absent;
use crate::Gain;

/// Asks for the greatest score rather than the least cost. Costs then play no part.
///
/// A path scores the gains of its moves and the worth of the goal where it stops; it may pass
/// through other goals. A [`Heuristic`](super::Heuristic) is then a bound from above: no path from
/// the state scores more than the estimate.
///
/// In a [`Game`](super::Game), a gain goes to the player who moves, and the worth of a goal to the
/// one who would move next. The score is the first mover's total less the other's. A dead end that
/// is no goal is worth 0, [`outcome`](super::Game::outcome) is not asked, and play must end: a
/// position that can repeat is an error.
///
/// ```
/// use statewave::{Gain, Moves, Problem, Score, Scoring, Search};
///
/// /// Take coins from a row, but never two neighbours.
/// struct Coins(Vec<Gain>);
///
/// impl Problem for Coins {
///     type State = usize;
///     type Move = bool;
///
///     fn starts(&self) -> impl IntoIterator<Item = usize> {
///         [0]
///     }
///     fn is_goal(&self, &at: &usize) -> bool {
///         at >= self.0.len()
///     }
///     fn successors(&self, &at: &usize, out: &mut impl Moves<usize, bool>) {
///         if at < self.0.len() {
///             out.push(true, 1, at + 2);
///             out.push(false, 1, at + 1);
///         }
///     }
///     fn as_scoring(&self) -> Option<impl Scoring<usize, bool>> {
///         Some(self)
///     }
/// }
///
/// impl Scoring<usize, bool> for Coins {
///     fn gain(&self, &at: &usize, &takes: &bool, _: &usize) -> Gain {
///         if takes { self.0[at] } else { 0 }
///     }
/// }
///
/// let solution = Search::new().solve(&Coins(vec![5, 1, 2, 10, 6]))?.into_solution()?;
/// assert_eq!(solution.and_then(|solution| solution.score()), Some(Score::Finite(15)));
/// # Ok::<(), statewave::Error>(())
/// ```
pub trait Scoring<S, M>: Send + Sync {
    /// What a move gains.
    fn gain(&self, from: &S, mv: &M, to: &S) -> Gain {
        let _ = (from, mv, to);
        0
    }

    /// What stopping at a goal gains.
    fn worth(&self, goal: &S) -> Gain {
        let _ = goal;
        0
    }
}

/// Resources: parts of a state of which more is never worse, such as fuel or time left.
///
/// One state *dominates* another if they differ only in resources, and it has at least as much of
/// each. It must then be able to keep up with the other:
///
/// - if the other is a goal, so is it, and of no less [worth](Scoring::worth);
/// - for each move of the other, it has a move that costs no more (or gains no less) and leads to a
///   state that dominates the other's next. Standing still counts as a free move.
///
/// A search may then drop a state once it has reached one that dominates it by a path as good.
/// Games make no use of this.
pub trait Dominance<S>: Send + Sync {
    /// The number of resources.
    fn resources(&self) -> usize;

    /// Writes the amount of each resource into `amounts`, and sets it to one fixed value in `state`.
    /// What is left is only compared and hashed. Negate an amount of which less is better.
    fn split(&self, state: &mut S, amounts: &mut [i64]);

    /// Whether the law is known to hold. Otherwise a search tests it on a share of the states that
    /// it drops, and if it is small, is held against one that drops none.
    fn is_proved(&self) -> bool {
        false
    }
}

impl<S, M> Scoring<S, M> for Absent {}

impl<S> Dominance<S> for Absent {
    fn resources(&self) -> usize {
        match *self {}
    }
    fn split(&self, _: &mut S, _: &mut [i64]) {}
}

impl<S, M, T: Scoring<S, M>> Scoring<S, M> for &T {
    #[inline(always)]
    fn gain(&self, from: &S, mv: &M, to: &S) -> Gain {
        T::gain(self, from, mv, to)
    }
    fn worth(&self, goal: &S) -> Gain {
        T::worth(self, goal)
    }
}

impl<S, T: Dominance<S>> Dominance<S> for &T {
    fn resources(&self) -> usize {
        T::resources(self)
    }
    fn split(&self, state: &mut S, amounts: &mut [i64]) {
        T::split(self, state, amounts);
    }
    fn is_proved(&self) -> bool {
        T::is_proved(self)
    }
}
