use crate::State;

/// Some bits of one word of a [`State`], which hold a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    /// Which word.
    pub word: usize,
    /// The place of its lowest bit.
    pub shift: u32,
    /// The greatest number kept there.
    pub most: u64,
}

impl Field {
    /// How many bits it takes.
    #[inline]
    pub fn width(self) -> u32 {
        u64::BITS - self.most.leading_zeros()
    }

    /// As many low bits as it takes.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX.unbounded_shr(self.most.leading_zeros())
    }

    /// The number that it holds in `state`.
    #[inline]
    pub fn get(self, state: &State) -> u64 {
        state.word(self.word) >> self.shift & self.mask()
    }

    /// Makes it hold `number`, which must fit its width.
    #[inline]
    pub fn set(self, state: &mut State, number: u64) {
        let word = state.word_mut(self.word);
        *word = *word & !(self.mask() << self.shift) | number << self.shift;
    }
}
