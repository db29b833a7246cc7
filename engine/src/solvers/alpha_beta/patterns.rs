//! Move ordering for games that are won by completing a pattern, such as a line or a connection.
//!
//! The patterns are learned from the wins that the search meets. Each is the bits that some wins have
//! in common, for as long as no unfinished position has them all. A move is then good if it leaves
//! patterns one bit short, and failing that if it takes part in many. The order only saves work, so a
//! wrong pattern does no other harm.

use std::array::from_fn;

use crate::space::Sketch;

const MOST_PATTERNS: usize = 128;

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
    }

    /// Learns from a position in which the last move has not won.
    pub fn add_unfinished(&mut self, position: &Sketch) {
        self.patterns.retain(|pattern| !is_within(&pattern.needed, position));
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
        let (added, mut threats, mut parts) = (without(successor, background), *standing, 0);
        for pattern in self.patterns.iter().filter(|it| !is_empty(&both(&it.needed, &added))) {
            parts += 1;
            pattern.threat(successor).iter().for_each(|threat| threats = either(&threats, threat));
        }
        count(&threats) as i32 * MOST_PATTERNS as i32 + parts
    }
}
