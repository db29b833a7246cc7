//! How one run ended, and what that says of the optimum.

use std::ops::RangeInclusive;

use statewave::{Cost, Limit, Outcome, Score, Stopped};

use crate::console;
use crate::erased::Answer;
use crate::gap::Gap;

#[derive(Debug)]
pub(crate) enum Verdict {
    Unsolvable,
    Solved(Total),
    /// With a solution that is not proved optimal.
    Bounded(Total, Gap),
    Limit(Box<Stopped>),
    Unsupported(String),
}

/// What a solution comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Total {
    Cost(Cost),
    Score(Score),
    Outcome(Outcome),
}

impl Total {
    /// Its place on one scale where less is better. Of a game it gives the plies.
    fn loss(self) -> i128 {
        match self {
            Self::Cost(cost) => cost.into(),
            Self::Score(score) => score.finite().map_or(i128::MIN, |score| -i128::from(score)),
            Self::Outcome(outcome) => outcome.plies().unwrap_or(0).into(),
        }
    }

    fn of_bounds(lower: Cost, upper: Option<Score>) -> Self {
        upper.map_or(Self::Cost(lower), Self::Score)
    }
}

impl Verdict {
    pub fn of(answer: Answer) -> Self {
        let total = (answer.score.map(Total::Score))
            .or(answer.outcome.map(Total::Outcome))
            .or(answer.cost.map(Total::Cost));
        match (total, answer.gap) {
            (None, _) => Self::Unsolvable,
            (Some(total), None) => Self::Solved(total),
            (_, Some(Gap { stopped: Some(stopped), is_aside: true, .. })) => Self::Limit(stopped),
            (Some(total), Some(gap)) => Self::Bounded(total, gap),
        }
    }

    pub fn status(&self) -> &'static str {
        match self {
            Self::Unsolvable => "unsolvable",
            Self::Solved(Total::Score(Score::Unbounded)) => "unbounded",
            Self::Solved(_) => "solved",
            Self::Bounded(..) => "bounded",
            Self::Limit(_) => "limit",
            Self::Unsupported(_) => "unsupported",
        }
    }

    /// Whether the optimum is known.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Unsolvable | Self::Solved(_))
    }

    pub fn total(&self) -> Option<Total> {
        match *self {
            Self::Solved(total) | Self::Bounded(total, _) => Some(total),
            _ => None,
        }
    }

    pub fn cost(&self) -> Option<Cost> {
        match self.total()? {
            Total::Cost(cost) => Some(cost),
            Total::Outcome(outcome) => outcome.plies().map(Cost::from),
            Total::Score(_) => None,
        }
    }

    pub fn score(&self) -> Option<Score> {
        if let Some(Total::Score(score)) = self.total() { Some(score) } else { None }
    }

    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::Limit(stopped) | Self::Bounded(_, Gap { stopped: Some(stopped), .. }) => {
                Some(stopped.limit)
            }
            _ => None,
        }
    }

    /// The lower bound on cost and the upper one on score, where the optimum is not known.
    pub fn bounds(&self) -> Option<(Cost, Option<Score>)> {
        match self {
            Self::Bounded(_, gap) => Some((gap.lower_bound, gap.upper_bound)),
            Self::Limit(stopped) => Some((stopped.lower_bound, stopped.upper_bound)),
            _ => None,
        }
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
        let least =
            self.bounds().map_or(most, |(lower, upper)| Total::of_bounds(lower, upper).loss());
        (!matches!(self, Self::Unsupported(_))).then_some(least..=most)
    }

    pub fn contradicts(&self, other: &Self) -> bool {
        if self.is_exact() && other.is_exact() {
            return self.total() != other.total();
        }
        let is_drawn = |it: &Self| it.total() == Some(Total::Outcome(Outcome::DRAW));
        let Some((own, others)) = self.losses().zip(other.losses()) else { return false };
        !is_drawn(self)
            && !is_drawn(other)
            && (own.end() < others.start() || others.end() < own.start())
    }

    /// All of it in words.
    pub fn claim(&self) -> String {
        let total = self.total().map(|total| match total {
            Total::Cost(cost) => format!("cost {cost}"),
            Total::Score(score) => format!("score {score}"),
            Total::Outcome(outcome) => outcome.to_string(),
        });
        let parts = Vec::from_iter(total.into_iter().chain(self.caveat()));
        if parts.is_empty() { self.status().to_owned() } else { parts.join(", ") }
    }

    /// Why the optimum is not known.
    pub fn caveat(&self) -> Option<String> {
        if let Self::Unsupported(reason) = self {
            return Some(format!("skipped: {reason}"));
        }
        let (lower, upper) = self.bounds()?;
        let limit = self.limit().map(|limit| format!("{} limit", limit.name()));
        let gap = self.gap().map(|gap| format!("gap {:.1}%", 100.0 * gap));
        let parts = limit.into_iter().chain([console::bound(lower, upper)]).chain(gap);
        Some(Vec::from_iter(parts).join(", "))
    }
}
