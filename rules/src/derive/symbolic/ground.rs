//! From actions to rules: binding the parameters, and splitting regions until doubts are settled.

use std::cmp::Reverse;
use std::mem::{replace, take};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use statewave_derive::summary::{Case, Mask, Region, Rule, Summaries, complement, mask};
use statewave_derive::{Derived, Work, obstacle};

use super::{Condition, Flow, Hint, Pass, Stop, Symbol};
use crate::derive::numbering::Numbering;
use crate::meter::Meter;
use crate::spec::Action;
use crate::tree::{Binder, Expr};
use crate::world::World;

const MOST_RULES: usize = 1 << 15;
/// The most regions that pivots make of one, and that other splits do in a rule and in the goal.
const PIVOTS: usize = 1 << 13;
const TRIALS_IN_A_RULE: usize = 1 << 8;
const TRIALS_IN_THE_GOAL: usize = 1 << 12;
const MOST_NESTED_SPLITS: usize = 200;

/// The rules of all actions and, unless it is a game, the goals.
pub(in crate::derive) fn summarise(
    world: &World,
    numbering: &Numbering,
    work: &mut Work<'_>,
) -> Derived<Summaries> {
    let (mut grounding, ending) = (Grounding::new(world, numbering, work)?, &world.spec.ending);
    grounding.always = ending.always.as_ref();
    for action in &world.spec.actions {
        grounding.bind(action, &action.binders, (Region::default(), true))?;
    }
    let (rules, doubt) = (take(&mut grounding.rules), grounding.doubt);
    let goal = ending.reached.as_ref().filter(|_| ending.stuck.is_none());
    let goals = goal.map(|goal| grounding.cases(goal)).transpose()?.unwrap_or_default();
    let (mut hazards, mut lines) = (grounding.pass.hazards, HashMap::default());
    let mut line =
        |at: usize| *lines.entry(at).or_insert_with(|| world.spec.source.place(at).line());
    hazards.iter_mut().for_each(|hazard| hazard.line = line(hazard.line));
    Ok(Summaries { rules, goals, hazards, doubt: doubt.map(line) })
}

/// The rules of some assignments, if they are exact and can meet no error.
pub(in crate::derive) fn total(
    world: &World,
    numbering: &Numbering,
    action: &Action,
    work: &mut Work<'_>,
) -> Derived<Option<Vec<Rule>>> {
    let mut grounding = Grounding::new(world, numbering, work)?;
    grounding.bind(action, &action.binders, (Region::default(), true))?;
    Ok(grounding.is_sure().then_some(grounding.rules))
}

/// The regions in which a condition holds, if they are exact and it can meet no error.
pub(in crate::derive) fn exactly(
    world: &World,
    numbering: &Numbering,
    condition: &Expr,
    work: &mut Work<'_>,
) -> Derived<Option<Vec<Region>>> {
    let mut grounding = Grounding::new(world, numbering, work)?;
    let cases = grounding.cases(condition)?;
    Ok(grounding.is_sure().then(|| cases.into_iter().map(|(region, _)| region).collect()))
}

/// Whether a condition is the same formula after each of some rules as before.
pub(in crate::derive) fn reads_alike(
    world: &World,
    numbering: &Numbering,
    condition: &Expr,
    rules: &[Rule],
    work: &mut Work<'_>,
) -> Derived<bool> {
    let (Grounding { mut pass, .. }, mut first) = (Grounding::new(world, numbering, work)?, None);
    for rule in [&Rule::stay()].into_iter().chain(rules) {
        pass.state = pass.state_after(rule)?;
        let formula = match pass.condition(condition) {
            Ok(formula) => formula.ordered(),
            Err(Stop::Dead) => None,
            Err(Stop::Halt(halt)) => return Err(halt),
        };
        if formula.is_none() || *first.get_or_insert_with(|| formula.clone()) != formula {
            return Ok(false);
        }
    }
    Ok(pass.hazards.is_empty())
}

struct Grounding<'a, 'w> {
    pass: Pass<'a, 'w>,
    /// What must hold after each move.
    always: Option<&'a Expr>,
    rules: Vec<Rule>,
    doubt: Option<usize>,
    trials: usize,
    /// The places of the expressions that splitting has failed to settle.
    stubborn: HashSet<usize>,
}

