//! What only some solvers ask of a space: worths, resources, sketches, and forgetting.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::{Space, Stored};
use crate::limits::Meter;
use crate::model::can_exist;
use crate::store::Id;
use crate::{Dominance, Error, Gain, Limit, Problem, Scoring, State, Store};

/// The bits that a state hashes, folded to a fixed size. Like states have like sketches.
pub(crate) type Sketch = [u64; 4];

/// A [`Space`], and more about its states.
pub(crate) trait Inspect {
    fn space(&mut self) -> &mut dyn Space;

    /// The worth of a goal, or 0 without scores.
    fn worth(&mut self, goal: Id) -> Gain;

    /// Gives a state's resources, and the number of the class of states that differ only in those.
    /// Classes count up from 0.
    fn split(
        &mut self,
        id: Id,
        amounts: &mut Vec<i64>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Limit>;

    fn sketch(&mut self, id: Id) -> Sketch;

    /// Empties the store but for some states, and returns their new ids. After an error it is as it
    /// was.
    fn keep_only(&mut self, ids: &[Id], meter: &mut Meter<'_>) -> Result<Vec<Id>, Error>;
}

/// The only [`Inspect`].
pub(crate) struct Inspector<'a, 'p, P: Problem> {
    space: &'a mut Stored<'p, P>,
    store: Store,
    classes: Classes<P::State>,
}

impl<'a, 'p, P: Problem> Inspector<'a, 'p, P> {
    /// `store` is the kind that the space is on.
    pub fn new(space: &'a mut Stored<'p, P>, store: Store) -> Self {
        Self { space, store, classes: Classes { numbers: HashMap::default(), scratch: None } }
    }
}

impl<P: Problem> Inspect for Inspector<'_, '_, P> {
    fn space(&mut self) -> &mut dyn Space {
        self.space
    }

    fn worth(&mut self, goal: Id) -> Gain {
        let scoring = self.space.view.problem.as_scoring();
        scoring.map_or(0, |scoring| scoring.worth(self.space.state(goal)))
    }

    fn split(
        &mut self,
        id: Id,
        amounts: &mut Vec<i64>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Limit> {
        let dominance = self.space.view.problem.as_dominance();
        self.classes.split(dominance, self.space.state(id), amounts, meter)
    }

    fn sketch(&mut self, id: Id) -> Sketch {
        let mut sketcher = Sketcher::default();
        if self.space.view.problem.as_game().is_some() {
            self.space.state(id).hash(&mut sketcher);
        }
        sketcher.sketch
    }

    fn keep_only(&mut self, ids: &[Id], meter: &mut Meter<'_>) -> Result<Vec<Id>, Error> {
        let (mut fresh, mut kept) = (Stored::new(self.space.view, self.store), Vec::new());
        meter.reserve(&mut kept, ids.len())?;
        for &id in ids {
            meter.tick()?;
            kept.push(fresh.insert(self.space.state(id).clone(), meter)?);
        }
        fresh.watcher = self.space.watcher;
        *self.space = fresh;
        Ok(kept)
    }
}

/// States without their resources, numbered.
struct Classes<S> {
    numbers: HashMap<S, usize>,
    scratch: Option<S>,
}

impl<S: State> Classes<S> {
    #[inline]
    fn split<D: Dominance<S>>(
        &mut self,
        dominance: Option<D>,
        state: &S,
        amounts: &mut Vec<i64>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Limit> {
        if const { !can_exist::<D>() } {
            return Ok(0);
        }
        let Some(dominance) = dominance else { return Ok(0) };
        let rest = self.scratch.get_or_insert_with(|| state.clone());
        rest.clone_from(state);
        amounts.resize(dominance.resources(), 0);
        dominance.split(rest, amounts);
        if let Some(&number) = self.numbers.get(rest) {
            return Ok(number);
        }
        let number = self.numbers.len();
        if number == self.numbers.capacity() {
            let bytes = number * size_of::<(S, usize)>();
            meter.take(2 * bytes)?;
            self.numbers.try_reserve(1).map_err(|_| Limit::Memory)?;
            meter.release(bytes);
        }
        self.numbers.insert(rest.clone(), number);
        Ok(number)
    }
}

#[derive(Default)]
struct Sketcher {
    sketch: Sketch,
    /// The bytes written.
    len: usize,
}

impl Hasher for Sketcher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.sketch[self.len / 8 % 4] ^= u64::from(byte) << (self.len % 8 * 8);
            self.len += 1;
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let at = self.len.div_ceil(8);
        self.sketch[at % 4] ^= word;
        self.len = 8 * (at + 1);
    }

    fn finish(&self) -> u64 {
        self.sketch[0]
    }
}
