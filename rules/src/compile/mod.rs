//! Compiling the rules for one input, in three stages.
//!
//! | Stage | Does |
//! |---|---|
//! | [`lower`] | Evaluates what is constant, and takes the values that are left apart into numbers |
//! | [`graph`] | Holds those numbers as nodes, which are shared, simplified and tabulated |
//! | [`bytecode`] | Turns guards into tables and the rest into register bytecode, and runs both |
//!
//! The first and the last know only the second. [`constants`] sends the inner loops of `[let]`
//! through the same stages.
//!
//! Compiled code has no errors of its own. It gives up, and the [`World`] decides; so does it for
//! the rare rules that have no form as bytecode.

mod bytecode;
mod constants;
mod graph;
mod lower;
mod stop;
#[cfg(test)]
mod tests;

pub(crate) use bytecode::Formula;
pub(crate) use constants::Folder;

use std::ops::RangeInclusive;

use statewave::Cost;

use self::bytecode::Generator;
use self::graph::{Bounds, Node};
use self::lower::{Grounding, Lowering};
use self::stop::{Lowered, Stop};
use crate::fault::Result;
use crate::tree::{Expr, Needs};
use crate::world::World;

/// How many copies of an expression unrolling may make: at first, and if that is over a budget.
const COPIES: [u64; 3] = [1 << 16, 1 << 8, 1];

pub(crate) struct Program {
    pub moves: Generator,
    pub costs: RangeInclusive<Cost>,
    pub reached: Formula,
    pub won: Formula,
    pub worth: Formula,
    pub heuristic: Formula,
}

impl Program {
    pub fn new(world: &World) -> Result<Self> {
        Self::unrolling(world, &COPIES)
    }

    /// Compiles with the first of some allowances for unrolling that works.
    pub fn unrolling(world: &World, copies: &[u64]) -> Result<Self> {
        let formula = |expr: &Option<Expr>| match expr {
            Some(expr) => {
                attempt(world, copies, |lowering| formula(expr, world.layout.words(), lowering))
                    .map(Option::unwrap_or_default)
            }
            None => Ok(Formula::default()),
        };
        let (moves, costs) = attempt(world, copies, moves)?
            .unwrap_or_else(|| (Generator::absent(), stated_costs(world)));
        let Bounds { least, most } = costs.unwrap_or(Bounds::of(1));
        let ending = &world.spec.ending;
        Ok(Self {
            moves,
            costs: least.max(0) as Cost..=most.max(0) as Cost,
            reached: formula(&ending.reached)?,
            won: formula(&ending.won)?,
            worth: formula(&ending.worth)?,
            heuristic: formula(&ending.heuristic)?,
        })
    }
}

/// `None` if there is no way to compile it.
fn attempt<T>(
    world: &World,
    copies: &[u64],
    compile: impl Fn(&mut Lowering<'_>) -> Lowered<T>,
) -> Result<Option<T>> {
    for &copies in copies {
        match Lowering::new(world, copies).and_then(|mut lowering| compile(&mut lowering)) {
            Ok(compiled) => return Ok(Some(compiled)),
            Err(Stop::Limit(fault)) => return Err(fault),
            Err(Stop::Fails | Stop::Unsupported) => {}
        }
    }
    Ok(None)
}

fn moves(lowering: &mut Lowering<'_>) -> Lowered<(Generator, Option<Bounds>)> {
    let (actions, mut rules) = (&lowering.world.spec.actions, Vec::new());
    let mut grounding = Grounding { lowering, costs: None };
    for action in actions {
        rules.extend(grounding.action(action)?);
    }
    let costs = grounding.costs;
    lowering.spend(0)?;
    let words = lowering.world.layout.words();
    Ok((Generator::new(rules, words, &mut lowering.graph, &mut lowering.meter)?, costs))
}

/// Bounds on the costs that need no compiling: those that are constant, and else any.
fn stated_costs(world: &World) -> Option<Bounds> {
    let costs = world.spec.actions.iter().map(|action| {
        let constant = (action.cost.needs == Needs::default())
            .then(|| world.evaluator(&[]).value(&action.cost));
        constant.and_then(|cost| cost.ok()?.code()).map_or(Bounds::ANY, Bounds::of)
    });
    costs.reduce(Bounds::hull)
}

fn formula(expr: &Expr, words: usize, lowering: &mut Lowering<'_>) -> Lowered<Formula> {
    let (sound, value) = lowering.scoped(|lowering| lowering.number_of(expr))?;
    lowering.spend(0)?;
    Formula::new(&lowering.graph, words, sound, value.unwrap_or(Node::ZERO))
}
