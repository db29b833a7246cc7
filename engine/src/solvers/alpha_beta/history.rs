//! Move ordering for any game, learned from the moves that have refuted positions before.
//!
//! The engine knows nothing of what a move is, so it goes by the bits in which a successor differs
//! from most of its siblings: the cell filled, or the two cells of a piece moved. A move has a merit
//! of its own, and one in the company of each byte of the rest of the position. That is how it
//! learns that a cell is worth taking when certain others are taken.

use crate::Limit;
use crate::limits::Meter;
use crate::space::Sketch;

const BITS: u32 = 18;

/// What stays the same from one move of a position to another.
pub(super) fn background(mut successors: impl Iterator<Item = Sketch>) -> Sketch {
    let [a, b, c] = std::array::from_fn(|_| successors.next().unwrap_or_default());
    std::array::from_fn(|at| a[at] & b[at] | a[at] & c[at] | b[at] & c[at])
}

/// A number for the move to a successor.
pub(super) fn signature(successor: &Sketch, background: &Sketch) -> u64 {
    let changes = successor.iter().zip(background).map(|(own, usual)| own ^ usual);
    changes.fold(0, |hash: u64, word| {
        let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

#[derive(Debug, Default)]
pub(super) struct History {
    merits: Vec<i16>,
}

impl History {
    /// Makes room for merits, which an easy game never needs.
    #[inline]
    pub fn prepare(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        meter.memory.cover(&mut self.merits, 1 << BITS, 0)
    }

    pub fn merit(&self, signature: u64, background: &Sketch) -> i32 {
        let merit = |slot| self.merits.get(slot).copied().map_or(0, i32::from);
        slots(signature, background).map(merit).sum()
    }

    pub fn reward(&mut self, signature: u64, background: &Sketch, amount: i16) {
        for slot in slots(signature, background) {
            self.merits[slot] = self.merits[slot].saturating_add(amount);
        }
    }
}

fn slots(signature: u64, background: &Sketch) -> impl Iterator<Item = usize> {
    let words = background.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    let bytes = background[..words].iter().flat_map(|word| word.to_le_bytes());
    let company = (1..).zip(bytes).map(|(at, byte): (usize, u8)| at << 8 | usize::from(byte));
    company.chain([0]).map(move |offset| (signature as usize ^ offset) % (1 << BITS))
}
