use std::ops::AddAssign;
use std::time::Duration;

use crate::{Solver, Store};

/// The work of one search, counted alike for every solver.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The solver that ran, which is `Auto` only if none did.
    pub solver: Solver,
    /// The store that it used, if any.
    pub store: Option<Store>,
    /// States whose moves were generated.
    pub expanded: u64,
    /// Moves generated.
    pub generated: u64,
    /// Distinct states reached; for IDA*, depth-first and alpha-beta search, the most held at once.
    pub stored: u64,
    /// The time on the wall clock.
    pub time: Duration,
    /// The most bytes that this search had allocated for its store, columns and frontier. It leaves
    /// out the problem, and heap memory that states own.
    pub peak_bytes: u64,
}

/// Adds the work of a search that ran before or after this one. The solver and the store stay, and
/// `stored` and `peak_bytes` become the greater.
impl AddAssign<&Stats> for Stats {
    fn add_assign(&mut self, other: &Stats) {
        self.expanded += other.expanded;
        self.generated += other.generated;
        self.time += other.time;
        self.stored = self.stored.max(other.stored);
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
    }
}
