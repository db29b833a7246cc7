//! Holding all that can be derived against the real rules.

use std::collections::BTreeMap;

use statewave::closures::reach_by_steps;
use statewave::{Audit, Cost, Error, Law, Pace, Problem, Run, Search, Violation, list_moves};
use statewave_task::State;

use crate::backward::Backward;
use crate::backward::MOST_GOALS_OF_A_TABLE;
use crate::equipped::Equipped;
use crate::landmarks::Landmarks;
use crate::model::Erased;
use crate::patterns::Guide;
use crate::patterns::MODEST;
use crate::pruning::{Pruned, Pruning};
use crate::work::UNASKED_WORK;
use crate::work::{Derived, Halt, Work};

/// The pairs of moves that are tried for each state of the sample's size.
const PAIRS_A_STATE: usize = 64;
/// Landmarks are left out if one estimate of each state would take more work, as on a large map.
const FOR_LANDMARKS: u64 = 1 << 27;

pub(crate) fn audit(model: &Erased<'_>, search: &Search, states: usize) -> Result<Audit, Error> {
    let mut audit = model.audit_as_stated(search, states)?;
    if !model.is_plain {
        return Ok(audit);
    }
    let derive = async |analysis: &_, work: &mut Work<'_>, pace: &Pace| {
        let backward = unless_blocked(Backward::new(model, analysis, MOST_GOALS_OF_A_TABLE, work))?;
        let guide = unless_blocked(Guide::new(analysis, MODEST, work, pace).await)?;
        let landmarks = unless_blocked(Landmarks::new(analysis, work))?;
        Ok((backward, guide, landmarks, unless_blocked(Pruning::new(analysis, work))?))
    };
    let derived =
        Run::new(async |pace| model.derive((search, pace), "anything", UNASKED_WORK, derive).await);
    let (None, Some((backward, guide, landmarks, pruning))) = (&audit.violation, derived.finish()?)
    else {
        return Ok(audit);
    };
    // The author's heuristic need not hold beyond the states that a search can reach.
    let (backward, estimator) = (backward.as_ref(), guide.as_ref().map(|own| &own.estimator));
    let is_undoable = backward.is_some_and(|backward| backward.is_undoable);
    let is_quick = |it: &&Landmarks| it.effort.saturating_mul(states as u64) <= FOR_LANDMARKS;
    let landmarks = landmarks.as_ref().filter(is_quick);
    let equipped =
        Equipped { model, backward, is_undoable, estimator, landmarks, heeds_author: false };
    let more = search.audit(&equipped, states)?;
    if !model.has_estimate {
        audit.estimates = more.estimates;
    }
    let laws = Vec::from_iter(more.laws.into_iter().filter(|law| !audit.laws.contains(law)));
    audit.laws.extend(laws);
    audit.violation = more.violation;
    if let (None, Some(pruning), Some(estimator)) = (&audit.violation, &pruning, estimator) {
        audit.laws.push(Law::Pruning);
        audit.violation = audit_pruning(&Pruned { model, pruning, estimator }, search, states)?;
    }
    Ok(audit)
}

/// Near the starts, two pruned moves must reach just what two real ones do, and as cheaply.
pub(crate) fn audit_pruning(
    pruned: &Pruned<'_>,
    search: &Search,
    states: usize,
) -> Result<Option<Violation>, Error> {
    let (model, mut pairs) = (pruned.model, 0);
    let successors = |state: &State| {
        let mut next = Vec::new();
        _ = model.each_move(state, &mut |_, _, state| next.push(state.clone()));
        next
    };
    for (state, _) in reach_by_steps(model.starts(), successors).take(states) {
        search.check_limits()?;
        let real = within_two_moves(&Equipped::bare(model), &state, State::clone)?;
        let kept = within_two_moves(pruned, &pruned.node(&state), |node| pruned.state(node))?;
        if let Some(other) = real.keys().chain(kept.keys()).find(|it| real.get(it) != kept.get(it))
        {
            let detail = format!("pruning changes the way to {}", model.describe(other));
            return Ok(Some(Violation::new(Law::Pruning, model.describe(&state), detail)));
        }
        pairs += real.len();
        if pairs / PAIRS_A_STATE > states {
            break;
        }
    }
    Ok(None)
}

/// The least cost of each state that at most two moves lead to.
fn within_two_moves<P: Problem>(
    problem: &P,
    from: &P::State,
    real: impl Fn(&P::State) -> State,
) -> Result<BTreeMap<State, Cost>, Error> {
    let mut costs = BTreeMap::from([(real(from), 0)]);
    let mut reach = |state: &P::State, cost: Cost| {
        let least = costs.entry(real(state)).or_insert(cost);
        *least = cost.min(*least);
    };
    for (_, first, middle) in list_moves(problem, from)? {
        reach(&middle, first);
        for (_, second, last) in list_moves(problem, &middle)? {
            reach(&last, first.saturating_add(second));
        }
    }
    Ok(costs)
}

fn unless_blocked<T>(derived: Derived<T>) -> Derived<Option<T>> {
    match derived {
        Err(Halt::Obstacle(_) | Halt::Exhausted) => Ok(None),
        derived => derived.map(Some),
    }
}
