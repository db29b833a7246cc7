//! The packed and hashed stores: states in a list, in order of arrival, and an index of them.

use std::ops::Range;

use super::index::{BucketsMut, Group, Groups, Index, NO_VACANCY};
use super::{Batch, GROUP, Id, Keys, NO_ID};
use crate::Limit;
use crate::limits::{Memory, Watch};

/// Gives each distinct state the next id.
#[derive(Debug)]
pub(crate) struct Interner {
    keys: Keys,
    index: Index,
    /// The id of the first state in the keys.
    kept: Id,
    /// The id of the first state in the index.
    indexed: Id,
    /// The id at which the index is full.
    full: Id,
    /// The states below this id will not be met again.
    retired: Id,
    /// Whether those will not be asked for either.
    discards: bool,
    /// Whether it is one of many, which must not be as free with spare room as one alone.
    is_shard: bool,
}

/// What became of a group of states that were interned.
pub(crate) struct Interned<'a> {
    /// The place of the first in its list.
    pub first: usize,
    pub ids: &'a [Id],
    /// The places of those that were new.
    pub new: &'a [Id],
}

/// An interner opened for a loop that adds states one by one.
pub(crate) struct Tail<'a> {
    pub keys: &'a mut Keys,
    pub index: BucketsMut<'a>,
    /// The place in the keys of the state that the index numbers 0.
    pub skipped: usize,
    /// How many more states it takes.
    pub room: usize,
}

impl Interner {
    /// `keys` is an empty list.
    pub fn new(keys: Keys, uses_hashbrown: bool) -> Self {
        let (index, kept, indexed, full, retired) = (Index::new(uses_hashbrown), 0, 0, 0, 0);
        Self { keys, index, kept, indexed, full, retired, discards: false, is_shard: false }
    }

    /// An empty one of the same kind.
    pub fn empty(&self) -> Self {
        Self::new(self.keys.empty(), matches!(self.index, Index::Hashbrown(_)))
    }

    /// An empty one of the same kind, to be one of many.
    pub fn shard(&self) -> Self {
        Self { is_shard: true, ..self.empty() }
    }

    /// The next id.
    #[inline]
    pub fn len(&self) -> Id {
        self.kept + self.keys.len() as Id
    }

    /// The states that it keeps. Unless some are [discarded](Self::retire), an id is a place here.
    #[inline]
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// The number of states in the index.
    fn indexed(&self) -> usize {
        (self.len() - self.indexed) as usize
    }