/// One expression being evaluated in ever smaller regions.
struct Splitting<'s, 'a, 'w, T> {
    at: usize,
    evaluate: &'s dyn Fn(&mut Pass<'a, 'w>) -> Flow<T>,
    /// How many more regions trials may make, and how many pivots may.
    room: [usize; 2],
    results: Vec<(Region, T)>,
}

impl<'a, 'w> Grounding<'a, 'w> {
    fn new(world: &'a World, numbering: &'a Numbering, work: &'a mut Work<'w>) -> Derived<Self> {
        let (region, locals, context, hints, hazards) = Default::default();
        let (meter, state) = (Meter::new(work.search), Rc::default());
        let mut pass = Pass {
            world,
            cells: &numbering.cells,
            numbering,
            work,
            meter,
            region,
            state,
            locals,
            at: 0,
            context,
            hints,
            hazards,
        };
        pass.state = pass.state_after(&Rule::stay())?;
        let (rules, doubt, stubborn) = Default::default();
        Ok(Self { pass, always: None, rules, doubt, trials: TRIALS_IN_A_RULE, stubborn })
    }

    fn is_sure(&self) -> bool {
        self.doubt.is_none() && self.pass.hazards.is_empty()
    }

    /// The regions in which a condition on the whole state may hold.
    fn cases(&mut self, condition: &Expr) -> Derived<Vec<Case>> {
        self.trials = TRIALS_IN_THE_GOAL;
        self.filter(Some(condition), (Region::default(), true))
    }

    /// The results of an evaluation in the parts of a region.
    fn split<T>(
        &mut self,
        at: usize,
        region: &Region,
        evaluate: &dyn Fn(&mut Pass<'a, 'w>) -> Flow<T>,
    ) -> Derived<Vec<(Region, T)>> {
        let trials = if self.rules.len() < MOST_RULES / 8 { self.trials } else { 0 };
        let mut splitting = Splitting { at, evaluate, room: [trials, PIVOTS], results: Vec::new() };
        self.refine(&mut splitting, region, 0).map(|_| splitting.results)
    }

    /// Returns whether no hint is left. A split that is no pivot is kept only if that is so.
    fn refine<T>(
        &mut self,
        splitting: &mut Splitting<'_, 'a, 'w, T>,
        region: &Region,
        depth: usize,
    ) -> Derived<bool> {
        let (hazards, results) = (self.pass.hazards.len(), splitting.results.len());
        self.pass.work.spend(16 + region.masks().len())?;
        self.pass.region.clone_from(region);
        let result = match (splitting.evaluate)(&mut self.pass) {
            Ok(result) => Some((take(&mut self.pass.region), result)),
            Err(Stop::Dead) => None,
            Err(Stop::Halt(halt)) => return Err(halt),
        };
        let Some(Hint { cell, part, is_pivot }) = self.best_hint(region) else {
            splitting.results.extend(result);
            return Ok(true);
        };
        let (cells, own_hazards) = (self.pass.cells, self.pass.hazards.split_off(hazards));
        let held = region.mask(cells, cell);
        let count = if part.is_some() { 2 } else { held.count_ones(..) };
        let room = &mut splitting.room[usize::from(is_pivot)];
        let is_hopeful = is_pivot || !self.stubborn.contains(&splitting.at);
        if is_hopeful && count <= *room && depth < MOST_NESTED_SPLITS {
            *room -= count;
            let parts: Vec<Mask> = match part {
                Some(part) => vec![Arc::clone(&part), complement(&part)],
                None => held.ones().map(|number| mask(held.len(), [number])).collect(),
            };
            let mut is_settled = true;
            for part in parts.iter().filter_map(|part| region.narrowed(cells, cell, part)) {
                if is_settled || is_pivot {
                    is_settled &= self.refine(splitting, &part, depth + 1)?;
                }
            }
            if is_settled || is_pivot {
                return Ok(is_settled);
            }
            splitting.results.truncate(results);
            self.pass.hazards.truncate(hazards);
            self.stubborn.insert(splitting.at);
        }
        splitting.results.extend(result);
        self.pass.hazards.extend(own_hazards);
        Ok(false)
    }

