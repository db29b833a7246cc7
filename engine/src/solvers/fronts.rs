//! Pareto fronts: among states that differ only in resources, those that no other dominates.

use foldhash::HashMap;

use super::row_trees::{RowTrees, covers};
use super::standing::Loss;
use crate::Error;
use crate::limits::Meter;
use crate::space::{Graph, Space};
use crate::store::{Column, Id};

/// With several resources a front must be scanned, so once it has this many rows they move to
/// trees. There they displace others, but are not displaced themselves.
const MOST_SCANNED: usize = 64;
/// The law is tested for so many of the first states that are dropped, and then for one in so many.
const TESTS: u64 = 256;

/// A front is rows of words: the lack of each resource, the loss, and the id. Less is better in all
/// but the id. Rows are sorted by their first word.
#[derive(Debug, Default)]
pub(crate) struct Fronts {
    fronts: Vec<Vec<u64>>,
    /// The earlier rows of the fronts that have grown large.
    trees: HashMap<usize, RowTrees>,
    /// 1 for each state that was on a front, and was displaced.
    displaced: Column,
    amounts: Vec<i64>,
    row: Vec<u64>,
    dropped: u64,
}

impl Fronts {
    pub fn is_displaced(&self, id: Id) -> bool {
        self.displaced.get(id) != 0
    }

    /// How little the state last offered has of all resources together.
    pub fn lack(&self) -> u64 {
        let total = self.amounts.iter().fold(0, |total: i64, &amount| total.saturating_add(amount));
        lack(total)
    }

    /// Puts a state on its front, in place of all that it dominates, unless one there dominates it.
    pub fn admit(
        &mut self,
        space: &mut Space<'_>,
        (id, loss): (Id, Loss),
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        let class = space.split(id, &mut self.amounts, meter)?;
        meter.memory.cover(&mut self.fronts, class + 1, Vec::new())?;
        self.displaced.cover(space.bound(), &meter.memory)?;
        let (front, row) = (&mut self.fronts[class], &mut self.row);
        row.clear();
        row.extend(self.amounts.iter().copied().map(lack).chain([loss, id.into()]));
        let width = row.len();
        let mut test = |rich: u64, poor: u64| {
            self.dropped += 1;
            let is_due = self.dropped <= TESTS || self.dropped.is_multiple_of(TESTS);
            match is_due && rich != poor && space.abilities().doubts_dominance {
                true => space.check_dominance([rich as Id, poor as Id]),
                false => Ok(()),
            }
        };
        // With one resource the losses fall from row to row, so only neighbours can dominate.
        let is_chain = self.amounts.len() <= 1;

        let richer = words_while(front, width, |first| first <= row[0]);
        let rivals = &front[if is_chain { richer.saturating_sub(width) } else { 0 }..richer];
        let rival = rivals.chunks(width).rev().find(|rival| covers(rival, row, width));
        if let Some(rival) = rival.or_else(|| self.trees.get(&class)?.cover(row)) {
            return test(rival[width - 1], id.into()).map(|()| false);
        }
        let place = words_while(&front[..richer], width, |first| first < row[0]);
        let (mut kept, mut at) = (place, place);
        while at < front.len() {
            if covers(row, &front[at..], width) {
                test(id.into(), front[at + width - 1])?;
                self.displaced.set(front[at + width - 1] as Id, 1, &meter.memory)?;
            } else if is_chain {
                break;
            } else {
                front.copy_within(at..at + width, kept);
                kept += width;
            }
            at += width;
        }
        front.drain(kept..at);
        meter.memory.reserve(front, width)?;
        front.splice(place..place, row.iter().copied());
        if !is_chain && front.len() >= MOST_SCANNED * width {
            self.trees.entry(class).or_default().add(
                std::mem::take(front),
                width,
                &meter.memory,
            )?;
        }
        self.displaced.set(id, 0, &meter.memory)?;
        Ok(true)
    }

    pub fn free(mut self, meter: &mut Meter<'_>) {
        self.fronts.drain(..).for_each(|front| meter.memory.free(front));
        meter.memory.free(self.fronts);
        self.trees.into_values().for_each(|trees| trees.free(&meter.memory));
        self.displaced.free(&meter.memory);
    }
}

fn lack(amount: i64) -> u64 {
    i64::MAX.abs_diff(amount)
}

/// The length in words of the leading rows whose first words satisfy `holds`. Resources are
/// used up as a search goes on, so it looks near the end first.
fn words_while(front: &[u64], width: usize, holds: impl Fn(u64) -> bool) -> usize {
    let (mut low, mut high) = (0, front.len() / width);
    let mut stride = 1;
    while stride <= high && low == 0 {
        if holds(front[(high - stride) * width]) {
            low = high - stride + 1
        } else {
            high -= stride
        }
        stride *= 4;
    }
    while low < high {
        let middle = low.midpoint(high);
        if holds(front[middle * width]) { low = middle + 1 } else { high = middle }
    }
    low * width
}
