//! Move ordering for games that are won by completing a pattern, such as a line or a connection.
//!
//! The patterns are learned from the wins that the search meets. Each is the bits that some wins have
//! in common, for as long as no unfinished position has them all. A move is then good if it leaves
//! patterns one bit short, and failing that if it takes part in many. The order only saves work, so a
//! wrong pattern does no other harm.

use std::array::from_fn;

use crate::space::Sketch;

/// A set of patterns, by their places.
type PatternSet = u128;

const MOST_PATTERNS: usize = PatternSet::BITS as usize;

/// The unfinished positions kept, against which to test a guess.
const COUNTEREXAMPLES: usize = 1024;

/// Every position is learned from until so many are expanded, and from then on a sample.
const STUDY: u64 = 20_000;

/// Trust gains one for each win that the patterns explain, and loses three for any other.
const MOST_TRUST: i32 = 256;

fn both(a: &Sketch, b: &Sketch) -> Sketch {
    from_fn(|at| a[at] & b[at])
}

fn either(a: &Sketch, b: &Sketch) -> Sketch {
    from_fn(|at| a[at] | b[at])
}

fn without(a: &Sketch, b: &Sketch) -> Sketch {
    from_fn(|at| a[at] & !b[at])
}

fn is_empty(bits: &Sketch) -> bool {
    bits.iter().fold(0, |any, word| any | word) == 0
}

fn is_within(a: &Sketch, b: &Sketch) -> bool {
    is_empty(&without(a, b))
}

fn count(bits: &Sketch) -> u32 {
    bits.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum()
}

fn is_single(bits: &Sketch) -> bool {
    let folded = bits.iter().fold(0, |any, word| any | word);
    folded.is_power_of_two() && bits.iter().filter(|&&word| word != 0).count() == 1
}

/// The places of the bits that are set.
#[inline]
fn ones(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}

#[inline]
fn places(bits: &Sketch) -> impl Iterator<Item = usize> {
    bits.iter().enumerate().flat_map(|(at, &word)| ones(word.into()).map(move |bit| at * 64 + bit))
}

#[derive(Clone, Copy, Debug)]
struct Pattern {
    /// The bits that all its wins have, and those that any has.
    needed: Sketch,
    allowed: Sketch,
    wins: u64,
}

impl Pattern {
    /// The one bit that a position lacks, if nothing in it stands in the way.
    #[inline]
    fn threat(&self, position: &Sketch) -> Option<Sketch> {
        let missing = without(&self.needed, position);
        (is_single(&missing) && is_within(position, &self.allowed)).then_some(missing)
    }
}

#[derive(Debug, Default)]
pub(super) struct Patterns {
    patterns: Vec<Pattern>,
    /// For each bit of a sketch, the patterns that need it.
    needers: Vec<PatternSet>,
    counterexamples: Vec<Sketch>,
    /// How many counterexamples have come, and how many guesses have been made.
    seen: u64,
    guesses: u64,
    trust: i32,
}

impl Patterns {
    /// Whether to learn from the position of this expansion.
    #[inline]
    pub fn is_studying(expanded: u64) -> bool {
        expanded < STUDY || expanded.is_multiple_of(31)
    }

    /// Whether they explain most wins.
    pub fn are_trusted(&self) -> bool {
        self.trust > 0
    }

    /// Learns from a position in which the last move has won.
    pub fn add_win(&mut self, win: &Sketch, expanded: u64) {
        let mut is_explained = false;
        for pattern in self.patterns.iter_mut().filter(|it| is_within(&it.needed, win)) {
            (pattern.allowed, pattern.wins) = (either(&pattern.allowed, win), pattern.wins + 1);
            is_explained |= !is_empty(&pattern.needed);
        }
        self.trust =
            (self.trust + if is_explained { 1 } else { -3 }).clamp(-MOST_TRUST, MOST_TRUST);
        // Guessing is dear, and most games have no patterns.
        if !is_explained && self.guesses < 1024 + expanded / 1024 {
            self.guesses += 1;
            self.guess(win);
        }
    }

    /// Stretches the nearest pattern to cover a win, or else makes the win a pattern of its own.
    fn guess(&mut self, win: &Sketch) {
        let mut best = Pattern { needed: *win, allowed: *win, wins: 1 };
        let mut most = 0;
        for pattern in &self.patterns {
            let needed = both(&pattern.needed, win);
            if count(&needed) > most
                && !self.counterexamples.iter().any(|it| is_within(&needed, it))
            {
                most = count(&needed);
                best = Pattern { needed, allowed: either(&pattern.allowed, win), ..*pattern };
            }
        }
        self.patterns.retain(|pattern| !is_within(&best.needed, &pattern.needed));
        if self.patterns.len() == MOST_PATTERNS {
            let rarest = (0..MOST_PATTERNS).min_by_key(|&at| self.patterns[at].wins);
            self.patterns.swap_remove(rarest.unwrap_or(0));
        }
        self.patterns.push(best);
        self.index();
    }

    fn index(&mut self) {
        self.needers.clear();
        self.needers.resize(8 * size_of::<Sketch>(), 0);
        for (at, pattern) in self.patterns.iter().enumerate() {
            places(&pattern.needed).for_each(|bit| self.needers[bit] |= 1 << at);
        }
    }

    /// Learns from a position in which the last move has not won.
    pub fn add_unfinished(&mut self, position: &Sketch) {
        let before = self.patterns.len();
        self.patterns.retain(|pattern| !is_within(&pattern.needed, position));
        if self.patterns.len() < before {
            self.index();
        }
        self.seen += 1;
        if self.counterexamples.len() < COUNTEREXAMPLES {
            self.counterexamples.push(*position);
        } else {
            // A scattered place lets some old ones last, from other parts of the game.
            let place = self.seen.wrapping_mul(self.seen ^ 0x9e37_79b9_7f4a_7c15) >> 32;
            self.counterexamples[place as usize % COUNTEREXAMPLES] = *position;
        }
    }

    /// The threats that stand whichever move is made.
    pub fn threats(&self, background: &Sketch) -> Sketch {
        let threats = self.patterns.iter().filter_map(|pattern| pattern.threat(background));
        threats.fold(Sketch::default(), |all, threat| either(&all, &threat))
    }

    /// The new threats of a move, and then the patterns that it takes part in.
    pub fn merit(&self, successor: &Sketch, background: &Sketch, standing: &Sketch) -> i32 {
        let added = without(successor, background);
        let needers = places(&added).filter_map(|bit| self.needers.get(bit));
        let parts = needers.fold(0, |all, some| all | some);
        let threats = ones(parts).filter_map(|at| self.patterns[at].threat(successor));
        let threats = threats.fold(*standing, |all, threat| either(&all, &threat));
        (count(&threats) * PatternSet::BITS + parts.count_ones()) as i32
    }
}