    /// A pivot if there is one, and of the cell that most doubts name.
    fn best_hint(&mut self, region: &Region) -> Option<Hint> {
        let (mut hints, cells) = (take(&mut self.pass.hints), self.pass.cells);
        hints.retain(|hint| match (region.mask(cells, hint.cell), &hint.part) {
            (held, Some(part)) => !held.is_subset(part) && !held.is_disjoint(part),
            (held, None) => held.count_ones(..) > 1,
        });
        let mut votes = HashMap::<usize, usize>::default();
        hints.iter().for_each(|hint| *votes.entry(hint.cell).or_default() += 1);
        hints.into_iter().min_by_key(|hint| Reverse((hint.is_pivot, votes[&hint.cell])))
    }

    /// The parts of a case in which a condition may hold. Each side of an `and` is split by itself.
    fn filter(&mut self, condition: Option<&Expr>, case: Case) -> Derived<Vec<Case>> {
        let Some(expr) = condition else { return Ok(vec![case]) };
        if let Some([first, second]) = expr.as_and() {
            let mut cases = Vec::new();
            for case in self.filter(Some(first), case)? {
                cases.extend(self.filter(Some(second), case)?);
            }
            return Ok(cases);
        }
        self.require(expr.at, case, &|pass| pass.condition(expr))
    }

    fn require(
        &mut self,
        at: usize,
        (region, is_exact): Case,
        condition: &dyn Fn(&mut Pass<'a, 'w>) -> Flow<Condition>,
    ) -> Derived<Vec<Case>> {
        let cases = self.split(at, &region, &|pass| {
            let rest = condition(pass).and_then(|condition| pass.assume(&condition))?;
            pass.hints.extend(rest.hints());
            Ok(rest == Condition::TRUE)
        })?;
        if cases.iter().any(|(_, is_sure)| !is_sure) {
            self.doubt.get_or_insert(at);
        }
        Ok(cases.into_iter().map(|(region, is_sure)| (region, is_exact && is_sure)).collect())
    }

    fn bind(&mut self, action: &Action, binders: &[Binder], case: Case) -> Derived<()> {
        let Some((binder, rest)) = binders.split_first() else { return self.finish(action, case) };
        let sources = self.split(binder.source.at, &case.0, &|pass| {
            let source = pass.evaluate(&binder.source).and_then(|own| pass.settled(own))?;
            let items = match binder.iterates {
                true => pass.items(&source)?,
                false => vec![(Condition::TRUE, source)],
            };
            // A local is evaluated once, so its doubts must be settled now or never.
            let doubts = items.iter().filter(|(_, item)| matches!(item, Symbol::Among(..)));
            pass.hints.extend(doubts.flat_map(|(_, item)| item.hints()));
            Ok(items)
        })?;
        for (region, items) in sources {
            for (when, item) in items {
                self.pass.locals.push(item);
                let case = (region.clone(), case.1);
                for case in self.require(binder.source.at, case, &|_| Ok(when.clone()))? {
                    for case in self.filter(binder.filter.as_ref(), case)? {
                        self.bind(action, rest, case)?;
                    }
                }
                self.pass.locals.pop();
            }
        }
        Ok(())
    }

    fn finish(&mut self, action: &Action, case: Case) -> Derived<()> {
        if action.plain().is_none() {
            return obstacle("an action has stages, or reads the next state");
        }
        let at = action.effect_at();
        for (region, is_exact) in self.filter(action.guard.as_ref(), case)? {
            for (guard, rule) in self.split(at, &region, &|pass| pass.perform(action))? {
                if !rule.is_exact {
                    self.doubt.get_or_insert(at);
                }
                let case = (guard, is_exact && rule.is_exact);
                for (guard, is_exact) in self.keeping_always(&rule, case)? {
                    let rule = Rule { guard, is_exact, ..rule.clone() };
                    self.rules.push(rule.simplified(self.pass.cells));
                }
            }
        }
        if self.rules.len() > MOST_RULES { obstacle("there are too many moves") } else { Ok(()) }
    }

    fn keeping_always(&mut self, rule: &Rule, case: Case) -> Derived<Vec<Case>> {
        let Some(always) = self.always else { return Ok(vec![case]) };
        let after = self.pass.state_after(rule)?;
        let (before, locals) = (replace(&mut self.pass.state, after), take(&mut self.pass.locals));
        let cases = self.filter(Some(always), case);
        (self.pass.state, self.pass.locals) = (before, locals);
        cases
    }
}
