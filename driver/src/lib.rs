//! Every command of Statewave as a library: a spec, an input and options in, records out. The
//! command line, the playground and the Python package are fronts on it.
//!
//! ```
//! use statewave::text::Source;
//! use statewave_driver::{Catalog, Detail, Driver, Options, Plain};
//!
//! let spec = Catalog::new().find("rules/hanoi".as_ref(), &Plain)?;
//! let options = Options { state_limit: Some(10_000), ..Options::default() };
//! let driver = Driver::new(spec, Vec::new())?.options(options);
//! let job = driver.read(&Source::new("input", "3 3"))?;
//! job.run(Detail::Steps, &mut |answer| {
//!     let record = serde_json::json!(answer);
//!     assert_eq!((&record["status"], &record["cost"]), (&"solved".into(), &7.into()));
//!     Ok(())
//! })?;
//! # Ok::<(), statewave::Error>(())
//! ```
//!
//! | Type | Is |
//! |---|---|
//! | [`Catalog`] | The puzzles and specs that have names |
//! | [`Spec`] | A TOML file that names a puzzle or states its rules |
//! | [`Driver`] | A spec's puzzle, with [`Options`] and a [`Host`] |
//! | [`Job`] | That and the instances of an input. Its methods are the commands |
//!
//! Records implement [`Serialize`](serde::Serialize), as the JSON that the command line prints. A
//! command with several hands each over when it is ready, and ends if the receiver fails. Nothing
//! here prints or exits.

mod answer;
mod catalog;
#[cfg(feature = "cluster")]
mod cluster;
mod commands;
mod disk;
mod driver;
mod erased;
mod host;
mod identity;
mod job;
mod lanes;
mod options;
mod spec;
pub mod units;
mod verdict;
mod writing;

pub use answer::{Answer, Detail, Listing};
pub use catalog::{Catalog, Contents, Entry};
#[cfg(feature = "cluster")]
pub use cluster::Membership;
pub use commands::audit::Review;
pub use commands::check::{Ruling, TestResult};
pub use commands::compare::{Comparison, Entrants, Row};
pub use commands::explain::Account;
pub use commands::explore::{Census, Questions};
pub use commands::play::{Mark, Position, Replay, Session};
pub use commands::table::TableFile;
pub use driver::Driver;
pub use erased::{Farthest, Layers};
pub use host::{Host, Plain};
pub use job::Job;
pub use lanes::{STACK, Take};
pub use options::Options;
pub use spec::{Adapter, Io, Settings, Spec, Test};
pub use verdict::{Bound, Total, Verdict};
