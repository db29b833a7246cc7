//! The command line of Statewave, as a library.
//!
//! A program that registers a [`Puzzle`](statewave::puzzle::Puzzle) of its own with an [`App`] gets
//! every command for it. The work is done by [`statewave_driver`]; here are the arguments and the
//! printing.

mod app;
mod cluster;
mod commands;
mod console;
mod exit;
mod flags;
mod judges;
mod output;
mod sheet;
mod signals;
mod terminal;

pub use app::App;
