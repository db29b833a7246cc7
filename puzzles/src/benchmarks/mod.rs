//! The puzzles on which the field compares its solvers.

mod answer;
mod direction;
mod grid_map;
mod rush_hour;
mod sliding_tiles;
mod sokoban;
#[cfg(test)]
mod testing;

use statewave::puzzle::Registry;
use statewave::{Error, Limit};

pub(crate) fn register(registry: &mut impl Registry) {
    registry.add::<sliding_tiles::SlidingTiles>("sliding-tiles");
    registry.add::<grid_map::GridMap>("grid-map");
    registry.add::<rush_hour::RushHour>("rush-hour");
    registry.add::<sokoban::Sokoban>("sokoban");
}

/// Gives `None` for tables that pass the state or memory limit: they only speed a search up, and it
/// may keep within the limit without them.
fn if_affordable<T>(tables: Result<T, Error>) -> Result<Option<T>, Error> {
    match tables {
        Err(Error::Stopped(stop)) if matches!(stop.limit, Limit::States | Limit::Memory) => {
            Ok(None)
        }
        tables => tables.map(Some),
    }
}
