use std::fmt;

use super::Error;
use crate::{Cost, Score, Stats};

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The time limit.
    Time,
    /// The memory limit, or the machine's.
    Memory,
    /// The state limit, or the 2³² states that one search can number, or moves that it can record.
    States,
    /// The cost limit.
    Cost,
    /// A [`Cancel`](crate::Cancel).
    Cancelled,
}

impl Limit {
    /// One word: `time`, `memory`, `state`, `cost` or `cancelled`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::States => "state",
            Self::Cost => "cost",
            Self::Cancelled => "cancelled",
        }
    }
}

/// A stop of which nothing is known but the limit.
impl From<Limit> for Error {
    #[cold]
    fn from(limit: Limit) -> Self {
        Self::Stopped(Box::new(Stopped {
            is_vouched: false,
            limit,
            lower_bound: 0,
            upper_bound: None,
            stats: Stats::default(),
        }))
    }
}

/// How far a search got before a limit stopped it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// The limit.
    pub limit: Limit,
    /// No solution costs less than this.
    pub lower_bound: Cost,
    /// If the problem is scored: no solution scores more than this.
    pub upper_bound: Option<Score>,
    /// The work done.
    pub stats: Stats,
    /// Whether a puzzle's [preparation](crate::puzzle::Puzzle::prepare) says that `lower_bound` holds
    /// for its instance. If not, the bound may be that of a helping search, and is dropped.
    pub is_vouched: bool,
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit {
            Limit::Cancelled => f.write_str("interrupted"),
            limit => write!(f, "{} limit reached", limit.name()),
        }
    }
}
