use std::hash::{Hash, Hasher};

/// A position of a task: its variables, packed into words.
///
/// The first word is inline, so a state of up to 64 bits never allocates.
#[derive(Debug, Default, Eq, PartialOrd, Ord)]
pub struct State {
    /// The first word.
    pub first: u64,
    /// The other words. All states of a task have the same number.
    pub rest: Box<[u64]>,
}

/// A move of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Its place among the moves from its state.
    pub place: u64,
    /// What it gains, if the task has scores.
    pub gain: i64,
}

impl State {
    /// A state of one word.
    #[inline(always)]
    pub fn of_word(first: u64) -> Self {
        Self { first, rest: Box::default() }
    }

    /// A state of so many words, at least one, with no bit set.
    pub fn zeroed(words: usize) -> Self {
        Self { first: 0, rest: vec![0; words - 1].into() }
    }

    /// One of its words. Panics if it has fewer.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(self.first, |index| self.rest[index])
    }

    /// One of its words, to be changed. Panics if it has fewer.
    #[inline]
    pub fn word_mut(&mut self, index: usize) -> &mut u64 {
        index.checked_sub(1).map_or(&mut self.first, |index| &mut self.rest[index])
    }
}

impl Clone for State {
    #[inline]
    fn clone(&self) -> Self {
        let rest = if self.rest.is_empty() { Box::default() } else { self.rest.clone() };
        Self { first: self.first, rest }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.first = source.first;
        if !self.rest.is_empty() || !source.rest.is_empty() {
            self.rest.clone_from(&source.rest);
        }
    }
}

impl PartialEq for State {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.first == other.first && self.rest.iter().eq(&other.rest)
    }
}

impl Hash for State {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.first);
        self.rest.iter().for_each(|&word| hasher.write_u64(word));
    }
}
