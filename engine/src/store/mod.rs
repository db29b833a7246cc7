//! Where states and the facts about them live.
//!
//! A store gives every state a 32-bit id: its rank, or its place in an arena. All else that a
//! solver knows about states sits in flat columns indexed by id, each as narrow as its values
//! allow. Solvers therefore never see a state, and are compiled once for all problems.

mod column;
mod index;
mod interner;
mod keys;
mod zeroed;

pub(crate) use column::{Bits, Column, Marks};
pub(crate) use interner::{Batch, Interner, hash_state};
pub(crate) use keys::Keys;

/// The number of a state within one search.
pub(crate) type Id = u32;

/// The id of no state.
pub(crate) const NO_ID: Id = Id::MAX;
