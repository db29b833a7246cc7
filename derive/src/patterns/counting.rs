//! Estimates from counting: if no move removes more than one peg, 31 pegs take 31 moves.

use std::collections::BTreeMap;

use statewave::Cost;
use statewave_task::sort;

use super::estimate::Reader;
use crate::analysis::Analysis;
use crate::summary::{Effect, Region, Rule, only};
use crate::work::{Derived, Work};

/// The most values of a cell that are counted.
const MOST_VALUES: usize = 8;

/// Counts the cells of one array that hold one value.
pub(crate) struct Counter {
    pub array: usize,
    /// The cells, each with the number that counts.
    counted: Vec<(Reader, usize)>,
    /// The estimate for each count.
    estimates: Vec<Option<Cost>>,
}

impl Counter {
    /// The counter that says most of the first start, if any says more than `known`.
    pub fn best(analysis: &Analysis, known: Cost, work: &mut Work<'_>) -> Derived<Option<Self>> {
        let (cells, mut candidates) = (&analysis.cells, BTreeMap::<_, Vec<_>>::new());
        for (index, cell) in cells.all.iter().enumerate().filter(|own| own.1.len() <= MOST_VALUES) {
            for number in cell.is_flag.into()..cell.len() {
                candidates
                    .entry((cell.array, cell.label(number)))
                    .or_default()
                    .push((index, number));
            }
        }
        let (start, mut best) = (cells.state(&analysis.starts[0]), (known, None));
        for ((array, _), counted) in candidates.into_iter().filter(|own| own.1.len() > 1) {
            work.spend(counted.len() * (analysis.rules.len() + analysis.ends().count()))?;
            let counter = Self::new(analysis, array, &counted);
            let estimate = counter.estimate(|word| start.word(word)).unwrap_or(Cost::MAX);
            if estimate >= best.0 && estimate > 0 {
                best = (estimate, Some(counter));
            }
        }
        Ok(best.1)
    }

    fn new(analysis: &Analysis, array: usize, counted: &[(usize, usize)]) -> Self {
        let cells = &analysis.cells;
        // The least and the most that a cell adds to the count, in a region and after an effect.
        let adds = |region: &Region, (cell, number): (usize, usize)| {
            let mask = region.mask(cells, cell);
            [only(mask) == Some(number), mask.contains(number)].map(i64::from)
        };
        let change = |rule: &Rule| {
            let changes = counted.iter().filter_map(|&(cell, number)| {
                let after = match rule.effect(cell)? {
                    Effect::Set(new) => [(*new == number).into(); 2],
                    _ => [0, 1],
                };
                let before = adds(&rule.guard, (cell, number));
                Some([before[1] - after[0], after[1] - before[0]])
            });
            (rule.cost, changes.fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]))
        };
        // Each rule's cost, and the most that it lowers and raises the count by.
        let mut changes: Vec<_> = analysis.rules.iter().map(change).collect();
        let range = |end| {
            counted
                .iter()
                .map(|&own| adds(end, own))
                .fold([0; 2], |a, b| [a[0] + b[0], a[1] + b[1]])
        };
        let mut ranges: Vec<_> = analysis.ends().map(range).collect();
        sort(&mut changes);
        changes.dedup();
        sort(&mut ranges);
        ranges.dedup();
        let price = |gap: i64, side: usize| {
            let able = changes.iter().filter(|(_, most)| most[side] > 0);
            able.map(|(cost, most)| cost.saturating_mul(gap as Cost).div_ceil(most[side] as Cost))
                .min()
        };
        let estimate = |count: i64| {
            let costs = ranges.iter().filter_map(|&[least, most]| match count {
                _ if count > most => price(count - most, 0),
                _ if count < least => price(least - count, 1),
                _ => Some(0),
            });
            costs.min()
        };
        let estimates = (0..=counted.len() as i64).map(estimate).collect();
        let counted = counted.iter().map(|&(cell, number)| (Reader::new(&cells[cell]), number));
        Self { array, counted: counted.collect(), estimates }
    }

    #[inline]
    pub fn estimate(&self, word: impl Fn(usize) -> u64 + Copy) -> Option<Cost> {
        let held = self.counted.iter().filter(|(cell, number)| cell.number(word) == *number);
        self.estimates[held.count()]
    }
}
