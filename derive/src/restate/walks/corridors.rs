//! Passing through places that leave no choice.
//!
//! **Proof condition.** Every operator concerns the walker. A place is no start and no goal, and
//! after any operator that leads there, at most one can follow. No path then stops or branches there.

use statewave_task::{Operator, Var};

use super::{Edge, spent_values};
use crate::restate::draft::{Draft, Pass};
use crate::work::Derived;

impl Draft<'_, '_> {
    /// Joins the operators along each corridor. Returns whether there were enough of those.
    pub(super) fn pass_corridors(&mut self, walker: Var) -> Derived<bool> {
        let (edges, places) = (self.edges(walker), self.places(walker));
        if edges.len() < self.task.operators.len() {
            return Ok(false);
        }
        let mut leaving = vec![Vec::new(); places];
        edges.iter().for_each(|&edge| leaving[edge.from].push(edge));
        let mut is_stop: Vec<_> = (0..places as i64).map(self.goal_allows(walker)).collect();
        self.task.starts.iter().for_each(|start| is_stop[start[walker] as usize] = true);
        let (certain, mut next) = (self.certain_flags(walker, &edges)?, Vec::new());
        for edge in &edges {
            let operator = &self.task.operators[edge.operator];
            let written = operator
                .effects
                .iter()
                .filter_map(|&(variable, new)| Some((variable, self.task.exprs.as_constant(new)?)));
            let known: Vec<_> = written.chain(certain[edge.from].iter().copied()).collect();
            let can_follow = |next: &&Edge| {
                let needs = self.facts(self.task.operators[next.operator].condition);
                !needs.iter().any(|need| known.iter().any(|it| it.0 == need.0 && it.1 != need.1))
            };
            let ways: Vec<_> =
                leaving[edge.to].iter().filter(can_follow).take(2).copied().collect();
            is_stop[edge.to] |= operator.fails || ways.len() > 1;
            next.push(ways.first().copied());
            self.spend(32 + 8 * known.len())?;
        }
        let stops = is_stop.iter().filter(|&&is_stop| is_stop).count();
        if 2 * stops > places {
            return Ok(false);
        }
        let mut joined = Vec::new();
        for &first in edges.iter().filter(|edge| is_stop[edge.from]) {
            // Every operator is an edge, so the two have the same places in their lists.
            let chain = std::iter::successors(Some(first), |edge| {
                next[edge.operator].filter(|_| !is_stop[edge.to])
            });
            let chain: Vec<_> = chain.take(edges.len()).collect();
            self.spend(chain.len())?;
            if chain.last().is_some_and(|last| is_stop[last.to]) {
                joined.extend(self.in_turn(&chain)?);
            }
        }
        self.task.operators = joined;
        let name = self.names([walker]);
        let text = format!("{name} has a choice in only {stops} of its {places} places");
        self.found(Pass::Walks, text);
        Ok(true)
    }

    /// Some edges one after another, as one operator. It is built by halves, which takes less copying.
    fn in_turn(&mut self, chain: &[Edge]) -> Derived<Option<Operator>> {
        if let [only] = chain {
            return Ok(Some(self.task.operators[only.operator].clone()));
        }
        let (early, late) = chain.split_at(chain.len() / 2);
        let halves = self.in_turn(early)?.zip(self.in_turn(late)?);
        self.spend(64 + 4 * chain.len())?;
        Ok(halves.and_then(|(early, late)| self.then(&early, &late)))
    }

    /// For each place, flags that are spent whenever the walker is there, with their values: those
    /// that every way there spends.
    pub(super) fn certain_flags(
        &mut self,
        walker: Var,
        edges: &[Edge],
    ) -> Derived<Vec<Vec<(Var, i64)>>> {
        let spent = spent_values(self);
        let mut certain = vec![None::<Vec<(Var, i64)>>; self.places(walker)];
        for edge in edges.iter().filter(|edge| edge.from != edge.to) {
            let operator = &self.task.operators[edge.operator];
            let own =
                || operator.effects.iter().filter_map(|it| Some((it.0, spent[it.0]?))).collect();
            certain[edge.to].get_or_insert_with(own).retain(|it| operator.effect(it.0).is_some());
            self.work.spend(8 + 4 * operator.effects.len())?;
        }
        let mut certain: Vec<_> = certain.into_iter().map(Option::unwrap_or_default).collect();
        for start in &self.task.starts {
            certain[start[walker] as usize].retain(|it| start[it.0] == it.1);
        }
        Ok(certain)
    }
}
