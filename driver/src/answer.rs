//! The record of one solution, or of the lack of one.

use serde::{Serialize, Serializer};
use serde_json::{Number, json};
use statewave::{Error, Limit, Log, Stats, Store};

use crate::verdict::Verdict;

/// How much of an [`Answer`] to write out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The path is found and replayed, but only the verdict is kept.
    Cost,
    /// Also the text.
    Text,
    /// Also the moves.
    Steps,
}

/// The solutions to list.
#[derive(Clone, Copy, Debug)]
pub enum Listing {
    /// Every optimal one.
    Optimal,
    /// So many of the cheapest.
    Cheapest(u64),
}

/// The record of `run`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// How the search ended.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The answer in the puzzle's own format, unless the question is open.
    #[serde(rename = "answer")]
    pub text: Option<String>,
    /// In a listing: the number of its instance, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<usize>,
    /// In a listing: its place among the solutions, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution: Option<Option<u64>>,
    /// The work done, with that of the searches that prepared it.
    #[serde(serialize_with = "stats")]
    pub stats: Stats,
    /// The label of each move.
    pub moves: Vec<String>,
    /// The cost of each move, unless there are gains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_costs: Option<Vec<Number>>,
    /// The gain of each move, if there is a score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_gains: Option<Vec<Number>>,
    /// Why there may be no solution, or endlessly many.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// The time of each stage, and the puzzle's remarks.
    #[serde(skip)]
    pub log: Log,
}

impl Answer {
    pub(crate) fn new(verdict: Verdict, stats: Stats) -> Self {
        Self {
            verdict,
            text: None,
            instance: None,
            solution: None,
            stats,
            moves: Vec::new(),
            move_costs: None,
            move_gains: None,
            hints: Vec::new(),
            log: Log::new(),
        }
    }

    /// The answer that a limit gives. Any other error stays one, and so does an interruption.
    pub(crate) fn at_limit(error: Error, places: u32) -> Result<Self, Error> {
        match error {
            Error::Stopped(stopped) if stopped.limit != Limit::Cancelled => {
                Ok(Self::new(Verdict::at(&stopped, places), stopped.stats))
            }
            error => Err(error),
        }
    }

    /// Itself, unless a limit left the optimum open.
    pub(crate) fn finished(self) -> Result<Self, Error> {
        match self.verdict.limit() {
            Some(limit) => Err(self.verdict.explain(limit.into(), &self.stats)),
            None => Ok(self),
        }
    }
}

pub(crate) fn stats<S: Serializer>(stats: &Stats, serializer: S) -> Result<S::Ok, S::Error> {
    let record = json!({
        "solver": stats.solver.name(),
        "store": stats.store.map_or("none", Store::name),
        "expanded": stats.expanded,
        "generated": stats.generated,
        "stored": stats.stored,
        "seconds": stats.time.as_secs_f64(),
        "peak_bytes": stats.peak_bytes,
    });
    record.serialize(serializer)
}
