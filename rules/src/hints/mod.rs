//! Likely mistakes in rules that are valid, for a user who expected a solution.

mod alphabets;

use std::ops::ControlFlow::Continue;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use statewave_task::State;

use crate::fault::Result;
use crate::model::Model;
use crate::spec::Action;
use crate::tree::Expr;
use crate::world::World;

/// The most states, and the most steps, that go into looking for a use of each action.
const MOST_STATES: usize = 100_000;
const MOST_STEPS: u64 = 1 << 23;
/// The most actions that are named.
const MOST_NAMED: usize = 5;

/// Whatever meets an error or a limit is left out: it is the search's to report those.
pub(crate) fn hints(model: &Model) -> Vec<String> {
    let mut hints = alphabets::hints(&model.world);
    hints.extend(dropped_starts(model).ok().flatten());
    hints.extend(idle_actions(model).unwrap_or_default());
    hints
}

fn dropped_starts(model: &Model) -> Result<Option<String>> {
    let (world, kept) = (&model.world, model.starts.len());
    let all = world.combinations()?;
    if all.is_empty() {
        return Ok(Some("there is no start, since a `start_in` is empty".to_owned()));
    }
    // Those that were kept are in the same order.
    let same = all.iter().zip(&model.starts).take_while(|(a, b)| a == b).count();
    let (Some(always), Some(start)) = (&world.spec.ending.always, all.get(same)) else {
        return Ok(None);
    };
    let (place, state) =
        (world.spec.source.place(broken(world, always, start)?.at), world.describe(start));
    Ok(Some(match all.len() {
        1 => format!("{place}: the start breaks `always`: {state}"),
        count => format!(
            "{place}: `always` drops {} of the {count} starts, such as {state}",
            count - kept
        ),
    }))
}

/// The first side of an `and` that is false.
fn broken<'e>(world: &World, test: &'e Expr, state: &State) -> Result<&'e Expr> {
    let Some([a, b]) = test.as_and() else { return Ok(test) };
    broken(world, if world.value(a, state)?.is_true() { b } else { a }, state)
}

/// Goes through the states until each action has made a move.
fn idle_actions(model: &Model) -> Result<Vec<String>> {
    let (world, mut idle) = (&model.world, Vec::<&Action>::from_iter(&model.world.spec.actions));
    let mut seen: HashSet<_> = model.starts.iter().cloned().collect();
    let (mut pending, mut visited, mut copied) =
        (Vec::from_iter(model.starts.iter().cloned()), 0, 0);
    let last_step = world.interpreted.load(Relaxed) + MOST_STEPS;
    while !idle.is_empty()
        && visited < MOST_STATES
        && world.interpreted.load(Relaxed) + copied < last_step
    {
        let Some(state) = pending.pop() else { break };
        world.search.check_limits()?;
        let mut fired = HashSet::default();
        world.moves_by(idle.iter().copied(), &state, &mut |step| {
            fired.insert(step.action.at);
            Ok(Continue(()))
        })?;
        idle.retain(|action| !fired.contains(&action.at));
        let mut next = Vec::new();
        let list = &mut |cost, state| next.push((cost, state));
        let is_whole = model.program.moves.visit(&state, &world.search, list);
        if !is_whole {
            world.moves(&state, &mut |step| {
                next.push((step.amount, step.next));
                Ok(Continue(()))
            })?;
        }
        (visited, copied) =
            (visited + 1, copied + (next.len() * (8 + world.layout.words())) as u64);
        pending.extend(
            next.into_iter().map(|(_, next)| next).filter(|next| seen.insert(next.clone())),
        );
    }
    if visited == 0 {
        return Ok(Vec::new());
    }
    let hint = |action: &&Action| {
        let (place, name) = (world.spec.source.place(action.at), action.name.escape_debug());
        match pending.is_empty() {
            true => format!(
                "{place}: the action `{name}` never fired, in any state that can be reached"
            ),
            false => {
                format!("{place}: the action `{name}` did not fire in a sample of {visited} states")
            }
        }
    };
    let more =
        idle.len().checked_sub(MOST_NAMED + 1).map(|more| format!("nor did {} more", more + 1));
    Ok(idle.iter().take(MOST_NAMED).map(hint).chain(more).collect())
}
