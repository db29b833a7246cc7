//! Puzzles with chessmen.

use statewave::puzzle::Registry;

pub(crate) fn register(_: &mut impl Registry) {}
