use std::hash::Hash;
use std::ops::{Index, IndexMut};

use super::{GrowingIndex, Id, NO_ID, hash_state};

/// The states that a search without a store has met, numbered in order of arrival, each linked to the one
/// that it is best reached from.
pub(crate) struct Tree<S, L> {
    nodes: Vec<Node<S, L>>,
    index: GrowingIndex,
}

pub(crate) struct Node<S, L> {
    pub state: S,
    /// [`NO_ID`] at a start.
    pub parent: Id,
    /// What the search knows about the state.
    pub label: L,
}

impl<S: Eq + Hash + Clone, L> Tree<S, L> {
    pub fn new() -> Self {
        let index = GrowingIndex::new();
        Self { nodes: Vec::with_capacity(index.capacity()), index }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// About the bytes that it has allocated.
    pub fn size(&self) -> usize {
        self.nodes.capacity() * (size_of::<Node<S, L>>() + 2 * size_of::<Id>())
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    pub fn find(&self, state: &S) -> Option<Id> {
        self.index.find(hash_state(state), |id| self[id].state == *state)
    }

    /// Adds a state and returns its id, or fails with the id that it has already.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, state: S, parent: Id, label: L) -> Result<Id, Id> {
        let (nodes, new) = (&self.nodes, self.nodes.len() as Id);
        if let Some(known) =
            self.index.find_or_add(hash, new, |id| nodes[id as usize].state == state)
        {
            return Err(known);
        }
        self.nodes.push(Node { state, parent, label });
        if self.nodes.len() == self.index.capacity() {
            self.grow();
        }
        Ok(new)
    }

    /// The states from a start to this one.
    pub fn path(&self, id: Id) -> Vec<S> {
        let parent = |&id: &Id| Some(self[id].parent).filter(|&parent| parent != NO_ID);
        let ids = || std::iter::successors(Some(id), parent);
        let mut path = Vec::with_capacity(ids().count());
        path.extend(ids().map(|id| self[id].state.clone()));
        path.reverse();
        path
    }

    #[cold]
    fn grow(&mut self) {
        let nodes = &self.nodes;
        self.index.grow(&|first, hashes| {
            for (hash, node) in hashes.iter_mut().zip(&nodes[first..]) {
                *hash = hash_state(&node.state);
            }
        });
        self.nodes.reserve_exact(self.index.capacity() - self.nodes.len());
    }
}

impl<S, L> Index<Id> for Tree<S, L> {
    type Output = Node<S, L>;

    #[inline(always)]
    fn index(&self, id: Id) -> &Node<S, L> {
        &self.nodes[id as usize]
    }
}

impl<S, L> IndexMut<Id> for Tree<S, L> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id) -> &mut Node<S, L> {
        &mut self.nodes[id as usize]
    }
}
