//! The ground task of a spec and an input: the ground rules that [`lower`](super::lower) gives, with
//! variables in the place of words.

mod translate;

use std::sync::Arc;

use foldhash::HashMap;
use statewave_derive::{Derived, Halt, Work, obstacle};
use statewave_task::{Expr, Field, Operator, Origin, State, Task, Values, Variable};

use self::translate::Translation;
use super::first_allowance;
use super::graph::{Node, Rule, Step};
use super::lower::{Grounding, Lowering};
use super::stop::{Lowered, Stop};
use crate::layout::{Coding, Slot};
use crate::tree;
use crate::value::Value;
use crate::world::World;

const MOST_VARIABLES: u64 = 1 << 16;
/// The most numbers in all the starts together.
const MOST_IN_STARTS: u64 = 1 << 22;
/// A domain of more values than this is known by their places.
const MOST_NAMED: u64 = 1 << 12;
/// The units of work in a step of lowering, and in a step of building expressions.
const LOWERING: u64 = 2;
const BUILDING: usize = 4;

/// A part of the goal: the condition that it meets no error, and its value.
type Checked = (Node, Node);

/// The ground rules of each action, and the parts of the goal.
struct Parts {
    actions: Vec<Vec<Rule>>,
    always: Node,
    goal: Checked,
    worth: Checked,
}

/// The task that a world states. That of a game has its moves, and no goal.
pub(crate) fn ground(world: &World, starts: &[State], work: &mut Work<'_>) -> Derived<Task> {
    let ending = &world.spec.ending;
    if ending.stuck.is_none() && !ending.is_plain_path() {
        return obstacle("the costs of a path do not simply add up");
    }
    let mut task = variables(world, work)?;
    if (starts.len() * task.variables.len()) as u64 > MOST_IN_STARTS {
        return obstacle("there are too many starts");
    }
    task.starts = starts.iter().map(|start| task.unpack(start)).collect();
    task.is_scored = world.spec.ending.is_scored;
    let mut allowance = first_allowance(world);
    let (lowering, Parts { actions, always, goal, worth }) = loop {
        let mut lowering = Lowering::literal(world, allowance).map_err(|stop| halt(world, stop))?;
        let parts = lower(&mut lowering);
        work.spend((lowering.meter.spent() * LOWERING) as usize)?;
        match parts {
            Err(Stop::Postponed) => allowance = allowance.next(),
            parts => break (lowering, parts.map_err(|stop| halt(world, stop))?),
        }
    };

    let origin = |name: &str, at: usize| {
        Arc::new(Origin { name: name.to_owned(), line: world.spec.source.place(at).line() })
    };
    let mut translation = Translation::new(&lowering.graph, task);
    for (action, rules) in world.spec.actions.iter().zip(actions) {
        let origin = origin(&action.name, action.at);
        for rule in rules {
            add_operators(&mut translation, &rule, &origin);
            work.spend(translation.task.exprs.take_steps() * BUILDING)?;
        }
    }
    let [always, goal_is_sound, goal, worth_is_sound, worth] =
        [always, goal.0, goal.1, worth.0, worth.1].map(|node| translation.number(node));
    let mut task = translation.task;
    let exprs = &mut task.exprs;
    let lacks_worth = [goal, exprs.not(worth_is_sound)];
    let errors = [exprs.not(goal_is_sound), exprs.all(lacks_worth)];
    let error = exprs.any(errors);
    (task.always, task.goal) = (exprs.truth(always), exprs.truth(goal));
    task.last_cost = exprs.sum(0, [(worth, -1)]);
    task.goal_origin = origin("goal", world.spec.ending.reached.as_ref().map_or(0, |goal| goal.at));
    let failing = (error != Expr::FALSE).then(|| Operator::failing(error, &task.goal_origin));
    task.operators.extend(failing);
    work.spend(task.exprs.take_steps() * BUILDING)?;
    Ok(task)
}

fn halt(world: &World, stop: Stop) -> Halt {
    Halt::Obstacle(match stop {
        Stop::Postponed => return Halt::Exhausted,
        Stop::Limit(fault) => return fault.into_error(&world.spec.source).into(),
        Stop::Obstacle(at, _) => {
            format!("line {} depends on too much of the state", world.spec.source.place(at).line())
        }
        Stop::TooLarge => "there are too many moves".to_owned(),
        Stop::Fails | Stop::Unsupported => "a value is not made of numbers".to_owned(),
    })
}

