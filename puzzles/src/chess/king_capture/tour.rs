//! A lower bound on the steps that are left.

use statewave::{Cost, Heuristic};

use super::Hunter;
use super::army::{Army, Cell, Pieces};

/// The king walks to some piece, and then along a path through the others, which is no shorter than
/// their minimum spanning tree.
pub(super) struct Tour {
    cells: Vec<Cell>,
    /// The distances between pieces, in rows of one length so that Prim's algorithm is vector code.
    apart: Vec<[i16; Pieces::MOST]>,
}

impl Tour {
    pub(super) fn new(army: &Army) -> Self {
        let cells: Vec<_> = army.men.iter().map(|man| man.cell).collect();
        let row = |from: &Cell| {
            std::array::from_fn(|to| cells.get(to).map_or(0, |&to| from.distance(to) as i16))
        };
        Self { apart: cells.iter().map(row).collect(), cells }
    }

    fn spanning_tree(&self, pieces: Pieces) -> Cost {
        let Some(mut newest) = pieces.iter().next() else { return 0 };
        let (mut outside, mut gaps, mut length) = (pieces.without(newest), self.apart[newest], 0);
        let keyed = |gaps: &[i16], piece: usize| (gaps[piece] as usize) * Pieces::MOST + piece;
        while let Some(key) = outside.iter().map(|piece| keyed(&gaps, piece)).min() {
            (newest, length) = (key % Pieces::MOST, length + key / Pieces::MOST);
            outside = outside.without(newest);
            gaps.iter_mut().zip(&self.apart[newest]).for_each(|(gap, &new)| *gap = new.min(*gap));
        }
        length as Cost
    }
}

impl Heuristic<Hunter> for Tour {
    fn estimate(&self, &Hunter { king, left }: &Hunter) -> Option<Cost> {
        let nearest = left.iter().map(|piece| king.distance(self.cells[piece])).min();
        Some(Cost::from(nearest.unwrap_or(0)) + self.spanning_tree(left))
    }

    fn is_proved(&self) -> bool {
        true
    }
}
