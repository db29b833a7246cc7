//! Stopping honestly.
//!
//! Memory is not estimated but observed: searches read the process's resident size every
//! millisecond, and ask before each large allocation. That covers heap states, preparation and
//! whatever else the process holds. A program that wants the last left out keeps a [`Ledger`].
//!
//! | Type | Job | Shared by |
//! |---|---|---|
//! | [`Budget`] | Time, resident memory and cancellation | All searches of an instance |
//! | [`Memory`] | Allocating within the budget | The threads of a search |
//! | [`Watch`] | Testing the budget now and then | One thread |
//! | [`Meter`] | Counts, the lower bound, and the limits on both | One search |
//! | [`Pace`] | When to pause, and what to tell of the work | A search and the loop that steps it |

mod budget;
mod clock;
mod ledger;
mod machine;
mod memory;
mod meter;
mod pace;
mod progress;
mod running;
mod watch;

use crate::Limit;
pub(crate) use budget::Budget;
pub use budget::Cancel;
pub(crate) use clock::Instant;
pub use ledger::Ledger;
#[cfg(feature = "files")]
pub(crate) use machine::FilesInMemory;
pub use machine::measure_memory_with;
pub(crate) use machine::resident;
pub(crate) use memory::Memory;
pub(crate) use meter::Meter;
pub use pace::Pace;
pub(crate) use pace::{Pending, Slice};
pub use progress::Progress;
pub(crate) use running::Running;
pub(crate) use watch::{Pacer, Watch};
