//! Cheapest walks between the places where something happens.
//!
//! **Proof condition.** Besides moving the walker, all *steps* do multiples of one thing, and a shorter
//! walk is never worse than a longer one: either a step only costs and uses up resources, within
//! conditions that are the same on arrival, or some operator does the same while standing still.
//! Operators that do not concern the walker commute with a step. Any path can then be reordered so
//! that each run of steps is a shortest one, and ends at a goal or at an operator that is no step.

use foldhash::HashMap;
use statewave_task::{Expr, Operator, Substitution, Var, gcd, sort};

use super::shortest::{Tree, shortest_walks};
use crate::restate::dominance::Resource;
use crate::restate::draft::{Draft, Pass, listed};
use crate::work::Derived;

/// The most walks that are written out, and the longest where each step has to be composed.
const MOST_WALKS: usize = 1 << 17;
const LONGEST_WAIT: i64 = 1 << 10;

/// What a step does for each unit of its length, besides moving.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum StepEffect {
    /// It has a cost, changes resources, and needs a condition to hold once it has.
    Spending { cost: i64, changes: Vec<(Var, i64)>, on_arrival: Expr },
    /// It does what this operator does.
    Waiting(usize),
}

impl Draft<'_, '_> {
    /// Replaces a walker's steps by walks. Returns whether that was possible and worth it.
    pub(super) fn contract(&mut self, walker: Var, resources: &[Resource]) -> Derived<bool> {
        let (edges, places) = (self.edges(walker), self.places(walker));
        let mut is_edge = vec![false; self.task.operators.len()];
        edges.iter().for_each(|edge| is_edge[edge.operator] = true);
        let others: Vec<_> = (0..is_edge.len()).filter(|&at| !is_edge[at]).collect();
        let standing: HashMap<_, _> =
            others.iter().map(|&at| (residue(&self.task.operators[at]), at)).collect();
        let (mut paces, mut rests) = (HashMap::<StepEffect, Vec<_>>::default(), Vec::new());
        for (at, edge) in edges.iter().enumerate() {
            let rest = self.without(edge.operator, walker);
            if edge.from != edge.to {
                let waiting = || Some((StepEffect::Waiting(*standing.get(&residue(&rest))?), 1));
                if let Some((pace, length)) = self.spending(&rest, resources).or_else(waiting) {
                    paces.entry(pace).or_default().push((at, length));
                }
            }
            rests.push(rest);
            self.spend(64)?;
        }
        let Some((pace, steps)) =
            paces.into_iter().max_by(|a, b| (a.1.len(), &a.0).cmp(&(b.1.len(), &b.0)))
        else {
            return Ok(false);
        };
        let (mut onward, mut is_step) = (vec![Vec::new(); places], vec![false; edges.len()]);
        for &(at, length) in &steps {
            onward[edges[at].from].push((edges[at], length));
            is_step[at] = true;
        }

        // What a walk may end with: an operator that is no step, or stopping at a goal.
        let mut ends: Vec<_> = (edges.iter().zip(rests).zip(is_step))
            .filter_map(|((edge, rest), is_step)| {
                (!is_step).then_some((edge.from, Some(rest), edge.to))
            })
            .collect();
        if self.task.exprs.reads([self.task.goal]).contains(&walker) {
            let allows = self.goal_allows(walker);
            ends.extend((0..places).filter(|&at| allows(at as i64)).map(|at| (at, None, at)));
        }
        let starts = self.task.starts.iter().map(|start| start[walker] as usize);
        let mut stops: Vec<_> = ends.iter().map(|end| end.2).chain(starts).collect();
        stops.sort_unstable();
        stops.dedup();
        if 2 * stops.len() > places || stops.len() * ends.len() > MOST_WALKS {
            return Ok(false);
        }
        let sample = self.without(edges[steps[0].0].operator, walker);
        if let Some(&rival) =
            others.iter().find(|&&at| pace != StepEffect::Waiting(at) && !self.commute(at, &sample))
        {
            let origin = self.task.operators[rival].origin.clone();
            let (rival, step) = (&origin.name, &sample.origin.name);
            let text = format!("it matters how many moves of `{step}` come before `{rival}`");
            self.stopped(Pass::Walks, text, &origin);
            return Ok(false);
        }

        let (mut walks, mut waits) = (Vec::new(), Vec::new());
        for &stop in &stops {
            let tree = shortest_walks(&onward, stop);
            self.spend(places + 8 * tree.iter().flatten().count() + 16 * ends.len())?;
            let mut reached: Vec<_> =
                ends.iter().filter_map(|end| Some((tree[end.0]?.0, end))).collect();
            reached.sort_by_key(|it| it.0);
            let mut seen = foldhash::HashSet::default();
            for (length, (place, rest, to)) in reached {
                if !seen.insert((rest.as_ref().map(residue), *to))
                    || (rest.is_none() && *to == stop)
                {
                    continue;
                }
                if matches!(pace, StepEffect::Waiting(_)) && length > LONGEST_WAIT {
                    return Ok(false);
                }
                let Some(mut walk) = self.paced(&pace, length, &sample, &mut waits) else {
                    continue;
                };
                walk.steps = self.steps_to(&tree, *place);
                let walk = match rest {
                    Some(rest) => self.then(&walk, rest),
                    None => Some(walk),
                };
                self.spend(64 + walk.as_ref().map_or(0, |walk| 2 * walk.steps.len()))?;
                walks.extend(walk.map(|walk| self.placed(walk, walker, stop, *to)));
            }
        }
        let actions =
            listed(steps.iter().map(|it| &self.task.operators[edges[it.0].operator].origin.name));
        let (name, count) = (self.names([walker]), stops.len());
        let text =
            format!("{actions} only walks {name}, and {count} of its {places} places matter");
        self.found(Pass::Walks, text);
        let mut is_edge = is_edge.into_iter();
        self.task.operators.retain(|_| is_edge.next() == Some(false));
        self.task.operators.append(&mut walks);
        Ok(true)
    }