    /// Gives `visit` the states of some ids.
    pub fn read<E>(
        &self,
        ids: Range<Id>,
        visit: impl FnMut(Batch<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.keys.batches(ids.start - self.kept..ids.end - self.kept, visit)
    }

    /// Lets the index forget the states below `id` when it is next full, and with `discard` the
    /// keys too.
    pub fn retire(&mut self, id: Id, discard: bool) {
        (self.retired, self.discards) = (id, discard);
    }

    /// Forgets every state, but keeps room for as many.
    #[cfg(feature = "files")]
    pub fn clear(&mut self, watch: &mut Watch<'_>) -> Result<(), Limit> {
        let len = self.keys.len();
        self.keys.clear();
        (self.kept, self.indexed, self.retired) = (0, 0, 0);
        self.rebuild(len + len / 4, watch)
    }

    /// About the bytes that it has allocated.
    #[cfg(feature = "files")]
    pub fn size(&self) -> usize {
        self.keys.list().map_or(0, super::List::size) + (self.full - self.indexed) as usize * 7
    }

    /// Frees the index. The states can still be read.
    pub fn close(&mut self, memory: &Memory) {
        self.index.free(memory);
    }

    pub fn free(&mut self, memory: &Memory) {
        self.close(memory);
        self.keys.free(memory);
    }

    /// The id of a state in another list, if it has one.
    pub fn find(&self, keys: &Keys, at: usize) -> Option<Id> {
        let (own, mut hash) = (self.keys.list()?, [0]);
        keys.list()?.hash(at, &mut hash);
        let matches = |number| own.differences(self.skipped(), &[number], keys, at) == 0;
        self.index.find(hash[0], matches).map(|number| self.indexed + number)
    }

    /// Gives ids, in order, to some states in another list, and reports on each group of them.
    pub fn intern(
        &mut self,
        keys: &Keys,
        places: Range<usize>,
        watch: &mut Watch<'_>,
        report: &mut dyn FnMut(Interned<'_>) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let Some(list) = keys.list() else { return Ok(()) };
        let (mut groups, mut ids, mut new) = (Groups::new(places), [0; GROUP], [0; GROUP]);
        while let Some(group) = groups.next(&|first, hashes| list.hash(first, hashes)) {
            let (first, len) = (group.first, group.hashes.len());
            watch.tick()?;
            self.reserve(len, watch)?;
            let added = self.add(keys, &group, &mut ids, &mut new);
            report(Interned { first, ids: &ids[..len], new: &new[..added] })?;
        }
        Ok(())
    }

    /// Opens it for adding at least `more` states, unless its index is hashbrown's.
    pub fn tail(&mut self, more: usize, watch: &mut Watch<'_>) -> Result<Option<Tail<'_>>, Limit> {
        self.reserve(more, watch)?;
        let (skipped, room) = (self.skipped(), (self.full - self.len()) as usize);
        // The last place is for trying a state that may turn out to be known.
        self.keys.reserve(room + 1, watch.memory)?;
        let Index::Own(buckets) = &mut self.index else { return Ok(None) };
        Ok(Some(Tail { keys: &mut self.keys, index: buckets.table(), skipped, room }))
    }

    /// Interns one group, for which there is room. Most known states are recognised by the first
    /// candidate in their bucket, without a branch; the rest are searched for, or added, in order.
    #[inline(always)]
    fn add(
        &mut self,
        keys: &Keys,
        group: &Group<'_>,
        numbers: &mut [Id; GROUP],
        new: &mut [Id; GROUP],
    ) -> usize {
        let (skipped, known) = (self.skipped(), self.indexed() as u32);
        let (Some(own), Some(list)) = (self.keys.list_mut(), keys.list()) else { return 0 };
        let (mut vacancies, mut added) = ([NO_VACANCY; GROUP], 0);
        self.index.glance(group, numbers, &mut vacancies);
        let (first, hashes, mut index) = (group.first, group.hashes, self.index.adder());
        let mut pending = match known {
            0 => u64::MAX >> (64 - hashes.len()),
            _ => own.differences(skipped, &numbers[..hashes.len()], keys, first),
        };
        while pending != 0 {
            let (at, number) = (pending.trailing_zeros() as usize, known + added as u32);
            pending &= pending - 1;
            let found = match index.fill(vacancies[at], hashes[at], number) {
                true => None,
                false => {
                    index.find_or_add(hashes[at], number, |other| match other.checked_sub(known) {
                        Some(recent) => list.are_equal(new[recent as usize] as usize, first + at),
                        None => {
                            other != numbers[at]
                                && own.differences(skipped, &[other], keys, first + at) == 0
                        }
                    })
                }
            };
            numbers[at] = found.unwrap_or(number);
            if found.is_none() {
                new[added] = (first + at) as Id;
                added += 1;
            }
        }
        own.extend(keys, &new[..added]);
        numbers[..hashes.len()].iter_mut().for_each(|number| *number += self.indexed);
        added
    }

    /// The place in the keys of the first state in the index.
    #[inline(always)]
    fn skipped(&self) -> usize {
        (self.indexed - self.kept) as usize
    }

    #[inline]
    fn reserve(&mut self, more: usize, watch: &mut Watch<'_>) -> Result<(), Limit> {
        if ((self.full - self.len()) as usize) < more {
            self.rebuild(more, watch)?;
        }
        self.keys.reserve(more, watch.memory)
    }

    #[cold]
    fn rebuild(&mut self, more: usize, watch: &mut Watch<'_>) -> Result<(), Limit> {
        let (first, live) = (self.retired, (self.len() - self.retired) as usize);
        if let (Some(list), true) = (self.keys.list_mut(), self.discards) {
            list.discard((first - self.kept) as usize);
            self.kept = first;
        }
        let wanted = match live {
            // Spare room fills up with states that are waiting to be discarded.
            0x8000.. if self.discards => live + live / 3,
            // While a table fits the cache, spare room is cheap and makes rebuilding rare.
            ..0x4_0000 if !self.is_shard => live * 4,
            _ => live * 2,
        };
        if u64::from(self.len()) + more as u64 >= u64::from(NO_ID) {
            return Err(Limit::States);
        }
        let capacity = self.index.reset(wanted.max(live + more), watch.memory)?;
        self.indexed = first;
        let (skipped, mut groups) = (self.skipped(), Groups::new(0..live));
        let hash = |first, hashes: &mut [u64]| {
            self.keys.list().into_iter().for_each(|it| it.hash(skipped + first, hashes))
        };
        while let Some(group) = groups.next(&hash) {
            watch.tick()?;
            self.index.add(&group, group.first as Id);
        }
        self.full = (u64::from(first) + capacity as u64).min(NO_ID.into()) as Id;
        Ok(())
    }
}
