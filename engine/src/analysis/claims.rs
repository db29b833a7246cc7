//! The audit's tests of dominance, and of the heuristic of a scored problem.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Law;
use super::erased::AnyState;
use super::laws::{Auditor, Broken};
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::space::{Split, refute, shortfall};
use crate::{Cost, Dominance, Heuristic, Problem, Scoring};

/// Each state is held against at most so many that dominate it, out of so many candidates.
const RIVALS: usize = 4;
const CANDIDATES: usize = 64;

/// How often the sample's scores may rise, for each state. A cycle that gains never stops.
const RISES: usize = 64;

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
                self.check_pair(&dominance, [*other, *at])?;
                if poor.amounts == rich.amounts {
                    self.check_pair(&dominance, [*at, *other])?;
                }
                self.audit.pairs += 1;
            }
        }
        Ok(())
    }

    fn check_pair(
        &self,
        dominance: &impl Dominance<AnyState>,
        pair: [usize; 2],
    ) -> Result<(), Broken> {
        let pair = pair.map(|at| &self.sample.states[at]);
        self.forbid(Law::Dominance, pair[0], shortfall(self.problem, dominance, pair)?)
    }

    /// Fails if there is a complaint.
    pub(super) fn forbid(
        &self,
        law: Law,
        state: &AnyState,
        complaint: Option<String>,
    ) -> Result<(), Broken> {
        self.ensure(complaint.is_none(), law, state, &|| complaint.clone().unwrap_or_default())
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
            self.forbid(Law::Ceiling, &states[at], refute(estimate, score, true))?;
            for &(toll, from) in &into[at] {
                let through = Some(score + i128::from(gain_of(toll)));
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
