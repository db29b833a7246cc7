use super::{Id, Interner, Keys};

/// The correspondence between states and ids. It borrows no problem, so it can outlive a search.
#[derive(Debug)]
pub(crate) enum StateRegistry {
    /// Ids are ranks, below this bound.
    Ranks(usize),
    Interned(Interner),
}

impl Default for StateRegistry {
    fn default() -> Self {
        Self::Ranks(0)
    }
}

impl StateRegistry {
    /// A number above every id so far.
    #[inline]
    pub fn bound(&self) -> usize {
        match self {
            Self::Ranks(bound) => *bound,
            Self::Interned(interner) => interner.len() as usize,
        }
    }

    /// The states, by id.
    #[inline]
    pub fn keys(&self) -> &Keys {
        match self {
            Self::Ranks(_) => &Keys::Ranks,
            Self::Interned(interner) => interner.keys(),
        }
    }

    /// The id, if it has one, of a state in a list of the same form.
    #[inline]
    pub fn find(&self, keys: &Keys, at: Id) -> Option<Id> {
        match self {
            Self::Ranks(_) => Some(at),
            Self::Interned(interner) => interner.find(keys, at as usize),
        }
    }
}
