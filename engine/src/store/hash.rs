//! The hashes of states. The lowest bits choose a shard, the rest of the low half is the tag in the
//! index, and the high half chooses a place there.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

const SEED: u64 = 0x5747_e3a7_e000_0001;
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
pub(crate) fn hash_state(state: &impl Hash) -> u64 {
    const HASHER: &FixedState = &FixedState::with_seed(SEED);
    // One more multiplication mixes the high half well.
    HASHER.hash_one(state).wrapping_mul(MULTIPLIER)
}

/// The hash of a packed state. Layers on disk are divided by it, so it is part of their format.
#[inline(always)]
pub(super) fn hash_words(first: u64, rest: impl Iterator<Item = u64>) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * u128::from(MULTIPLIER);
        (product >> 64) as u64 ^ product as u64
    };
    mix(rest.fold(mix(first ^ SEED), |hash, word| mix(hash ^ word)))
}
