//! Branch and bound over the counts of a bag, depth first.

use statewave_task::Bounds;

use super::bag::Bag;
use super::counts::Counts;
use super::simplex::{ONE, Simplex};
use crate::restate::symmetry::Automorphism;

/// The most pivots for one choice. The bound holds after any number.
const MOST_PIVOTS: usize = 2000;

/// What the dives share.
pub(super) struct Standing {
    /// The cost of the best bag so far, without the base, and its counts.
    pub best: Option<(i64, Vec<i64>)>,
    /// No bag costs less.
    pub proved: i64,
    /// Every cost is a multiple of this.
    pub unit: i64,
}

impl Standing {
    /// The greatest bound, in fractions, that leaves room for a better bag.
    fn wanted(&self) -> i128 {
        self.best.as_ref().map_or(i128::MAX / 2, |best| (best.0 - self.unit) as i128 * ONE)
    }

    pub fn is_settled(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.0 <= self.proved)
    }

    fn prove(&mut self, bound: i128) {
        let units = -(-bound).div_euclid(ONE * self.unit as i128);
        let bound = (units * self.unit as i128).clamp(-(1 << 62), 1 << 62) as i64;
        self.proved = self.proved.max(self.best.as_ref().map_or(bound, |best| best.0.min(bound)));
    }
}

/// Either an operator is used more than so often, or it is not.
#[derive(Clone, Copy)]
struct Branch {
    operator: usize,
    count: i64,
    is_more: bool,
}

pub(super) struct Dive {
    counts: Counts,
    relaxation: Option<Simplex>,
    /// The pivots made for the present counts, while the relaxation is not yet solved.
    pivots: Option<usize>,
    /// The other side of each choice that was made, with the mark to go back to and its bound.
    open: Vec<(Branch, usize, i128)>,
    /// The bound on the present counts.
    bound: i128,
    pub choices: u64,
}

impl Dive {
    pub fn new(counts: Counts, relaxation: Option<Simplex>) -> Self {
        Self {
            bound: counts.bound(),
            counts,
            relaxation,
            pivots: None,
            open: Vec::new(),
            choices: 0,
        }
    }

    /// Does about so much work. Returns whether no better bag is left.
    pub fn step(
        &mut self,
        bag: &Bag,
        renamings: &[Automorphism],
        standing: &mut Standing,
        work: u64,
    ) -> bool {
        let until = self.counts.work + work;
        while self.counts.work < until && !standing.is_settled() {
            self.counts.work += 8;
            self.bound = self.bound.max(self.counts.bound());
            let mut is_alive = self.bound <= standing.wanted();
            if is_alive && self.relaxation.is_some() {
                let Some(survives) = self.relax(bag, standing) else { continue };
                is_alive = survives;
            }
            if let Some(choice) = is_alive.then(|| self.choose(bag, standing)).flatten() {
                self.open.push((
                    Branch { is_more: !choice.is_more, ..choice },
                    self.counts.mark(),
                    self.bound,
                ));
                if self.take(bag, renamings, choice) {
                    continue;
                }
            }
            self.pivots = None;
            loop {
                let Some((choice, mark, bound)) = self.open.pop() else { return true };
                self.counts.undo(mark);
                self.bound = bound;
                if bound <= standing.wanted() && self.take(bag, renamings, choice) {
                    break;
                }
            }
        }
        standing.prove(self.open.first().map_or(self.bound, |first| first.2));
        standing.is_settled()
    }

    /// Makes a pivot. Once the relaxation is solved, tells whether a better bag is still possible.
    fn relax(&mut self, bag: &Bag, standing: &Standing) -> Option<bool> {
        let (simplex, counts) = (self.relaxation.as_mut()?, &mut self.counts);
        if self.pivots.is_none() {
            simplex.confine(&counts.limits);
        }
        let (pivots, result) = (self.pivots.take().unwrap_or(0), simplex.pivot());
        counts.work += simplex.effort();
        match result {
            Ok(()) if pivots < MOST_PIVOTS => {
                self.pivots = Some(pivots + 1);
                return None;
            }
            Err(Some(row)) if simplex.refutes(row, &counts.limits) => return Some(false),
            _ => counts.work += 2 * counts.limits.len() as u64,
        }
        let certificate = simplex.certificate();
        let least = certificate.least(&counts.limits);
        self.bound = self.bound.max(least);
        let room = standing.wanted() - least;
        // No count can stray further from its best end than the bound leaves room for.
        for (at, &factor) in certificate.factors.iter().enumerate().filter(|_| room >= 0) {
            let Bounds { least, most } = counts.limits[at];
            if factor.abs() * (most - least) as i128 > room {
                let stray = (room / factor.abs()) as i64;
                counts.narrow(
                    at,
                    if factor > 0 {
                        Bounds::at_most(least + stray)
                    } else {
                        Bounds::at_least(most - stray)
                    },
                );
            }
        }
        Some(room >= 0 && counts.propagate(bag))
    }

