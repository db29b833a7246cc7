//! The pushes that one box, alone in the level, needs to reach each target.

use statewave::{Cost, Error, Moves, Problem, Search};

use super::level::Level;
use super::matching::{MOST_MATCHED, least_matching};
use super::squares::{SQUARES, Square, Squares};
use crate::benchmarks::direction::Direction;

/// Above any sum of real distances in a matching.
const UNREACHABLE: i32 = 1 << 24;

/// A lone box pulled away from every target. A state is its square, and the first square of the
/// player's region.
struct Pulls<'a>(&'a Level);

impl Pulls<'_> {
    fn states(&self, at: Square) -> impl Iterator<Item = (Square, Square)> {
        self.0.regions(&[at]).into_iter().map(move |region| (at, region))
    }
}

impl Problem for Pulls<'_> {
    type State = (Square, Square);
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        self.0.targets.iter().flat_map(|&target| self.states(target))
    }

    fn is_goal(&self, _: &Self::State) -> bool {
        false
    }

    fn successors(&self, &(at, player): &Self::State, out: &mut impl Moves<Self::State, ()>) {
        let (region, _) = self.0.floor.without(&[at]).region(player);
        for direction in Direction::ALL {
            let (to, behind) = (at.step(direction, 1), at.step(direction, 2));
            if region.contains(to) && region.contains(behind) {
                out.push((), 1, (to, self.0.floor.without(&[to]).region(behind).1));
            }
        }
    }

    fn source(&self, (at, _): &Self::State) -> Option<u32> {
        self.0.targets.binary_search(at).ok().map(|target| target as u32)
    }
}

#[derive(Debug)]
pub(crate) struct Distances {
    /// A row for each square: the pushes to each target or, if they are many, to the nearest.
    pushes: Vec<i32>,
    row: usize,
    /// The squares from which a box can reach a target. The others are dead.
    pub live: Squares,
}

impl Distances {
    pub fn new(level: &Level, search: &Search) -> Result<Self, Error> {
        let row = Some(level.targets.len()).filter(|&count| count <= MOST_MATCHED).unwrap_or(1);
        let (pulls, mut live) = (Pulls(level), Squares::EMPTY);
        let field = search.auxiliary().field(&pulls, row as u32)?;
        let mut pushes = vec![UNREACHABLE; row * SQUARES];
        for square in level.floor.iter().chain(level.targets.iter().copied()) {
            for (target, cost) in pulls.states(square).flat_map(|at| field.nearest(&pulls, &at)) {
                let least = &mut pushes[square.index() * row + target as usize % row];
                *least = (cost as i32).min(*least);
                live.insert(square);
            }
        }
        Ok(Self { pushes, row, live })
    }

    /// A lower bound on the pushes that bring every box to a target of its own.
    pub fn estimate(&self, boxes: &[Square]) -> Option<Cost> {
        let row = |square: Square| &self.pushes[square.index() * self.row..][..self.row];
        let total = match self.row {
            1 => boxes.iter().fold(0, |total, &square| row(square)[0].saturating_add(total)),
            _ => least_matching(boxes.len(), |index| row(boxes[index])),
        };
        (total < UNREACHABLE).then_some(total as Cost)
    }
}
