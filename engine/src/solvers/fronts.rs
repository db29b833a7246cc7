//! Pareto fronts: among states that differ only in resources, those that no other dominates.

use super::standing::Loss;
use crate::Limit;
use crate::limits::Meter;
use crate::space::{Graph, Space};
use crate::store::{Column, Id};

/// A front is rows of words: the lack of each resource, the loss, and the id. Less is better in all
/// but the id. Rows are sorted by their first word.
#[derive(Debug, Default)]
pub(super) struct Fronts {
    fronts: Vec<Vec<u64>>,
    /// 1 for each state that was on a front, and was displaced.
    displaced: Column,
    amounts: Vec<i64>,
    row: Vec<u64>,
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
    ) -> Result<bool, Limit> {
        let class = space.split(id, &mut self.amounts, meter)?;
        meter.memory.cover(&mut self.fronts, class + 1, Vec::new())?;
        self.displaced.cover(space.bound(), &meter.memory)?;
        let (front, row) = (&mut self.fronts[class], &mut self.row);
        row.clear();
        row.extend(self.amounts.iter().copied().map(lack).chain([loss, id.into()]));
        let width = row.len();
        let covers = |a: &[u64], b: &[u64]| a[..width - 1].iter().zip(b).all(|(a, b)| a <= b);
        // With one resource the losses fall from row to row, so only neighbours can dominate.
        let is_chain = self.amounts.len() <= 1;

        let richer = words_while(front, width, |first| first <= row[0]);
        let rivals = &front[if is_chain { richer.saturating_sub(width) } else { 0 }..richer];
        if rivals.chunks(width).rev().any(|rival| covers(rival, row)) {
            return Ok(false);
        }
        let place = words_while(&front[..richer], width, |first| first < row[0]);
        let (mut kept, mut at) = (place, place);
        while at < front.len() {
            if covers(row, &front[at..]) {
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
        self.displaced.set(id, 0, &meter.memory).map(|()| true)
    }

    pub fn free(mut self, meter: &mut Meter<'_>) {
        self.fronts.drain(..).for_each(|front| meter.memory.free(front));
        meter.memory.free(self.fronts);
        self.displaced.free(&meter.memory);
    }
}

fn lack(amount: i64) -> u64 {
    i64::MAX.abs_diff(amount)
}

/// The length in words of the leading rows whose first words satisfy `holds`.
fn words_while(front: &[u64], width: usize, holds: impl Fn(u64) -> bool) -> usize {
    let (mut low, mut high) = (0, front.len() / width);
    while low < high {
        let middle = low.midpoint(high);
        if holds(front[middle * width]) { low = middle + 1 } else { high = middle }
    }
    low * width
}
