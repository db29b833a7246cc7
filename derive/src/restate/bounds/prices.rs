//! Lagrangian bounds: a budget is dropped, and whatever is spent of it is paid for at a fixed price.
//!
//! **Proof condition.** A *budget* is a sum of variables that each operator changes by a constant,
//! and that is not negative at a goal. A path's cost is then at least that cost less any multiple of
//! the budget that it leaves. That is a sum over its operators, so the least is a shortest path in the
//! graph of one variable. Every price gives a bound; those near the best at the start are kept.

use std::collections::VecDeque;

use statewave_task::{Bounds, Expr, Field, Operator, State, Values, Var};

use super::{Bound, narrowed};
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::restate::ranges::{Narrowing, sides, size};
use crate::restate::walks::spent_values;
use crate::work::{Derived, Work};

/// Prices are fractions with this denominator. They, costs and budgets stay below `GREATEST`, so no
/// sum overflows.
const ONE: i128 = 1 << 20;
const GREATEST: i64 = 1 << 46;
const MOST_BUDGETS: usize = 6;
/// How often, on average, a shortest-path search may look at each edge. More means a gaining cycle.
const MOST_PASSES: usize = 16;
/// The multiples of the best prices that are kept, in hundredths.
const NEAR: [i128; 13] = [100, 97, 103, 93, 107, 85, 115, 70, 140, 50, 200, 400, 0];

/// A constant, and multiples of variables.
#[derive(Clone, PartialEq)]
struct Linear<V>(i64, Vec<(V, i64)>);

struct Link {
    from: usize,
    cost: i64,
    /// What it adds to each budget.
    changes: Vec<i64>,
}

/// What is left of a task: a graph, whose edges have costs and change budgets.
struct Relaxation {
    /// By the place that they lead to.
    links: Vec<Vec<Link>>,
    /// The operators that apply in any place and stay there.
    loops: Vec<Link>,
    goals: Vec<usize>,
    /// The place of the first start, and its budgets.
    start: (usize, Vec<i64>),
}

/// The least priced cost from each place to a goal.
struct Priced {
    /// Whether costs count at all. If not, a bound above 0 shows a dead end.
    counts_costs: bool,
    prices: Vec<i128>,
    least: Vec<Option<i128>>,
}

impl Priced {
    fn at(&self, place: usize, budgets: &[i64]) -> Option<i128> {
        let worth: i128 =
            self.prices.iter().zip(budgets).map(|(price, &left)| price * left as i128).sum();
        Some(self.least.get(place).copied()?? - worth)
    }
}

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
    ) -> Derived<Option<Relaxation>> {
        let places = place.map_or(1, |it| self.places(it));
        let (mut links, mut loops) = (Vec::from_iter((0..places).map(|_| Vec::new())), Vec::new());
        let (exprs, mut narrowing) =
            (&self.task.exprs, Narrowing::new(&self.task.exprs, &self.ranges));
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
        Ok(Some(Relaxation { links, loops, goals, start }))
    }
}

