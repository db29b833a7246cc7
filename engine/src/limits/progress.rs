use crate::{Cost, Score, Stats};

/// How far a running search has come, as [`Run::progress`](crate::Run::progress) and
/// [`Search::on_progress`](crate::Search::on_progress) tell it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The states expanded in all. It never falls, whereas `stats` start afresh whenever `auto`
    /// turns to another solver or store.
    pub work: u64,
    /// No solution costs less than this.
    pub lower_bound: Cost,
    /// If the problem is scored: no solution scores more than this.
    pub upper_bound: Option<Score>,
    /// The cost of the best solution so far, if the problem has no scores.
    pub best_cost: Option<Cost>,
    /// The score of the best solution so far.
    pub best_score: Option<Score>,
    /// The depth or cost reached.
    pub depth: Cost,
    /// The resident size of the process.
    pub resident_bytes: u64,
    /// The work of the solver that is running.
    pub stats: Stats,
}
