//! `[symmetry]`: renamings that the author claims change nothing.
//!
//! A claim is used only once it is proved from the summaries. One that is not is tried on some
//! states: a state that refutes it is an error, and otherwise the search goes on without it.

use std::ops::ControlFlow::Continue;

use statewave::Cost;
use statewave_derive::summary::{Cells, Rule};
use statewave_derive::symmetry::{Group, Proof, Renaming};
use statewave_derive::{Derived, Halt, Work, obstacle};
use statewave_task::State;

use super::numbering::Numbering;
use super::symbolic;
use crate::fault::{Fault, Result};
use crate::spec::Action;
use crate::tree::Expr;
use crate::world::World;

/// The steps of the random walks on which a claim is tried.
const STEPS: usize = 1 << 10;

/// A claim with its parameters bound.
struct Claim<'a> {
    declared: &'a Action,
    rule: Rule,
    renaming: Renaming,
}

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
    search.note(format_args!("not used: the symmetry, which is not proved because {reason}"));
    Ok(None)
}

fn group(world: &World, starts: &[State], work: &mut Work<'_>) -> Derived<Group> {
    let (numbering, mut claims) = (Numbering::new(world, work)?, Vec::new());
    let cells = &numbering.cells;
    for declared in &world.spec.symmetries {
        let rules = symbolic::total(world, &numbering, declared, work)?;
        let claim =
            |rule: Rule| Some(Claim { declared, renaming: Renaming::new(cells, &rule)?, rule });
        let own = rules.and_then(|rules| rules.into_iter().map(claim).collect::<Option<Vec<_>>>());
        let message = "must rename the state's parts or values one to one, within their domains";
        claims.extend(own.ok_or_else(|| wrong(world, declared, message))?);
    }
    let mut suspects = Vec::new();
    if let Err(halt) = prove(world, &numbering, starts, &claims, &mut suspects, work) {
        if !matches!(halt, Halt::Error(_)) {
            suspects.splice(..0, wander(world, starts)?);
            claims.iter().try_for_each(|claim| claim.test(world, cells, &suspects))?;
        }
        return Err(halt);
    }
    Group::new(
        numbering.cells,
        claims.into_iter().map(|own| (own.rule, own.renaming)).collect(),
        work,
    )
}

fn wrong(world: &World, declared: &Action, message: impl std::fmt::Display) -> Halt {
    let (name, at) = (declared.name.escape_debug(), declared.effect_at());
    Halt::Error(
        Fault::at(at, format!("the symmetry `{name}` {message}")).into_error(&world.spec.source),
    )
}

/// Where it fails, some lawful states are added to `suspects`.
fn prove(
    world: &World,
    numbering: &Numbering,
    starts: &[State],
    claims: &[Claim<'_>],
    suspects: &mut Vec<State>,
    work: &mut Work<'_>,
) -> Derived<()> {
    let (spec, ending) = (&world.spec, &world.spec.ending);
    if ending.is_scored || spec.variables.iter().any(|variable| variable.better.is_some()) {
        return obstacle("the spec has scores or `better`");
    }
    let renamings: Vec<_> = claims.iter().map(|claim| claim.rule.clone()).collect();
    let proof =
        Proof::of_moves(super::summarise(world, work)?, starts, &renamings, suspects, work)?;
    for condition in ending.reached.iter().chain(&ending.won) {
        // It reads the same after each renaming or, failing that, holds in the same states.
        let is_kept = symbolic::reads_alike(world, numbering, condition, &renamings, work)?
            || match symbolic::exactly(world, numbering, condition, work)? {
                Some(regions) => proof.keeps(&regions, work)?,
                None => false,
            };
        if !is_kept {
            let line = spec.source.place(condition.at).line();
            return obstacle(format!("line {line} may tell a state from its image"));
        }
    }
    Ok(())
}

/// The moves from a state, in order, or `None` after an error.
fn moves(world: &World, state: &State) -> Derived<Option<Vec<(Cost, State)>>> {
    let mut moves = Vec::new();
    let result = world.moves(state, &mut |step| {
        moves.push((step.cost, step.next));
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

impl Claim<'_> {
    fn test(&self, world: &World, cells: &Cells, states: &[State]) -> Derived<()> {
        let (ending, rename) =
            (&world.spec.ending, |state: &State| self.renaming.apply(cells, state));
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
            return Err(wrong(world, self.declared, message));
        }
        Ok(())
    }
}

fn sorted(mut moves: Vec<(Cost, State)>) -> Vec<(Cost, State)> {
    moves.sort_unstable();
    moves.dedup();
    moves
}
