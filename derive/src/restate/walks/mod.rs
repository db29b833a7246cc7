//! Moves that only get somewhere.
//!
//! | Module | What it makes of them |
//! |---|---|
//! | [`contract`] | Steps that are always open become cheapest walks between the places where something happens |
//! | [`corridors`] | A place with one way on is passed through |
//! | [`flags`] | A flag that others imply, or that nothing can read again, leaves the state |
//! | [`roaming`] | Steps that depend on the state are taken within one move of the search |

mod contract;
mod corridors;
mod flags;
mod roaming;
mod shortest;

pub(super) use flags::{Forgetting, spent_values};
pub(super) use roaming::Roaming;
pub(super) use shortest::shortest_walks;

use std::sync::Arc;

use statewave_task::{Operator, Origin, Var, sort, sort_by_key};

use super::dominance::Resource;
use super::draft::{Draft, Pass};
use crate::work::Derived;

/// The most walkers, and the most places of one.
const MOST_WALKERS: usize = 16;
const MOST_PLACES: u64 = 1 << 20;

/// An operator that applies in one place, as an edge of the walker's graph.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub operator: usize,
    pub from: usize,
    pub to: usize,
}

impl Draft<'_, '_> {
    /// Contracts what can be, and returns the walkers.
    pub fn find_walks(&mut self, resources: &[Resource]) -> Derived<Vec<Var>> {
        let mut walkers = self.walkers(resources)?;
        for walker in &mut walkers {
            if self.contract(*walker, resources)? || self.pass_corridors(*walker)? {
                self.drop_implied_flags(*walker)?;
                *walker = self.fuse(&[*walker], &[])?.unwrap_or(*walker);
                self.simplify()?;
            }
        }
        walkers.retain(|&walker| self.ranges[walker].count() > 1);
        Ok(walkers)
    }

    /// The edges of a variable's graph: the operators that need it to hold some number.
    pub fn edges(&self, walker: Var) -> Vec<Edge> {
        let edge = |(at, operator): (usize, &Operator)| {
            let from = self.needed(operator, walker)?;
            let to =
                operator.effect(walker).map_or(Some(from), |to| self.task.exprs.as_constant(to));
            let to = to.filter(|&to| self.task.domain(walker).contains(to))?;
            Some(Edge { operator: at, from: from as usize, to: to as usize })
        };
        self.task.operators.iter().enumerate().filter_map(edge).collect()
    }

    /// How many numbers a variable has.
    pub fn places(&self, walker: Var) -> usize {
        self.task.domain(walker).count() as usize
    }

    /// The variables that are only ever asked where they are, and told where to go. No operator
    /// concerns two of them, and each part of the goal concerns one alone or none.
    fn walkers(&mut self, resources: &[Resource]) -> Derived<Vec<Var>> {
        let (task, exprs) = (&self.task, &self.task.exprs);
        let mut steps = vec![0; task.variables.len()];
        let mut objections: Vec<Option<&Arc<Origin>>> = vec![None; task.variables.len()];
        for operator in &task.operators {
            self.work.spend(32 + 4 * exprs.size(operator.condition))?;
            let mut others = exprs.conjuncts(operator.condition);
            others.retain(|&part| exprs.as_fact(part).is_none());
            let mut blocked = exprs.reads(operator.exprs().skip(1).chain(others));
            let facts = self.facts(operator.condition);
            // A step may use up resources, run a clock, or leave a mark or two.
            let marks = operator.effects.iter().filter(|it| exprs.as_constant(it.1).is_some());
            let is_step = marks.clone().filter(|it| self.ranges[it.0].count() > 2).count() == 1;
            for &(variable, new) in &operator.effects {
                match exprs.as_constant(new).is_some() && facts.iter().any(|it| it.0 == variable) {
                    true => steps[variable] += usize::from(is_step),
                    false => blocked.push(variable),
                }
            }
            blocked.into_iter().for_each(|it| _ = objections[it].get_or_insert(&operator.origin));
        }
        let mut shared = exprs.conjuncts(task.goal);
        shared.retain(|&part| exprs.only_variable(part).is_none());
        for variable in exprs.reads(shared.into_iter().chain([task.last_cost])) {
            objections[variable].get_or_insert(&task.goal_origin);
        }
        let mut walkers: Vec<Var> = (0..steps.len())
            .filter(|&it| (3..=MOST_PLACES).contains(&self.ranges[it].count()))
            .filter(|&it| {
                task.domain(it).count() <= MOST_PLACES && steps[it] >= self.places(it) / 2
            })
            .filter(|&it| steps[it] > 0 && !resources.iter().any(|resource| resource.0 == it))
            .collect();
        // Of two that an operator concerns, the one with fewer steps is taken for a thing carried.
        sort_by_key(&mut walkers, |&it| std::cmp::Reverse(steps[it]));
        walkers.truncate(4 * MOST_WALKERS);
        for operator in task.operators.iter().filter(|_| walkers.len() > 1) {
            let facts = self.facts(operator.condition);
            let is_concerned = |it: &&Var| facts.iter().any(|fact| fact.0 == **it);
            let concerned: Vec<_> = walkers.iter().filter(is_concerned).copied().collect();
            self.work.spend(walkers.len())?;
            let kept = concerned.iter().position(|&it| objections[it].is_none()).unwrap_or(0);
            for &other in concerned.iter().skip(kept + 1) {
                objections[other].get_or_insert(&operator.origin);
            }
        }
        let nearest = walkers.first().and_then(|&it| Some((it, Arc::clone(objections[it]?))));
        walkers.retain(|&it| objections[it].is_none());
        walkers.truncate(MOST_WALKERS);
        sort(&mut walkers);
        if let Some((walker, origin)) = nearest.filter(|it| self.places(it.0) > 16) {
            let text =
                format!("`{}` uses {} other than as a place", origin.name, self.names([walker]));
            self.stopped(Pass::Walks, text, &origin);
        }
        Ok(walkers)
    }
}
