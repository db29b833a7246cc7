//! How a search ended, and what that says of the optimum.

use std::fmt;
use std::ops::RangeInclusive;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Number;
use statewave::{
    Amount, Cost, Error, Limit, Measure, Outcome, Problem, Score, Solution, Stats, Stopped,
};

/// How a search ended. It displays in words, and is serialised as the fields `status` and `cost`
/// and, where they apply, `value`, `plies`, `score`, `probability`, `limit`, a bound and `reason`.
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
    /// Its cost, in units of the last of so many decimal places.
    Cost(Cost, u32),
    /// Its score, likewise.
    Score(Score, u32),
    /// With chance: `cost`, `score` or `probability`, and the best that can be expected of that.
    Expected(&'static str, f64),
    /// The result of a game for the side to move.
    Outcome(Outcome),
}

/// What no solution does better than.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Bound {
    /// None costs less, in units of the last of so many decimal places.
    Lower(Cost, u32),
    /// None scores more, likewise.
    Upper(Score, u32),
}

impl Total {
    pub(crate) fn of<P: Problem>(problem: &P, solution: &Solution<P::State, P::Move>) -> Self {
        let places = problem.places();
        if let Some(expected) = solution.expectation() {
            let value = expected.value() / 10f64.powi(places as i32);
            return match problem.measure() {
                Measure::Probability => Self::Expected("probability", expected.value()),
                _ if problem.as_scoring().is_some() => Self::Expected("score", value),
                _ => Self::Expected("cost", value),
            };
        }
        let score = solution.score().map(|score| Self::Score(score, places));
        score
            .or(solution.outcome().map(Self::Outcome))
            .unwrap_or(Self::Cost(solution.cost(), places))
    }

    /// Its field in a record: `cost`, which also holds the plies of a game, `score` or `probability`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cost(..) | Self::Outcome(_) => "cost",
            Self::Score(..) => "score",
            Self::Expected(name, _) => name,
        }
    }

    /// Its number, unless it is a draw or a score with no bound.
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Cost(cost, places) => Some(number(cost.into(), places)),
            Self::Score(score, places) => Some(number(score.finite()?.into(), places)),
            Self::Expected(_, value) => Number::from_f64(value),
            Self::Outcome(outcome) => outcome.plies().map(Number::from),
        }
    }

    /// Its place on one scale where less is better. Of a game it gives the plies.
    fn loss(self) -> i128 {
        match self {
            Self::Cost(cost, _) => cost.into(),
            // One solver alone finds these, and never a bound beside them.
            Self::Expected(..) => i128::MAX - 1,
            Self::Score(score, _) => score.finite().map_or(i128::MIN, |score| -i128::from(score)),
            Self::Outcome(outcome) => outcome.plies().unwrap_or(0).into(),
        }
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.number()) {
            (Self::Outcome(outcome), _) => outcome.fmt(f),
            (_, Some(number)) => write!(f, "{} {number}", self.name()),
            (_, None) => write!(f, "{} unbounded", self.name()),
        }
    }
}

impl Bound {
    /// The upper bound on a score if there is one, and otherwise the lower bound on a cost.
    pub fn new(lower: Cost, upper: Option<Score>) -> Self {
        upper.map_or(Self::Lower(lower, 0), |upper| Self::Upper(upper, 0))
    }

    /// The same units, as those of the last of some decimal places.
    #[must_use]
    pub fn in_places(self, places: u32) -> Self {
        match self {
            Self::Lower(cost, _) => Self::Lower(cost, places),
            Self::Upper(score, _) => Self::Upper(score, places),
        }
    }

    /// The number, unless nothing is known.
    pub fn finite(self) -> Option<Number> {
        self.total().number()
    }

    fn total(self) -> Total {
        match self {
            Self::Lower(cost, places) => Total::Cost(cost, places),
            Self::Upper(score, places) => Total::Score(score, places),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.finite()) {
            (Self::Lower(..), Some(cost)) => write!(f, "lower bound {cost}"),
            (_, Some(score)) => write!(f, "upper bound {score}"),
            (_, None) => f.write_str("no upper bound"),
        }
    }
}

/// So many units of the last of some decimal places. Only a fraction goes through a float.
pub(crate) fn number(units: i128, places: u32) -> Number {
    Amount { units, places }.to_string().parse().unwrap_or_else(|_| 0.into())
}

impl From<&Stopped> for Verdict {
    fn from(stopped: &Stopped) -> Self {
        Self::at(stopped, 0)
    }
}

impl Verdict {
    /// That of a limit, for costs and scores with so many decimal places.
    pub(crate) fn at(stopped: &Stopped, places: u32) -> Self {
        let bound = Bound::new(stopped.lower_bound, stopped.upper_bound);
        Self::Stopped(bound.in_places(places), stopped.limit)
    }

    /// The word for it in JSON.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Solved(Total::Score(Score::Unbounded, _)) => "unbounded",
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

    /// Its solution's cost in whole units, or the plies of a game that is not drawn.
    pub fn cost(&self) -> Option<Cost> {
        match self.total()? {
            Total::Cost(cost, _) => Some(cost),
            Total::Outcome(outcome) => outcome.plies().map(Cost::from),
            Total::Score(..) | Total::Expected(..) => None,
        }
    }

    /// The number of its [total](Self::total), if that has this [name](Total::name).
    pub fn number(&self, name: &str) -> Option<Number> {
        self.total().filter(|total| total.name() == name)?.number()
    }

    /// Its solution's score, in whole units.
    pub fn score(&self) -> Option<Score> {
        if let Some(Total::Score(score, _)) = self.total() { Some(score) } else { None }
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
                Bound::Lower(cost, _) => (cost, None),
                Bound::Upper(score, _) => (0, Some(score)),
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
        map.serialize_entry("cost", &self.number("cost"))?;
        if let Some(Total::Outcome(outcome)) = self.total() {
            map.serialize_entry("value", &outcome.value().to_string())?;
            map.serialize_entry("plies", &outcome.plies())?;
        }
        if let Some(total) = self.total().filter(|total| total.name() != "cost") {
            map.serialize_entry(total.name(), &total.number())?;
        }
        self.limit().map_or(Ok(()), |limit| map.serialize_entry("limit", limit.name()))?;
        match self.bound() {
            Some(bound @ Bound::Lower(..)) => {
                map.serialize_entry("lower_bound", &bound.finite())?
            }
            Some(bound) => map.serialize_entry("upper_bound", &bound.finite())?,
            None => {}
        }
        if let Self::Unsupported(reason) | Self::NotCovered(reason) = self {
            map.serialize_entry("reason", reason)?;
        }
        map.end()
    }
}
