//! Solvers give states, perhaps canonical ones. Playing them again from the real start recovers
//! the moves and undoes the symmetry.

use crate::limits::Meter;
use crate::model::Generator;
use crate::space::View;
use crate::{Cost, Error, Problem, Solution};

fn fickle() -> Error {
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
    replay(view, (cost, len), &mut state_at, meter)
}

/// Compiled once for each problem, however many solvers call it.
fn replay<P: Problem>(
    view: View<'_, P>,
    (cost, len): (Cost, usize),
    state_at: &mut dyn FnMut(usize) -> P::State,
    meter: &mut Meter<'_>,
) -> Result<Solution<P::State, P::Move>, Error> {
    let is = |state: &P::State, target: &P::State| match view.is_symmetric() {
        true => view.canonical(state) == *target,
        false => state == target,
    };
    let first = state_at(0);
    let mut from = view.problem.starts().into_iter().find(|s| is(s, &first)).ok_or_else(fickle)?;
    let is_uniform = view.abilities().uniform_cost().is_some();
    let (mut solution, mut generator) = (Solution::of_cost(0), Generator::new(view.problem));
    meter.reserve(&mut solution.states, len)?;
    meter.reserve(&mut solution.moves, len - 1)?;
    for at in 1..len {
        meter.tick()?;
        let (target, mut cheapest) = (state_at(at), None);
        generator.visit(&from, &mut |mv, cost, next| {
            if is(next, &target) && cheapest.as_ref().is_none_or(|&(_, least, _)| cost < least) {
                cheapest = Some((mv, cost, next.clone()));
            }
        });
        let (mv, cost, next) = cheapest.ok_or_else(fickle)?;
        solution.cost = solution.cost.checked_add(cost).ok_or(Error::Overflow)?;
        solution.states.push(std::mem::replace(&mut from, next));
        solution.moves.push(mv);
        if !is_uniform {
            meter.push(&mut solution.costs, cost)?;
        }
    }
    // A heuristic that overestimates can leave a path cheaper than it was thought to be.
    if solution.cost > cost || !view.problem.is_goal(&from) {
        return Err(fickle());
    }
    solution.states.push(from);
    Ok(solution)
}
