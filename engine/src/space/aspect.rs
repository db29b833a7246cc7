//! What a search of a game must know of a position, told before the position is stored.

use std::hash::{Hash, Hasher};

use crate::store::Id;
use crate::{Cost, Gain, Outcome, Player};

/// A move, and the position that it leads to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aspect {
    /// A rank or a place among some keys, and once it is stored its id.
    pub to: Id,
    pub cost: Cost,
    pub turn: Option<Player>,
    /// If it is a goal, its outcome and its worth.
    pub end: Option<(Outcome, Gain)>,
    pub sketch: Sketch,
}

/// Tells whether a move to a goal makes the later moves needless.
pub(crate) type IsDecisive<'a> = &'a dyn Fn(&Aspect) -> bool;

/// The bits that a state hashes, folded to a fixed size. Like states have like sketches.
pub(crate) type Sketch = [u64; 4];

pub(super) fn sketch(state: &impl Hash) -> Sketch {
    let mut sketcher = Sketcher::default();
    state.hash(&mut sketcher);
    sketcher.sketch
}

#[derive(Default)]
struct Sketcher {
    sketch: Sketch,
    /// The bytes written.
    len: usize,
}

impl Hasher for Sketcher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.sketch[self.len / 8 % 4] ^= u64::from(byte) << (self.len % 8 * 8);
            self.len += 1;
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let at = self.len.div_ceil(8);
        self.sketch[at % 4] ^= word;
        self.len = 8 * (at + 1);
    }

    fn finish(&self) -> u64 {
        self.sketch[0]
    }
}
