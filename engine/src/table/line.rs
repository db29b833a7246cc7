//! Reading a solution off a table, by choosing at each state a move that the table agrees with.

use super::probe::Probe;
use super::{TableData, Tabled};
use crate::limits::Meter;
use crate::model::LONGEST_DRAWN_LINE;
use crate::space::{Draft, Edge};
use crate::store::{Batch, Id, Interner, Keys, Selection};
use crate::{Cost, Error, Limit, Outcome, Solution, Value};

fn inconsistent() -> Error {
    Error::Model(
        "the table disagrees with the problem's moves: its goals, predecessors, ranks or symmetry \
         are wrong, and an audit will tell which"
            .to_owned(),
    )
}

impl TableData {
    /// Whether it has the entries of all the problem's starts.
    pub(super) fn covers(&self, problem: &dyn Tabled, meter: &Meter<'_>) -> Result<bool, Error> {
        if self.complete {
            return Ok(true);
        }
        let starts = Probe::new(self, &*problem.with_symmetry(false)).starts(&meter.memory)?;
        Ok(starts.ids.iter().all(|&start| problem.entry(self, &starts.keys, start).is_ok()))
    }

    pub(crate) fn solve(
        &self,
        problem: &dyn Tabled,
        is_game: bool,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Draft>, Error> {
        let real = problem.with_symmetry(false);
        let mut probe = Probe::new(self, &*real);
        let starts = probe.starts(&meter.memory)?;
        if is_game { probe.play(&starts, path, meter) } else { probe.walk(&starts, path, meter) }
    }
}

impl Probe<'_> {
    /// The distance of the nearest start, and a path from it.
    fn walk(
        &mut self,
        starts: &Selection,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Draft>, Error> {
        let mut best = None;
        for &start in &starts.ids {
            let own = self.distance(&starts.keys, start)?.map(|cost| (cost, start));
            best = best.into_iter().chain(own).min();
        }
        let proved = best.iter().map(|(cost, _)| *cost).chain(self.table.horizon).min();
        if proved == Some(Cost::MAX) {
            return Err(Error::Overflow);
        }
        meter.prove(proved.unwrap_or(0))?;
        let Some((cost, start)) = best else { return Ok(None) };
        let start = Batch { keys: &starts.keys, ids: &[start] };
        let path = if path { self.descend(start, cost, meter)? } else { Selection::default() };
        Ok(Some(Draft::real(Solution::of_cost(cost), path)))
    }

    /// A path to a goal that is so far away. It takes free moves breadth first, since they may form
    /// cycles, until it finds one that lowers the cost `left`.
    fn descend(
        &mut self,
        start: Batch<'_>,
        mut left: Cost,
        meter: &mut Meter<'_>,
    ) -> Result<Selection, Error> {
        // Those after `at` are open, and each but the first has a parent.
        let (mut keys, mut parents, mut at) = (start.keys.empty(), Vec::new(), 0);
        let mut reached_freely = Interner::new(keys.empty(), false);
        keys.extend(start, &meter.memory)?;
        while !self.is_goal(&keys, at) {
            self.expand(&keys, at, meter)?;
            let from = at;
            at += 1;
            for &Edge { to, cost, .. } in &self.edges {
                let rest = match self.distance(&self.next, to) {
                    Err(Error::NotCovered(_)) => None,
                    distance => distance?,
                };
                if rest.is_none()
                    || rest != left.checked_sub(cost)
                    || cost == 0 && !is_new(&mut reached_freely, &self.next, to, meter)?
                {
                    continue;
                }
                keys.extend(Batch { keys: &self.next, ids: &[to] }, &meter.memory)?;
                meter.memory.push(&mut parents, from)?;
                if cost > 0 {
                    (left, at) = (left - cost, parents.len() as Id);
                    break;
                }
            }
            if at as usize == keys.len() {
                return Err(inconsistent());
            }
        }
        let parent = |&at: &Id| Some(parents[at.checked_sub(1)? as usize]);
        let mut ids = Vec::from_iter(std::iter::successors(Some(at), parent));
        ids.reverse();
        Ok(Selection { keys, ids })
    }

    /// The outcome of the start that is best for its mover, and a line that keeps to it.
    fn play(
        &mut self,
        starts: &Selection,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Draft>, Error> {
        let mut best = None;
        for &start in &starts.ids {
            let outcome = self.outcome(&starts.keys, start)?;
            if best.is_none_or(|(other, _)| merit(outcome) > merit(other)) {
                best = Some((outcome, start));
            }
        }
        let Some((mut outcome, start)) = best else { return Ok(None) };
        let summary = Solution::of_outcome(outcome);
        if summary.cost > meter.cost_limit {
            meter.lower_bound = summary.cost;
            return Err(Limit::Cost.into());
        }
        if !path {
            return Ok(Some(Draft::real(summary, Selection::default())));
        }
        let mut line = Selection::like(&starts.keys);
        line.extend(Batch { keys: &starts.keys, ids: &[start] }, &meter.memory)?;
        'line: loop {
            let last = line.ids.len() - 1;
            let (keys, at) = (&line.keys, last as Id);
            let is_goal = self.is_goal(keys, at);
            let repeats = || keys.list().is_some_and(|it| (0..last).any(|i| it.are_equal(i, last)));
            let is_over = match outcome.plies() {
                Some(plies) => plies == 0,
                None => is_goal || last == LONGEST_DRAWN_LINE || repeats(),
            };
            if is_over {
                break;
            }
            self.expand(keys, at, meter)?;
            let turn = self.turn(keys, at);
            for place in 0..self.edges.len() {
                let edge = self.edges[place];
                if is_goal && !self.leads_to_goal(edge) {
                    continue;
                }
                let [by_move, after] = self.outcomes(turn, edge)?;
                if by_move == outcome {
                    line.extend(Batch { keys: &self.next, ids: &[edge.to] }, &meter.memory)?;
                    outcome = after;
                    continue 'line;
                }
            }
            if !is_goal && outcome != Outcome::DRAW {
                return Err(inconsistent());
            }
            break;
        }
        Ok(Some(Draft::real(summary, line)))
    }
}

/// Adds a state to those that have been seen, and tells whether it was not among them.
pub(super) fn is_new(
    seen: &mut Interner,
    keys: &Keys,
    at: Id,
    meter: &mut Meter<'_>,
) -> Result<bool, Limit> {
    let (before, at) = (seen.len(), at as usize);
    seen.intern(keys, at..at + 1, &mut meter.watch(), &mut |_| Ok(()))?;
    Ok(seen.len() > before)
}

/// How good an outcome is for the player to move.
pub(super) fn merit(outcome: Outcome) -> i64 {
    match (outcome.value(), outcome.plies().map(i64::from)) {
        (Value::Win, Some(plies)) => i64::MAX - plies,
        (_, Some(plies)) => i64::MIN + plies,
        (_, None) => 0,
    }
}
