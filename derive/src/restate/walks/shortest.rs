//! The cheapest walks from one place. Places are few and numbered, so no store is needed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Edge;

/// For each place that is reached, its distance and the last edge of the way there.
pub(in crate::restate) type Tree = Vec<Option<(i64, Option<Edge>)>>;

/// Dijkstra's algorithm, for a caller that finds the edges of each place as it comes to it.
pub(super) struct Spread {
    pub tree: Tree,
    open: BinaryHeap<Reverse<(i64, usize)>>,
}

impl Spread {
    pub fn new(places: usize, start: usize) -> Self {
        let mut tree = vec![None; places];
        tree[start] = Some((0, None));
        Self { tree, open: BinaryHeap::from([Reverse((0, start))]) }
    }

    /// The distance of the nearest place that it has not yet given, and that place.
    #[inline]
    pub fn nearest(&mut self) -> Option<(i64, usize)> {
        loop {
            let Reverse((distance, place)) = self.open.pop()?;
            if self.tree[place].is_some_and(|known| known.0 == distance) {
                return Some((distance, place));
            }
        }
    }

    /// Offers a way that ends with an edge.
    #[inline]
    pub fn offer(&mut self, edge: Edge, distance: i64) {
        if self.tree[edge.to].is_none_or(|known| distance < known.0) {
            self.tree[edge.to] = Some((distance, Some(edge)));
            self.open.push(Reverse((distance, edge.to)));
        }
    }
}

/// Those over the edges that leave each place, with their lengths.
pub(in crate::restate) fn shortest_walks(onward: &[Vec<(Edge, i64)>], start: usize) -> Tree {
    let mut spread = Spread::new(onward.len(), start);
    while let Some((distance, place)) = spread.nearest() {
        for &(edge, length) in &onward[place] {
            spread.offer(edge, length.saturating_add(distance));
        }
    }
    spread.tree
}
