//! Solvers give states, perhaps canonical ones. Playing them again from the real start recovers
//! the moves and undoes the symmetry.

use super::View;
use super::keys::KeyReader;
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::model::{Generator, Receiver};
use crate::store::Selection;
use crate::{Cost, Error, Gain, Limit, Measure, Problem, Score, Scoring, Solution};

pub(crate) fn fickle() -> Error {
    Error::Model(
        "the solution found cannot be played again: the problem's moves are not deterministic, or \
         one of its abilities disagrees with them; an audit will tell which"
            .to_owned(),
    )
}

/// A solution as a solver gives it.
pub(crate) struct Draft {
    /// With no states or moves.
    pub summary: Solution<(), ()>,
    /// Its states, if they were asked for.
    pub path: Selection,
    /// Whether those are the states as a store has them, canonical under a symmetry.
    pub is_stored: bool,
    /// Whether it is known to be optimal.
    pub is_proved: bool,
    /// The limit that ended the search, if one did.
    pub limit: Option<Limit>,
}

impl Draft {
    /// An optimal one through stored states.
    pub fn new(summary: Solution<(), ()>, path: Selection) -> Self {
        Self { summary, path, is_stored: true, is_proved: true, limit: None }
    }

    /// An optimal one through the very states that its moves lead to.
    pub fn real(summary: Solution<(), ()>, path: Selection) -> Self {
        Self { is_stored: false, ..Self::new(summary, path) }
    }

    /// The solution, with its states and moves.
    pub fn replay<P: Problem>(
        &self,
        view: View<'_, P>,
        meter: &mut Meter<'_>,
    ) -> Result<Solution<P::State, P::Move>, Error> {
        let (problem, Solution { cost, outcome, score, .. }) = (view.problem, &self.summary);
        let view = View::new(problem, view.symmetric && self.is_stored);
        let mut line = replay(view, &self.path, !self.is_stored, meter)?;
        let end = &line.states[line.moves.len()];
        if problem.as_game().is_some() || *score == Some(Score::Unbounded) {
            (line.cost, line.outcome, line.score) = (*cost, *outcome, *score);
        } else if let (Some(scoring), Some(Score::Finite(least))) = (problem.as_scoring(), *score) {
            // The path may have got better since it was valued.
            let worth = problem.is_goal(end).then(|| scoring.worth(end));
            line.score = Some(Score::Finite(total(&line.gains, worth, least)?));
        } else if line.cost > *cost || !problem.is_goal(end) {
            return Err(fickle());
        }
        Ok(line)
    }
}

/// The score of a path that should end at a goal, with this worth, and score at least `least`.
fn total(gains: &[Gain], worth: Option<Gain>, least: Gain) -> Result<Gain, Error> {
    let gained: i128 = gains.iter().map(|&gain| i128::from(gain)).sum();
    let total = gained + i128::from(worth.ok_or_else(fickle)?);
    Some(Gain::try_from(total).map_err(|_| Error::Overflow)?)
        .filter(|&t| t >= least)
        .ok_or_else(fickle)
}

#[inline(always)]
fn stands_for<P: Problem>(view: View<'_, P>, stored: &P::State, state: &P::State) -> bool {
    if view.is_symmetric() { view.canonical(state) == *stored } else { state == stored }
}

/// Keeps the cheapest move to a state.
struct Finder<'a, P: Problem> {
    view: View<'a, P>,
    target: &'a P::State,
    cheapest: Option<(P::Move, Cost, P::State)>,
}

impl<P: Problem> Receiver<P::State, P::Move> for Finder<'_, P> {
    #[inline(always)]
    fn receive(&mut self, mv: P::Move, cost: Cost, next: &mut P::State) {
        let is_cheaper = || self.cheapest.as_ref().is_none_or(|&(_, best, _)| cost < best);
        if stands_for(self.view, self.target, next) && is_cheaper() {
            self.cheapest = Some((mv, cost, next.clone()));
        }
    }
}

/// The best moves through some states. If they are real, each move starts from the solver's own state:
/// an equal one, reached by another move, may remember that move and leave out the next.
fn replay<P: Problem>(
    view: View<'_, P>,
    path: &Selection,
    is_real: bool,
    meter: &mut Meter<'_>,
) -> Result<Solution<P::State, P::Move>, Error> {
    let (len, reader, mut scratch) = (path.ids.len(), KeyReader::new(view, &path.keys), None);
    let first = reader.get(*path.ids.first().ok_or_else(fickle)?, &mut scratch);
    let mut starts = view.problem.starts().into_iter();
    let mut from = starts.find(|start| stands_for(view, first, start)).ok_or_else(fickle)?;
    let abilities = view.abilities();
    let has_costs = !abilities.game && !abilities.scored;
    let is_even = abilities.uniform_cost().is_some() && abilities.measure == Measure::Total;
    let (mut solution, mut generator) = (Solution::of_cost(0), Generator::new(view.problem));
    meter.memory.reserve(&mut solution.states, len)?;
    meter.memory.reserve(&mut solution.moves, len - 1)?;
    for &id in &path.ids[1..] {
        meter.tick()?;
        let mut finder = Finder { view, target: reader.get(id, &mut scratch), cheapest: None };
        generator.successors(&from, &mut finder);
        let (mv, cost, next) = finder.cheapest.ok_or_else(fickle)?;
        let next = if is_real { finder.target.clone() } else { next };
        if has_costs {
            let Some(total) = abilities.measure.extend(solution.cost, cost) else {
                return Err(Error::Overflow);
            };
            solution.cost = total;
        }
        solution.states.push(std::mem::replace(&mut from, next));
        solution.moves.push(mv);
        if abilities.scored {
            meter.memory.push(&mut solution.gains, gain_of(cost))?;
        } else if has_costs && !is_even {
            meter.memory.push(&mut solution.costs, cost)?;
        }
    }
    solution.states.push(from);
    Ok(solution)
}
