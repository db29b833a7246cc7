//! The puzzles that ship with Statewave, written on its public API alone.
//!
//! Each puzzle is a module: its model, a [`Problem`](statewave::Problem), stands apart from its
//! text format, a [`Puzzle`](statewave::puzzle::Puzzle).

mod benchmarks;
mod chess;
mod olympiad;

use statewave::puzzle::Registry;

/// Adds every puzzle to a registry, under the name of its spec.
pub fn register(registry: &mut impl Registry) {
    olympiad::register(registry);
    chess::register(registry);
    benchmarks::register(registry);
}
