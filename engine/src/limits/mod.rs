//! Stopping honestly.
//!
//! Memory is not estimated but observed: searches read the process's resident size every
//! millisecond, and ask before each large allocation. That covers heap states, preparation and
//! whatever else the process holds.

mod budget;
mod clock;
mod machine;
mod meter;
mod running;

pub(crate) use budget::{Budget, Pacer, Watch};
pub use budget::{Cancel, Limit, Progress, Stopped};
pub(crate) use clock::Instant;
pub(crate) use meter::Meter;
pub(crate) use running::Running;
