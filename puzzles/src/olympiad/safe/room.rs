//! The room, and the routes of chairs through it.

use std::collections::HashMap;
use std::sync::Arc;

use statewave::text::Grid;
use statewave::{Cost, Dense, Error, Lattice, Moves, Problem, Search};

use crate::olympiad::floor::{Cell, Floor, Ground, Position, SIDES};

pub(super) const SAFE: u8 = b'#';
pub(super) const CHAIR: u8 = b'@';
pub(super) const FURNITURE: u8 = b'*';

/// The walls leave two possible turns, and both sweep just these tiles.
pub(super) const SWEPT: [Position; 3] = [(0, 1), (1, 0), (1, 1)];

#[derive(Debug)]
pub(in crate::olympiad) struct Room {
    pub(super) tiles: Grid,
    /// Where chairs can go.
    pub(super) floor: Arc<Floor>,
    /// The free tiles outside the sweep.
    free: Arc<Floor>,
}

impl Room {
    /// `tiles` is at least two by two.
    pub(super) fn new(tiles: Grid) -> Self {
        let floor = Floor::of(&tiles, |tile| tile != FURNITURE && tile != SAFE);
        let mut free = Floor::of(&tiles, |tile| tile == b'.');
        SWEPT.into_iter().for_each(|at| free.set(at, false));
        Self { tiles, floor: floor.into(), free: free.into() }
    }

    fn holds(&self, (row, column): Position, tile: u8) -> bool {
        self.tiles.row(row)[column] == tile
    }

    pub(super) fn is_jammed(&self) -> bool {
        SWEPT.into_iter().any(|at| self.holds(at, FURNITURE))
    }

    pub(super) fn chairs_in_the_way(&self) -> Vec<Cell> {
        SWEPT
            .into_iter()
            .filter(|&at| self.holds(at, CHAIR))
            .map(|at| self.floor.cell(at))
            .collect()
    }

    pub(super) fn shift_label(&self, from: Cell, to: Cell) -> String {
        format!("chair {} -> {}", self.floor.name(from), self.floor.name(to))
    }

    pub(super) fn nearest_free_tiles(
        &self,
        from: Cell,
        count: usize,
        search: &Search,
    ) -> Result<Vec<(Cell, Cost)>, Error> {
        let count = if self.is_jammed() { 0 } else { count };
        let ground =
            Ground { floor: Arc::clone(&self.floor), steps: &SIDES, goals: Arc::clone(&self.free) };
        search.nearest_goals(&Route { ground, from }, count)
    }

    /// The single steps that make the `shifts`, each of which empties one tile and fills another.
    /// Along each route, the last chair goes to the end, and each earlier one to where the next
    /// one stood.
    pub(super) fn single_steps(
        &self,
        shifts: impl Iterator<Item = (Cell, Cell)>,
        search: &Search,
    ) -> Result<Vec<(Cell, Cell)>, Error> {
        let (mut steps, mut changed) = (Vec::new(), HashMap::new());
        for (from, to) in shifts {
            let ground = Ground::new(Arc::clone(&self.floor), &SIDES, self.floor.position(to));
            let route = search.solve(&Route { ground, from })?.into_solution()?;
            let route = route.as_ref().map_or(&[][..], |route| route.states());
            let has_chair = |cell| {
                changed
                    .get(&cell)
                    .copied()
                    .unwrap_or_else(|| self.holds(self.floor.position(cell), CHAIR))
            };
            let mut end = route.len();
            for at in (0..route.len()).rev().filter(|&at| has_chair(route[at])) {
                steps.extend(route[at..end].windows(2).map(|pair| (pair[0], pair[1])));
                end = at + 1;
            }
            changed.extend([(from, false), (to, true)]);
        }
        Ok(steps)
    }
}

/// From one tile to any of some others, through chairs and free tiles alike.
struct Route {
    ground: Ground,
    from: Cell,
}

impl Problem for Route {
    type State = Cell;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [self.from]
    }

    #[inline(always)]
    fn is_goal(&self, &cell: &Cell) -> bool {
        self.ground.goals.contains(cell)
    }

    #[inline(always)]
    fn successors(&self, &from: &Cell, out: &mut impl Moves<Cell, ()>) {
        self.ground.around(
            from,
            &SIDES,
            #[inline(always)]
            |_, to| out.push((), 1, to),
        );
    }

    fn is_undoable(&self) -> bool {
        true
    }

    fn as_dense(&self) -> Option<impl Dense<Cell>> {
        Some(&*self.ground)
    }

    fn as_lattice(&self) -> Option<&dyn Lattice> {
        Some(&self.ground)
    }
}
