//! A task over finite cells: rules that test single cells, and write constants or functions of one
//! cell. Whatever does not fit that form is left out of a guard, which only adds moves.

mod cells;
mod narrowing;
mod rule;
mod splitting;

pub(crate) use cells::{Cell, Cells, Mask, Region, complement, mask, only};
pub(crate) use rule::{Effect, Rule};

use std::sync::Arc;

use foldhash::HashMap;
use statewave::Cost;
use statewave_task::{Expr, Form, Operator, Substitution, Task};

use self::narrowing::Narrowing;
use self::splitting::{Part, Splitting};
use crate::work::{Derived, Work, obstacle};

const MOST_RULES: usize = 1 << 15;
/// The most parts that are made on trial for an operator, and for the goal.
const TRIALS_IN_A_RULE: usize = 1 << 8;
const TRIALS_IN_THE_GOAL: usize = 1 << 12;

/// A region in which a condition may hold, and whether it surely does.
pub(crate) type Case = (Region, bool);

/// What the moves and the goal of a task come to.
#[derive(Default)]
pub(crate) struct Summaries {
    /// Every move is one that some rule allows. The cost of a rule with a score is its bits.
    pub rules: Vec<Rule>,
    /// Every goal lies in one of these.
    pub goals: Vec<Case>,
    /// Every state that meets an error lies in one of these.
    pub hazards: Vec<Hazard>,
    /// The line of the first thing that made a rule inexact.
    pub doubt: Option<usize>,
}

/// States in which the problem may meet an error.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    pub region: Region,
    pub line: usize,
}

impl Summaries {
    pub fn new(task: &Task, cells: &Cells, work: &mut Work<'_>) -> Derived<Self> {
        let (mut summariser, mut this) = (Summariser::new(task, cells, work)?, Self::default());
        for (at, operator) in task.operators.iter().enumerate() {
            let line = operator.origin.line;
            if operator.fails {
                let regions = summariser.errors(operator)?.into_iter();
                this.hazards.extend(regions.map(|region| Hazard { region, line }));
                continue;
            }
            // The errors of a move follow it.
            let error = task.operators.get(at + 1).filter(|next| next.fails);
            let error = error.map_or(Expr::FALSE, |error| error.condition);
            let rules = summariser.rules(operator, task.always, error)?;
            this.doubt = this.doubt.or(rules.iter().any(|rule| !rule.is_exact).then_some(line));
            this.rules.extend(rules);
            if this.rules.len() > MOST_RULES {
                return obstacle("there are too many moves");
            } else if this.rules.len() > MOST_RULES / 8 {
                summariser.trials = 0;
            }
        }
        this.goals = summariser.cases(task.goal)?;
        Ok(this)
    }
}

pub(crate) struct Summariser<'a, 'w> {
    task: &'a Task,
    narrowing: Narrowing<'a, 'w>,
    trials: usize,
    /// The line in hand, and for each line the least size of expressions that splitting has failed
    /// to settle. The operators of one line are much alike.
    line: usize,
    stubborn: HashMap<usize, usize>,
}

impl<'a, 'w> Summariser<'a, 'w> {
    pub fn new(task: &'a Task, cells: &'a Cells, work: &'a mut Work<'w>) -> Derived<Self> {
        work.spend(task.operators.len() * 16)?;
        let (narrowing, stubborn) =
            (Narrowing::new(task.exprs.clone(), cells, work), HashMap::default());
        Ok(Self { task, narrowing, trials: TRIALS_IN_A_RULE, line: 0, stubborn })
    }

    /// The regions in which a condition on the whole state may hold.
    pub fn cases(&mut self, condition: Expr) -> Derived<Vec<Case>> {
        (self.trials, self.line) = (TRIALS_IN_THE_GOAL, usize::MAX);
        self.filter(Region::default(), condition)
    }

    /// The regions in which an operator that fails may apply.
    pub fn errors(&mut self, operator: &Operator) -> Derived<Vec<Region>> {
        let (errors, mut regions) = match &self.narrowing.exprs[operator.condition] {
            Form::Any(errors) => (errors.clone(), Vec::new()),
            _ => (vec![operator.condition], Vec::new()),
        };
        self.line = operator.origin.line;
        for error in errors {
            regions.extend(self.filter(Region::default(), error)?.into_iter().map(|case| case.0));
        }
        Ok(regions)
    }

