use std::fmt;

use super::Cost;

/// What makes one solution better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The sum of its costs or gains or, with [`Chance`](super::Chance), the expected sum.
    #[default]
    Total,
    /// The cost of its dearest move, or 0 if it has none. Only Dijkstra's algorithm applies, and no
    /// heuristic; nor do games, scores or chance.
    GreatestStep,
    /// With [`Chance`](super::Chance), the probability of reaching a goal, at any cost.
    Probability,
}

impl Measure {
    /// The cost of a path after one more move, unless it overflows.
    #[inline(always)]
    pub fn extend(self, path: Cost, step: Cost) -> Option<Cost> {
        if self == Self::GreatestStep { Some(path.max(step)) } else { path.checked_add(step) }
    }
}

/// A cost or a score with its decimal [places](super::Problem::places). It displays exactly, with
/// no needless zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    /// The number as the engine has it.
    pub units: i128,
    /// How many of its digits stand after the point.
    pub places: u32,
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places as usize;
        let digits = format!("{:01$}", self.units.unsigned_abs(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let (sign, fraction) =
            (if self.units < 0 { "-" } else { "" }, fraction.trim_end_matches('0'));
        f.pad(&format!("{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." }))
    }
}
