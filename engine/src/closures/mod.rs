//! A search in one call, from closures.
//!
//! [`bfs`], [`dijkstra`] and [`astar`] are called as those of the `pathfinding` crate are. A state
//! is any `Eq + Hash + Clone` type, borrowed ones and `Rc` included, and a cost is any ordered type
//! that adds.
//!
//! ```
//! use statewave::closures::bfs;
//!
//! let path = bfs(&1, |&number| [number + 1, number * 2], |&number| number == 10);
//! assert_eq!(path, Some(vec![1, 2, 4, 5, 10]));
//! ```
//!
//! They are fronts on one lazy search, [`Reach`], which serves flood fills, distance maps and
//! infinite spaces. All of these run on the calling thread and heed no limit. For limits, threads,
//! the audit or another solver, make a [`problem`] of the same closures.

mod order;
mod problem;
mod reach;

use std::hash::Hash;

/// The cost of the empty path. The integers have one, and so do the `ordered-float` crate's types.
pub use num_traits::Zero;
pub use order::Order;
pub use problem::{ClosureProblem, problem, problem_by_steps};
pub use reach::{Reach, reach, reach_by_steps};

use order::ByCost;

/// A path of the fewest moves from `start` to a goal, both included, or `None` if there is none.
///
/// ```
/// use statewave::closures::bfs;
///
/// let knight = |&(x, y): &(i32, i32)| {
///     let jumps = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
///     jumps.map(|(right, up)| (x + right, y + up))
/// };
/// let path = bfs(&(1, 1), knight, |&square| square == (4, 6));
/// assert_eq!(path.map(|path| path.len() - 1), Some(4));
/// ```
///
/// # Panics
/// As [`Reach`] does.
pub fn bfs<S, F, I, G>(start: &S, successors: F, is_goal: G) -> Option<Vec<S>>
where
    S: Eq + Hash + Clone,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
    G: FnMut(&S) -> bool,
{
    reach_by_steps([start.clone()], successors).find_path(is_goal).map(|(path, _)| path)
}

/// A cheapest path from `start` to a goal, both included, and its cost; or `None` if there is none.
/// `successors` gives each next state with the cost of the move, as for [`reach`].
///
/// ```
/// use statewave::closures::dijkstra;
///
/// let roads = |&town: &&str| match town {
///     "Ash" => vec![("Birch", 7), ("Cedar", 2)],
///     "Cedar" => vec![("Birch", 3)],
///     _ => vec![],
/// };
/// let route = dijkstra(&"Ash", roads, |&town| town == "Birch");
/// assert_eq!(route, Some((vec!["Ash", "Cedar", "Birch"], 5)));
/// ```
///
/// # Panics
/// As [`Reach`] does.
pub fn dijkstra<S, C, F, I, G>(start: &S, successors: F, is_goal: G) -> Option<(Vec<S>, C)>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    G: FnMut(&S) -> bool,
{
    reach([start.clone()], successors).find_path(is_goal)
}

/// As [`dijkstra`], guided by a `heuristic` that never exceeds the least cost from a state to a
/// goal. It need not be consistent.
///
/// ```
/// use statewave::closures::astar;
///
/// let steps = |&(x, y): &(i32, i32)| [((x + 1, y), 2), ((x, y + 1), 2), ((x + 1, y + 1), 3)];
/// let estimate = |&(x, y): &(i32, i32)| (30 - x).abs().max((40 - y).abs()) * 2;
/// let found = astar(&(0, 0), steps, estimate, |&place| place == (30, 40));
/// assert_eq!(found.map(|(_, cost)| cost), Some(110));
/// ```
///
/// # Panics
/// As [`Reach`] does.
pub fn astar<S, C, F, I, H, G>(
    start: &S,
    successors: F,
    heuristic: H,
    is_goal: G,
) -> Option<(Vec<S>, C)>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    H: FnMut(&S) -> C,
    G: FnMut(&S) -> bool,
{
    Reach::new(ByCost::new([start.clone()], successors, heuristic)).find_path(is_goal)
}
