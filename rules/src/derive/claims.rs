//! `[symmetry]`: renamings that the author claims change nothing.
//!
//! A claim is used only once it is proved from the task. One that is not is tried on some states: a
//! state that refutes it is an error, and otherwise the search goes on without it, and says so.

use std::ops::ControlFlow::Continue;

use statewave_derive::{Derived, Group, Halt, Verdict, Work, obstacle};
use statewave_task::{Operator, State, Task, sort};

use crate::compile::ground_with_claims;
use crate::fault::{Fault, Result};
use crate::tree::Expr;
use crate::world::World;

/// The steps of the random walks on which a claim is tried.
const STEPS: usize = 1 << 10;

/// The group of the claims that are proved, if there are any.
pub(crate) fn declared(world: &World, starts: &[State]) -> Result<Option<Group>> {
    if world.spec.symmetries.is_empty() || starts.is_empty() {
        return Ok(None);
    }
    let (search, work) = (&world.search, &mut Work::new(&world.search, Work::MOST));
    let reason = match search.stage("deriving", || group(world, starts, work)) {
        Ok(group) => {
            search
                .note(format_args!("proved: the symmetry; up to {} states are one", group.order()));
            return Ok(Some(group).filter(|group| group.order() > 1));
        }
        Err(halt) => halt.reason()?,
    };
    search.warn(format_args!("not used: the symmetry, which is not proved because {reason}"));
    Ok(None)
}

fn group(world: &World, starts: &[State], work: &mut Work<'_>) -> Derived<Group> {
    let (task, claims) = ground_with_claims(world, starts, work)?;
    let is_ordered = world.spec.variables.iter().any(|variable| variable.better.is_some());
    let (reason, mut suspects) = match claims.prove(&task, work)? {
        Verdict::Proved(_) if is_ordered => return obstacle("the spec has `better`"),
        Verdict::Proved(group) => return Ok(group),
        Verdict::NoRenaming(at) => {
            let message =
                "must rename the state's parts or values one to one, within their domains";
            return Err(wrong(world, &claims.renamings[at], message));
        }
        Verdict::Unproved { reason, suspects } => (reason, suspects),
    };
    suspects.splice(..0, wander(world, starts)?);
    let mut renamings = claims.renamings.iter().filter(|renaming| !renaming.fails);
    renamings.try_for_each(|renaming| test(world, &task, renaming, &suspects))?;
    obstacle(reason)
}

fn wrong(world: &World, renaming: &Operator, message: impl std::fmt::Display) -> Halt {
    let name = &renaming.origin.name;
    let declared = world.spec.symmetries.iter().find(|declared| declared.name == *name);
    let message = format!("the symmetry `{}` {message}", name.escape_debug());
    let fault = Fault::at(declared.map_or(0, |declared| declared.effect_at()), message);
    Halt::Error(fault.into_error(&world.spec.source))
}

/// The moves from a state, in order, or `None` after an error.
fn moves(world: &World, state: &State) -> Derived<Option<Vec<(i64, State)>>> {
    let mut moves = Vec::new();
    let result = world.moves(state, &mut |step| {
        moves.push((step.amount, step.next));
        Ok(Continue(()))
    });
    world.search.check_limits()?;
    Ok(result.ok().map(|()| moves))
}

fn wander(world: &World, starts: &[State]) -> Derived<Vec<State>> {
    let (mut random, mut states) = (fastrand::Rng::with_seed(0), vec![starts[0].clone()]);
    while states.len() < STEPS {
        let mut moves = moves(world, &states[states.len() - 1])?.unwrap_or_default();
        states.push(match moves.len() {
            0 => starts[random.usize(..starts.len())].clone(),
            count => moves.swap_remove(random.usize(..count)).1,
        });
    }
    Ok(states)
}

/// Fails if one of some states refutes a claim.
fn test(world: &World, task: &Task, renaming: &Operator, states: &[State]) -> Derived<()> {
    let (ending, rename) = (&world.spec.ending, |state: &State| {
        let (mut image, held) =
            (state.clone(), |own: usize| task.variables[own].field.get(state) as i64);
        for &(variable, new) in &renaming.effects {
            task.variables[variable].field.set(&mut image, task.exprs.value(new, &held) as u64);
        }
        image
    });
    for state in states {
        let image = rename(state);
        let ends = ending.reached.iter().chain(&ending.won).chain(&ending.worth);
        let differs = |end: &Expr| match (world.value(end, state), world.value(end, &image)) {
            (Ok(own), Ok(other)) => own != other,
            _ => false,
        };
        let how = match (moves(world, state)?, moves(world, &image)?) {
            _ if { ends }.any(differs) => "differ in whether or how they end the puzzle",
            (Some(own), Some(other)) => {
                let own = own.iter().map(|(cost, next)| (*cost, rename(next)));
                let [own, other] = [own.collect(), Vec::from_iter(other)].map(sorted);
                if own == other {
                    continue;
                }
                "have different moves"
            }
            _ => continue,
        };
        let (state, image) = (world.describe(state), world.describe(&image));
        let message = format!("does not hold: {state} and its image {image} {how}");
        return Err(wrong(world, renaming, message));
    }
    Ok(())
}

fn sorted(mut moves: Vec<(i64, State)>) -> Vec<(i64, State)> {
    sort(&mut moves);
    moves.dedup();
    moves
}