impl Relaxation {
    /// The tables to keep, the best first, unless every price leaves a gaining cycle.
    fn tables(&self, work: &mut Work<'_>) -> Derived<Option<Vec<Priced>>> {
        let count = self.start.1.len();
        let mut best = (self.worth(&vec![0; count], work)?, vec![0; count]);
        let mut offer = |prices: Vec<i128>, best: &mut (Option<i128>, Vec<i128>)| -> Derived<()> {
            let worth = self.worth(&prices, work)?;
            if worth > best.0 {
                *best = (worth, prices);
            }
            Ok(())
        };
        // The bound is concave in the prices: find the size of each, and then move them in ever smaller steps.
        for (at, power) in
            (0..count).flat_map(|at| (0..=44).step_by(2).map(move |power| (at, power)))
        {
            let mut prices = best.1.clone();
            prices[at] = 1 << power;
            offer(prices, &mut best)?;
        }
        for round in 0..if count > 1 { 40 } else { 10 } {
            let step = 256 >> if count > 1 { round / 4 } else { round }.min(8);
            let largest = best.1.iter().copied().max().unwrap_or(0);
            for (at, other, sign) in
                (0..count).flat_map(|a| (0..count).flat_map(move |b| [(a, b, 1), (a, b, -1)]))
            {
                // One price alone, or one against another so that the worth of the budgets stays.
                let (mut prices, left) =
                    (best.1.clone(), |at: usize| self.start.1[at].abs().max(1) as i128);
                let change = sign * if prices[at] > 0 { prices[at] } else { largest / 16 } * step
                    / if sign > 0 { 256 } else { 256 + step };
                prices[at] += change;
                prices[other] -= if other == at { 0 } else { change * left(at) / left(other) };
                if change != 0 && prices.iter().all(|price| (0..GREATEST.into()).contains(price)) {
                    offer(prices, &mut best)?;
                }
            }
        }
        let mut near: Vec<Vec<_>> =
            NEAR.iter().map(|share| best.1.iter().map(|it| it * share / 100).collect()).collect();
        for (at, share) in
            (0..count).flat_map(|at| [0, 70, 140].map(|share| (at, share))).filter(|_| count > 1)
        {
            near.push(
                (0..count)
                    .map(|it| best.1[it] * if it == at { share } else { 100 } / 100)
                    .collect(),
            );
        }
        let mut tables = Vec::<Priced>::new();
        for prices in near.into_iter().filter(|_| best.0.is_some()) {
            if tables.iter().all(|table| table.prices != prices) {
                tables.extend(self.solve(true, prices, work)?);
            }
        }
        for at in (0..count).filter(|_| best.0.is_some()) {
            tables.extend(self.solve(
                false,
                (0..count).map(|it| (it == at).into()).collect(),
                work,
            )?);
        }
        Ok(best.0.map(|_| tables))
    }

    /// The bound at the start, if these prices give one.
    fn worth(&self, prices: &[i128], work: &mut Work<'_>) -> Derived<Option<i128>> {
        let table = self.solve(true, prices.to_vec(), work)?;
        Ok(table.map(|table| table.at(self.start.0, &self.start.1).unwrap_or(i128::MAX)))
    }

    /// Bellman and Ford's algorithm, backwards from the goals.
    fn solve(
        &self,
        counts_costs: bool,
        prices: Vec<i128>,
        work: &mut Work<'_>,
    ) -> Derived<Option<Priced>> {
        let length = |link: &Link| {
            let paid: i128 =
                prices.iter().zip(&link.changes).map(|(price, &it)| price * it as i128).sum();
            if counts_costs { link.cost as i128 * ONE - paid } else { -paid }
        };
        if self.loops.iter().any(|link| length(link) < 0) {
            return Ok(None);
        }
        let (mut least, mut is_open) =
            (vec![None; self.links.len()], vec![false; self.links.len()]);
        let mut open = VecDeque::from(self.goals.clone());
        open.iter().for_each(|&goal| (least[goal], is_open[goal]) = (Some(0), true));
        let whole = self.links.iter().map(|links| 1 + links.len()).sum::<usize>();
        let mut looks = 0;
        while let Some(place) = open.pop_front().filter(|_| looks <= MOST_PASSES * whole) {
            is_open[place] = false;
            looks += 1 + self.links[place].len();
            for link in &self.links[place] {
                let through = least[place].map(|rest: i128| rest + length(link));
                if least[link.from].is_none() || through < least[link.from] {
                    least[link.from] = through;
                    if !std::mem::replace(&mut is_open[link.from], true) {
                        open.push_back(link.from);
                    }
                }
            }
        }
        work.spend(looks + self.loops.len() + self.links.len())?;
        Ok((looks <= MOST_PASSES * whole).then_some(Priced { counts_costs, prices, least }))
    }
}