    /// The rules of an operator, whose moves must end where `always` holds. They need not apply
    /// where the problem meets an `error`.
    pub fn rules(&mut self, operator: &Operator, always: Expr, error: Expr) -> Derived<Vec<Rule>> {
        let (cells, mut rules) = (self.narrowing.cells, Vec::new());
        let mut targets =
            Vec::from_iter(operator.effects.iter().map(|own| cells.of_variable[own.0]));
        targets.dedup();
        let exprs = &mut self.narrowing.exprs;
        let new = |&cell: &usize| cells[cell].number(exprs, |variable| operator.effect(variable));
        let results = Vec::from_iter([operator.cost].into_iter().chain(targets.iter().map(new)));
        let always = match always {
            Expr::TRUE => always,
            _ => Substitution::of_variables(exprs, operator.effects.iter().copied())
                .apply(exprs, always),
        };
        let is_sound = exprs.not(error);
        self.line = operator.origin.line;
        for (region, is_exact) in self.filter(Region::default(), operator.condition)? {
            let part = Part { region, condition: Expr::TRUE, results: results.clone() };
            for mut part in self.split(part, &targets)? {
                let Part { region, results, .. } = &mut part;
                if error != Expr::FALSE
                    && !self.narrowing.assume(region, &mut { is_sound }, results)?
                {
                    continue;
                }
                let Some(rule) = self.rule(part, &targets)? else { continue };
                for (guard, is_allowed) in self.filter(rule.guard.clone(), always)? {
                    let is_exact = is_exact && is_allowed && rule.is_exact;
                    rules.push(Rule { guard, is_exact, ..rule.clone() }.simplified(cells));
                }
            }
        }
        Ok(rules)
    }

    fn split(&mut self, part: Part, targets: &[usize]) -> Derived<Vec<Part>> {
        let sizes = part.results.iter().chain([&part.condition]);
        let size = sizes.map(|&expr| self.narrowing.exprs.size(expr)).sum();
        let is_hopeful = self.stubborn.get(&self.line).is_none_or(|&least| size < least);
        let mut splitting = Splitting::new(targets, if is_hopeful { self.trials } else { 0 });
        splitting.split(&mut self.narrowing, part, 0)?;
        if splitting.is_stubborn {
            self.stubborn.insert(self.line, size);
        }
        Ok(splitting.parts)
    }

    /// The parts of a region in which a condition may hold. If it cannot be settled as a whole,
    /// each side of an `and` is tried by itself.
    fn filter(&mut self, region: Region, condition: Expr) -> Derived<Vec<Case>> {
        if condition == Expr::TRUE {
            return Ok(vec![(region, true)]);
        }
        let mut cases = Vec::new();
        for Part { region, condition, .. } in
            self.split(Part { region, condition, results: Vec::new() }, &[])?
        {
            let sides = self.narrowing.exprs.conjuncts(condition);
            let mut own = vec![(region, sides.len() != 1)];
            for &side in sides.iter().filter(|_| sides.len() > 1) {
                let mut narrower = Vec::new();
                for (region, is_exact) in own {
                    if narrower.len() > self.trials {
                        narrower.push((region, false));
                        continue;
                    }
                    let parts =
                        self.split(Part { region, condition: side, results: Vec::new() }, &[])?;
                    let case = |part: Part| (part.region, is_exact && part.condition == Expr::TRUE);
                    narrower.extend(parts.into_iter().map(case));
                }
                own = narrower;
            }
            cases.extend(own);
        }
        Ok(cases)
    }

    /// The rule of a part. A number out of range is an error, which a hazard covers, and no move.
    fn rule(&mut self, part: Part, targets: &[usize]) -> Derived<Option<Rule>> {
        let (Part { region: mut guard, results, .. }, cells) = (part, self.narrowing.cells);
        let (costs, mut writes) = (self.narrowing.exprs.bounds(results[0]), Vec::new());
        let mut is_exact = costs.only().is_some();
        for (&cell, &result) in targets.iter().zip(&results[1..]) {
            let (full, bounds) = (&cells[cell].full, self.narrowing.exprs.bounds(result));
            let fits =
                |number: i64| usize::try_from(number).is_ok_and(|number| full.contains(number));
            let effect = if let Some(number) = bounds.only() {
                fits(number).then_some(Effect::Set(number as usize))
            } else if let Some(source) = self.narrowing.cell(result) {
                let table = self.narrowing.table(result, source)?;
                self.narrowing.work.spend(table.len())?;
                let numbers =
                    table.iter().map(|&number| if fits(number) { number as usize } else { 0 });
                let is_possible = guard.keep(cells, source, |old| fits(table[old]));
                is_possible.then(|| Effect::Copy(source, Arc::from_iter(numbers)))
            } else {
                is_exact = false;
                let numbers =
                    mask(full.len(), full.ones().filter(|&own| bounds.contains(own as i64)));
                (!numbers.is_clear()).then_some(Effect::Any(numbers))
            };
            let Some(effect) = effect else { return Ok(None) };
            writes.push((cell, effect));
        }
        let (cost, is_move) = match self.task.is_scored {
            true => (costs.least as Cost, true),
            false => (costs.least.max(0) as Cost, costs.most >= 0),
        };
        Ok(is_move.then_some(Rule { guard, writes, cost, is_exact }))
    }
}
