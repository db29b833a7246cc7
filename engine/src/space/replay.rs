//! Solvers give states, perhaps canonical ones. Playing them again from the real start recovers
//! the moves and undoes the symmetry.

use super::View;
use crate::limits::Meter;
use crate::model::Generator;
use crate::{Cost, Error, Gain, Problem, Solution};

pub(crate) fn fickle() -> Error {
    Error::Model(
        "the solution found cannot be played again: the problem's moves are not deterministic, or \
         one of its abilities disagrees with them; an audit will tell which"
            .to_owned(),
    )
}

/// The solution through `len` canonical states, which `state_at` gives in order.
pub(crate) fn follow<P: Problem>(
    view: View<'_, P>,
    (cost, len): (Cost, usize),
    mut state_at: impl FnMut(usize) -> P::State,
    meter: &mut Meter<'_>,
) -> Result<Solution<P::State, P::Move>, Error> {
    let solution = replay(view, len, &mut state_at, meter)?;
    // A heuristic that overestimates can leave a path cheaper than it was thought to be.
    let is_sound = solution.cost <= cost && view.problem.is_goal(&solution.states[len - 1]);
    if is_sound { Ok(solution) } else { Err(fickle()) }
}

/// The score of a path that should end at a goal, with this worth, and score at least `least`.
pub(crate) fn total(gains: &[Cost], worth: Option<Gain>, least: Gain) -> Result<Gain, Error> {
    let gained: i128 = gains.iter().map(|gain| i128::from(gain.cast_signed())).sum();
    let total = gained + i128::from(worth.ok_or_else(fickle)?);
    Some(Gain::try_from(total).map_err(|_| Error::Overflow)?)
        .filter(|&t| t >= least)
        .ok_or_else(fickle)
}

/// The best moves through some states. Compiled once for each problem, however many solvers call it.
pub(crate) fn replay<P: Problem>(
    view: View<'_, P>,
    len: usize,
    state_at: &mut dyn FnMut(usize) -> P::State,
    meter: &mut Meter<'_>,
) -> Result<Solution<P::State, P::Move>, Error> {
    let is = |state: &P::State, target: &P::State| match view.is_symmetric() {
        true => view.canonical(state) == *target,
        false => state == target,
    };
    let first = state_at(0);
    let mut from = view.problem.starts().into_iter().find(|s| is(s, &first)).ok_or_else(fickle)?;
    let abilities = view.abilities();
    let has_costs = !abilities.game && !abilities.scored;
    let lists_costs = abilities.scored || (has_costs && abilities.uniform_cost().is_none());
    let beats = |cost: Cost, other: Cost| match abilities.scored {
        true => cost.cast_signed() > other.cast_signed(),
        false => cost < other,
    };
    let (mut solution, mut generator) = (Solution::of_cost(0), Generator::new(view.problem));
    meter.memory.reserve(&mut solution.states, len)?;
    meter.memory.reserve(&mut solution.moves, len - 1)?;
    for at in 1..len {
        meter.tick()?;
        let (target, mut cheapest) = (state_at(at), None);
        generator.visit(&from, &mut |mv, cost, next| {
            if is(next, &target) && cheapest.as_ref().is_none_or(|&(_, best, _)| beats(cost, best))
            {
                cheapest = Some((mv, cost, next.clone()));
            }
        });
        let (mv, cost, next) = cheapest.ok_or_else(fickle)?;
        if has_costs {
            solution.cost = solution.cost.checked_add(cost).ok_or(Error::Overflow)?;
        }
        solution.states.push(std::mem::replace(&mut from, next));
        solution.moves.push(mv);
        if lists_costs {
            meter.memory.push(&mut solution.costs, cost)?;
        }
    }
    solution.states.push(from);
    Ok(solution)
}