    /// The next choice, unless nothing better can follow. A bag that will do is offered on the way.
    fn choose(&mut self, bag: &Bag, standing: &mut Standing) -> Option<Branch> {
        let (unmet, limits) = (self.counts.tightest(bag), &self.counts.limits);
        let is_open = |&at: &usize| limits[at].count() > 1;
        let one_more =
            |operator: usize| Branch { operator, count: limits[operator].least, is_more: true };
        if unmet.is_none() {
            let cost = limits.iter().zip(&bag.costs).map(|(count, cost)| count.least * cost).sum();
            if standing.best.as_ref().is_none_or(|best| cost < best.0) {
                standing.best = Some((cost, limits.iter().map(|count| count.least).collect()));
            }
            self.counts.work += limits.len() as u64 / 4;
        }
        if let Some(simplex) = &self.relaxation {
            // The count furthest from a whole number, or else one that the relaxation wants raised.
            let value = |at: usize| {
                simplex.values[at].clamp(limits[at].least as f64, limits[at].most as f64)
            };
            let doubt = |at: usize| (value(at) - value(at).round()).abs();
            let wanted = (0..limits.len())
                .filter(is_open)
                .filter(|&at| value(at) > limits[at].least as f64 + 1e-6);
            if let Some(operator) = wanted.max_by(|&a, &b| doubt(a).total_cmp(&doubt(b))) {
                let count = ((value(operator) - 1e-6).floor() as i64)
                    .clamp(limits[operator].least, limits[operator].most - 1);
                let is_more = value(operator) - count as f64 > 0.5
                    || (bag.most[operator] == 1 && bag.costs[operator] >= 0);
                return Some(Branch { operator, count, is_more });
            }
        }
        match unmet {
            Some((row, must_rise)) => {
                let helpers = bag.rows[row].terms.iter().filter(|it| (it.1 > 0) == must_rise);
                helpers.map(|it| it.0).filter(is_open).min_by_key(|&at| bag.costs[at]).map(one_more)
            }
            None => (0..limits.len())
                .filter(is_open)
                .filter(|&at| bag.costs[at] < 0)
                .min_by_key(|&at| bag.costs[at])
                .map(one_more),
        }
    }

    /// Makes a choice. Returns false at a dead end.
    fn take(
        &mut self,
        bag: &Bag,
        renamings: &[Automorphism],
        Branch { operator, count, is_more }: Branch,
    ) -> bool {
        self.choices += 1;
        let narrowed = match is_more {
            true => self.counts.narrow(operator, Bounds::at_least(count + 1)),
            // A bag with more of an alike operator has an image on the other side.
            false => self
                .orbit(renamings, operator)
                .into_iter()
                .all(|it| self.counts.narrow(it, Bounds::at_most(count))),
        };
        narrowed && self.counts.propagate(bag)
    }

    /// The images of an operator under the renamings that keep the present limits.
    fn orbit(&mut self, renamings: &[Automorphism], operator: usize) -> Vec<usize> {
        let (mut orbit, mut done, Counts { limits, work, .. }) =
            (vec![operator], 0, &mut self.counts);
        while let Some(&next) = orbit.get(done) {
            done += 1;
            for Automorphism { operators, .. } in renamings {
                let Ok(at) = operators.binary_search_by_key(&next, |it| it.0 as usize) else {
                    continue;
                };
                let (image, limit) = (operators[at].1 as usize, |at: u32| limits.get(at as usize));
                *work += 4 + operators.len() as u64 / 16;
                if !orbit.contains(&image) && operators.iter().all(|it| limit(it.0) == limit(it.1))
                {
                    orbit.push(image);
                }
            }
        }
        orbit
    }
}
