use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{GROUP, Id, Records};
use crate::Limit;
use crate::limits::Memory;

/// A list of states, in the form in which a store keeps them.
#[derive(Debug, Default)]
pub(crate) enum Keys {
    /// The dense store keeps nothing: a state's id is its rank.
    #[default]
    Ranks,
    Packed(Records),
    /// The [`States`](super::States) themselves.
    States(Box<dyn List>),
}

/// What a store asks of a list of states. Each call covers many of them, so the list's type can be
/// hidden at little cost. `other` is always a list of the same type.
pub(crate) trait List: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn len(&self) -> usize;

    /// An empty list for the same states.
    fn empty(&self) -> Keys;

    fn clear(&mut self);

    /// Removes the first so many.
    fn discard(&mut self, count: usize);

    fn reserve(&mut self, more: usize, memory: &Memory) -> Result<(), Limit>;

    /// The bytes allocated.
    fn size(&self) -> usize;

    /// Hashes those from `first` on.
    fn hash(&self, first: usize, hashes: &mut [u64]);

    fn are_equal(&self, one: usize, another: usize) -> bool;

    /// Compares the states at `skipped` + `places`, at most 64, with those of `other` from `first`
    /// on. Returns a bit for each that differs.
    fn differences(&self, skipped: usize, places: &[Id], other: &Keys, first: usize) -> u64;

    /// Appends some of the states of `other`.
    fn extend(&mut self, other: &Keys, places: &[Id]);
}

impl Keys {
    /// `None` for ranks.
    #[inline]
    pub fn list(&self) -> Option<&dyn List> {
        match self {
            Self::Ranks => None,
            Self::Packed(records) => Some(records),
            Self::States(states) => Some(&**states),
        }
    }

    #[inline]
    pub fn list_mut(&mut self) -> Option<&mut dyn List> {
        match self {
            Self::Ranks => None,
            Self::Packed(records) => Some(records),
            Self::States(states) => Some(&mut **states),
        }
    }

    #[inline]
    pub fn is_ranks(&self) -> bool {
        matches!(self, Self::Ranks)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.list().map_or(0, List::len)
    }

    /// An empty list of the same form.
    pub fn empty(&self) -> Self {
        self.list().map_or(Self::Ranks, List::empty)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.list_mut().into_iter().for_each(List::clear);
    }

    #[inline]
    pub fn reserve(&mut self, more: usize, memory: &Memory) -> Result<(), Limit> {
        self.list_mut().map_or(Ok(()), |list| list.reserve(more, memory))
    }

    /// Appends the states of a batch.
    #[inline]
    pub fn extend(&mut self, batch: Batch<'_>, memory: &Memory) -> Result<(), Limit> {
        let Some(list) = self.list_mut() else { return Ok(()) };
        list.reserve(batch.ids.len(), memory).map(|()| list.extend(batch.keys, batch.ids))
    }

    /// Gives `visit` the hashes of some states, a group at a time.
    #[inline]
    pub fn hashes(&self, places: Range<usize>, mut visit: impl FnMut(&[u64])) {
        let (Some(list), mut hashes) = (self.list(), [0; GROUP]) else { return };
        for first in places.clone().step_by(GROUP) {
            let hashes = &mut hashes[..GROUP.min(places.end - first)];
            list.hash(first, hashes);
            visit(hashes);
        }
    }

    /// Gives `visit` some consecutive states, in batches.
    pub fn batches<E>(
        &self,
        places: Range<Id>,
        mut visit: impl FnMut(Batch<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut ids = [0; GROUP];
        places.clone().step_by(GROUP).try_for_each(|first| {
            let ids = &mut ids[..GROUP.min((places.end - first) as usize)];
            ids.iter_mut().zip(first..places.end).for_each(|(id, place)| *id = place);
            visit(Batch { keys: self, ids })
        })
    }

    pub fn free(&mut self, memory: &Memory) {
        memory.release(self.list().map_or(0, List::size));
        *self = self.empty();
    }
}

/// Some states: places in a list of keys, or else ranks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch<'a> {
    pub keys: &'a Keys,
    pub ids: &'a [Id],
}

impl Batch<'_> {
    pub fn part(self, places: Range<usize>) -> Self {
        Self { ids: &self.ids[places], ..self }
    }
}

/// A [`Batch`] that owns its states.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub keys: Keys,
    pub ids: Vec<Id>,
}

impl Selection {
    /// An empty one, for states in the form of `keys`.
    pub fn like(keys: &Keys) -> Self {
        Self { keys: keys.empty(), ids: Vec::new() }
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { keys: &self.keys, ids: &self.ids }
    }

    pub fn extend(&mut self, batch: Batch<'_>, memory: &Memory) -> Result<(), Limit> {
        memory.reserve(&mut self.ids, batch.ids.len())?;
        match self.keys {
            Keys::Ranks => self.ids.extend(batch.ids),
            _ => self.ids.extend((self.keys.len() as Id..).take(batch.ids.len())),
        }
        self.keys.extend(batch, memory)
    }
}