    /// An operator as it would be if it did not concern the walker.
    fn without(&mut self, operator: usize, walker: Var) -> Operator {
        let (mut rest, exprs) = (self.task.operators[operator].clone(), &mut self.task.exprs);
        let mut parts = exprs.conjuncts(rest.condition);
        parts.retain(|&part| exprs.only_variable(part) != Some(walker));
        rest.condition = exprs.all(parts);
        rest.effects.retain(|effect| effect.0 != walker);
        rest
    }

    /// The reverse of [`without`](Self::without).
    fn placed(&mut self, mut rest: Operator, walker: Var, from: usize, to: usize) -> Operator {
        let exprs = &mut self.task.exprs;
        let is_here = exprs.is(exprs.variable(walker), from as i64);
        rest.condition = exprs.all([rest.condition, is_here]);
        rest.effects
            .extend((from != to && !rest.fails).then(|| (walker, exprs.constant(to as i64))));
        sort(&mut rest.effects);
        rest
    }

    /// The pace and the length of an operator that does nothing but spend.
    fn spending(&mut self, rest: &Operator, resources: &[Resource]) -> Option<(StepEffect, i64)> {
        let cost =
            self.task.exprs.as_constant(rest.cost).filter(|cost| (0..1 << 40).contains(cost))?;
        if rest.effects.is_empty() {
            let pace =
                StepEffect::Spending { cost: 1, changes: Vec::new(), on_arrival: Expr::TRUE };
            return (rest.condition == Expr::TRUE).then_some((pace, cost));
        }
        let loss = |&(variable, _): &(Var, Expr)| {
            let better = resources.iter().find(|resource| resource.0 == variable)?.1;
            let change =
                self.change(rest, variable).filter(|change| change.unsigned_abs() < 1 << 40)?;
            (change * better < 0).then_some((variable, change))
        };
        let mut changes = rest.effects.iter().map(loss).collect::<Option<Vec<_>>>()?;
        let on_arrival = self.shifted(rest.condition, &changes, -1);
        let length = changes.iter().fold(cost, |common, change| gcd(common, change.1) as i64);
        changes.iter_mut().for_each(|change| change.1 /= length);
        Some((StepEffect::Spending { cost: cost / length, changes, on_arrival }, length))
    }

