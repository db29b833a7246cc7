//! The puzzles on which the field compares its solvers.

use statewave::puzzle::Registry;

pub(crate) fn register(_: &mut impl Registry) {}
