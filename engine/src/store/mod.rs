//! Where states and the facts about them live. Nothing here knows a problem.
//!
//! A store gives every state a 32-bit id: its rank, or its place in a list of [`Keys`]. All else
//! that a solver knows about states sits in flat columns indexed by id, each as narrow as its values
//! allow. Solvers therefore never see a state, and are compiled once for all problems.

mod candidates;
mod column;
mod hash;
mod index;
mod interner;
mod keys;
mod marks;
mod ordered_queue;
mod records;
mod registry;
mod sift;
mod states;
mod tree;
mod zeroed;

pub(crate) use candidates::{Candidates, Ranges, SHARDS};
pub(crate) use column::{Bits, Column};
pub(crate) use hash::hash_state;
pub(crate) use index::{BucketsMut, GrowingIndex};
pub(crate) use interner::{Interner, Tail};
pub(crate) use keys::{Batch, Keys, List, Selection};
pub(crate) use marks::{Marks, MarksPart};
pub(crate) use ordered_queue::OrderedQueue;
pub(crate) use records::Records;
pub(crate) use registry::StateRegistry;
pub(crate) use sift::sift;
pub(crate) use states::States;
pub(crate) use tree::Tree;
pub(crate) use zeroed::Zeroed;

/// The number of a state within one search.
pub(crate) type Id = u32;

/// The id of no state.
pub(crate) const NO_ID: Id = Id::MAX;

/// States that are hashed and looked up together, so that their cache misses overlap.
pub(crate) const GROUP: usize = 64;
