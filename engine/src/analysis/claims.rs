//! The audit's tests of dominance, and of the heuristic of a scored problem.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Law;
use super::erased::AnyState;
use super::laws::{Auditor, Broken};
use crate::limits::Meter;
use crate::{Cost, Dominance, Heuristic, Problem, Scoring};

/// Each state is held against at most so many that dominate it, out of so many candidates.
const RIVALS: usize = 4;
const CANDIDATES: usize = 64;

/// How often the sample's scores may rise, for each state. A cycle that gains never stops.
const RISES: usize = 64;

/// A state without its resources, and their amounts.
#[derive(Debug)]
struct Split {
    rest: AnyState,
    amounts: Vec<i64>,
}

impl Split {
    fn of(dominance: &impl Dominance<AnyState>, state: &AnyState) -> Self {
        let (mut rest, mut amounts) = (state.clone(), vec![0; dominance.resources()]);
        dominance.split(&mut rest, &mut amounts);
        Self { rest, amounts }
    }

    fn dominates(&self, other: &Self) -> bool {
        self.amounts.iter().zip(&other.amounts).all(|(own, other)| own >= other)
            && self.rest == other.rest
    }
}

impl Auditor<'_> {
    /// Holds each state against the nearest that dominate it. The law is transitive, so those are
    /// the pairs that matter.
    pub(super) fn check_dominance(&mut self, meter: &mut Meter<'_>) -> Result<(), Broken> {
        let problem = self.problem;
        let Some(dominance) = problem.as_dominance().filter(|_| problem.as_game().is_none()) else {
            return Ok(());
        };
        let (mut numbers, mut splits) = (HashMap::default(), Vec::new());
        for (at, state) in self.sample.states.iter().enumerate() {
            meter.tick()?;
            let (split, next) = (Split::of(&dominance, state), numbers.len());
            let class = *numbers.entry(split.rest.clone()).or_insert(next);
            meter.memory.push(&mut splits, (class, split, at))?;
        }
        splits.sort_by(|a, b| (a.0, &a.1.amounts).cmp(&(b.0, &b.1.amounts)));
        for (place, (class, poor, at)) in splits.iter().enumerate() {
            let candidates = splits[place + 1..].iter().take_while(|other| other.0 == *class);
            let rivals = candidates.take(CANDIDATES).filter(|other| other.1.dominates(poor));
            for (_, rich, other) in rivals.take(RIVALS) {
                meter.tick()?;
                let [own, other] = [at, other].map(|&at| self.sample.states[at].clone());
                self.check_pair(&dominance, (&other, rich), &own)?;
                if poor.amounts == rich.amounts {
                    self.check_pair(&dominance, (&own, poor), &other)?;
                }
                self.audit.pairs += 1;
            }
        }
        Ok(())
    }

    fn check_pair(
        &mut self,
        dominance: &impl Dominance<AnyState>,
        (rich, split): (&AnyState, &Split),
        poor: &AnyState,
    ) -> Result<(), Broken> {
        let (problem, scoring) = (self.problem, self.problem.as_scoring());
        let blame =
            |how: &str| format!("it is said to dominate {}, but {how}", problem.describe(poor));
        let worth = |state| {
            problem.is_goal(state).then(|| scoring.as_ref().map(|scoring| scoring.worth(state)))
        };
        self.ensure(worth(rich) >= worth(poor), Law::Dominance, rich, &|| {
            blame(if worth(rich).is_some() { "is worth less" } else { "only that is a goal" })
        })?;
        let loss = |cost: Cost| match scoring {
            Some(_) => -i128::from(cost.cast_signed()),
            None => cost.into(),
        };
        let split_move = |(cost, next): (Cost, AnyState)| (loss(cost), Split::of(dominance, &next));
        let answers: Vec<_> = self.successors(rich)?.into_iter().map(split_move).collect();
        self.successors(poor)?.into_iter().try_for_each(|(cost, next)| {
            let goal = Split::of(dominance, &next);
            let mut answers = answers.iter().map(|(loss, next)| (*loss, next)).chain([(0, split)]);
            let is_matched = answers.any(|(own, next)| own <= loss(cost) && next.dominates(&goal));
            self.ensure(is_matched, Law::Dominance, rich, &|| {
                blame(&format!("has no move as good as that one's to {}", problem.describe(&next)))
            })
        })
    }

    /// Scores inside the sample are those of real paths, so no estimate may be below them.
    pub(super) fn check_ceilings(
        &mut self,
        into: &[Vec<(Cost, usize)>],
        meter: &mut Meter<'_>,
    ) -> Result<(), Broken> {
        let (problem, states) = (self.problem, &self.sample.states);
        let (Some(heuristic), Some(scoring)) = (problem.as_heuristic(), problem.as_scoring())
        else {
            return Ok(());
        };
        let worth = |state| problem.is_goal(state).then(|| i128::from(scoring.worth(state)));
        let mut scores: Vec<_> = states.iter().map(worth).collect();
        let mut is_open: Vec<_> = scores.iter().map(Option::is_some).collect();
        let mut open: VecDeque<_> = (0..states.len()).rev().filter(|&at| is_open[at]).collect();
        for _ in 0..RISES * states.len().max(1 << 10) {
            meter.tick()?;
            let Some(at) = open.pop_front() else { break };
            is_open[at] = false;
            let (score, estimate) = (scores[at].unwrap_or(0), heuristic.estimate(&states[at]));
            let detail = || match estimate {
                Some(estimate) => format!("its estimate is {estimate}, but {score} can be gained"),
                None => format!("it is called a dead end, but {score} can be gained"),
            };
            let holds = estimate.is_some_and(|estimate| i128::from(estimate) >= score);
            self.ensure(holds, Law::Ceiling, &states[at], &detail)?;
            for &(gain, from) in &into[at] {
                let through = Some(score + i128::from(gain.cast_signed()));
                if through > scores[from] {
                    scores[from] = through;
                    open.extend((!std::mem::replace(&mut is_open[from], true)).then_some(from));
                }
            }
        }
        self.audit.estimates = scores.iter().flatten().count() as u64;
        Ok(())
    }
}
