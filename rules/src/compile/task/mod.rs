//! The ground task of a spec and an input: the ground rules that [`lower`](super::lower) gives, with
//! variables in the place of words.

mod translate;
mod variables;

use std::sync::Arc;

use statewave_derive::{Claims, Derived, Halt, Work, obstacle};
use statewave_task::{Expr, Operator, Origin, State, Task};

use self::translate::Translation;
use self::variables::variables;

use super::graph::{Node, Rule, Step};
use super::lower::{Grounding, Lowering};
use super::stop::{Allowance, Lowered, Stop};
use crate::spec::Action;
use crate::tree;
use crate::world::World;

/// The most numbers in all the starts together.
const MOST_IN_STARTS: u64 = 1 << 22;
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
    /// If they are wanted: the rules of each `[symmetry]`, and what it must keep, with its place.
    renamings: Vec<Vec<Rule>>,
    observed: Vec<(Checked, usize)>,
}

/// The task that a world states. That of a game has its moves, and no goal.
pub(crate) fn ground(world: &World, starts: &[State], work: &mut Work<'_>) -> Derived<Task> {
    if world.spec.ending.stuck.is_none() && !world.spec.ending.is_plain_path() {
        return obstacle("the costs of a path do not simply add up");
    }
    ground_all(world, starts, false, work).map(|(task, _)| task)
}

/// As [`ground`], with what `[symmetry]` claims of the task.
pub(crate) fn ground_with_claims(
    world: &World,
    starts: &[State],
    work: &mut Work<'_>,
) -> Derived<(Task, Claims)> {
    ground_all(world, starts, true, work)
}

fn ground_all(
    world: &World,
    starts: &[State],
    has_claims: bool,
    work: &mut Work<'_>,
) -> Derived<(Task, Claims)> {
    let mut task = variables(world, work)?;
    if (starts.len() * task.variables.len()) as u64 > MOST_IN_STARTS {
        return obstacle("there are too many starts");
    }
    task.starts = starts.iter().map(|start| task.unpack(start)).collect();
    task.is_scored = world.spec.ending.is_scored;
    let allowance = Allowance(work.left() / LOWERING);
    let mut lowering = Lowering::literal(world, allowance).map_err(|stop| halt(world, stop))?;
    let parts = lower(&mut lowering, has_claims);
    work.spend((lowering.meter.spent() * LOWERING) as usize)?;
    let Parts { actions, always, goal, worth, renamings, observed } =
        parts.map_err(|stop| halt(world, stop))?;

    let origin = |name: &str, at: usize| {
        Arc::new(Origin { name: name.to_owned(), line: world.spec.source.place(at).line() })
    };
    let mut translation = Translation::new(&lowering.graph, task);
    let mut operators = |actions: &[Action], rules: Vec<Vec<Rule>>| {
        for (action, rules) in actions.iter().zip(rules) {
            let origin = origin(&action.name, action.at);
            for rule in rules {
                add_operators(&mut translation, &rule, &origin);
                work.spend(translation.task.exprs.take_steps() * BUILDING)?;
            }
        }
        Derived::Ok(std::mem::take(&mut translation.task.operators))
    };
    let (moves, renamings) =
        (operators(&world.spec.actions, actions)?, operators(&world.spec.symmetries, renamings)?);
    translation.task.operators = moves;
    let observed = observed.into_iter().flat_map(|((sound, value), at)| [(sound, at), (value, at)]);
    let observed = observed.map(|(node, at)| (translation.number(node), origin("goal", at).line));
    let claims = Claims { renamings, observed: observed.collect() };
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
    Ok((task, claims))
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

fn lower(lowering: &mut Lowering<'_>, has_claims: bool) -> Lowered<Parts> {
    let (spec, ending) = (&lowering.world.spec, &lowering.world.spec.ending);
    let mut checked = |expr: Option<&tree::Expr>, absent: Node| -> Lowered<Checked> {
        let Some(expr) = expr else { return Ok((Node::TRUE, absent)) };
        let (sound, value) = lowering.scoped(|this| this.number_of(expr))?;
        Ok((sound, value.unwrap_or(absent)))
    };
    let goal = checked(ending.reached.as_ref().filter(|_| ending.stuck.is_none()), Node::FALSE)?;
    let worth = checked(ending.worth.as_ref(), Node::ZERO)?;
    let ends = [&ending.reached, &ending.won, &ending.worth, &ending.turn];
    let ends = ends.into_iter().flatten().filter(|_| has_claims);
    let observed = ends.map(|end| Ok((checked(Some(end), Node::ZERO)?, end.at)));
    let observed = observed.collect::<Lowered<_>>()?;
    // An error in `always` is one of the move, so each rule must then have it in full.
    let (always, within_rules) = match checked(ending.always.as_ref(), Node::TRUE)? {
        (Node::TRUE, always) => (always, None),
        _ => (Node::TRUE, ending.always.as_ref()),
    };
    let mut grounding = Grounding { lowering, always: within_rules, costs: None };
    let actions =
        spec.actions.iter().map(|action| grounding.action(action)).collect::<Lowered<_>>()?;
    grounding.always = None;
    let renamings = spec.symmetries.iter().filter(|_| has_claims).map(|own| grounding.action(own));
    Ok(Parts {
        actions,
        always,
        goal,
        worth,
        renamings: renamings.collect::<Lowered<_>>()?,
        observed,
    })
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
