use std::mem::{needs_drop, swap};

use crate::limits::Memory;
use crate::store::hash_state;
use crate::{Limit, State};

/// Overwrites `slot`, and may leave its old state in `state`, to be recycled.
#[inline(always)]
pub(super) fn put<S: State>(slot: &mut S, state: &mut S) {
    if needs_drop::<S>() { swap(slot, state) } else { *slot = state.clone() }
}

/// The states from a start to the current one, in hash chains. Backing up costs nothing: states
/// beyond `len` stay in their chains until they are overwritten, and are passed over.
pub(super) struct Path<S> {
    pub states: Vec<S>,
    pub len: usize,
    /// For each place that is in a chain: that chain, and its next link.
    links: Vec<(u32, u32)>,
    /// One more than the first place of each chain, or 0.
    chains: Vec<u32>,
}

impl<S: State> Path<S> {
    pub fn new() -> Self {
        Self { states: Vec::new(), len: 0, links: Vec::new(), chains: vec![0; 2048] }
    }

    /// Whether a state is among those that were [linked](Self::link).
    #[inline]
    pub fn holds(&self, state: &S) -> bool {
        self.chain_holds(self.chain(state), state)
    }

    #[inline(always)]
    pub fn push(&mut self, state: &mut S) {
        match self.states.get_mut(self.len) {
            Some(slot) => put(slot, state),
            None => self.states.push(state.clone()),
        }
        self.len += 1;
    }

    /// Enters the state that is about to be pushed in its chain, unless it is on the path already.
    /// All before it must have been linked.
    #[inline(always)]
    pub fn link(&mut self, state: &S) -> bool {
        let (chain, own_link) = (self.chain(state), self.len as u32 + 1);
        if self.chain_holds(chain, state) {
            return false;
        }
        match self.links.get(self.len) {
            Some(&(old_chain, next)) => {
                let mut link = &mut self.chains[old_chain as usize];
                while *link != own_link {
                    let place = *link as usize - 1;
                    link = &mut self.links[place].1;
                }
                *link = next;
            }
            None => self.links.push((0, 0)),
        }
        self.links[self.len] = (chain as u32, self.chains[chain]);
        self.chains[chain] = own_link;
        true
    }

    /// Keeps the chains short as the path grows.
    #[cold]
    pub fn make_room(&mut self, memory: &Memory) -> Result<(), Limit> {
        memory.reserve(&mut self.states, 1)?;
        if self.len * 8 > self.chains.len() {
            let len = self.chains.len() * 2;
            self.chains.clear();
            memory.cover(&mut self.chains, len, 0)?;
            self.links.clear();
            memory.reserve(&mut self.links, 2 * self.len)?;
            for at in 0..self.len {
                let chain = self.chain(&self.states[at]);
                self.links.push((chain as u32, self.chains[chain]));
                self.chains[chain] = at as u32 + 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn chain(&self, state: &S) -> usize {
        (hash_state(state) >> 32) as usize & (self.chains.len() - 1)
    }

    #[inline(always)]
    fn chain_holds(&self, chain: usize, state: &S) -> bool {
        let mut link = self.chains[chain] as usize;
        while link != 0 {
            if link <= self.len && self.states[link - 1] == *state {
                return true;
            }
            link = self.links[link - 1].1 as usize;
        }
        false
    }
}
