use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{Id, NO_ID};

/// The most keys that have a bucket at one time.
const BUCKETS: usize = 64;
/// The buckets that may be opened before any two keys have proved equal.
const ON_TRUST: usize = 16;

/// A priority queue for keys of which nothing is known but their order.
///
/// Most searches have many states on each of a few keys. So a few keys have a bucket each, which
/// takes and gives an id in constant time, and only the rest go to a heap. Where keys seldom tie, as
/// with floats, buckets would be pure cost: each tie that comes out earns the opening of one.
/// A bucket gives its newest id first, which takes A* straight along a plateau.
#[derive(Debug)]
pub(crate) struct OrderedQueue<K> {
    /// Each key with the first of its links, the least key last.
    buckets: Vec<(K, Id)>,
    /// The lists of all buckets, and that of the links that are free.
    links: Vec<Chained>,
    free: Id,
    heap: BinaryHeap<HeapEntry<K>>,
    last: Option<K>,
    may_open: usize,
}

#[derive(Clone, Copy, Debug)]
struct Chained {
    id: Id,
    next: Id,
}

/// Ordered by its key alone, in reverse, for a heap that gives its greatest entry first.
#[derive(Debug)]
struct HeapEntry<K> {
    key: K,
    id: Id,
}

impl<K: Ord> Ord for HeapEntry<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl<K: Ord> PartialOrd for HeapEntry<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap's only comparison. For floats it is one test, where `cmp` is several.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        other.key <= self.key
    }
}

impl<K: Ord> PartialEq for HeapEntry<K> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<K: Ord> Eq for HeapEntry<K> {}

impl<K: Ord + Copy> OrderedQueue<K> {
    pub fn with_capacity(ids: usize) -> Self {
        Self {
            buckets: Vec::with_capacity(ids.min(ON_TRUST)),
            links: Vec::with_capacity(ids),
            free: NO_ID,
            heap: BinaryHeap::new(),
            last: None,
            may_open: ON_TRUST,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, key: K, id: Id) {
        let at = self.buckets.partition_point(|&(other, _)| other > key);
        match self.buckets.get(at) {
            Some(&(other, next)) if other == key => self.buckets[at].1 = self.link(id, next),
            _ => self.push_new_key(at, key, id),
        }
    }

    /// The key of the id that was taken last.
    pub fn last(&self) -> Option<K> {
        self.last
    }

    /// An id of the least key.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Id> {
        let is_least = |key: K| self.heap.peek().is_none_or(|top| key <= top.key);
        let (key, id) = match self.buckets.last_mut() {
            Some((key, first)) if is_least(*key) => {
                let (key, link) = (*key, self.links[*first as usize]);
                self.links[*first as usize].next = std::mem::replace(&mut self.free, *first);
                *first = link.next;
                if link.next == NO_ID {
                    self.buckets.pop();
                }
                (key, link.id)
            }
            _ => self.heap.pop().map(|HeapEntry { key, id }| (key, id))?,
        };
        self.may_open += usize::from(self.last.replace(key) == Some(key));
        Some(id)
    }

    #[inline]
    fn push_new_key(&mut self, at: usize, key: K, id: Id) {
        // The key that is coming out always gets a bucket, for the sake of the order within it.
        if (self.may_open > 0 && self.buckets.len() < BUCKETS) || self.last == Some(key) {
            self.may_open = self.may_open.saturating_sub(1);
            let first = self.link(id, NO_ID);
            self.buckets.insert(at, (key, first));
        } else {
            self.heap.push(HeapEntry { key, id });
        }
    }

    #[inline(always)]
    fn link(&mut self, id: Id, next: Id) -> Id {
        match self.links.get_mut(self.free as usize) {
            Some(link) => {
                let after = std::mem::replace(link, Chained { id, next }).next;
                std::mem::replace(&mut self.free, after)
            }
            None => {
                self.links.push(Chained { id, next });
                self.links.len() as Id - 1
            }
        }
    }
}
