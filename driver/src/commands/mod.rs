//! The commands, as methods of [`Job`](crate::Job) and [`Driver`](crate::Driver), with their records.

pub(crate) mod audit;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod explain;
pub(crate) mod explore;
pub(crate) mod play;
mod run;
mod show;
pub(crate) mod table;
