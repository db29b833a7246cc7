//! How a search ended, and what that says of the optimum.

use std::fmt;
use std::ops::RangeInclusive;

use serde::ser::{Serialize, SerializeMap, Serializer};
use statewave::{Cost, Error, Limit, Outcome, Score, Solution, Stats, Stopped};

/// How a search ended. It displays in words, and is serialised as the fields `status` and `cost`
/// and, where they apply, `value`, `plies`, `score`, `limit`, a bound and `reason`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// With the optimum.
    Solved(Total),
    /// With proof that there is no solution.
    Unsolvable,
    /// With a solution that is not proved optimal, and the limit unless a weight was the cause.
    Bounded(Total, Bound, Option<Limit>),
    /// At a limit, with no solution.
    Stopped(Bound, Limit),
    /// The solver does not apply, for this reason.
    Unsupported(String),
    /// A saved table does not cover the instance, for this reason.
    NotCovered(String),
}

/// What a solution comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Total {
    /// Its cost.
    Cost(Cost),
    /// Its score.
    Score(Score),
    /// The result of a game for the side to move.
    Outcome(Outcome),
}

/// What no solution does better than.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bound {
    /// None costs less.
    Lower(Cost),
    /// None scores more.
    Upper(Score),
}

impl Total {
    pub(crate) fn of<S, M>(solution: &Solution<S, M>) -> Self {
        let played = solution.score().map(Self::Score).or(solution.outcome().map(Self::Outcome));
        played.unwrap_or(Self::Cost(solution.cost()))
    }

    /// Its place on one scale where less is better. Of a game it gives the plies.
    fn loss(self) -> i128 {
        match self {
            Self::Cost(cost) => cost.into(),
            Self::Score(score) => score.finite().map_or(i128::MIN, |score| -i128::from(score)),
            Self::Outcome(outcome) => outcome.plies().unwrap_or(0).into(),
        }
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cost(cost) => write!(f, "cost {cost}"),
            Self::Score(score) => write!(f, "score {score}"),
            Self::Outcome(outcome) => outcome.fmt(f),
        }
    }
}

impl Bound {
    /// The upper bound on a score if there is one, and otherwise the lower bound on a cost.
    pub fn new(lower: Cost, upper: Option<Score>) -> Self {
        upper.map_or(Self::Lower(lower), Self::Upper)
    }

    /// The number, unless nothing is known.
    pub fn finite(self) -> Option<i128> {
        match self {
            Self::Lower(cost) => Some(cost.into()),
            Self::Upper(score) => score.finite().map(i128::from),
        }
    }

    fn total(self) -> Total {
        match self {
            Self::Lower(cost) => Total::Cost(cost),
            Self::Upper(score) => Total::Score(score),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lower(cost) => write!(f, "lower bound {cost}"),
            Self::Upper(Score::Unbounded) => f.write_str("no upper bound"),
            Self::Upper(score) => write!(f, "upper bound {score}"),
        }
    }
}

impl From<&Stopped> for Verdict {
    fn from(stopped: &Stopped) -> Self {
        Self::Stopped(Bound::new(stopped.lower_bound, stopped.upper_bound), stopped.limit)
    }
}

