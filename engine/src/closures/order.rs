//! The two orders in which a lazy search can give its states.

use std::hash::Hash;

use super::Zero;
use crate::store::{Id, NO_ID, OrderedQueue, Tree, hash_state};

/// The workings of a [`Reach`](super::Reach), for naming one in a signature:
/// `Reach<impl Order<State = S, Cost = C>>`. Only the engine implements it.
pub trait Order: Workings<<Self as Order>::State, <Self as Order>::Cost> {
    /// A state.
    type State: Clone;
    /// The cost of a path.
    type Cost;
}

/// No other crate can name it, which seals [`Order`].
pub trait Workings<S, C> {
    /// Gives states until one is `wanted`, and returns that.
    fn advance(&mut self, wanted: impl FnMut(&S) -> bool) -> Option<Id>;
    /// The id of a state that has been given.
    fn given(&self, state: &S) -> Option<Id>;
    fn state(&self, id: Id) -> &S;
    fn cost(&self, id: Id) -> C;
    fn path(&self, id: Id) -> Vec<S>;
}

/// From this many states on, the index outgrows the cache, and look-ups are prefetched in batches.
const BATCHED: usize = 1 << 14;
/// The successors in a batch.
const BATCH: usize = 128;

/// Breadth first. States are numbered in the order in which they are given, so the tree is the
/// queue too.
pub(super) struct BySteps<S, F, I: IntoIterator> {
    /// With each state, its depth.
    tree: Tree<S, u32>,
    successors: F,
    given: Id,
    expanded: Id,
    /// The successors of the last state expanded that have not been taken, of which there may be no end.
    rest: Option<I::IntoIter>,
    /// Recycled: successors with their hashes and parents, while their buckets are fetched.
    batch: Vec<(S, u64, Id)>,
}

impl<S: Eq + Hash + Clone, F: FnMut(&S) -> I, I: IntoIterator<Item = S>> BySteps<S, F, I> {
    pub fn new(starts: impl IntoIterator<Item = S>, successors: F) -> Self {
        let mut tree = Tree::new();
        starts.into_iter().for_each(|start| _ = tree.add(hash_state(&start), start, NO_ID, 0));
        Self { tree, successors, given: 0, expanded: 0, rest: None, batch: Vec::new() }
    }

    /// The next state to take successors of, and those.
    #[inline(always)]
    fn next_moves(&mut self) -> Option<(Id, I::IntoIter)> {
        if let Some(rest) = self.rest.take() {
            return Some((self.expanded - 1, rest));
        }
        let parent = Some(self.expanded).filter(|&parent| parent < self.given)?;
        self.expanded += 1;
        Some((parent, (self.successors)(&self.tree[parent].state).into_iter()))
    }

    /// Adds successors of the last state expanded, up to the first new one that is `wanted`.
    #[inline(always)]
    fn add_until(
        &mut self,
        mut moves: I::IntoIter,
        wanted: &mut impl FnMut(&S) -> bool,
    ) -> Option<Id> {
        let (tree, parent) = (&mut self.tree, self.expanded - 1);
        let depth = tree[parent].label + 1;
        let found = moves.find_map(|next| {
            tree.add(hash_state(&next), next, parent, depth)
                .ok()
                .filter(|&id| wanted(&tree[id].state))
        })?;
        self.rest = Some(moves);
        Some(found)
    }

    /// Adds the next successors of one depth, and tells whether there were any states to expand.
    #[inline(never)]
    fn add_batch(&mut self) -> bool {
        let mut depth = None;
        while let Some((parent, mut moves)) = self.next_moves() {
            let own = *depth.insert(self.tree[parent].label);
            for next in moves.by_ref().take(BATCH - self.batch.len()) {
                let hash = hash_state(&next);
                self.tree.prefetch(hash);
                self.batch.push((next, hash, parent));
            }
            if self.batch.len() == BATCH {
                self.rest = Some(moves);
            }
            if self.rest.is_some()
                || self.expanded == self.given
                || self.tree[self.expanded].label != own
            {
                break;
            }
        }
        let Some(depth) = depth else { return false };
        for (next, hash, parent) in self.batch.drain(..) {
            _ = self.tree.add(hash, next, parent, depth + 1);
        }
        true
    }
}

impl<S: Eq + Hash + Clone, F: FnMut(&S) -> I, I: IntoIterator<Item = S>> Order
    for BySteps<S, F, I>
{
    type State = S;
    type Cost = usize;
}

impl<S, F, I> Workings<S, usize> for BySteps<S, F, I>
where
    S: Eq + Hash + Clone,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
{
    #[inline]
    fn advance(&mut self, mut wanted: impl FnMut(&S) -> bool) -> Option<Id> {
        loop {
            while (self.given as usize) < self.tree.len() {
                self.given += 1;
                if wanted(&self.tree[self.given - 1].state) {
                    return Some(self.given - 1);
                }
            }
            if self.tree.len() >= BATCHED {
                self.add_batch().then_some(())?;
                continue;
            }
            let found = match self.rest.take() {
                Some(rest) => self.add_until(rest, &mut wanted),
                None if self.expanded == self.given => return None,
                None => {
                    let moves = (self.successors)(&self.tree[self.expanded].state).into_iter();
                    self.expanded += 1;
                    // A loop that cannot be broken off is unrolled, and a fifth faster.
                    if moves.size_hint().1.is_some_and(|most| most <= BATCH) {
                        let (parent, tree) = (self.expanded - 1, &mut self.tree);
                        let depth = tree[parent].label + 1;
                        for next in moves {
                            _ = tree.add(hash_state(&next), next, parent, depth);
                        }
                        continue;
                    }
                    self.add_until(moves, &mut wanted)
                }
            };
            self.given = self.tree.len() as Id;
            if found.is_some() {
                return found;
            }
        }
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
}

impl<S, C, F, I, H> Workings<S, C> for ByCost<S, C, F, H>
where
    S: Eq + Hash + Clone,
    C: Zero + Ord + Copy,
    F: FnMut(&S) -> I,
    I: IntoIterator<Item = (S, C)>,
    H: FnMut(&S) -> C,
{
    #[inline]
    fn advance(&mut self, mut wanted: impl FnMut(&S) -> bool) -> Option<Id> {
        loop {
            if let Some(parent) = self.unexpanded.take() {
                let so_far = self.cost(parent);
                for (next, step) in (self.successors)(&self.tree[parent].state) {
                    if let Some(cost) = add(so_far, step) {
                        self.offer(next, parent, cost);
                    }
                }
            }
            let id = self.queue.pop()?;
            if !std::mem::replace(&mut self.tree[id].label.is_closed, true) {
                self.unexpanded = Some(id);
                if wanted(&self.tree[id].state) {
                    return Some(id);
                }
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