/// A task with a variable for each field of the state, and for each member of a subset.
fn variables(world: &World, work: &mut Work<'_>) -> Derived<Task> {
    let count = |slot: &Slot| if let Coding::Bits(_) = slot.coding { slot.domain.len() } else { 2 };
    let count: u64 = world.layout.slots().map(count).sum();
    let is_huge = |slot: &Slot| slot.coding == Coding::Place && slot.bits() > 60;
    if count > MOST_VARIABLES || world.layout.slots().any(is_huge) {
        return obstacle("the variables have too many values");
    }
    work.spend(32 * count as usize)?;
    let (mut task, mut named) = (Task::default(), HashMap::<_, Values>::default());
    let mut declare = |name, field, values| _ = task.declare(Variable { name, field, values });
    for (variable, placed) in world.spec.variables.iter().zip(&world.layout.variables) {
        for (place, Slot { domain, coding, fields }) in placed.slots.iter().enumerate() {
            let name = match &placed.keys {
                Some(keys) => format!("{}[{}]", variable.name, keys.listed[place].brief()),
                None => variable.name.clone(),
            };
            match (*coding, domain.span()) {
                (Coding::Bits(_), _) => {
                    for (at, member) in domain.members().enumerate() {
                        let Field { word, shift, .. } = fields[at / 64];
                        let field = Field { word, shift: shift + at as u32 % 64, most: 1 };
                        declare(format!("{} in {name}", member.brief()), field, Values::Flag);
                    }
                }
                (Coding::Coordinates(frame), _) => {
                    declare(format!("{name}.r"), fields[1], Values::Integers(frame.top));
                    declare(format!("{name}.c"), fields[0], Values::Integers(frame.left));
                }
                (_, Some((first, _))) => declare(name, fields[0], Values::Integers(first)),
                _ if domain.len() > MOST_NAMED => {
                    declare(format!("place of {name}"), fields[0], Values::Integers(0));
                }
                _ => {
                    let names = || domain.members().map(|member| Value::brief(&member)).collect();
                    let values = named.entry(Arc::as_ptr(domain));
                    declare(
                        name,
                        fields[0],
                        values.or_insert_with(|| Values::Named(names())).clone(),
                    );
                }
            }
        }
    }
    Ok(task)
}

fn lower(lowering: &mut Lowering<'_>) -> Lowered<Parts> {
    let (spec, ending) = (&lowering.world.spec, &lowering.world.spec.ending);
    let mut checked = |expr: Option<&tree::Expr>, absent: Node| -> Lowered<Checked> {
        let Some(expr) = expr else { return Ok((Node::TRUE, absent)) };
        let (sound, value) = lowering.scoped(|this| this.number_of(expr))?;
        Ok((sound, value.unwrap_or(absent)))
    };
    let goal = checked(ending.reached.as_ref().filter(|_| ending.stuck.is_none()), Node::FALSE)?;
    let worth = checked(ending.worth.as_ref(), Node::ZERO)?;
    // An error in `always` is one of the move, so each rule must then have it in full.
    let (always, within_rules) = match checked(ending.always.as_ref(), Node::TRUE)? {
        (Node::TRUE, always) => (always, None),
        _ => (Node::TRUE, ending.always.as_ref()),
    };
    let mut grounding = Grounding { lowering, always: within_rules, costs: None };
    let actions = spec.actions.iter().map(|action| grounding.action(action));
    Ok(Parts { actions: actions.collect::<Lowered<_>>()?, always, goal, worth })
}

/// Adds a rule's move, and the states in which it may meet an error.
fn add_operators(translation: &mut Translation<'_>, rule: &Rule, origin: &Arc<Origin>) {
    let (mut condition, mut filters, mut errors) = (Expr::TRUE, Vec::new(), Vec::new());
    for step in rule {
        if let &Step::Filter(test) = step {
            filters.push(translation.number(test));
            continue;
        }
        if !filters.is_empty() {
            condition = translation.task.exprs.all(filters.drain(..).chain([condition]));
        }
        match step {
            _ if condition == Expr::FALSE => break,
            &Step::Require(check) => {
                let (check, exprs) = (translation.number(check), &mut translation.task.exprs);
                for check in exprs.conjuncts(check) {
                    let broken = exprs.not(check);
                    errors.push(exprs.all([condition, broken]));
                }
            }
            Step::Move(cost, words) => {
                let (cost, effects) = (translation.number(*cost), translation.effects(words));
                let task = &mut translation.task;
                let cost = task.exprs.sum(0, [(cost, if task.is_scored { -1 } else { 1 })]);
                task.operators.push(Operator::new(&task.exprs, condition, effects, cost, origin));
            }
            // A literal graph has no loops.
            Step::Filter(_) | Step::Loop(..) => errors.push(condition),
        }
    }
    let error = translation.task.exprs.any(errors);
    let failing = (error != Expr::FALSE).then(|| Operator::failing(error, origin));
    translation.task.operators.extend(failing);
}
