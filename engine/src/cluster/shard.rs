use xxhash_rust::xxh3::xxh3_64;

use crate::limits::Meter;
use crate::space::View;
use crate::store::{Batch, Id, Interner};
use crate::{Error, Moves, Packed, Problem, Store};

/// States whose slots are prefetched before any is looked up.
const BATCH: usize = 128;

/// The worker that keeps a state. The hash is the same on every machine, and unrelated to the one
/// in the store's index, which would otherwise see only a part of its range.
#[inline]
pub(super) fn owner(state: &[u8], workers: usize) -> usize {
    ((u128::from(xxh3_64(state)) * workers as u128) >> 64) as usize
}

/// One worker's states, numbered in order of arrival.
pub(super) struct Shard {
    verbatim: Verbatim,
    interner: Interner<Vec<u8>>,
    batch: Batch<Vec<u8>>,
    incoming: Vec<u8>,
    scratch: Option<Vec<u8>>,
}

impl Shard {
    pub fn new(width: usize) -> Self {
        Self {
            verbatim: Verbatim { width },
            interner: Interner::new(Store::Packed, width),
            batch: Batch::default(),
            incoming: Vec::new(),
            scratch: None,
        }
    }

    /// The next id.
    pub fn end(&self) -> Id {
        self.interner.len() as Id
    }

    #[inline]
    pub fn state(&mut self, id: Id) -> &[u8] {
        self.interner.state(View::new(&self.verbatim, false), id, &mut self.scratch)
    }

    /// Stores those of some states, laid end to end, that are new.
    pub fn insert(&mut self, states: &[u8], meter: &mut Meter<'_>) -> Result<(), Error> {
        let (view, width) = (View::new(&self.verbatim, false), self.verbatim.width);
        for group in states.chunks(BATCH * width) {
            meter.tick()?;
            self.batch.clear();
            for state in group.chunks_exact(width) {
                state.clone_into(&mut self.incoming);
                self.batch.push(&self.interner, view, (0, 0), &mut self.incoming);
            }
            self.batch.resolve(&self.interner, 0)?;
            self.interner.commit(&mut self.batch, meter)?;
        }
        Ok(())
    }

    /// See [`Interner::retire`].
    pub fn retire(&mut self, id: Id, discard: bool) {
        self.interner.retire(id, discard);
    }
}

/// Presents states that are already packed to the store, which asks a problem how to pack them.
struct Verbatim {
    width: usize,
}

impl Problem for Verbatim {
    type State = Vec<u8>;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = Vec<u8>> {
        None
    }

    fn is_goal(&self, _: &Vec<u8>) -> bool {
        false
    }

    fn successors(&self, _: &Vec<u8>, _: &mut impl Moves<Vec<u8>, ()>) {}

    fn as_packed(&self) -> Option<impl Packed<Vec<u8>>> {
        Some(self)
    }
}

impl Packed<Vec<u8>> for Verbatim {
    fn width(&self) -> usize {
        self.width
    }

    fn pack(&self, state: &Vec<u8>, bytes: &mut [u8]) {
        bytes.copy_from_slice(state);
    }

    fn unpack(&self, bytes: &[u8], state: &mut Vec<u8>) {
        state.copy_from_slice(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consecutive_states_are_shared_evenly() {
        let mut shares = [0; 6];
        (0..60_000u32).for_each(|state| shares[owner(&state.to_le_bytes(), 6)] += 1);
        assert!(shares.iter().all(|share| (9_700..10_300).contains(share)), "{shares:?}");
    }
}
