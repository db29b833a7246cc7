use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;

use super::Zero;
use super::order::{ByCost, BySteps, Order};

/// A lazy search: an iterator over the states that its starts reach, each once, with its least
/// cost, cheapest first. [`reach`] and [`reach_by_steps`] make one.
///
/// It asks for a state's successors only when it needs them, so the space may be infinite. A
/// search by steps takes at most 128 at a time, so even those of one state may be endless. Until it
/// holds 16,384 states, it takes them one by one from an iterator that may have more.
///
/// ```
/// use statewave::closures::reach_by_steps;
///
/// let sides = |&(x, y): &(i32, i32)| [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)];
/// let mut plane = reach_by_steps([(0, 0)], sides);
/// let within_five = plane.by_ref().take_while(|&(_, steps)| steps <= 5);
/// assert_eq!(within_five.count(), 61);
/// assert_eq!(plane.cost_to(&(2, -3)), Some(5));
/// assert_eq!(plane.path_to(&(2, 0)), Some(vec![(0, 0), (1, 0), (2, 0)]));
/// ```
///
/// # Panics
/// If it would hold more than two billion states.
#[must_use = "a lazy search does nothing until it is iterated"]
pub struct Reach<O>(O);

/// The states that `starts` reach, in order of cost. `successors` gives each next state with the
/// cost of the move.
///
/// No cost may be negative. The type must hold the sums: where its addition wraps round instead of
/// panicking, a path that costs more than it holds is passed over.
///
/// ```
/// use std::collections::HashMap;
///
/// use statewave::closures::reach;
///
/// // The fewest coins to pay, from the nearer of two depots, to each milestone of a road.
/// let rides = |&at: &i32| [(at - 1, 1), (at + 1, 1), (at + 5, 2)].into_iter();
/// let on_road = |at: &i32| rides(at).filter(|(to, _)| (0..=20).contains(to));
/// let fares: HashMap<_, _> = reach([0, 20], on_road).collect();
/// assert_eq!((fares[&9], fares[&17]), (5, 3));
/// ```
pub fn reach<S, C, F, I, T>(
    starts: T,
    successors: F,
) -> Reach<impl Order<State = S, Cost = C> + use<S, C, F, I, T>>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    T: IntoIterator<Item = S>,
{
    Reach(ByCost::new(starts, successors, |_: &S| C::zero()))
}

/// The states that `starts` reach, breadth first, each with its number of moves. See [`Reach`] for
/// an example.
pub fn reach_by_steps<S, F, I, T>(
    starts: T,
    successors: F,
) -> Reach<impl Order<State = S, Cost = usize> + use<S, F, I, T>>
where
    S: Eq + Hash + Clone,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
    T: IntoIterator<Item = S>,
{
    Reach(BySteps::new(starts, successors))
}

impl<O: Order> Reach<O> {
    pub(super) fn new(order: O) -> Self {
        Self(order)
    }

    /// The least cost of a state that the iterator has given, and `None` for any other.
    pub fn cost_to(&self, state: &O::State) -> Option<O::Cost> {
        self.0.given(state).map(|id| self.0.cost(id))
    }

    /// A cheapest path from a start to a state that the iterator has given, both included, and
    /// `None` for any other.
    pub fn path_to(&self, state: &O::State) -> Option<Vec<O::State>> {
        self.0.given(state).map(|id| self.0.path(id))
    }

    /// Goes on to the next goal, and returns a cheapest path to it and its cost. Calling it again
    /// finds the next nearest.
    #[inline]
    pub fn find_path(
        &mut self,
        is_goal: impl FnMut(&O::State) -> bool,
    ) -> Option<(Vec<O::State>, O::Cost)> {
        self.0.advance(is_goal).map(|id| (self.0.path(id), self.0.cost(id)))
    }
}

impl<O: Order> Iterator for Reach<O> {
    type Item = (O::State, O::Cost);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.advance(|_| true).map(|id| (self.0.state(id).clone(), self.0.cost(id)))
    }
}

impl<O: Order> FusedIterator for Reach<O> {}

impl<O> fmt::Debug for Reach<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reach").finish_non_exhaustive()
    }
}
