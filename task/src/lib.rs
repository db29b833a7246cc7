//! Ground tasks: a search problem as plain data, between the front end that states it and the
//! code that reasons about it.

mod field;
mod state;

pub use field::Field;
pub use state::{Move, State};
