//! Reading a solution off a table, by choosing at each state a move that the table agrees with.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::Table;
use crate::limits::Meter;
use crate::model::{Generator, LONGEST_DRAWN_LINE};
use crate::space::Draft;
use crate::store::Selection;
use crate::{Cost, Error, Game, Limit, Outcome, Problem, Solution, State, Value};

fn inconsistent() -> Error {
    Error::Model(
        "the table disagrees with the problem's moves: its goals, predecessors, ranks or symmetry \
         are wrong, and an audit will tell which"
            .to_owned(),
    )
}

impl<S: State> Table<S> {
    pub(crate) fn solve<P: Problem<State = S>>(
        &self,
        problem: &P,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Draft>, Error> {
        if let Some(game) = problem.as_game() {
            return self.play(problem, &game, path, meter);
        }
        let mut best: Option<(Cost, S)> = None;
        for start in problem.starts() {
            if let Some(cost) = self.distance(problem, &start)?
                && best.as_ref().is_none_or(|(least, _)| cost < *least)
            {
                best = Some((cost, start));
            }
        }
        let proved = best.iter().map(|(cost, _)| *cost).chain(self.0.horizon).min();
        if proved == Some(Cost::MAX) {
            return Err(Error::Overflow);
        }
        meter.prove(proved.unwrap_or(0))?;
        let Some((cost, start)) = best else { return Ok(None) };
        let (mut states, mut left) = (vec![start], cost);
        while path && self.descend(problem, &mut states, &mut left, meter)? {}
        Ok(Some(Draft::real(Solution::of_cost(cost), Selection::of(states))))
    }

    /// Extends a path by free moves, breadth first since they may form cycles, and then by one that
    /// lowers the cost `left`. Returns false if the free moves reach a goal instead.
    fn descend<P: Problem<State = S>>(
        &self,
        problem: &P,
        path: &mut Vec<S>,
        left: &mut Cost,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        let entrance = path.last().cloned().ok_or_else(inconsistent)?;
        let (mut parents, mut open) = (HashMap::default(), VecDeque::new());
        let (mut generator, mut state) = (Generator::new(problem), entrance.clone());
        let exit = 'plateau: loop {
            meter.tick()?;
            if problem.is_goal(&state) {
                break None;
            }
            for (_, cost, next) in generator.list(&state)? {
                let rest = match self.distance(problem, &next) {
                    Err(Error::NotCovered(_)) => None,
                    distance => distance?,
                };
                if rest.is_none() || rest != left.checked_sub(cost) {
                    continue;
                }
                if cost > 0 {
                    *left -= cost;
                    break 'plateau Some(next);
                }
                if next != entrance
                    && let Entry::Vacant(entry) = parents.entry(next.clone())
                {
                    entry.insert(state.clone());
                    open.push_back(next);
                }
            }
            state = open.pop_front().ok_or_else(inconsistent)?;
        };
        let first = path.len();
        while let Some(parent) = parents.remove(&state) {
            meter.memory.push(path, std::mem::replace(&mut state, parent))?;
        }
        path[first..].reverse();
        exit.map_or(Ok(false), |next| Ok(meter.memory.push(path, next).map(|()| true)?))
    }

    /// The outcome of the start that is best for its mover, and a line that keeps to it.
    fn play<P: Problem<State = S>>(
        &self,
        problem: &P,
        game: &impl Game<S>,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Draft>, Error> {
        let mut best: Option<(Outcome, S)> = None;
        for start in problem.starts() {
            let outcome = self.outcome(problem, &start)?;
            if best.as_ref().is_none_or(|(other, _)| merit(outcome) > merit(*other)) {
                best = Some((outcome, start));
            }
        }
        let Some((mut outcome, mut state)) = best else { return Ok(None) };
        let (summary, mut line) = (Solution::of_outcome(outcome), Vec::new());
        if summary.cost > meter.cost_limit {
            meter.lower_bound = summary.cost;
            return Err(Limit::Cost.into());
        }
        if !path {
            return Ok(Some(Draft::real(summary, Selection::default())));
        }
        let mut generator = Generator::new(problem);
        loop {
            meter.tick()?;
            let is_goal = problem.is_goal(&state);
            let is_over = match outcome.plies() {
                Some(plies) => plies == 0,
                None => is_goal || line.len() == LONGEST_DRAWN_LINE || line.contains(&state),
            };
            let mut chosen = None;
            for (_, _, next) in if is_over { Vec::new() } else { generator.list(&state)? } {
                if is_goal && !problem.is_goal(&next) {
                    continue;
                }
                let same_player =
                    game.turn(&state).is_some_and(|turn| game.turn(&next) == Some(turn));
                let after = self.outcome(problem, &next)?;
                if after.before(same_player) == outcome {
                    chosen = Some((next, after));
                    break;
                }
            }
            let Some((next, after)) = chosen else {
                if !is_over && !is_goal && outcome != Outcome::DRAW {
                    return Err(inconsistent());
                }
                meter.memory.push(&mut line, state)?;
                return Ok(Some(Draft::real(summary, Selection::of(line))));
            };
            meter.memory.push(&mut line, std::mem::replace(&mut state, next))?;
            outcome = after;
        }
    }
}

/// How good an outcome is for the player to move.
pub(super) fn merit(outcome: Outcome) -> i64 {
    match (outcome.value(), outcome.plies().map(i64::from)) {
        (Value::Win, Some(plies)) => i64::MAX - plies,
        (_, Some(plies)) => i64::MIN + plies,
        (_, None) => 0,
    }
}
