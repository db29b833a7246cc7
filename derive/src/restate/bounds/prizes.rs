//! A bound for a walker that collects prizes against a clock: each is worth what it would be if the
//! walker went straight for it, and those that repay their time best are taken first.
//!
//! **Proof condition.** Every operator that may gain concerns the walker, and needs and spends a flag.
//! Every operator moves the clock on by a constant or leaves it, and the clock is a resource. So a
//! prize is worth the most, and is the most within reach, at the earliest time that it can be had.

use statewave_task::{Bounds, Field, State, Var, sort_by};

use super::{Bound, narrowed};
use crate::restate::dominance::Resource;
use crate::restate::draft::{Draft, Pass};
use crate::restate::machine::Machine;
use crate::restate::ranges::{Assuming, size};
use crate::restate::walks::{Edge, shortest_walks, spent_values};
use crate::work::Derived;

/// The most prizes, the most spans that the clock is cut into, and the most places times edges.
const MOST_PRIZES: usize = 64;
const SPANS: i64 = 64;
const MOST_WAYS: usize = 1 << 18;

struct Prize {
    flag: Field,
    spent: u64,
    /// The least time that taking it uses up.
    time: i64,
}

pub(super) struct Prizes {
    place: Field,
    /// The time left is the clock's number times the first, plus the second.
    clock: (Field, i64, i64),
    span: i64,
    /// The best for their time first.
    prizes: Vec<Prize>,
    /// For each place and span of the time left, the most that each prize can gain.
    gains: Vec<Vec<i64>>,
    least_last_cost: i64,
}

impl Bound for Prizes {
    fn at(&self, state: &State) -> Option<i64> {
        let left = self.clock.0.get(state) as i64 * self.clock.1 + self.clock.2;
        let gains =
            self.gains.get((self.place.get(state) as i64 * SPANS + left / self.span) as usize)?;
        let open = self
            .prizes
            .iter()
            .zip(gains)
            .filter(|(it, gain)| **gain > 0 && it.flag.get(state) != it.spent);
        // Any price for the time gives a bound. The worth of the first prize that does not fit is a good one.
        let mut room = left;
        let last = open.clone().find(|(prize, _)| {
            room -= prize.time;
            room < 0
        });
        let (price, per) = last.map_or((0, 1), |(prize, &gain)| (gain as i128, prize.time as i128));
        let profits =
            open.map(|(prize, &gain)| (gain as i128 * per - price * prize.time as i128).max(0));
        let most = (price * left as i128 + profits.sum::<i128>()) / per;
        Some(narrowed(self.least_last_cost as i128 - most))
    }
}

impl Draft<'_, '_> {
    pub(super) fn prizes(
        &mut self,
        machine: &Machine,
        walkers: &[Var],
        resources: &[Resource],
    ) -> Derived<Option<Prizes>> {
        let runs_down = |&&(variable, better): &&Resource| {
            self.moves()
                .all(|it| self.change(it, variable).is_some_and(|change| change * better <= 0))
        };
        let (true, &[walker], Some(&(clock, better))) =
            (self.task.is_scored, walkers, resources.iter().find(runs_down))
        else {
            return Ok(None);
        };
        let (edges, places, spent) = (self.edges(walker), self.places(walker), spent_values(self));
        let (task, exprs, Bounds { least, most }) =
            (&self.task, &self.task.exprs, self.ranges[clock]);
        let time = |at: usize| self.change(&task.operators[at], clock).map_or(0, i64::abs);
        let gains = |at: usize| exprs.range(task.operators[at].cost, &self.ranges).least < 0;
        let (mut onward, mut takers) = (vec![Vec::new(); places], Vec::<(Var, Vec<_>)>::new());
        for edge in edges.iter().filter(|_| places * edges.len() <= MOST_WAYS) {
            let operator = &task.operators[edge.operator];
            onward[edge.from].push((*edge, time(edge.operator)));
            let mut facts = self.facts(operator.condition).into_iter();
            let flag =
                facts.find(|it| spent[it.0] == Some(1 - it.1) && operator.effect(it.0).is_some());
            if let Some((flag, _)) = flag.filter(|_| gains(edge.operator)) {
                let at = takers.iter().position(|it| it.0 == flag).unwrap_or(takers.len());
                takers.extend((at == takers.len()).then(|| (flag, Vec::new())));
                takers[at].1.push(*edge);
            }
        }
        let taking: usize = takers.iter().map(|it| it.1.len()).sum();
        if taking < (0..task.operators.len()).filter(|&at| gains(at)).count()
            || !(2..=MOST_PRIZES).contains(&takers.len())
            || most - least > 1 << 48
        {
            return Ok(None);
        }
        // What each taker gains with at most so much time left.
        let (whole, span) = (most - least, (most - least) / SPANS + 1);
        let mut narrowing = Assuming::new(exprs, &self.ranges);
        let mut gain = |at: usize, left: i64| {
            let range = if better > 0 {
                Bounds::new(least, least + left)
            } else {
                Bounds::new(most - left, most)
            };
            narrowing.ranges[clock] = range.meet(self.ranges[clock]);
            let operator = &task.operators[at];
            narrowing
                .under(operator.condition, |within| -exprs.range(operator.cost, within).least)
                .unwrap_or(0)
                .max(0)
        };
        let mut prizes = Vec::new();
        for (flag, edges) in takers {
            let by_span = |it: &Edge| {
                (
                    it.from,
                    (1..=SPANS).map(|at| gain(it.operator, at * span - 1)).collect::<Vec<_>>(),
                )
            };
            let ways: Vec<_> = edges.iter().map(by_span).collect();
            let time = edges.iter().map(|it| time(it.operator)).min().unwrap_or(0);
            let best = ways.iter().map(|it| it.1[(whole / span) as usize]).max().unwrap_or(0);
            let prize =
                Prize { flag: machine.fields[flag], spent: spent[flag].unwrap_or(0) as u64, time };
            prizes.push((best as f64 / time as f64, prize, ways));
        }
        let work: usize =
            task.operators.iter().map(|it| (4 * size(exprs, it) + places) * SPANS as usize).sum();
        self.work.spend(work)?;
        sort_by(&mut prizes, |a, b| b.0.total_cmp(&a.0));
        let mut gains = Vec::new();
        for tree in (0..places).map(|place| shortest_walks(&onward, place)) {
            for left in (1..=SPANS).map(|at| at * span - 1) {
                let on_arrival = |(from, by_span): &(usize, Vec<i64>)| {
                    Some(
                        by_span
                            [(Some(left - tree[*from]?.0).filter(|&it| it >= 0)? / span) as usize],
                    )
                };
                gains.push(
                    prizes
                        .iter()
                        .map(|it| it.2.iter().filter_map(on_arrival).max().unwrap_or(0))
                        .collect(),
                );
            }
        }
        let least_last_cost = exprs.range(task.last_cost, &self.ranges).least;
        let text = format!(
            "each prize is worth what it would be if {} went straight for it",
            self.names([walker])
        );
        self.found(Pass::Bounds, text);
        Ok(Some(Prizes {
            place: machine.fields[walker],
            clock: (machine.fields[clock], better, if better > 0 { -least } else { most }),
            span,
            prizes: prizes.into_iter().map(|it| it.1).collect(),
            gains,
            least_last_cost,
        }))
    }
}
