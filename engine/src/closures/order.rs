//! The two orders in which a lazy search can give its states.

use std::hash::Hash;

use super::Zero;
use crate::solvers::OrderedQueue;
use crate::store::{Id, NO_ID, Tree, hash_state};

mod sealed {
    pub trait Sealed {}
}

/// The workings of a [`Reach`](super::Reach), for naming one in a signature:
/// `Reach<impl Order<State = S, Cost = C>>`. Only the engine implements it.
pub trait Order: sealed::Sealed {
    /// A state.
    type State: Clone;
    /// The cost of a path.
    type Cost;

    /// The next state to give.
    #[doc(hidden)]
    fn advance(&mut self) -> Option<Id>;
    /// The id of a state that has been given.
    #[doc(hidden)]
    fn given(&self, state: &Self::State) -> Option<Id>;
    #[doc(hidden)]
    fn state(&self, id: Id) -> &Self::State;
    #[doc(hidden)]
    fn cost(&self, id: Id) -> Self::Cost;
    #[doc(hidden)]
    fn path(&self, id: Id) -> Vec<Self::State>;
}

/// From this many states on, the index outgrows the cache, and look-ups are prefetched in batches.
const BATCHED: usize = 1 << 14;
/// About the successors in a batch.
const BATCH: usize = 128;

/// Breadth first. States are numbered in the order in which they are given, so the tree is the
/// queue too.
pub(super) struct BySteps<S, F> {
    /// With each state, its depth.
    tree: Tree<S, u32>,
    successors: F,
    given: Id,
    expanded: Id,
    /// Recycled: successors with their hashes and parents, while their buckets are fetched.
    batch: Vec<(S, u64, Id)>,
}

impl<S: Eq + Hash + Clone, F: FnMut(&S) -> I, I: IntoIterator<Item = S>> BySteps<S, F> {
    pub fn new(starts: impl IntoIterator<Item = S>, successors: F) -> Self {
        let mut tree = Tree::new();
        starts.into_iter().for_each(|start| _ = tree.add(hash_state(&start), start, NO_ID, 0));
        Self { tree, successors, given: 0, expanded: 0, batch: Vec::new() }
    }

    #[inline]
    fn expand_one(&mut self) {
        let (parent, node) = (self.expanded, &self.tree[self.expanded]);
        let depth = node.label + 1;
        self.expanded += 1;
        for next in (self.successors)(&node.state) {
            _ = self.tree.add(hash_state(&next), next, parent, depth);
        }
    }

    #[inline(never)]
    fn expand_batch(&mut self) {
        let Self { tree, batch, .. } = self;
        let depth = tree[self.expanded].label;
        while batch.len() < BATCH && self.expanded < self.given {
            let (parent, node) = (self.expanded, &tree[self.expanded]);
            if node.label != depth {
                break;
            }
            self.expanded += 1;
            for next in (self.successors)(&node.state) {
                let hash = hash_state(&next);
                tree.prefetch(hash);
                batch.push((next, hash, parent));
            }
        }
        for (next, hash, parent) in batch.drain(..) {
            _ = tree.add(hash, next, parent, depth + 1);
        }
    }
}

impl<S, F> sealed::Sealed for BySteps<S, F> {}

impl<S: Eq + Hash + Clone, F: FnMut(&S) -> I, I: IntoIterator<Item = S>> Order for BySteps<S, F> {
    type State = S;
    type Cost = usize;

    #[inline]
    fn advance(&mut self) -> Option<Id> {
        while self.given as usize == self.tree.len() {
            match self.tree.len() {
                _ if self.expanded == self.given => return None,
                ..BATCHED => self.expand_one(),
                _ => self.expand_batch(),
            }
        }
        self.given += 1;
        Some(self.given - 1)
    }

    fn given(&self, state: &S) -> Option<Id> {
        self.tree.find(state).filter(|&id| id < self.given)
    }

    #[inline]
    fn state(&self, id: Id) -> &S {
        &self.tree[id].state
    }

    #[inline]
    fn cost(&self, id: Id) -> usize {
        self.tree[id].label as usize
    }

    fn path(&self, id: Id) -> Vec<S> {
        self.tree.path(id)
    }
}

/// In order of cost and estimate: A*, or Dijkstra's algorithm if the estimate is zero.
pub(super) struct ByCost<S, C, F, H> {
    tree: Tree<S, Best<C>>,
    queue: OrderedQueue<C>,
    successors: F,
    heuristic: H,
    /// The state that was given last, whose successors are not needed until the next is asked for.
    unexpanded: Option<Id>,
}

/// The cheapest path known to a state.
struct Best<C> {
    cost: C,
    /// Whether the state was given at this cost. A cheaper path opens it again.
    is_closed: bool,
}

impl<S, C, F, I, H> ByCost<S, C, F, H>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    H: FnMut(&S) -> C,
{
    pub fn new(starts: impl IntoIterator<Item = S>, successors: F, heuristic: H) -> Self {
        let (tree, queue) = (Tree::new(), OrderedQueue::with_capacity(32));
        let mut search = Self { tree, queue, successors, heuristic, unexpanded: None };
        starts.into_iter().for_each(|start| search.offer(start, NO_ID, C::zero()));
        search
    }

    #[inline(always)]
    fn offer(&mut self, state: S, parent: Id, cost: C) {
        let best = || Best { cost, is_closed: false };
        let id = match self.tree.add(hash_state(&state), state, parent, best()) {
            Ok(new) => new,
            Err(known) if self.tree[known].label.cost <= cost => return,
            Err(known) => {
                (self.tree[known].parent, self.tree[known].label) = (parent, best());
                known
            }
        };
        if let Some(key) = add(cost, (self.heuristic)(&self.tree[id].state)) {
            self.queue.push(key, id);
        }
    }
}

/// The sum, unless it wraps round.
#[inline(always)]
fn add<C: Zero + Ord + Copy>(so_far: C, more: C) -> Option<C> {
    Some(so_far + more).filter(|&sum| sum >= so_far || more < C::zero())
}

impl<S, C, F, H> sealed::Sealed for ByCost<S, C, F, H> {}

impl<S, C, F, I, H> Order for ByCost<S, C, F, H>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    H: FnMut(&S) -> C,
{
    type State = S;
    type Cost = C;

    #[inline]
    fn advance(&mut self) -> Option<Id> {
        if let Some(parent) = self.unexpanded.take() {
            let so_far = self.cost(parent);
            for (next, step) in (self.successors)(&self.tree[parent].state) {
                if let Some(cost) = add(so_far, step) {
                    self.offer(next, parent, cost);
                }
            }
        }
        loop {
            let id = self.queue.pop()?;
            if !std::mem::replace(&mut self.tree[id].label.is_closed, true) {
                self.unexpanded = Some(id);
                return Some(id);
            }
        }
    }

    fn given(&self, state: &S) -> Option<Id> {
        self.tree.find(state).filter(|&id| self.tree[id].label.is_closed)
    }

    #[inline]
    fn state(&self, id: Id) -> &S {
        &self.tree[id].state
    }

    #[inline]
    fn cost(&self, id: Id) -> C {
        self.tree[id].label.cost
    }

    fn path(&self, id: Id) -> Vec<S> {
        self.tree.path(id)
    }
}