impl Verdict {
    /// The word for it in JSON.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Solved(Total::Score(Score::Unbounded)) => "unbounded",
            Self::Solved(_) => "solved",
            Self::Unsolvable => "unsolvable",
            Self::Bounded(..) => "bounded",
            Self::Stopped(..) => "limit",
            Self::Unsupported(_) => "unsupported",
            Self::NotCovered(_) => "not-covered",
        }
    }

    /// Whether the optimum is known.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Unsolvable | Self::Solved(_))
    }

    /// What its solution comes to, if it has one.
    pub fn total(&self) -> Option<Total> {
        match *self {
            Self::Solved(total) | Self::Bounded(total, ..) => Some(total),
            _ => None,
        }
    }

    /// Its solution's cost, or the plies of a game that is not drawn.
    pub fn cost(&self) -> Option<Cost> {
        match self.total()? {
            Total::Cost(cost) => Some(cost),
            Total::Outcome(outcome) => outcome.plies().map(Cost::from),
            Total::Score(_) => None,
        }
    }

    /// Its solution's score.
    pub fn score(&self) -> Option<Score> {
        if let Some(Total::Score(score)) = self.total() { Some(score) } else { None }
    }

    /// The limit that was reached.
    pub fn limit(&self) -> Option<Limit> {
        match *self {
            Self::Stopped(_, limit) | Self::Bounded(.., Some(limit)) => Some(limit),
            _ => None,
        }
    }

    /// What is proved, where the optimum is not known.
    pub fn bound(&self) -> Option<Bound> {
        match *self {
            Self::Bounded(_, bound, _) | Self::Stopped(bound, _) => Some(bound),
            _ => None,
        }
    }

    /// Completes a limit that was reached after the search, with what that proved.
    pub(crate) fn explain(&self, mut error: Error, stats: &Stats) -> Error {
        if let Error::Stopped(stopped) = &mut error {
            let exact = || Bound::new(self.cost().unwrap_or(0), self.score());
            (stopped.lower_bound, stopped.upper_bound) = match self.bound().unwrap_or_else(exact) {
                Bound::Lower(cost) => (cost, None),
                Bound::Upper(score) => (0, Some(score)),
            };
            stopped.stats.clone_from(stats);
        }
        error
    }

    /// How far its solution may be from the optimum, as a share of the bound.
    pub fn gap(&self) -> Option<f64> {
        let losses = self.total().and(self.losses())?;
        let (bound, own) = (*losses.start(), *losses.end());
        match bound {
            _ if bound == own => Some(0.0),
            0 | i128::MIN => None,
            _ => Some((own - bound) as f64 / bound.abs() as f64),
        }
    }

    /// Where it says that the optimum lies. Having no solution is the worst of all.
    fn losses(&self) -> Option<RangeInclusive<i128>> {
        let most = self.total().map_or(i128::MAX, Total::loss);
        let least = self.bound().map_or(most, |bound| bound.total().loss());
        (self.is_exact() || self.bound().is_some()).then_some(least..=most)
    }

    pub(crate) fn contradicts(&self, other: &Self) -> bool {
        if self.is_exact() && other.is_exact() {
            return self.total() != other.total();
        }
        let is_drawn = |it: &Self| it.total() == Some(Total::Outcome(Outcome::DRAW));
        let Some((own, others)) = self.losses().zip(other.losses()) else { return false };
        !is_drawn(self)
            && !is_drawn(other)
            && (own.end() < others.start() || others.end() < own.start())
    }

    /// Why the optimum is not known.
    pub(crate) fn caveat(&self) -> Option<String> {
        if let Self::Unsupported(reason) | Self::NotCovered(reason) = self {
            return Some(format!("skipped: {reason}"));
        }
        let limit = self.limit().map(|limit| format!("{} limit", limit.name()));
        let gap = self.gap().map(|gap| format!("gap {:.1}%", 100.0 * gap));
        let parts = limit.into_iter().chain([self.bound()?.to_string()]).chain(gap);
        Some(Vec::from_iter(parts).join(", "))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.total(), self.caveat()) {
            (Some(total), Some(caveat)) => write!(f, "{total}, {caveat}"),
            (Some(total), None) => total.fmt(f),
            (None, caveat) => f.write_str(caveat.as_deref().unwrap_or(self.status())),
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("status", self.status())?;
        map.serialize_entry("cost", &self.cost())?;
        if let Some(Total::Outcome(outcome)) = self.total() {
            map.serialize_entry("value", &outcome.value().to_string())?;
            map.serialize_entry("plies", &outcome.plies())?;
        }
        self.score().map_or(Ok(()), |score| map.serialize_entry("score", &score.finite()))?;
        self.limit().map_or(Ok(()), |limit| map.serialize_entry("limit", limit.name()))?;
        match self.bound() {
            Some(Bound::Lower(cost)) => map.serialize_entry("lower_bound", &cost)?,
            Some(Bound::Upper(score)) => map.serialize_entry("upper_bound", &score.finite())?,
            None => {}
        }
        if let Self::Unsupported(reason) | Self::NotCovered(reason) = self {
            map.serialize_entry("reason", reason)?;
        }
        map.end()
    }
}
