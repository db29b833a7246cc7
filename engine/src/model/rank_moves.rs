/// The moves of a [`Dense`](super::Dense) problem, worked out on ranks for many states at a time.
///
/// It pays where a move is little more than an offset of the rank, since no state is then made or
/// ranked. Breadth-first search uses it for wide layers, unless it merges symmetric states, or must
/// find a path and the moves cannot be [undone](super::Problem::is_undoable).
///
/// ```
/// use statewave::{Dense, Moves, Problem, RankMoves, Search};
///
/// /// A row of lamps, of which a move switches two neighbours.
/// struct Lamps(u32);
///
/// impl Problem for Lamps {
///     type State = Vec<bool>;
///     type Move = usize;
///     fn starts(&self) -> impl IntoIterator<Item = Vec<bool>> { [self.unrank(0)] }
///     fn is_goal(&self, lamps: &Vec<bool>) -> bool { !lamps.contains(&false) }
///     fn successors(&self, lamps: &Vec<bool>, out: &mut impl Moves<Vec<bool>, usize>) {
///         for at in 1..lamps.len() {
///             out.push_with(at, 1, |next| next[at - 1..=at].iter_mut().for_each(|lamp| *lamp ^= true));
///         }
///     }
///     fn as_dense(&self) -> Option<impl Dense<Vec<bool>>> { Some(self) }
///     fn as_rank_moves(&self) -> Option<&dyn RankMoves> { Some(self) }
/// }
///
/// impl Dense<Vec<bool>> for Lamps {
///     fn bound(&self) -> u64 { 1 << self.0 }
///     fn rank(&self, lamps: &Vec<bool>) -> u64 { lamps.iter().rfold(0, |rank, &on| 2 * rank + u64::from(on)) }
///     fn unrank(&self, rank: u64) -> Vec<bool> { (0..self.0).map(|at| rank >> at & 1 == 1).collect() }
/// }
///
/// impl RankMoves for Lamps {
///     fn append(&self, ranks: &[u32], next: &mut Vec<u32>) {
///         for at in 0..self.0 - 1 {
///             next.extend(ranks.iter().map(|rank| rank ^ 0b11 << at));
///         }
///     }
/// }
///
/// assert_eq!(Search::new().explore(&Lamps(18))?.states(), 1 << 17);
/// # Ok::<(), statewave::Error>(())
/// ```
pub trait RankMoves: Send + Sync {
    /// Appends to `next` the rank that each move from each of `ranks` leads to, in any fixed order.
    fn append(&self, ranks: &[u32], next: &mut Vec<u32>);
}

impl dyn RankMoves + '_ {
    /// Says how the ranks that the moves from a rank lead to differ from those it gives, if they do.
    pub(crate) fn disagreement(&self, from: u32, moves: &[u64]) -> Option<String> {
        let mut given = Vec::new();
        self.append(&[from], &mut given);
        let given = Vec::from_iter(given.into_iter().map(u64::from));
        match (lacking(moves, &given), lacking(&given, moves)) {
            (Some(to), _) => Some(format!("a move leads to rank {to}, which is not given")),
            (_, Some(to)) => Some(format!("rank {to} is given, but no move leads to it")),
            _ => None,
        }
    }
}

/// One of `all` that is not among `some`.
pub(super) fn lacking(all: &[u64], some: &[u64]) -> Option<u64> {
    let some = foldhash::HashSet::from_iter(some);
    all.iter().copied().find(|rank| !some.contains(rank))
}
