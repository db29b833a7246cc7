use foldhash::HashMap;

use crate::limits::Meter;
use crate::{Limit, State};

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

    /// Counts a unit of work, and grows ahead of need so that the memory limit has its say.
    pub fn tick(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let more = self.len() / 8;
        if more > 1024 && self.numbers.capacity() - self.len() < more {
            meter
                .memory
                .budget
                .afford(self.numbers.capacity() as u64 * 3 * size_of::<(S, usize)>() as u64)?;
            self.numbers.try_reserve(more).map_err(|_| Limit::Memory)?;
        }
        meter.memory.reserve(&mut self.states, more)?;
        meter.stats.stored = self.len() as u64;
        meter.tick()
    }

    pub fn add(&mut self, state: S) -> usize {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }
}
