use std::hash::{Hash, Hasher};

/// A position of a rules puzzle: its variables, packed into words.
///
/// The first word is inline, so a state of up to 64 bits never allocates.
#[derive(Debug, Default, Eq, PartialOrd, Ord)]
pub struct State {
    pub(crate) first: u64,
    pub(crate) rest: Box<[u64]>,
}

impl State {
    #[inline(always)]
    pub(crate) fn of_word(first: u64) -> Self {
        Self { first, rest: Box::default() }
    }

    pub(crate) fn zeroed(words: usize) -> Self {
        Self { first: 0, rest: vec![0; words - 1].into() }
    }

    #[inline]
    pub(crate) fn word(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(self.first, |index| self.rest[index])
    }

    #[inline]
    pub(crate) fn word_mut(&mut self, index: usize) -> &mut u64 {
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
