//! Olympiad problems on grids.

use statewave::puzzle::Registry;

pub(crate) fn register(_: &mut impl Registry) {}