    /// A condition as it reads once some changes have been made so many times.
    fn shifted(&mut self, condition: Expr, changes: &[(Var, i64)], times: i64) -> Expr {
        let after = self.changed(changes, times);
        let exprs = &mut self.task.exprs;
        Substitution::of_variables(exprs, after).apply(exprs, condition)
    }

    fn changed(&mut self, changes: &[(Var, i64)], times: i64) -> Vec<(Var, Expr)> {
        let exprs = &mut self.task.exprs;
        changes.iter().map(|&(v, by)| (v, exprs.offset(exprs.variable(v), by * times))).collect()
    }

    /// Whether an operator and a step give the same in either order.
    fn commute(&self, operator: usize, step: &Operator) -> bool {
        let (exprs, operator) = (&self.task.exprs, &self.task.operators[operator]);
        let disturbs = |a: &Operator, b: &Operator| {
            let reads = if a.effects.is_empty() { Vec::new() } else { exprs.reads(b.exprs()) };
            a.effects.iter().any(|it| reads.contains(&it.0) || b.effect(it.0).is_some())
        };
        !disturbs(operator, step) && !disturbs(step, operator)
    }

    /// What a walk of some length does besides moving, unless it is never possible. `waits` keeps
    /// the results for the lengths from 1 up.
    fn paced(
        &mut self,
        pace: &StepEffect,
        length: i64,
        sample: &Operator,
        waits: &mut Vec<Option<Operator>>,
    ) -> Option<Operator> {
        let (condition, effects, cost) = match pace {
            _ if length == 0 => (Expr::TRUE, Vec::new(), 0),
            StepEffect::Spending { cost, changes, on_arrival } => {
                let fits = |&(v, by): &(Var, i64)| {
                    by.checked_mul(length)
                        .is_some_and(|all| all.unsigned_abs() < self.ranges[v].count())
                };
                changes.iter().all(fits).then_some(())?;
                let condition = self.arriving(*on_arrival, changes, length);
                (condition, self.changed(changes, length), cost.checked_mul(length)?)
            }
            StepEffect::Waiting(_) => {
                while waits.len() < length as usize {
                    let longer = match waits.last() {
                        None => Some(sample.clone()),
                        Some(shorter) => shorter.as_ref().and_then(|it| self.then(it, sample)),
                    };
                    waits.push(longer);
                }
                return waits[length as usize - 1].clone();
            }
        };
        let cost = self.task.exprs.constant(cost);
        let walk = Operator::new(&self.task.exprs, condition, effects, cost, &sample.origin);
        (condition != Expr::FALSE).then_some(walk)
    }

    /// The condition for setting out on a walk. It also keeps resources within their ranges, which
    /// goes without saying on arrival.
    fn arriving(&mut self, on_arrival: Expr, changes: &[(Var, i64)], length: i64) -> Expr {
        let mut parts = vec![self.shifted(on_arrival, changes, length)];
        for (variable, new) in self.changed(changes, length) {
            parts.push(self.task.exprs.within(new, self.task.domain(variable)));
        }
        self.task.exprs.all(parts)
    }

    fn steps_to(&self, tree: &Tree, mut place: usize) -> Vec<u32> {
        let mut steps = Vec::new();
        while let Some((_, Some(edge))) = tree[place] {
            steps.extend(self.task.operators[edge.operator].steps.iter().rev());
            place = edge.from;
        }
        steps.reverse();
        steps
    }
}

/// All that tells one operator from another.
fn residue(it: &Operator) -> (Expr, Vec<(Var, Expr)>, Expr, bool) {
    (it.condition, it.effects.clone(), it.cost, it.fails)
}
