//! The command line of Statewave, as a library.
//!
//! A program that registers a [`Puzzle`](statewave::puzzle::Puzzle) of its own with an [`App`] gets
//! every command for it.

mod app;
mod args;
#[cfg(feature = "cluster")]
mod cluster;
mod commands;
mod console;
mod disk;
mod erased;
mod exit;
mod gap;
mod job;
mod judges;
mod lanes;
mod output;
mod sheet;
mod signals;
mod spec;
mod units;

pub use app::App;
