//! Grounding, which turns actions into rules: one for each combination of the parameters that are unrolled.

use std::mem::{replace, take};
use std::sync::Arc;

use super::Lowering;
use super::sequence::Membership;
use super::term::{Item, Term};
use crate::compile::graph::{Arith, Bounds, Form, Node, Rule, Step};
use crate::compile::stop::{Lowered, Stop};
use crate::spec::Action;
use crate::tree::{Binder, Expr, Kind};

/// The most rules that unrolling makes of one action.
const MOST_RULES: u64 = 1 << 12;
/// The most values of a parameter that get rules of their own.
const MOST_CASES: u64 = 9;

/// Collects the rules of some actions.
pub(crate) struct Grounding<'a, 'w> {
    pub lowering: &'a mut Lowering<'w>,
    /// What must hold after each move.
    pub always: Option<&'w Expr>,
    /// Bounds on the costs of the moves so far.
    pub costs: Option<Bounds>,
}

impl Grounding<'_, '_> {
    pub fn action(&mut self, action: &Action) -> Lowered<Vec<Rule>> {
        self.rules(Rule::new(), |this, rule| this.bind(action, &action.binders, rule, MOST_RULES))
    }

    /// The rules that `extend` makes of a first few steps. If it meets an error that is certain,
    /// the rule ends by giving up.
    fn rules(
        &mut self,
        mut rule: Rule,
        extend: impl FnOnce(&mut Self, &mut Rule) -> Lowered<Vec<Rule>>,
    ) -> Lowered<Vec<Rule>> {
        let (locals, checks) = (self.lowering.locals.len(), self.lowering.checks.len());
        let rules = extend(self, &mut rule);
        self.lowering.locals.truncate(locals);
        if matches!(rules, Err(Stop::Fails)) {
            self.lowering.checks.clear();
            rule.push(Step::Require(Node::FALSE));
            return Ok(vec![rule]);
        }
        if rules.is_err() {
            self.lowering.checks.truncate(checks);
        }
        rules
    }

    /// Adds the checks so far to a rule, and then a filter. Returns whether it can still pass.
    fn filter(&mut self, rule: &mut Rule, test: Node) -> Lowered<bool> {
        let checks = take(&mut self.lowering.checks);
        let (checks, graph) = (self.lowering.graph.all(checks), &self.lowering.graph);
        let checks = graph.conjuncts(checks).into_iter().map(|truth| (truth, Step::Require(truth)));
        let tests = graph.conjuncts(test).into_iter().map(|truth| (truth, Step::Filter(truth)));
        for (truth, step) in checks.chain(tests).collect::<Vec<_>>() {
            self.lowering.spend(1 + rule.len() as u64 / 16)?;
            if !rule
                .iter()
                .any(|step| matches!(step, Step::Filter(t) | Step::Require(t) if *t == truth))
            {
                rule.push(step);
            }
        }
        Ok(test != Node::FALSE)
    }

    /// As [`filter`](Self::filter), with each side of an `and` as a step of its own.
    fn guard(&mut self, rule: &mut Rule, guard: Option<&Expr>) -> Lowered<bool> {
        if let Some([a, b]) = guard.and_then(Expr::as_and) {
            return Ok(self.guard(rule, Some(a))? && self.guard(rule, Some(b))?);
        }
        let test = guard.map_or(Ok(Node::TRUE), |guard| self.lowering.number_of(guard))?;
        self.filter(rule, test)
    }

    /// What is left of a rule that can make no move: nothing, unless it may find an error first.
    fn dead(rule: &mut Rule) -> Vec<Rule> {
        Vec::from_iter(rule.iter().any(|step| matches!(step, Step::Require(_))).then(|| take(rule)))
    }

