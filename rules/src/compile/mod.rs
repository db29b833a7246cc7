//! Compiling the rules for one input, in three stages.
//!
//! | Stage | Does |
//! |---|---|
//! | [`lower`] | Evaluates what is constant, and takes the values that are left apart into numbers |
//! | [`graph`] | Holds those numbers as nodes, which are shared, simplified and tabulated |
//! | [`bytecode`] | Turns guards into tables and the rest into register bytecode, and runs both |
//!
//! The first and the last know only the second. [`constants`] sends the inner loops of `[let]`
//! through the same stages, and [`task`] makes a task for derivation of what the first two give.
//!
//! Compiled code has no errors of its own. It gives up, and the [`World`] decides; so does it for
//! the rare rules that have no form as bytecode, and while [`Compiled`] puts off those that are slow
//! to compile.

mod bytecode;
mod constants;
mod graph;
mod lower;
mod stop;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use bytecode::{Formula, Rest};
pub(crate) use constants::fold;
pub(crate) use task::{ground, ground_with_claims};

use std::ops::{Deref, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use statewave::Cost;

use self::bytecode::Generator;
use self::graph::{Bounds, Masking, Node};
use self::lower::{Grounding, Lowering};
use self::stop::{Allowance, Lowered, Stop};
use crate::fault::Result;
use crate::spec::Action;
use crate::tree::{Expr, Needs};
use crate::value::Value;
use crate::world::World;

/// How many copies of an expression unrolling may make: at first, and if that is over a budget.
const COPIES: [u64; 3] = [1 << 16, 1 << 8, 1];
/// The steps that compiling one part may take before the search: these, and so many for each byte
/// of the spec and each member of a constant.
const FIRST_STEPS: u64 = 1 << 20;
const STEPS_A_MEMBER: u64 = 32;
/// A range is long at no cost, so no constant counts for more members than this.
const MOST_COUNTED: u64 = 1 << 24;
/// The members of a large constant, and the most cases that divide the steps for compiling with one.
const LARGE: u64 = 1 << 15;
const MOST_PARTS: u64 = 1 << 10;

/// The best program so far. A part that is slow to compile starts out interpreted, and gets a
/// larger allowance each time that the interpreter has worked as long. So a small search never
/// waits for the compiler, and a large one loses a fixed share of the time that compiling takes.
pub(crate) struct Compiled {
    first: Program,
    later: OnceLock<Program>,
    /// That of the next attempt, if there is to be one.
    allowance: Mutex<Option<Allowance>>,
}

/// The move generator, and bounds on the costs of its moves if it has any.
type CompiledMoves = (Arc<Generator>, Option<Bounds>);

/// Those of all the cases of an input, if they are the same.
#[derive(Default)]
pub(crate) struct SharedMoves(OnceLock<CompiledMoves>);

impl std::fmt::Debug for SharedMoves {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SharedMoves").finish_non_exhaustive()
    }
}

pub(crate) struct Program {
    pub moves: Arc<Generator>,
    pub costs: RangeInclusive<Cost>,
    /// With chance, the actions that list the odds.
    pub odds: Generator,
    pub reached: Formula,
    pub won: Formula,
    pub worth: Formula,
    pub turn: Formula,
    pub heuristic: Formula,
    is_postponed: bool,
}

impl Compiled {
    pub fn new(world: &World, shared: &SharedMoves) -> Result<Self> {
        let allowance = first_allowance(world);
        let first = Program::new(world, shared, &COPIES, allowance)?;
        let allowance = Mutex::new(first.is_postponed.then_some(allowance.next()));
        Ok(Self { first, later: OnceLock::new(), allowance })
    }

    /// Tries again to compile what was postponed, if that is due. Other threads interpret meanwhile.
    pub fn catch_up(&self, world: &World) -> Result<()> {
        let Ok(mut next) = self.allowance.try_lock() else { return Ok(()) };
        let is_due = |allowance: &Allowance| world.interpreted.load(Relaxed) >= allowance.0;
        let Some(allowance) = next.filter(is_due) else { return Ok(()) };
        let program = Program::new(world, &SharedMoves::default(), &COPIES, allowance)?;
        *next = program.is_postponed.then_some(allowance.next());
        if !program.is_postponed {
            world.search.note("the search ran long enough, and compiling was finished");
            // The solver was chosen by the costs as they were first known.
            _ = self.later.set(Program { costs: self.first.costs.clone(), ..program });
        }
        Ok(())
    }
}

impl Deref for Compiled {
    type Target = Program;

    #[inline(always)]
    fn deref(&self) -> &Program {
        self.later.get().unwrap_or(&self.first)
    }
}

