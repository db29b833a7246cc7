//! Tasks in which the order of the moves is of no account, so that only one order is tried.
//!
//! Such a task is an integer programme in the counts of its operators ([`bag`]). Two searches take
//! turns at it, and share the best bag. One always serves the part of the goal with the fewest ways
//! left, which is what Sudoku and exact cover need. The other follows the linear relaxation, which
//! is what knapsacks and buttons need.

mod bag;
mod changes;
mod counts;
mod dive;
mod reading;
mod simplex;
mod strengthen;

use statewave_task::gcd;

use self::bag::Bag;
use self::counts::Counts;
use self::dive::{Dive, Standing};
use self::reading::Refusal;
use self::simplex::{Certificate, Simplex};
use super::draft::{Draft, Pass, listed};
use super::symmetry::Automorphism;
use crate::work::Derived;

/// The most entries in a tableau, and the most work for what the searches can do without.
const MOST_ENTRIES: usize = 1 << 21;
const MOST_OPTIONAL: u64 = 1 << 21;

/// A running search for the best bag of moves.
pub(super) struct Ordered {
    bag: Bag,
    /// The operators of the first task that each of the bag's stands for.
    steps: Vec<Vec<u32>>,
    renamings: Vec<Automorphism>,
    dives: Vec<Dive>,
    standing: Standing,
}

impl Draft<'_, '_> {
    pub fn find_orders(&mut self, uses_symmetry: bool) -> Derived<Option<Ordered>> {
        let mut bag = match reading::read(self) {
            Ok(bag) => bag,
            Err(Refusal::Nearly(origin, text)) => {
                self.stopped(Pass::Orders, text, &origin);
                return Ok(None);
            }
            Err(Refusal::Unlike) => return Ok(None),
            Err(Refusal::Halt(halt)) => return Err(halt),
        };
        let actions = listed(self.moves().map(|operator| &operator.origin.name));
        let text = format!(
            "the moves of {actions} can be made in one fixed order, so only how often each is made is searched"
        );
        self.found(Pass::Orders, text);
        bag.eliminate(self.work)?;
        self.work.optional(MOST_OPTIONAL, |work| bag.add_needed_choices(work))?;
        let mut rows: Vec<_> =
            bag.rows.iter().filter(|row| row.modulus.is_none()).cloned().collect();
        let has_rows = !rows.is_empty() || bag.costs.iter().any(|&cost| cost < 0);
        rows.extend(
            self.work
                .optional(MOST_OPTIONAL, |work| bag.conflict_rows(work))?
                .into_iter()
                .flatten(),
        );
        let is_relaxed = has_rows && rows.len() * bag.costs.len() <= MOST_ENTRIES;
        let relaxation = is_relaxed.then(|| Simplex::new(rows, &bag.costs, &bag.most));
        if is_relaxed {
            self.found(Pass::Bounds, "the best that fractions of moves could do".to_owned());
        }
        let dive = |relaxation| Some(Dive::new(Counts::new(&bag, certificates(&bag))?, relaxation));
        let dives = [None].into_iter().chain(relaxation.map(Some)).filter_map(dive).collect();
        self.spend(bag.rows.iter().map(|row| 16 * row.terms.len()).sum())?;
        let symmetries =
            if uses_symmetry { self.find_symmetries(true)? } else { Default::default() };
        // Twin operators would make a renaming no permutation of the counts.
        let has_twins = symmetries.originals.iter().zip(0..).any(|(&first, at)| first != at);
        let renamings = if has_twins { Vec::new() } else { symmetries.renamings };
        let unit = bag.costs.iter().fold(0, |unit, &cost| gcd(unit, cost) as i64).max(1);
        let standing = Standing { best: None, proved: i64::MIN / 2, unit };
        let steps = self.moves().map(|operator| operator.steps.clone()).collect();
        Ok(Some(Ordered { bag, steps, renamings, dives, standing }))
    }
}

/// Two quick bounds: with no prices, and with each operator's cost shared among the needs that it meets.
fn certificates(bag: &Bag) -> Vec<Certificate> {
    let need = |row: &bag::Row| {
        let is_need =
            row.modulus.is_none() && row.bounds.least > 0 && row.terms.iter().all(|it| it.1 > 0);
        if is_need { 1.0 / row.bounds.least as f64 } else { 0.0 }
    };
    let mut served = vec![0.0; bag.costs.len()];
    for (row, share) in bag.rows.iter().map(|row| (row, need(row))) {
        row.terms.iter().for_each(|&(at, factor)| served[at] += factor as f64 * share);
    }
    let price = |row: &bag::Row| {
        let useful = row.terms.iter().filter(|it| bag.most[it.0] > 0 && served[it.0] > 0.0);
        let cheapest = useful.map(|it| bag.costs[it.0] as f64 / served[it.0]).reduce(f64::min);
        cheapest.unwrap_or(0.0).max(0.0) * need(row)
    };
    let costs = || bag.costs.iter().copied();
    vec![
        Certificate::new(costs(), &[], [].into_iter()),
        Certificate::new(costs(), &bag.rows, bag.rows.iter().map(price)),
    ]
}

impl Ordered {
    /// Does about so much work. Returns whether the best bag, or that there is none, is proved.
    pub fn step(&mut self, work: u64) -> bool {
        let (share, Self { bag, renamings, dives, standing, .. }) = (work / 2 + 1, self);
        dives.is_empty() || dives.iter_mut().any(|dive| dive.step(bag, renamings, standing, share))
    }

    /// No path costs less.
    pub fn bound(&self) -> i64 {
        self.standing.proved + self.bag.base
    }

    /// The cost of the best path so far.
    pub fn least_cost(&self) -> Option<i64> {
        self.standing.best.as_ref().map(|best| best.0 + self.bag.base)
    }

    /// The cost of the best path so far, and its operators in the first task.
    pub fn best(&self) -> Option<(i64, Vec<u32>)> {
        let (cost, counts) = self.standing.best.as_ref()?;
        let steps =
            self.bag.order.iter().flat_map(|&at| self.steps[at].repeat(counts[at] as usize));
        Some((cost + self.bag.base, steps.collect()))
    }

    /// How many moves the best path so far has.
    pub fn moves(&self) -> u64 {
        self.standing.best.iter().flat_map(|best| &best.1).map(|&count| count as u64).sum()
    }

    pub fn choices(&self) -> u64 {
        self.dives.iter().map(|dive| dive.choices).sum()
    }
}
