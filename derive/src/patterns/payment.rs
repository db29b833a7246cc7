//! Splitting the cost of each rule among the tokens that it moves, so that tables can be added.
//!
//! Shares belong to places. A place holds at most one token, and a token other than a leader is in
//! one pattern, so no move is paid for twice.

use foldhash::HashMap;
use statewave::Cost;

use super::tokens::Family;
use crate::analysis::Analysis;

/// The most parts that a unit of cost is cut into.
const FINEST: Cost = 64;
/// Greater costs count as this, so that no sum overflows.
const MOST_COST: Cost = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    /// The token in the place that the fewest rules touch pays.
    Rarest,
    Commonest,
    Evenly,
    /// Every pattern pays in full, and the greatest estimate counts.
    Not,
}

impl Split {
    pub const ALL: [Self; 4] = [Self::Rarest, Self::Commonest, Self::Evenly, Self::Not];
}

#[derive(PartialEq)]
pub(crate) struct Payment {
    /// For each rule, the places that pay when their tokens move, and how much.
    shares: Vec<Vec<(usize, Cost)>>,
    /// For each rule, what is paid whichever tokens move.
    rests: Vec<Cost>,
    /// The parts in a unit of cost.
    pub scale: Cost,
    /// If so, the first pattern alone pays the rests.
    pub is_additive: bool,
}

impl Payment {
    pub fn new(analysis: &Analysis, family: &Family, split: Split) -> Self {
        let moved = |rule: usize| {
            let kinds = family.kinds[family.leaders..].iter().filter(|_| split != Split::Not);
            let places = kinds.flat_map(|kind| {
                kind.steps(rule).filter(|(from, to)| from != to).map(|(from, _)| kind.places[from])
            });
            let mut places: Vec<_> = places.collect();
            places.sort_unstable();
            places.dedup();
            places
        };
        let mut payers: Vec<_> = (0..analysis.rules.len()).map(moved).collect();
        let mut touches = HashMap::<usize, usize>::default();
        payers.iter().flatten().for_each(|&place| *touches.entry(place).or_default() += 1);
        for places in &mut payers {
            let (all, touched) = (places.iter().copied(), |place: &usize| touches[place]);
            *places = match split {
                Split::Rarest => Vec::from_iter(all.max_by_key(|own| !touched(own))),
                Split::Commonest => Vec::from_iter(all.min_by_key(|own| !touched(own))),
                _ => all.collect(),
            };
        }
        let divides =
            |scale: &Cost| payers.iter().all(|own| scale.is_multiple_of(own.len().max(1) as Cost));
        let scale = (1..FINEST).find(divides).unwrap_or(FINEST);
        let priced = analysis.rules.iter().zip(payers).map(|(rule, places)| {
            let (cost, count) = (rule.cost.min(MOST_COST) * scale, places.len() as Cost);
            let shares = places.into_iter().map(|place| (place, cost / count));
            (shares.collect::<Vec<_>>(), if count == 0 { cost } else { 0 })
        });
        let (shares, rests) = priced.collect();
        Self { shares, rests, scale, is_additive: split != Split::Not }
    }

    pub fn share(&self, rule: usize, place: usize) -> Cost {
        self.shares[rule].iter().find(|own| own.0 == place).map_or(0, |own| own.1)
    }

    pub fn rest(&self, rule: usize, is_first: bool) -> Cost {
        if is_first || !self.is_additive { self.rests[rule] } else { 0 }
    }
}
