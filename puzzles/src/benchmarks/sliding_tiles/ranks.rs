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

/// A rank taken apart, to be changed by a move without making the tiles.
pub(crate) struct Code {
    rank: u32,
    pub blank: usize,
    /// From the last tile's, at 1: how many later tiles are less than each.
    digits: [u32; 16],
}

/// What each digit counts in a code, by its radix.
const WEIGHTS: [u32; 16] = {
    let (mut weights, mut radix) = ([0; _], 3);
    while radix <= MOST_TILES {
        weights[radix] = if radix == 3 { 1 } else { weights[radix - 1] * (radix as u32 - 1) };
        radix += 1;
    }
    weights
};

impl Ranks {
    /// Numbers the half that holds `member`.
    pub fn new(frame: Frame, member: Tiles) -> Option<Self> {
        let is_odd = |&blank: &usize| frame.parity(member) != frame.flips_parity(blank);
        let odd = (0..frame.cells()).filter(is_odd).map(|blank| 1 << blank).sum();
        (2..=MOST_TILES).contains(&frame.tiles()).then_some(Self { tiles: frame.tiles(), odd })
    }

    #[inline(always)]
    pub fn code(self, rank: u32) -> Code {
        let cells = self.tiles as u32 + 1;
        let (mut rest, blank, mut digits) = (rank / cells, rank % cells, [0; 16]);
        let mut swaps = self.odd >> blank;
        for (radix, digit) in (3..).zip(&mut digits[3..=MOST_TILES]) {
            (*digit, rest) = (rest % radix, rest / radix);
            swaps ^= *digit;
        }
        digits[2] = swaps & 1;
        Code { rank, blank: blank as usize, digits }
    }

    /// The rank once the blank has gone to the cell `to`. The tile that was there changes places with
    /// each that it passes, which changes only their two digits.
    #[inline(always)]
    pub fn slid(self, &Code { rank, blank, ref digits }: &Code, to: usize) -> u32 {
        let (digit, mut change) = (|radix: usize| digits[radix % 16], 0u32);
        let mut put = |radix: usize, new: u32| {
            let step = new.wrapping_sub(digit(radix)).wrapping_mul(WEIGHTS[radix % 16]);
            change = change.wrapping_add(step);
        };
        let (first, last) = (self.tiles - to.min(blank), self.tiles + 1 - to.max(blank));
        if to < blank {
            let passed = (last..first).rev().fold(digit(first), |own, radix| {
                put(radix + 1, digit(radix) + u32::from(own <= digit(radix)));
                own - u32::from(own > digit(radix))
            });
            put(last, passed);
        } else {
            let passed = (last + 1..first + 1).fold(digit(last), |own, radix| {
                put(radix - 1, digit(radix) - u32::from(digit(radix) > own));
                own + u32::from(digit(radix) <= own)
            });
            put(first, passed);
        }
        (rank - blank as u32 + to as u32).wrapping_add(change.wrapping_mul(self.tiles as u32 + 1))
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
