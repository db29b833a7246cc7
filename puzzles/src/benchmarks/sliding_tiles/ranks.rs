//! A gapless numbering of one half of the arrangements.
//!
//! A rank is the Lehmer code of the tiles' order, less its last digit, which parity implies; and
//! below that the blank's cell, so that moves along a row stay within a cache line.

use statewave::Dense;

use super::board::{FIELD, Frame, Tiles};

/// With more tiles the ranks outgrow the dense store.
const MOST_TILES: usize = 11;
/// A 1 in the field of every tile.
const ONES: u64 = ((1 << (FIELD * MOST_TILES)) - 1) / ((1 << FIELD) - 1);

/// The order of so many last tiles is looked up, since each digit must wait for the one before.
const TABULATED: u32 = 7;
/// By the lowest digits of a code: that order, and below it the parity of their sum.
static TAILS: [u64; 3 * 4 * 5 * 6 * 7] = {
    let (mut tails, mut at) = ([0; _], 0);
    while at < tails.len() {
        let (mut order, mut code, mut swaps, mut radix) = (1 << FIELD, at as u32, 0, 3);
        while radix <= TABULATED {
            (order, swaps) = (prepend(order, code % radix), swaps ^ (code % radix));
            (code, radix) = (code / radix, radix + 1);
        }
        tails[at] = (order & ((1 << (FIELD * TABULATED as usize)) - 1)) << 1 | swaps as u64 & 1;
        at += 1;
    }
    tails
};

/// Puts a digit in front of an order, in which every tile that is not less goes up by one.
#[inline(always)]
const fn prepend(order: u64, digit: u32) -> u64 {
    let raised = ((order | ONES << 4) - digit as u64 * ONES) >> 4 & ONES;
    (order + raised) << FIELD | digit as u64
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranks {
    tiles: usize,
    /// A bit for each cell of the blank with which the order is odd.
    odd: u32,
}

impl Ranks {
    /// Numbers the half that holds `member`.
    pub fn new(frame: Frame, member: Tiles) -> Option<Self> {
        let is_odd = |&blank: &usize| frame.parity(member) != frame.flips_parity(blank);
        let odd = (0..frame.cells()).filter(is_odd).map(|blank| 1 << blank).sum();
        (2..=MOST_TILES).contains(&frame.tiles()).then_some(Self { tiles: frame.tiles(), odd })
    }
}

// The loops have constant bounds so that they unroll, and divide by constants.
impl Dense<Tiles> for Ranks {
    fn bound(&self) -> u64 {
        (3..=self.tiles as u64 + 1).product()
    }

    #[inline(always)]
    fn rank(&self, state: &Tiles) -> u64 {
        // From the end: field `t` of `smaller` counts the tiles so far that are less than `t`.
        let order = (state.order() as u64) << (FIELD * (MOST_TILES - self.tiles));
        let shift = |radix: usize| (order >> (FIELD * (MOST_TILES - radix)) & 15) * FIELD as u64;
        let above = |radix| (ONES << FIELD).wrapping_shl(shift(radix) as u32);
        let (mut smaller, mut code, mut weight) = (above(1).wrapping_add(above(2)), 0, 1);
        for radix in 3..MOST_TILES + 1 {
            if radix > self.tiles {
                break;
            }
            code += (smaller.wrapping_shr(shift(radix) as u32) & 15) * weight;
            smaller = smaller.wrapping_add(above(radix));
            weight *= radix as u64;
        }
        code * (self.tiles as u64 + 1) + state.blank() as u64
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> Tiles {
        let cells = self.tiles as u32 + 1;
        let (mut code, blank) = (rank as u32 / cells, rank as u32 % cells);
        let (mut order, mut swaps, mut first) = (1 << FIELD, self.odd >> blank, 3);
        if cells > TABULATED {
            let tail = TAILS[code as usize % TAILS.len()];
            (order, swaps) = (tail >> 1, swaps ^ tail as u32);
            (code, first) = (code / TAILS.len() as u32, TABULATED + 1);
        }
        for radix in 3..MOST_TILES as u32 + 1 {
            if (first..cells).contains(&radix) {
                let digit = code % radix;
                (order, code, swaps) = (prepend(order, digit), code / radix, swaps ^ digit);
            }
        }
        let last_two = FIELD * (self.tiles - 2);
        let swap = ((order ^ order >> FIELD) >> last_two & 15) * u64::from(swaps & 1);
        order ^= (swap | swap << FIELD) << last_two;
        Tiles::from_parts((order & ((1 << (FIELD * self.tiles)) - 1)).into(), blank as usize)
    }
}
