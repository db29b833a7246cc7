use std::any::Any;
use std::mem::{needs_drop, swap};
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::keys::List;
use super::sift::flags;
use super::{Id, Keys, Selection, hash_state};
use crate::limits::Memory;
use crate::{Limit, State};

/// States as they are, for the hashed store. Those that leave the list are kept to be overwritten,
/// so that states with heap memory cost no allocation.
#[derive(Debug)]
pub(crate) struct States<S> {
    /// Those from `len` on are spare.
    items: Vec<S>,
    len: usize,
}

// Results hold states behind `dyn List`, and are only read.
impl<S> UnwindSafe for States<S> {}
impl<S> RefUnwindSafe for States<S> {}

const ONE_TYPE: &str = "the keys of one search hold one type of state";

impl<S: State> States<S> {
    pub fn keys() -> Keys {
        Keys::States(Box::new(Self { items: Vec::new(), len: 0 }))
    }

    /// The states in some keys, which are none unless they are of this form.
    #[inline]
    pub fn of(keys: &Keys) -> &[S] {
        let Keys::States(list) = keys else { return &[] };
        (&**list as &dyn Any).downcast_ref::<Self>().expect(ONE_TYPE).as_slice()
    }

    #[inline]
    pub fn of_mut(list: &mut dyn List) -> &mut Self {
        (list as &mut dyn Any).downcast_mut().expect(ONE_TYPE)
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[S] {
        &self.items[..self.len]
    }

    pub fn as_mut_slice(&mut self) -> &mut [S] {
        &mut self.items[..self.len]
    }

    /// Adds a copy of a state.
    #[inline(always)]
    pub fn push_copy(&mut self, state: &S) {
        match self.items.get_mut(self.len) {
            Some(spare) => spare.clone_from(state),
            None => self.items.push(state.clone()),
        }
        self.len += 1;
    }

    /// Adds a state, and may leave another in its place.
    #[inline(always)]
    pub fn push(&mut self, state: &mut S) {
        match self.items.get_mut(self.len) {
            Some(spare) if needs_drop::<S>() => swap(spare, state),
            _ => return self.push_copy(state),
        }
        self.len += 1;
    }
}

impl Selection {
    /// Some states as they are.
    pub fn of<S: State>(items: Vec<S>) -> Self {
        let len = items.len();
        Self { keys: Keys::States(Box::new(States { items, len })), ids: (0..len as Id).collect() }
    }
}

impl<S: State> List for States<S> {
    fn len(&self) -> usize {
        self.len
    }

    fn empty(&self) -> Keys {
        Self::keys()
    }

    fn clear(&mut self) {
        self.len = 0;
    }

    fn discard(&mut self, count: usize) {
        self.items.drain(..count);
        self.len -= count;
    }

    fn reserve(&mut self, more: usize, memory: &Memory) -> Result<(), Limit> {
        let more = (self.len + more).saturating_sub(self.items.len());
        memory.reserve(&mut self.items, more)
    }

    fn size(&self) -> usize {
        self.items.capacity() * size_of::<S>()
    }

    fn hash(&self, first: usize, hashes: &mut [u64]) {
        hashes.iter_mut().zip(&self.items[first..]).for_each(|(hash, it)| *hash = hash_state(it));
    }

    fn are_equal(&self, one: usize, another: usize) -> bool {
        self.items[one] == self.items[another]
    }

    fn differences(&self, skipped: usize, places: &[Id], other: &Keys, first: usize) -> u64 {
        let (own, other) = (&self.items[skipped..], &Self::of(other)[first..][..places.len()]);
        flags(places, |at, &place| own[place as usize] != other[at])
    }

    fn extend(&mut self, other: &Keys, places: &[Id]) {
        let (other, spares) = (Self::of(other), &mut self.items[self.len..]);
        let (recycled, rest) = places.split_at(places.len().min(spares.len()));
        spares.iter_mut().zip(recycled).for_each(|(it, &at)| it.clone_from(&other[at as usize]));
        self.items.extend(rest.iter().map(|&at| other[at as usize].clone()));
        self.len += places.len();
    }
}
