//! Testing a saved table against a problem that it may not have been made for.
//!
//! Every state that the starts reach must have the entry that its moves give it. That leaves only
//! one table, the true one, unless free moves form a cycle whose states vouch for each other. So
//! where moves can be free, the best ones must also lead to a goal.

use super::line::{is_new, merit};
use super::probe::Probe;
use super::section::Section;
use crate::limits::Meter;
use crate::space::Abilities;
use crate::store::{Batch, Id, Interner, Keys};
use crate::{Error, Outcome};

/// Looks at a state, which may be a goal, and at the probe's moves from it, and keeps those to
/// follow. Returns whether to go on.
type Inspect<'a> = &'a dyn Fn(&mut Probe<'_>, &Keys, Id, bool) -> Result<bool, Error>;

/// Whether the table of a section is right for all that the starts reach. The probe's problem uses
/// the symmetry if the table does. It generates each move once.
pub(super) fn holds(
    probe: &mut Probe<'_>,
    section: &Section,
    meter: &mut Meter<'_>,
) -> Result<bool, Error> {
    let Abilities { game, least_cost, .. } = probe.problem.as_subject().abilities;
    let mut starts = probe.starts(&meter.memory)?;
    let agrees: Inspect<'_> = if game { &has_its_outcome } else { &has_its_distance };
    match walk(probe, section, starts.batch(), meter, agrees) {
        Ok(true) if !game && least_cost == 0 => {}
        Err(Error::NotCovered(_)) => return Ok(false),
        verdict => return verdict,
    }
    let distance = |probe: &Probe<'_>, keys: &Keys, at| probe.distance(keys, at).ok().flatten();
    let of_start = |&start: &Id| distance(probe, &starts.keys, start);
    let Some(least) = starts.ids.iter().filter_map(of_start).min() else { return Ok(true) };
    starts.ids.retain(|start| of_start(start) == Some(least));
    let finds_no_goal =
        walk(probe, section, starts.batch(), meter, &|probe, keys, at, is_goal| {
            let (left, mut edges) = (distance(probe, keys, at), std::mem::take(&mut probe.edges));
            edges.retain(|edge| {
                distance(probe, &probe.next, edge.to).and_then(|it| it.checked_add(edge.cost))
                    == left
            });
            probe.edges = edges;
            Ok(!is_goal)
        })?;
    Ok(!finds_no_goal)
}

fn has_its_distance(
    probe: &mut Probe<'_>,
    keys: &Keys,
    at: Id,
    is_goal: bool,
) -> Result<bool, Error> {
    let mut least = is_goal.then_some(0);
    for edge in &probe.edges {
        let rest = probe.distance(&probe.next, edge.to)?;
        least = least.into_iter().chain(rest.map(|rest| rest.saturating_add(edge.cost))).min();
    }
    Ok(probe.distance(keys, at)? == least)
}

fn has_its_outcome(
    probe: &mut Probe<'_>,
    keys: &Keys,
    at: Id,
    is_goal: bool,
) -> Result<bool, Error> {
    if is_goal {
        return Ok(true);
    }
    let (turn, mut best) = (probe.turn(keys, at), None);
    for place in 0..probe.edges.len() {
        let [by_move, _] = probe.outcomes(turn, probe.edges[place])?;
        best = best.into_iter().chain([by_move]).max_by_key(|&outcome| merit(outcome));
    }
    Ok(probe.outcome(keys, at)? == best.unwrap_or(Outcome::DRAW))
}

/// Inspects each state that some reach before a goal. Returns false if `inspect` ends that early.
fn walk(
    probe: &mut Probe<'_>,
    section: &Section,
    first: Batch<'_>,
    meter: &mut Meter<'_>,
    inspect: Inspect<'_>,
) -> Result<bool, Error> {
    let problem = probe.problem;
    // A complete table has no entry for a state that reaches no goal.
    let (mut marks, mut unlisted) = (Vec::<u64>::new(), Interner::new(problem.keys(), false));
    meter.memory.cover(&mut marks, section.info.entries.div_ceil(64) as usize, 0)?;
    let mut admit = |keys: &Keys, at: Id, open: &mut Keys, meter: &mut Meter<'_>| {
        let pack = &mut |bytes: &mut [u8]| problem.packer(keys)(at, bytes);
        let is_new = match section.index(|| problem.rank(keys, at), pack)? {
            Some(index) => {
                let (word, bit) = (&mut marks[(index / 64) as usize], 1 << (index % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            }
            None => is_new(&mut unlisted, keys, at, meter)?,
        };
        if is_new {
            open.extend(Batch { keys, ids: &[at] }, &meter.memory)?;
        }
        Ok::<_, Error>(())
    };
    let (mut layer, mut open) = (problem.keys(), problem.keys());
    first.ids.iter().try_for_each(|&at| admit(first.keys, at, &mut open, meter))?;
    let is_whole = 'layers: loop {
        if open.len() == 0 {
            break true;
        }
        std::mem::swap(&mut layer, &mut open);
        open.clear();
        for at in 0..layer.len() as Id {
            meter.tick()?;
            let is_goal = probe.is_goal(&layer, at);
            match is_goal {
                true => probe.edges.clear(),
                false => probe.expand(&layer, at, meter)?,
            }
            if !inspect(probe, &layer, at, is_goal)? {
                break 'layers false;
            }
            probe.edges.iter().try_for_each(|it| admit(&probe.next, it.to, &mut open, meter))?;
        }
    };
    problem.fault().map_or(Ok(is_whole), Err)
}
