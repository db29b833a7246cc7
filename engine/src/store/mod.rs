//! Where states and the facts about them live.
//!
//! A store gives every state a 32-bit id: its rank, or its place in an arena. All else that a
//! solver knows about states sits in flat columns indexed by id, each as narrow as its values
//! allow. Solvers therefore never see a state, and are compiled once for all problems.

mod batch;
mod column;
mod index;
mod interner;
mod keys;
mod records;
mod sift;
mod zeroed;

pub(crate) use batch::Batch;
pub(crate) use column::{Bits, Column, Marks};
pub(crate) use index::growing::GrowingIndex;
pub(crate) use index::hash_state;
pub(crate) use interner::Interner;
pub(crate) use keys::Keys;
pub(crate) use sift::sift;

/// The number of a state within one search.
pub(crate) type Id = u32;

/// The id of no state.
pub(crate) const NO_ID: Id = Id::MAX;