impl Program {
    /// Compiles each part with the first of some numbers of copies that works.
    fn new(
        world: &World,
        shared: &SharedMoves,
        copies: &[u64],
        allowance: Allowance,
    ) -> Result<Self> {
        let (ending, mut is_postponed) = (&world.spec.ending, false);
        let mut explain = |stop: Stop, part: &str| {
            is_postponed |= matches!(stop, Stop::Postponed);
            let reason = match stop {
                Stop::Limit(fault) => return Err(fault),
                Stop::Postponed => {
                    "compiling would outlast a small search, so it waits for a large one".into()
                }
                Stop::Obstacle(at, reason) => {
                    format!("at {}, {reason}", world.spec.source.place(at))
                }
                Stop::TooLarge => "the code would be too large, even with loops".into(),
                Stop::Fails => "it is an error in every state".into(),
                Stop::Unsupported => "a value has no form as bytecode".into(),
            };
            world.search.note(format_args!("interpreted: {part}: {reason}"));
            Ok(())
        };
        world
            .search
            .stage("compiling", || {
                let (moves, costs) =
                    shared_moves(world, shared, copies, allowance).or_else(|stop| {
                        explain(stop, "the actions")
                            .map(|()| (Arc::new(Generator::absent()), stated_costs(world)))
                    })?;
                let odds = match &world.spec.odds[..] {
                    [] => None,
                    odds => attempt(world, copies, allowance, |it| generator(it, odds))
                        .map_or_else(
                            |stop| explain(stop, "`chance`").map(|()| None),
                            |it| Ok(Some(it.0)),
                        )?,
                };
                let Bounds { least, most } = costs.unwrap_or(Bounds::of(1));
                let mut compile = |expr: &Option<Expr>, key: &str| {
                    let Some(expr) = expr else { return Ok(Formula::default()) };
                    let lower = |lowering: &mut Lowering<'_>| lowering.number_of(expr);
                    attempt(world, copies, allowance, |it| {
                        formula(world.layout.words(), it, &lower)
                    })
                    .or_else(|stop| explain(stop, key).map(|()| Formula::default()))
                };
                Ok(Self {
                    moves,
                    odds: odds.unwrap_or_else(Generator::absent),
                    costs: least.max(0) as Cost..=most.max(0) as Cost,
                    reached: compile(
                        &ending.reached,
                        if ending.stuck.is_some() { "the end of the game" } else { "the goal" },
                    )?,
                    won: compile(&ending.won, "`won`")?,
                    worth: compile(&ending.worth, "`worth`")?,
                    turn: compile(&ending.turn, "`turn`")?,
                    heuristic: compile(&ending.heuristic, "`heuristic`")?,
                    is_postponed: false,
                })
            })
            .map(|program| Self { is_postponed, ..program })
    }
}

/// The steps that it is fair to spend on a spec and constants of this size.
fn size(world: &World) -> u64 {
    let members = |constant: &Value| constant.weight().min(MOST_COUNTED);
    let members: u64 = world.constants.named.iter().map(members).sum();
    let domains = world.layout.variables.iter().filter_map(|placed| placed.slots.first());
    let listed = domains
        .filter(|slot| slot.domain.span().is_none())
        .map(|slot| slot.domain.len().min(MOST_COUNTED));
    (members + listed.sum::<u64>() + world.spec.source.text().len() as u64) * STEPS_A_MEMBER
}

fn first_allowance(world: &World) -> Allowance {
    Allowance(FIRST_STEPS + size(world))
}

/// Compiles the moves, unless another case of the input has. Only what the first attempt gives is
/// shared, so that a case gets the same code whichever cases ran before it.
fn shared_moves(
    world: &World,
    SharedMoves(shared): &SharedMoves,
    copies: &[u64],
    allowance: Allowance,
) -> Lowered<CompiledMoves> {
    let common = &world.constants.common;
    let is_first = allowance.0 == first_allowance(world).0;
    if !(common.have_same_moves && is_first) {
        // Compiling reads all of a large constant. Each of many cases gets its part of that time.
        let shared =
            world.constants.named.iter().enumerate().filter(|own| common.constant(own.0).is_some());
        let is_large = is_first && shared.map(|own| own.1.weight()).any(|weight| weight > LARGE);
        let parts = if is_large { common.cases.min(MOST_PARTS) } else { 1 };
        return attempt(world, copies, Allowance(allowance.0 / parts), moves);
    }
    let known =
        shared.get().cloned().map_or_else(|| attempt(world, copies, allowance, moves), Ok)?;
    Ok(shared.get_or_init(|| known).clone())
}

/// Compiles with the first of some numbers of copies whose code is not too large.
fn attempt<T>(
    world: &World,
    copies: &[u64],
    allowance: Allowance,
    compile: impl Fn(&mut Lowering<'_>) -> Lowered<T>,
) -> Lowered<T> {
    let mut attempts =
        copies.iter().map(|&copies| compile(&mut Lowering::new(world, copies, allowance)?));
    attempts.find(|result| !matches!(result, Err(Stop::TooLarge))).unwrap_or(Err(Stop::TooLarge))
}

const UNSTORED: &str =
    "this action goes through or stores a value that has too many forms to tabulate";

fn moves(lowering: &mut Lowering<'_>) -> Lowered<CompiledMoves> {
    let (moves, costs) = generator(lowering, &lowering.world.spec.actions)?;
    Ok((Arc::new(moves), costs))
}

fn generator(
    lowering: &mut Lowering<'_>,
    actions: &[Action],
) -> Lowered<(Generator, Option<Bounds>)> {
    let mut rules = Vec::new();
    let always = lowering.world.spec.ending.always.as_ref();
    let mut grounding = Grounding { lowering, always, costs: None };
    for action in actions {
        rules.extend(grounding.action(action).map_err(|stop| match stop {
            Stop::Unsupported => Stop::Obstacle(action.effect_at(), UNSTORED),
            stop => stop,
        })?);
    }
    let costs = grounding.costs;
    lowering.spend(0)?;
    let Lowering { world, graph, meter, allowance, .. } = lowering;
    let spend = &mut |steps| allowance.spend(meter, steps);
    Ok((Generator::new(rules, world.layout.words(), graph, spend)?, costs))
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

/// Code for the number that `lower` gives, in a state of so many words.
fn formula(
    words: usize,
    lowering: &mut Lowering<'_>,
    lower: &dyn Fn(&mut Lowering<'_>) -> Lowered<Node>,
) -> Lowered<Formula> {
    let (sound, value) = lowering.scoped(lower)?;
    lowering.spend(0)?;
    let mut masking = Masking::new(&mut lowering.graph);
    let [sound, value] = [sound, value.unwrap_or(Node::ZERO)].map(|node| masking.node(node));
    Formula::new(&lowering.graph, words, sound, value)
}
