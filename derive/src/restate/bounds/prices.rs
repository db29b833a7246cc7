//! Lagrangian bounds: a budget is dropped, and whatever is spent of it is paid for at a fixed price.
//!
//! **Proof condition.** A *budget* is a sum of variables that each operator changes by a constant,
//! and that is not negative at a goal. A path's cost is then at least that cost less any multiple of
//! the budget that it leaves. That is a sum over its operators, so the least is a shortest path in the
//! graph of one variable. Every price gives a bound; those near the best at the start are kept.

use statewave_task::{Bounds, Expr, Field, Operator, State, Values, Var};

use super::relaxation::{GREATEST, Link, ONE, Priced, PricedGraph};
use super::{Bound, narrowed};
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::restate::ranges::{Assuming, sides, size};
use crate::restate::walks::spent_values;
use crate::work::Derived;

const MOST_BUDGETS: usize = 6;

/// A constant, and multiples of variables.
#[derive(Clone, PartialEq)]
struct Linear<V>(i64, Vec<(V, i64)>);

pub(super) struct Prices {
    place: Field,
    budgets: Vec<Linear<Field>>,
    last_cost: Linear<Field>,
    tables: Vec<Priced>,
}

impl Bound for Prices {
    fn at(&self, state: &State) -> Option<i64> {
        let value = |Linear(constant, terms): &Linear<Field>| {
            terms
                .iter()
                .fold(*constant, |sum, &(field, factor)| sum + field.get(state) as i64 * factor)
        };
        let (place, mut budgets) = (self.place.get(state) as usize, [0; MOST_BUDGETS]);
        budgets.iter_mut().zip(&self.budgets).for_each(|(left, budget)| *left = value(budget));
        let mut best = i128::MIN / 2;
        for table in &self.tables {
            match table.at(place, &budgets)? {
                own if table.counts_costs => best = best.max(own),
                own => (own <= 0).then_some(())?,
            }
        }
        Some(narrowed(-(-best).div_euclid(ONE) + value(&self.last_cost) as i128))
    }
}

impl Draft<'_, '_> {
    /// Unless there are resources, it is left to other estimates where no budget is worth a price.
    pub(super) fn prices(
        &mut self,
        machine: &Machine,
        has_resources: bool,
    ) -> Derived<Option<Prices>> {
        let place = self.busiest()?;
        let mut is_additive: Vec<_> =
            self.task.variables.iter().map(|it| !matches!(it.values, Values::Named(_))).collect();
        place.into_iter().for_each(|place| is_additive[place] = false);
        for operator in self.moves() {
            for &(variable, _) in &operator.effects {
                is_additive[variable] &= self.change(operator, variable).is_some();
            }
        }
        let (budgets, exprs) = (self.budgets(&is_additive), &self.task.exprs);
        let least = exprs.range(self.task.last_cost, &self.ranges).least;
        let last_cost = self.linear(self.task.last_cost, 1, 0, &is_additive);
        let Some(last_cost) = last_cost.or((least == 0).then_some(Linear(0, Vec::new()))) else {
            return Ok(None);
        };
        let Some(relaxation) =
            self.relaxation(place, &budgets, &last_cost)?.filter(|_| !budgets.is_empty())
        else {
            return Ok(None);
        };
        // Round a cycle, the relaxation would take again and again a prize that comes only once.
        let spent = spent_values(self);
        let is_prize = |it: &Operator| {
            self.task.exprs.bounds(it.cost).least < 0
                && it.effects.iter().any(|it| spent[it.0].is_some())
        };
        if self.moves().any(is_prize)
            && relaxation.worth(&vec![0; budgets.len()], self.work)?.is_none()
        {
            return Ok(None);
        }
        let Some(tables) = relaxation.tables(self.work)? else { return Ok(None) };
        let is_priced = |at: &usize| tables[0].prices[*at] > 0;
        let priced = (0..budgets.len()).filter(is_priced).flat_map(|at| &budgets[at].1);
        let priced: Vec<_> = priced.map(|term| term.0).collect();
        let is_idle = priced.is_empty() && !(has_resources && place.is_some());
        if is_idle || (place.is_none() && (!self.task.is_scored || self.horizon.is_some())) {
            return Ok(None);
        }
        let by = place.map_or(String::new(), |it| format!(" for each {}", self.names([it])));
        let price = match priced[..] {
            [] => String::new(),
            _ => format!(", with a price on {} in place of its limit", self.names(priced)),
        };
        self.found(Pass::Bounds, format!("the best that can follow{by}{price}"));
        let placed = |Linear(constant, terms): Linear<Var>| {
            Linear(
                constant,
                terms.into_iter().map(|(it, factor)| (machine.fields[it], factor)).collect(),
            )
        };
        let place = place.map_or(Field::default(), |it| machine.fields[it]);
        let budgets = budgets.into_iter().map(placed).collect();
        Ok(Some(Prices { place, budgets, last_cost: placed(last_cost), tables }))
    }

