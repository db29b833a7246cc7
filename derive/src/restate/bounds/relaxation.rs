//! Shortest paths in a graph whose edges draw on budgets, and the search for good prices on those.

use std::collections::VecDeque;

use crate::work::{Derived, Work};

/// Prices are fractions with this denominator. They, costs and budgets stay below `GREATEST`, so no
/// sum overflows.
pub(super) const ONE: i128 = 1 << 20;
pub(super) const GREATEST: i64 = 1 << 46;
/// How often, on average, a shortest-path search may look at each edge. More means a gaining cycle.
const MOST_PASSES: usize = 16;
/// The most rounds of moving the prices, and the finest step, as one part in so many.
const MOST_ROUNDS: usize = 24;
const FINEST: i128 = 64;
/// The multiples of the best prices that are kept, in hundredths: of all together, and of each alone.
const ALL_NEAR: [i128; 13] = [100, 97, 103, 93, 107, 85, 115, 70, 140, 50, 200, 400, 0];
const EACH_NEAR: [i128; 3] = [0, 70, 140];

pub(super) struct Link {
    pub from: usize,
    pub cost: i64,
    /// What it adds to each budget.
    pub changes: Vec<i64>,
}

/// What is left of a task: a graph, whose edges have costs and change budgets.
pub(super) struct PricedGraph {
    /// By the place that they lead to.
    pub links: Vec<Vec<Link>>,
    /// The operators that apply in any place and stay there.
    pub loops: Vec<Link>,
    pub goals: Vec<usize>,
    /// The place of the first start, and its budgets.
    pub start: (usize, Vec<i64>),
}

/// The least priced cost from each place to a goal.
pub(super) struct Priced {
    /// Whether costs count at all. If not, a bound above 0 shows a dead end.
    pub counts_costs: bool,
    pub prices: Vec<i128>,
    pub least: Vec<Option<i128>>,
}

impl Priced {
    pub fn at(&self, place: usize, budgets: &[i64]) -> Option<i128> {
        let worth: i128 =
            self.prices.iter().zip(budgets).map(|(price, &left)| price * left as i128).sum();
        Some(self.least.get(place).copied()?? - worth)
    }
}

/// Some prices, and the bound that they give at the start.
struct Best {
    prices: Vec<i128>,
    worth: Option<i128>,
}

impl PricedGraph {
    /// The tables to keep, the best first, unless every price leaves a gaining cycle.
    pub fn tables(&self, work: &mut Work<'_>) -> Derived<Option<Vec<Priced>>> {
        let Best { prices, worth: Some(_) } = self.best_prices(work)? else { return Ok(None) };
        let budgets = || 0..prices.len();
        let scaled = |share: i128, only: Option<usize>| -> Vec<_> {
            let is_scaled = |at: usize| only.is_none_or(|only| only == at);
            budgets()
                .map(|at| if is_scaled(at) { prices[at] * share / 100 } else { prices[at] })
                .collect()
        };
        let each = budgets().flat_map(|at| EACH_NEAR.map(|share| scaled(share, Some(at))));
        let mut tables = Vec::<Priced>::new();
        for prices in ALL_NEAR.map(|share| scaled(share, None)).into_iter().chain(each) {
            if tables.iter().all(|table| table.prices != prices) {
                tables.extend(self.solve(true, prices, work)?);
            }
        }
        for at in budgets() {
            tables.extend(self.solve(
                false,
                budgets().map(|it| (it == at).into()).collect(),
                work,
            )?);
        }
        Ok(Some(tables))
    }

    /// The bound is concave in the prices. This finds their size, and then moves them in ever smaller steps.
    fn best_prices(&self, work: &mut Work<'_>) -> Derived<Best> {
        let (count, left) = (self.start.1.len(), |at: usize| self.start.1[at].abs().max(1) as i128);
        let mut best = Best { worth: self.worth(&vec![0; count], work)?, prices: vec![0; count] };
        // All together first: where a path can shift its load between budgets, one price is of no use.
        let smallest = (0..count).map(left).min().unwrap_or(1);
        self.climb(
            &mut best,
            |price, _| (0..count).map(|at| price * smallest / left(at)).collect(),
            work,
        )?;
        for at in (0..count).filter(|_| count > 1) {
            self.climb(
                &mut best,
                |price, old| (0..count).map(|it| if it == at { price } else { old[it] }).collect(),
                work,
            )?;
        }
        let mut parts = 1;
        for _ in 0..MOST_ROUNDS {
            let (old, mut trials) = (best.prices.clone(), Vec::new());
            for (times, over) in [(parts + 1, parts), (parts, parts + 1)] {
                trials.push(old.iter().map(|price| price * times / over).collect::<Vec<_>>());
            }
            // One price gives way, and another rises so that the worth of the budgets stays, or none does.
            for (from, to) in (0..count)
                .flat_map(|from| (0..count).map(move |to| (from, to)))
                .filter(|_| count > 1)
            {
                let (mut prices, change) = (old.clone(), old[from] / (parts + 1));
                prices[from] -= change;
                prices[to] += if to == from { 0 } else { change * left(from) / left(to) };
                trials.push(prices);
            }
            for prices in trials.into_iter().filter(|prices| *prices != old) {
                self.offer(&mut best, prices, work)?;
            }
            parts *= if best.prices == old { 2 } else { 1 };
            if parts > FINEST {
                break;
            }
        }
        Ok(best)
    }

    /// Offers the prices that `along` makes of ever greater numbers, until the bound begins to fall.
    fn climb(
        &self,
        best: &mut Best,
        along: impl Fn(i128, &[i128]) -> Vec<i128>,
        work: &mut Work<'_>,
    ) -> Derived<()> {
        let mut last = None;
        for power in (0..46).step_by(3) {
            let worth = self.offer(best, along(1 << power, &best.prices), work)?;
            if worth < std::mem::replace(&mut last, worth) {
                break;
            }
        }
        Ok(())
    }

    fn offer(
        &self,
        best: &mut Best,
        prices: Vec<i128>,
        work: &mut Work<'_>,
    ) -> Derived<Option<i128>> {
        let is_modest = prices.iter().all(|&price| price < GREATEST.into());
        let worth = if is_modest { self.worth(&prices, work)? } else { None };
        if worth > best.worth {
            *best = Best { prices, worth };
        }
        Ok(worth)
    }

    /// The bound at the start, if these prices give one.
    pub fn worth(&self, prices: &[i128], work: &mut Work<'_>) -> Derived<Option<i128>> {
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
