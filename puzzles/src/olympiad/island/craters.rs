//! The map, with its craters told apart.

use statewave::text::Grid;
use statewave::{Dense, Moves, Problem};

use crate::olympiad::floor::{Cell, Floor, SIDES};

pub(super) const CRATER: u8 = b'X';

/// As a problem, it spreads out from every crater over the land.
#[derive(Debug)]
pub(in crate::olympiad) struct Island {
    pub(super) map: Grid,
    pub(super) land: Floor,
    /// The cells of all craters in order, each with the number of its crater.
    craters: Vec<(Cell, u32)>,
}

impl Island {
    /// Joins touching cells by union-find, in which each links to an earlier one of its crater.
    pub(super) fn new(map: Grid) -> Self {
        let land = Floor::of(&map, |cell| cell != CRATER);
        let mut craters: Vec<(Cell, u32)> = Vec::new();
        // For each column, the place in `craters` of its latest cell.
        let mut latest = vec![0; map.width()];
        for ((row, column), place) in map.find(CRATER).zip(0..) {
            craters.push((land.cell((row, column)), place));
            let left = column.checked_sub(1).filter(|&left| map.row(row)[left] == CRATER);
            let above = (row > 0 && map.row(row - 1)[column] == CRATER).then_some(column);
            for touching in [left, above].into_iter().flatten() {
                let (one, other) =
                    (root(&mut craters, place), root(&mut craters, latest[touching]));
                craters[one.max(other) as usize].1 = one.min(other);
            }
            latest[column] = place;
        }
        for place in 0..craters.len() {
            craters[place].1 = craters[craters[place].1 as usize].1;
        }
        Self { map, land, craters }
    }

    /// The same craters, with only the `*` of a copy of the map to spread over.
    pub(super) fn through_channels(&self, copy: Grid) -> Self {
        Self {
            land: Floor::of(&copy, |cell| cell == b'*'),
            map: copy,
            craters: self.craters.clone(),
        }
    }
}

fn root(links: &mut [(Cell, u32)], mut place: u32) -> u32 {
    while links[place as usize].1 != place {
        let parent = links[place as usize].1;
        links[place as usize].1 = links[parent as usize].1;
        place = parent;
    }
    place
}

impl Problem for Island {
    type State = Cell;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        self.craters.iter().map(|&(cell, _)| cell)
    }

    fn is_goal(&self, _: &Cell) -> bool {
        false
    }

    #[inline(always)]
    fn successors(&self, &from: &Cell, out: &mut impl Moves<Cell, ()>) {
        self.land.around(
            from,
            &SIDES,
            #[inline(always)]
            |_, to| out.push((), 1, to),
        );
    }

    fn source(&self, start: &Cell) -> Option<u32> {
        self.craters
            .binary_search_by_key(start, |&(cell, _)| cell)
            .ok()
            .map(|at| self.craters[at].1)
    }

    fn as_dense(&self) -> Option<impl Dense<Cell>> {
        Some(&self.land)
    }
}
