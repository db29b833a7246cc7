use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeInclusive;

use super::{
    Absent, Chance, Dense, Dominance, Game, Heuristic, Lattice, Measure, Moves, Packed, RankMoves,
    Reversible, Scoring, Symmetry,
};
use crate::scene::Picture;
use crate::{Cost, Error};

/// A position of a puzzle. Every type with these bounds is one.
///
/// A state that owns heap memory should forward `clone_from` to its fields, which
/// `#[derive(Clone)]` does not: [`Moves::push_with`] then allocates nothing.
pub trait State: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> State for T {}

/// One instance of a puzzle: where it starts, how it moves and when it is solved.
///
/// Three methods are required; see the [crate documentation](crate) for an example. The `as_`
/// methods hand out optional abilities, each of which unlocks stores or solvers. A puzzle
/// implements the ability's trait and returns `Some(self)`. More may be added, so avoid giving
/// your own methods names that start with `as_`.
///
/// Every method must be deterministic. [`Search::audit`](crate::Search::audit) tests this and the
/// other laws stated here.
pub trait Problem: Send + Sync {
    /// A position.
    type State: State;
    /// The name of a move. Moves are not stored during a search, so their size is immaterial.
    type Move: Clone + Debug + Send + Sync + 'static;

    /// The states to search from. There may be none, and duplicates do no harm.
    fn starts(&self) -> impl IntoIterator<Item = Self::State>;

    /// Whether the puzzle is solved, or the game over, in this state.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Gives `out` every move from `state`.
    fn successors(&self, state: &Self::State, out: &mut impl Moves<Self::State, Self::Move>);

    /// Bounds on the cost of one move. They decide which solvers fit, and every move generated is
    /// checked against them.
    fn costs(&self) -> RangeInclusive<Cost> {
        1..=1
    }

    /// What makes one solution better than another.
    fn measure(&self) -> Measure {
        Measure::Total
    }

    /// The decimal places of costs and gains, which are whole units of the last: with 2, a cost of
    /// 150 is [shown](super::Amount) as 1.5. No search is affected.
    fn places(&self) -> u32 {
        0
    }

    /// Whether every move can be undone by a move of the same cost. Breadth-first search then needs
    /// three bits a state on the dense store, and forgets old layers on the others.
    fn is_undoable(&self) -> bool {
        false
    }

    /// A move as people write it.
    fn label(&self, from: &Self::State, mv: &Self::Move) -> String {
        let _ = from;
        format!("{mv:?}")
    }

    /// A state as people read it.
    fn describe(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// The source to which a start belongs in a [`Field`](crate::Field), where one source may be
    /// many states. With `None`, the source is the start's place in [`starts`](Self::starts).
    fn source(&self, start: &Self::State) -> Option<u32> {
        let _ = start;
        None
    }

    /// Names the moves, goals, ranks and packing of this instance, but not its starts. Problems
    /// of one identity share one table in [`Tables`](crate::Tables), in memory or on disk, so
    /// whatever would change the table must change the identity.
    fn identity(&self) -> Option<String> {
        None
    }

    /// An error met in a method that cannot return one, such as [`is_goal`](Self::is_goal). The
    /// engine asks when a search ends, and returns it in place of the result.
    fn fault(&self) -> Option<Error> {
        None
    }

    /// Numbers the states, for the dense store.
    fn as_dense(&self) -> Option<impl Dense<Self::State>> {
        None::<Absent>
    }

    /// Gives the moves as steps on a map, which breadth-first search takes many at a time.
    fn as_lattice(&self) -> Option<&dyn Lattice> {
        None
    }

    /// Gives the moves on ranks alone, which spares breadth-first search the making of states.
    fn as_rank_moves(&self) -> Option<&dyn RankMoves> {
        None
    }

    /// Writes states as bytes, for the packed store. Ranks serve where this is absent.
    fn as_packed(&self) -> Option<impl Packed<Self::State>> {
        None::<Absent>
    }

    /// Lists goals and predecessors, for searching backwards.
    fn as_reversible(&self) -> Option<impl Reversible<Self::State>> {
        None::<Absent>
    }

    /// Estimates the cost to a goal, for A* and IDA*.
    fn as_heuristic(&self) -> Option<impl Heuristic<Self::State>> {
        None::<Absent>
    }

    /// Merges equivalent states.
    fn as_symmetry(&self) -> Option<impl Symmetry<Self::State>> {
        None::<Absent>
    }

    /// Makes this a game between two opponents.
    fn as_game(&self) -> Option<impl Game<Self::State>> {
        None::<Absent>
    }

    /// Asks for the greatest score rather than the least cost.
    fn as_scoring(&self) -> Option<impl Scoring<Self::State, Self::Move>> {
        None::<Absent>
    }

    /// Lets chance decide between moves.
    fn as_chance(&self) -> Option<impl Chance<Self::State, Self::Move>> {
        None::<Absent>
    }

    /// Names the parts of a state of which more is never worse.
    fn as_dominance(&self) -> Option<impl Dominance<Self::State>> {
        None::<Absent>
    }

    /// Takes over the problem's searches, to work out further abilities on the way.
    fn as_strategy(&self) -> Option<&dyn crate::Strategy<Self::State, Self::Move>> {
        None
    }

    /// Describes states as scenes, for drawing.
    fn as_picture(&self) -> Option<impl Picture<Self::State>> {
        None::<Absent>
    }
}
