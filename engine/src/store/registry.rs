use super::{Id, Interner, Keys};
use crate::Limit;
use crate::limits::Watch;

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

    /// Stores the states of a list of the same form, one for each item, and gives each item the `id`
    /// of its state. A rank is an id already.
    #[inline]
    pub fn store<T>(
        &mut self,
        keys: &Keys,
        items: &mut [T],
        id: impl Fn(&mut T) -> &mut Id,
        watch: &mut Watch<'_>,
    ) -> Result<(), Limit> {
        let Self::Interned(interner) = self else { return Ok(()) };
        interner.intern(keys, 0..items.len(), watch, &mut |group| {
            items[group.first..].iter_mut().zip(group.ids).for_each(|(item, &new)| *id(item) = new);
            Ok(())
        })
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
