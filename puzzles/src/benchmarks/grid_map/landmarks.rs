//! Estimates by the triangle inequality, from tables of the distances to a few cells on a map's rim.

use std::cmp::Reverse;

use statewave::{Cost, Error, Search, Table};

use super::map::{Cell, Map};
use super::model::Route;

/// The tables of one map, and how many of them one search consults.
const COUNT: usize = 16;
const CONSULTED: usize = 4;
/// A table takes four bytes a cell, so larger maps do without.
const MOST_CELLS: usize = 1 << 23;

/// One landmark, as seen from one route's goal.
#[derive(Debug)]
pub(crate) struct Landmark {
    table: Table<Cell>,
    from_goal: Cost,
}

impl Landmark {
    /// Whether searches that would otherwise cover about so many cells in all repay the tables.
    pub fn is_repaid(map: &Map, cells_searched: u64) -> bool {
        map.len() <= MOST_CELLS && cells_searched >= (4 * COUNT * map.len()) as u64
    }

    /// The landmarks that say most about a route's start.
    pub fn best_for(route: &Route, search: &Search) -> Result<Vec<Self>, Error> {
        let (map, mut landmarks) = (&route.map, Vec::new());
        for site in sites(map) {
            // The identity is given here, since a route that had one would keep its table for good.
            let identity =
                format!("grid-map {}x{} {} to {site}", map.width, map.height, map.fingerprint);
            let table =
                search.auxiliary().identity(&identity).table(&Route::new(map, site, site))?;
            landmarks.extend(
                table.distance(route, &route.to)?.map(|from_goal| Self { table, from_goal }),
            );
        }
        landmarks
            .sort_by_key(|mark| Reverse(mark.estimate(route, route.from).unwrap_or(Cost::MAX)));
        landmarks.truncate(CONSULTED);
        Ok(landmarks)
    }

    /// A cell that cannot reach the landmark cannot reach the goal, which can.
    #[inline(always)]
    pub fn estimate(&self, route: &Route, cell: Cell) -> Option<Cost> {
        match self.table.distance(route, &cell) {
            // A saved table may have let steps lead out of water, so it bounds only one way.
            Ok(distance) if route.map.has_water => Some(distance?.saturating_sub(self.from_goal)),
            Ok(distance) => Some(distance?.abs_diff(self.from_goal)),
            Err(_) => Some(0),
        }
    }
}

/// From points spaced evenly round the rim, the first free cell on the way to the opposite point.
fn sites(map: &Map) -> impl Iterator<Item = Cell> {
    const SIDE: usize = COUNT / 4;
    let rim = (0..SIDE).flat_map(|at| [(at, 0), (SIDE, at), (SIDE - at, SIDE), (0, SIDE - at)]);
    let steps = map.width.max(map.height);
    rim.filter_map(move |(x, y)| {
        let between = |at: usize, size: usize, step: usize| {
            (size - 1) * (at * (steps - step) + (SIDE - at) * step) / (SIDE * steps)
        };
        let cell = |step| Cell::new(between(x, map.width, step), between(y, map.height, step));
        (0..=steps).map(cell).find(|&cell| map.terrain(cell) != 0)
    })
}
