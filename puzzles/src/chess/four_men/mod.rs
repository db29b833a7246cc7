//! Chess with two kings and at most two other men: its positions, their moves both ways, their
//! symmetries and their numbers.

mod moves;
mod numbering;
mod places;
mod position;
mod symmetry;
#[cfg(test)]
mod tests;
mod unmoves;

pub(crate) use numbering::Numbering;
pub(crate) use position::{Figures, Position};
pub(crate) use symmetry::Mirrors;
