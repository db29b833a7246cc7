//! The third stage: from the graph to guard tables and register bytecode, and running them.

mod checks;
mod emit;
mod flood;
mod formula;
mod generator;
mod guards;
mod machine;

pub(crate) use formula::Formula;
pub(crate) use generator::{Generator, Rest};
