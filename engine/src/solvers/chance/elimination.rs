//! The exact expected losses of one policy, by eliminating nodes in order.
//!
//! As in the algorithm of Grassmann, Taksar and Heyman, the probability of leaving a node is summed
//! from its ways out, and never taken from 1. No digits cancel, however long play lasts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::process::Process;
use crate::Limit;
use crate::limits::Meter;

/// Where play goes from a node, up to the first later node or until it leaves the component.
struct Row {
    /// The expected loss until then and, where it leaves, after that.
    loss: f64,
    leaves: f64,
    /// Where its later nodes and their probabilities begin and end, among those of all rows.
    onward: std::ops::Range<usize>,
}

/// How a policy is to be valued.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// What each choice loses beyond its own loss.
    pub extra: f64,
    /// The loss at which play may be given up, at any node.
    pub cap: Option<f64>,
    /// The most work.
    pub work: u64,
}

/// Writes the losses of the nodes from `first` on, if each makes its choice in `policy`. Returns the
/// work done, or `None` if play never ends or the work runs out.
pub(super) fn evaluate(
    process: &Process,
    first: u32,
    policy: &[usize],
    terms: Terms,
    losses: &mut [f64],
    meter: &mut Meter<'_>,
) -> Result<Option<u64>, Limit> {
    let mut system = System::default();
    let work = match system.eliminate(process, first, policy, terms, losses, meter) {
        // Sweeps need no more memory, and will do.
        Err(Limit::Memory) => None,
        result => result?,
    };
    if work.is_some() {
        let losses = &mut losses[first as usize..];
        for (node, row) in system.rows.iter().enumerate().rev() {
            let later = system.onward[row.onward.clone()].iter();
            let loss = later.fold(row.loss, |sum, &(to, odds)| sum + odds * losses[to]);
            losses[node] = terms.cap.map_or(loss, |cap| loss.min(cap));
        }
    }
    meter.memory.free(system.rows);
    meter.memory.free(system.onward);
    meter.memory.free(system.odds);
    Ok(work)
}

#[derive(Default)]
struct System {
    rows: Vec<Row>,
    onward: Vec<(usize, f64)>,
    /// For the row being made: the probability of each node, and those that have one.
    odds: Vec<f64>,
    pending: BinaryHeap<Reverse<usize>>,
}

impl System {
    fn eliminate(
        &mut self,
        process: &Process,
        first: u32,
        policy: &[usize],
        terms: Terms,
        losses: &[f64],
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Limit> {
        meter.memory.cover(&mut self.odds, policy.len(), 0.0)?;
        let mut work = 0;
        for (node, &choice) in policy.iter().enumerate() {
            let (mut loss, mut leaves) = (process.losses[choice] + terms.extra, 0.0);
            for (to, odds) in process.outcomes(choice) {
                match to.checked_sub(first) {
                    Some(to) => self.add(to as usize, odds),
                    None => (loss, leaves) = (loss + odds * losses[to as usize], leaves + odds),
                }
            }
            let start = self.onward.len();
            while let Some(Reverse(to)) = self.pending.pop() {
                meter.tick()?;
                let odds = std::mem::take(&mut self.odds[to]);
                work += 4;
                if let Some(row) = self.rows.get(to) {
                    (loss, leaves) = (loss + odds * row.loss, leaves + odds * row.leaves);
                    work += row.onward.len() as u64;
                    for place in row.onward.clone() {
                        let (later, onward) = self.onward[place];
                        self.add(later, odds * onward);
                    }
                } else if to != node {
                    meter.memory.push(&mut self.onward, (to, odds))?;
                }
            }
            let mut total = self.onward[start..].iter().fold(leaves, |sum, &(_, odds)| sum + odds);
            if let Some(cap) = terms.cap.filter(|cap| loss > cap * total) {
                self.onward.truncate(start);
                (loss, leaves, total) = (cap, 1.0, 1.0);
            }
            if work > terms.work || !(loss / total).is_finite() {
                return Ok(None);
            }
            self.onward[start..].iter_mut().for_each(|(_, odds)| *odds /= total);
            let onward = start..self.onward.len();
            meter
                .memory
                .push(&mut self.rows, Row { loss: loss / total, leaves: leaves / total, onward })?;
        }
        Ok(Some(work))
    }

    #[inline]
    fn add(&mut self, node: usize, odds: f64) {
        if self.odds[node] == 0.0 && odds > 0.0 {
            self.pending.push(Reverse(node));
        }
        self.odds[node] += odds;
    }
}
