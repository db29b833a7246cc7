use foldhash::HashMap;

use crate::State;

/// States numbered in order of arrival. It asks nothing of a problem but `Hash` and `Eq`, so it can
/// serve to test the rest.
pub(super) struct Sample<S> {
    pub states: Vec<S>,
    numbers: HashMap<S, usize>,
}

impl<S: State> Sample<S> {
    pub fn new() -> Self {
        Self { states: Vec::new(), numbers: HashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn find(&self, state: &S) -> Option<usize> {
        self.numbers.get(state).copied()
    }

    pub fn add(&mut self, state: S) -> usize {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }
}