    /// The variable that most operators move from one number to another, if no others write it.
    fn busiest(&mut self) -> Derived<Option<Var>> {
        let mut counts = vec![Some(0); self.ranges.len()];
        for operator in self.moves() {
            let facts = self.facts(operator.condition);
            for &(variable, new) in &operator.effects {
                let is_edge = self.task.exprs.as_constant(new).is_some()
                    && facts.iter().any(|it| it.0 == variable);
                counts[variable] = counts[variable].filter(|_| is_edge).map(|count| count + 1);
            }
        }
        self.spend(64 * self.task.operators.len())?;
        let is_fit = |&it: &Var| counts[it] > Some(0) && (3..=1 << 20).contains(&self.places(it));
        Ok((0..counts.len()).filter(is_fit).max_by_key(|&it| counts[it]))
    }

    /// A multiple of an expression plus a constant, if that is a modest sum of additive variables.
    fn linear(
        &self,
        expr: Expr,
        sign: i64,
        constant: i64,
        is_additive: &[bool],
    ) -> Option<Linear<Var>> {
        let (exprs, modest) = (&self.task.exprs, Bounds::new(-GREATEST, GREATEST));
        (modest.covers(exprs.bounds(expr)) && modest.contains(constant)).then_some(())?;
        let sum = exprs.as_sum(expr);
        let term = |&(term, factor): &(Expr, i64)| {
            Some((exprs.as_variable(term).filter(|&it| is_additive[it])?, factor * sign))
        };
        Some(Linear(
            constant + sum.constant * sign,
            sum.terms.iter().map(term).collect::<Option<_>>()?,
        ))
    }

    /// What the goal asks of additive variables, and the ends of their ranges that they move towards.
    fn budgets(&self, is_additive: &[bool]) -> Vec<Linear<Var>> {
        let (exprs, mut budgets) = (&self.task.exprs, Vec::new());
        for part in exprs.conjuncts(self.task.goal) {
            let (number, sides) = sides(exprs, part);
            budgets.extend(
                sides.iter().filter_map(|side| self.linear(number, side.0, side.1, is_additive)),
            );
        }
        let scored = exprs.reads([self.task.last_cost]);
        for operator in self.moves() {
            for &(variable, _) in operator.effects.iter().filter(|it| !scored.contains(&it.0)) {
                let Bounds { least, most } = self.ranges[variable];
                let (sign, end) = if self.change(operator, variable) > Some(0) {
                    (-1, most)
                } else {
                    (1, -least)
                };
                let budget = self.linear(exprs.variable(variable), sign, end, is_additive);
                let is_new =
                    |it: &Linear<Var>| budgets.iter().all(|known: &Linear<Var>| known.1 != it.1);
                budgets.extend(
                    budget.filter(|it| most - least > 1 && budgets.len() < 64 && is_new(it)),
                );
            }
        }
        budgets
            .retain(|it| it.1.len() > 1 || it.1.iter().all(|term| self.ranges[term.0].count() > 2));
        budgets.truncate(MOST_BUDGETS);
        budgets
    }

    fn relaxation(
        &mut self,
        place: Option<Var>,
        budgets: &[Linear<Var>],
        last_cost: &Linear<Var>,
    ) -> Derived<Option<PricedGraph>> {
        let places = place.map_or(1, |it| self.places(it));
        let (mut links, mut loops) = (Vec::from_iter((0..places).map(|_| Vec::new())), Vec::new());
        let (exprs, mut narrowing) =
            (&self.task.exprs, Assuming::new(&self.task.exprs, &self.ranges));
        for operator in self.task.operators.iter().filter(|it| !it.fails && !budgets.is_empty()) {
            self.work.spend(32 + 4 * size(exprs, operator))?;
            let least = narrowing
                .under(operator.condition, |within| exprs.range(operator.cost, within).least);
            let change = |Linear(_, terms): &Linear<Var>| {
                let parts = terms
                    .iter()
                    .map(|&(it, factor)| Some(self.change(operator, it)? as i128 * factor as i128));
                Some(narrowed(parts.sum::<Option<i128>>()?)).filter(|it| it.abs() < GREATEST)
            };
            let cost = least.zip(change(last_cost)).map(|(least, more)| least.saturating_add(more));
            let changes = budgets.iter().map(change).collect::<Option<_>>();
            let Some((cost, changes)) = cost.filter(|&it| it > -GREATEST).zip(changes) else {
                return Ok(None);
            };
            let link = |from| Link { from, cost: cost.min(GREATEST), changes };
            match place.and_then(|it| Some((self.needed(operator, it)?, operator.effect(it)))) {
                None => loops.push(link(0)),
                Some((from, to)) => {
                    let to = to.and_then(|to| exprs.as_constant(to)).unwrap_or(from);
                    links
                        .get_mut(to as usize)
                        .into_iter()
                        .zip([link(from as usize)])
                        .for_each(|(all, it)| all.push(it));
                }
            }
        }
        let allows = place.map(|it| self.goal_allows(it));
        let goals =
            (0..places).filter(|&at| allows.as_ref().is_none_or(|it| it(at as i64))).collect();
        let start = &self.task.starts[0];
        let left =
            |it: &Linear<Var>| it.1.iter().fold(it.0, |sum, &(v, factor)| sum + start[v] * factor);
        let start = (place.map_or(0, |it| start[it] as usize), budgets.iter().map(left).collect());
        Ok(Some(PricedGraph { links, loops, goals, start }))
    }
}
