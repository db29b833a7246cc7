//! Compiling the rules for one input.
//!
//! | Stage | Modules |
//! |---|---|
//! | Partial evaluation takes values apart into numbers | `lower`, `term`, `operators`, `lists`, `sets`, `sequence`, `reduce`, `locate`, `tabulate`, `variables`, `actions` |
//! | A graph of those numbers is shared, folded and tabulated as it is built | `graph`, `simplify`, `arith`, `table` |
//! | Guards become tables, and the rest register bytecode | `sieve`, `emit`, `generator`, `machine` |
//! | The inner loops of constants take the same road | `folding` |
//!
//! Compiled code has no errors of its own. It gives up, and the [`World`] decides; so does it for
//! the rare rules that have no form as bytecode.

mod actions;
mod arith;
mod emit;
mod folding;
mod generator;
mod graph;
mod lists;
mod locate;
mod lower;
mod machine;
mod operators;
mod reduce;
mod sequence;
mod sets;
mod sieve;
mod simplify;
mod table;
mod tabulate;
mod term;
#[cfg(test)]
mod tests;
mod variables;

pub(crate) use folding::Folder;

use std::ops::RangeInclusive;

use statewave::{Cost, Search};

use self::actions::Grounding;
use self::arith::Bounds;
use self::emit::Emitter;
use self::generator::Generator;
use self::graph::Node;
use self::lower::{Lowered, Lowering, Stop};
use self::machine::{Code, Exit, FOR_FORMULAS, Machine};
use crate::fault::Result;
use crate::state::State;
use crate::tree::{Expr, Needs};
use crate::world::World;

/// How many copies of an expression unrolling may make: at first, and if that is over a budget.
const COPIES: [u64; 3] = [1 << 16, 1 << 8, 1];

pub(crate) struct Program {
    pub moves: Generator,
    pub costs: RangeInclusive<Cost>,
    pub reached: Formula,
    pub won: Formula,
    pub heuristic: Formula,
}

/// A compiled condition or estimate.
#[derive(Default)]
pub(crate) struct Formula(Code);

impl Program {
    pub fn new(world: &World) -> Result<Self> {
        Self::unrolling(world, &COPIES)
    }

    /// Compiles with the first of some allowances for unrolling that works.
    pub fn unrolling(world: &World, copies: &[u64]) -> Result<Self> {
        let formula = |expr: &Option<Expr>| match expr {
            Some(expr) => attempt(world, copies, |lowering| {
                Formula::new(expr, world.layout.words(), lowering)
            })
            .map(Option::unwrap_or_default),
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
    Ok((Generator::new(rules, lowering)?, costs))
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

impl Formula {
    fn new(expr: &Expr, words: usize, lowering: &mut Lowering<'_>) -> Lowered<Self> {
        let (sound, value) = lowering.scoped(|lowering| lowering.number_of(expr))?;
        lowering.spend(0)?;
        let mut emitter = Emitter::new(&lowering.graph, words);
        emitter.formula(sound, value.unwrap_or(Node::ZERO))?;
        emitter.finish().map(Self)
    }

    /// Its value in a state, unless it gives up.
    #[inline]
    pub fn run(&self, state: &State, search: &Search) -> Option<i64> {
        let mut machine = Machine::new(&self.0, state, search, &FOR_FORMULAS);
        let (exit, at) = machine.run(0);
        let value = (exit == Exit::Yield).then(|| machine.second(&self.0.instructions[at - 1]));
        machine.release(&FOR_FORMULAS);
        value
    }
}
