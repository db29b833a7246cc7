//! Searches where there is no clock, no mapping of memory and no thread. A panic is a trap there,
//! which fails `run.mjs`.

use statewave::{
    Cost, Dense, Error, Heuristic, Moves, Problem, Reversible, Search, Solver, Status, Store,
};

/// Large enough for the dense store's columns to be mapped on other platforms.
const SIDE: u32 = 400;

/// From one corner of an empty square to the other.
struct Field;

fn steps((row, column): (u32, u32), out: &mut impl Moves<(u32, u32), ()>) {
    let (above, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
    for next in [(row + 1, column), (row, column + 1), (above, column), (row, left)] {
        if next.0.max(next.1) < SIDE {
            out.push((), 1, next);
        }
    }
}

impl Problem for Field {
    type State = (u32, u32);
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = (u32, u32)> {
        [(0, 0)]
    }
    fn is_goal(&self, &cell: &(u32, u32)) -> bool {
        cell == (SIDE - 1, SIDE - 1)
    }
    fn successors(&self, &cell: &(u32, u32), out: &mut impl Moves<(u32, u32), ()>) {
        steps(cell, out);
    }
    fn as_dense(&self) -> Option<impl Dense<(u32, u32)>> {
        Some(self)
    }
    fn as_reversible(&self) -> Option<impl Reversible<(u32, u32)>> {
        Some(self)
    }
    fn as_heuristic(&self) -> Option<impl Heuristic<(u32, u32)>> {
        Some(self)
    }
}

impl Dense<(u32, u32)> for Field {
    fn bound(&self) -> u64 {
        (SIDE * SIDE).into()
    }
    fn rank(&self, &(row, column): &(u32, u32)) -> u64 {
        (row * SIDE + column).into()
    }
    fn unrank(&self, rank: u64) -> (u32, u32) {
        (rank as u32 / SIDE, rank as u32 % SIDE)
    }
}

impl Reversible<(u32, u32)> for Field {
    fn goals(&self) -> impl IntoIterator<Item = (u32, u32)> {
        [(SIDE - 1, SIDE - 1)]
    }
    fn predecessors(&self, &cell: &(u32, u32), out: &mut impl Moves<(u32, u32), ()>) {
        steps(cell, out);
    }
}

impl Heuristic<(u32, u32)> for Field {
    fn estimate(&self, &(row, column): &(u32, u32)) -> Option<Cost> {
        Some((2 * (SIDE - 1) - row - column).into())
    }
}

fn main() -> Result<(), Error> {
    use Solver::{AStar, Auto, Bfs, Bidirectional, Dijkstra, IdaStar, MultiSource, Retrograde};
    let solvers = [Auto, Bfs, Dijkstra, MultiSource, Retrograde, Bidirectional, AStar, IdaStar];
    let stores = [Store::Packed, Store::Hashed, Store::Hashbrown];
    let by_solver = solvers.map(|solver| Search::new().solver(solver).store(Store::Dense));
    let by_store = stores.map(|store| Search::new().solver(Bfs).store(store).threads(4));
    for search in by_solver.iter().chain(&by_store) {
        let solution = search.solve(&Field)?.into_solution()?;
        assert_eq!(solution.map(|found| found.moves().len()), Some(2 * (SIDE as usize - 1)));
    }
    let limited = Search::new().solver(Bfs).state_limit(100).solve(&Field)?;
    assert!(matches!(limited.status, Status::Stopped(_)));
    Ok(())
}
