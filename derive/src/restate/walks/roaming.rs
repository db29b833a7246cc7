//! Walks whose steps depend on the state, such as those through doors.
//!
//! An operator *idles* in a state if it changes nothing there but its walker's place. One move of the
//! search is a cheapest run of idling operators, and then one that does not idle.
//!
//! **Proof condition.** A run can be put off until its walker next does something. That is so if
//! nothing else happens in between, because every operator concerns this walker; or if an operator
//! that idles once does so ever after, because it only asks for and spends flags that go one way.

use statewave_task::{Expr, Field, State, Var};

use super::shortest::{Spread, Tree};
use super::{Edge, spent_values};
use crate::restate::dominance::Resource;
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::{Machine, Stride};

/// The most places of a walker that is followed anew from each state.
const MOST_PLACES: usize = 1 << 9;

pub(in crate::restate) struct Roaming {
    pub walker: Var,
    field: Field,
    /// The operators of each place, and the cost of those that may idle.
    leaving: Vec<Vec<(Edge, Option<i64>)>>,
    /// Where the goal may hold, if it asks about the walker, and the parts that are about no walker.
    is_goal: Vec<bool>,
    rest_of_goal: Expr,
}

impl Roaming {
    pub fn of(
        draft: &mut Draft<'_, '_>,
        machine: &Machine,
        walkers: &[Var],
        resources: &[Resource],
    ) -> Vec<Self> {
        let spent = spent_values(draft);
        let mut parts = draft.task.exprs.conjuncts(draft.task.goal);
        let asked: Vec<_> =
            parts.iter().filter_map(|&it| draft.task.exprs.only_variable(it)).collect();
        parts
            .retain(|&it| draft.task.exprs.only_variable(it).is_none_or(|v| !walkers.contains(&v)));
        let rest_of_goal = draft.task.exprs.all(parts);
        let (task, exprs) = (&draft.task, &draft.task.exprs);
        let mut all = Vec::new();
        for &walker in walkers.iter().filter(|&&walker| draft.places(walker) <= MOST_PLACES) {
            let (edges, places) = (draft.edges(walker), draft.places(walker));
            let is_alone = edges.len() == task.operators.len();
            let is_lasting = |fact: Option<(Var, i64)>| {
                is_alone || fact.is_some_and(|(v, value)| v == walker || spent[v] == Some(value))
            };
            let mut leaving = vec![Vec::new(); places];
            for edge in edges {
                let operator = &task.operators[edge.operator];
                let can_hold = |&(variable, new): &(Var, Expr)| {
                    let Some(new) = exprs.as_constant(new) else { return false };
                    let is_resource = resources.iter().any(|it| it.0 == variable);
                    let is_needed =
                        variable != walker && draft.needed(operator, variable).is_some();
                    !is_resource && !is_needed && is_lasting(Some((variable, new)))
                };
                let may_idle = edge.from != edge.to
                    && operator.effects.iter().all(can_hold)
                    && exprs
                        .conjuncts(operator.condition)
                        .iter()
                        .all(|&it| is_lasting(exprs.as_fact(it)));
                let cost = exprs
                    .as_constant(operator.cost)
                    .filter(|it| may_idle && (0..1 << 50).contains(it));
                leaving[edge.from].push((edge, cost));
            }
            if can_return(&leaving) {
                let allows = draft.goal_allows(walker);
                let is_goal =
                    (0..places as i64).map(|at| asked.contains(&walker) && allows(at)).collect();
                all.push(Self {
                    walker,
                    field: machine.fields[walker],
                    leaving,
                    is_goal,
                    rest_of_goal,
                });
            }
        }
        // Where a walker is alone with its goal, one move would be the whole search.
        if draft.used().len() < 2 {
            all.clear();
        }
        if !all.is_empty() {
            let names = draft.names(all.iter().map(|it| it.walker));
            draft.found(
                Pass::Walks,
                format!("a move of {names} goes on until it changes something else"),
            );
        }
        all
    }

    /// Visits the moves of this walker, each with the state in which its operator is applied, or at
    /// which it just arrives. Returns the last edge of the way to each place.
    pub fn each_move(
        &self,
        machine: &Machine,
        state: &State,
        visit: &mut dyn FnMut(Stride, &State),
    ) -> Tree {
        let (start, mut here) = (self.field.get(state) as usize, state.clone());
        let mut spread = Spread::new(self.leaving.len(), start);
        let may_stop = machine.value(self.rest_of_goal, state) != 0;
        while let Some((cost, place)) = spread.nearest() {
            self.field.set(&mut here, place as u64);
            let walk = Some((self.walker as u32, place as u32));
            if may_stop && self.is_goal[place] && place != start {
                visit(Stride { walk, operator: None, cost }, &here);
            }
            for &(edge, idle) in &self.leaving[place] {
                let action = &machine.actions[edge.operator];
                if !action.applies(machine, &here) {
                    continue;
                }
                match idle.filter(|_| action.changes_only(self.field, &here)) {
                    None => {
                        visit(Stride { walk, operator: Some(edge.operator as u32), cost }, &here)
                    }
                    Some(more) => spread.offer(edge, cost + more),
                }
            }
        }
        spread.tree
    }

    /// The operators of the cheapest walk from a state to a place.
    pub fn walk(&self, machine: &Machine, state: &State, place: usize) -> Vec<usize> {
        let tree = self.each_move(machine, state, &mut |_, _| {});
        let last = |place: usize| tree[place]?.1;
        let edges = std::iter::successors(last(place), |edge| last(edge.from));
        let mut operators: Vec<_> = edges.map(|edge| edge.operator).collect();
        operators.reverse();
        operators
    }
}

/// Whether idling can lead back to a place. If it only ever goes on, as past the items of a list, a
/// move for each place ahead would be more work than a state for each.
fn can_return(leaving: &[Vec<(Edge, Option<i64>)>]) -> bool {
    let idling = |place: usize| leaving[place].iter().filter(|it| it.1.is_some()).map(|it| it.0.to);
    let mut entries = vec![0; leaving.len()];
    (0..leaving.len()).flat_map(idling).for_each(|to| entries[to] += 1);
    let mut free: Vec<_> = (0..leaving.len()).filter(|&place| entries[place] == 0).collect();
    while let Some(place) = free.pop() {
        for to in idling(place) {
            entries[to] -= 1;
            free.extend((entries[to] == 0).then_some(to));
        }
    }
    entries.iter().any(|&count| count > 0)
}