    /// `room` is how many rules unrolling may still make of this one.
    fn bind(
        &mut self,
        action: &Action,
        binders: &[Binder],
        rule: &mut Rule,
        room: u64,
    ) -> Lowered<Vec<Rule>> {
        let Some((binder, rest)) = binders.split_first() else { return self.finish(action, rule) };
        let with_item = |this: &mut Self, rule: Rule, item: Item, room: u64| {
            this.lowering.spend(rule.len() as u64)?;
            this.rules(rule, |this, rule| {
                this.lowering.locals.push(item.term);
                let is_live =
                    this.filter(rule, item.present)? && this.guard(rule, binder.filter.as_ref())?;
                if is_live { this.bind(action, rest, rule, room) } else { Ok(Self::dead(rule)) }
            })
        };
        let sequence = self.lowering.bound(binders, action.guard.as_ref())?;
        let (count, copies) = (self.lowering.extent(&sequence).count(), self.lowering.copies);
        // A subset of one word, or a short range, leaves filters that the guard tables can take.
        let most = match sequence.shape() {
            Membership::Fixed => room,
            Membership::Subset if self.lowering.world.layout.words() == 1 => room.min(64),
            _ => room.min(8),
        };
        if count > most.min(copies).max(1) {
            let looped = self.lowering.walk(&sequence).and_then(|walk| {
                self.filter(rule, Node::TRUE)?;
                let body = with_item(self, Rule::new(), walk.item, room)?;
                Ok(Step::Loop(walk.place, walk.running, body))
            });
            match looped {
                Err(stop) if self.lowering.can_unroll(&stop, &sequence) => {}
                step => {
                    rule.push(step?);
                    return Ok(vec![take(rule)]);
                }
            }
        }
        let (mut items, mut rules) = (self.lowering.unroll(&sequence)?, Vec::new());
        let local = self.lowering.locals.len();
        let mut later =
            rest.iter().flat_map(Binder::parts).chain(&binder.filter).chain(&action.guard);
        if let [item] = &items[..]
            && later.any(|expr| is_scan(expr, local))
            && let Some(cases) = self.cases(item, room.min(copies))
        {
            items = cases;
        }
        self.filter(rule, Node::TRUE)?;
        let count = items.len().max(1) as u64;
        self.lowering.copies /= count;
        let result = items.into_iter().try_for_each(|item| {
            with_item(self, rule.clone(), item, room / count).map(|more| rules.extend(more))
        });
        self.lowering.copies = copies;
        result?;
        Ok(if rules.is_empty() { Self::dead(rule) } else { rules })
    }

    /// An item for each value of a small number that one element of the state decides. The guard
    /// tables then pick the case, in which a scan that depends on the number has fixed bounds.
    fn cases(&mut self, item: &Item, room: u64) -> Option<Vec<Item>> {
        let (graph, &Term::Scalar(sort, number)) = (&mut self.lowering.graph, &item.term) else {
            return None;
        };
        let (bounds, basis) = (graph[number].bounds, &graph[graph[number].basis?]);
        let is_element = matches!(basis.form, Form::Field { .. }) && basis.support.is_some();
        let is_wanted = is_element && !graph.is_literal && bounds.count() <= room.min(MOST_CASES);
        let case = |value| {
            let tests = [item.present, graph.with(Arith::Eq, number, value)];
            Item { present: graph.all(tests), term: Term::Known(sort.value(value)) }
        };
        is_wanted.then(|| (bounds.least..=bounds.most).map(case).collect())
    }

    fn finish(&mut self, action: &Action, rule: &mut Rule) -> Lowered<Vec<Rule>> {
        if !self.guard(rule, action.guard.as_ref())? {
            return Ok(Self::dead(rule));
        }
        let next = self.lowering.effect(&action.effect)?;
        if action.looks_ahead {
            let (names, after) =
                (&self.lowering.world.spec.names, self.lowering.state_after(&next)?);
            self.lowering.locals.push(Term::Record(Arc::clone(names), after.into()));
        }
        let cost = self.lowering.number_of(&action.cost)?;
        if !self.lowering.world.spec.ending.is_scored {
            let is_natural = self.lowering.graph.with(Arith::Ge, cost, 0);
            self.lowering.require(is_natural)?;
        }
        let bounds = self.lowering.graph[cost].bounds;
        self.costs = Some(self.costs.map_or(bounds, |costs| costs.hull(bounds)));
        let is_live = match self.always {
            Some(always) => {
                let after = self.lowering.state_after(&next)?;
                // What is remembered of the old state does not hold in the new.
                let Lowering { state, locals, memos, .. } = &mut *self.lowering;
                let before = (replace(state, after), take(locals), take(memos));
                let is_live = self.guard(rule, Some(always));
                (self.lowering.state, self.lowering.locals, self.lowering.memos) = before;
                is_live?
            }
            None => self.filter(rule, Node::TRUE)?,
        };
        if !is_live {
            return Ok(Self::dead(rule));
        }
        rule.push(Step::Move(cost, next.words));
        Ok(vec![take(rule)])
    }
}

/// Whether an expression has a reduction over the state that depends on a local name.
fn is_scan(expr: &Expr, local: usize) -> bool {
    let is_own = match &expr.kind {
        Kind::Reduce(_) => expr.needs.state,
        Kind::Call(body, arguments) => {
            arguments.iter().enumerate().any(|(at, own)| own.uses_local(local) && is_scan(body, at))
        }
        _ => false,
    };
    expr.uses_local(local)
        && (is_own || expr.kind.parts().into_iter().any(|part| is_scan(part, local)))
}
