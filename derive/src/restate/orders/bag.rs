//! A task as a *bag* of moves: an integer programme in how often each operator is used.

use fixedbitset::FixedBitSet;
use statewave_task::Bounds;

/// The count of an operator that nothing is known to limit.
pub(super) const UNLIMITED: i64 = i64::MAX;
/// Every sum in a bag stays below this.
pub(super) const GREATEST: i64 = 1 << 46;

/// Multiples of the counts of some operators, which must add up to something within bounds.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// In the order of the operators.
    pub terms: Vec<(usize, i64)>,
    pub bounds: Bounds,
    /// If there is one, the sum must leave the remainder `bounds.least`.
    pub modulus: Option<i64>,
}

impl Row {
    pub fn new(terms: Vec<(usize, i64)>, bounds: Bounds) -> Self {
        Self { terms, bounds, modulus: None }
    }

    /// A row that counts some operators, which are in order.
    pub fn counting(operators: impl IntoIterator<Item = usize>, bounds: Bounds) -> Self {
        Self::new(operators.into_iter().map(|at| (at, 1)).collect(), bounds)
    }

    pub fn factor(&self, operator: usize) -> i64 {
        self.terms.binary_search_by_key(&operator, |it| it.0).map_or(0, |at| self.terms[at].1)
    }
}

/// Its solutions are the bags that lead to a goal.
#[derive(Default)]
pub(super) struct Bag {
    pub costs: Vec<i64>,
    /// What the empty bag costs.
    pub base: i64,
    pub most: Vec<i64>,
    pub rows: Vec<Row>,
    /// For each operator, the others that cannot be in a bag with it.
    pub conflicts: Vec<FixedBitSet>,
    /// The operators, in an order in which any solution can be applied.
    pub order: Vec<usize>,
}

impl Bag {
    /// Lowers each count to what the rows that it only draws on leave room for.
    pub fn limit_by_rows(&mut self) {
        for Row { terms, bounds, .. } in self.rows.iter().filter(|row| row.modulus.is_none()) {
            for (sign, room) in [(1, bounds.most), (-1, bounds.least.saturating_neg())] {
                if room < GREATEST && terms.iter().all(|term| term.1 * sign > 0) {
                    for &(at, factor) in terms {
                        self.most[at] = self.most[at].min(room.max(0) / factor.abs());
                    }
                }
            }
        }
    }

    /// Whether no sum can pass [`GREATEST`].
    pub fn is_modest(&self) -> bool {
        let size = |(at, factor): (usize, i64)| factor.abs().saturating_mul(self.most[at]);
        let fits =
            |sizes: &mut dyn Iterator<Item = i64>| sizes.fold(0, i64::saturating_add) < GREATEST;
        self.rows.iter().all(|row| fits(&mut row.terms.iter().copied().map(size)))
            && fits(&mut self.costs.iter().copied().enumerate().map(size))
    }

    /// Splits some operators into groups, of each of which a bag can hold only one.
    pub fn cliques(&self, operators: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut cliques: Vec<(Vec<usize>, FixedBitSet)> = Vec::new();
        for at in operators {
            match cliques.iter_mut().find(|clique| clique.1.contains(at)) {
                Some((members, rivals)) => {
                    members.push(at);
                    rivals.intersect_with(&self.conflicts[at]);
                }
                None => cliques.push((vec![at], self.conflicts[at].clone())),
            }
        }
        cliques.into_iter().map(|clique| clique.0).collect()
    }
}
