//! The loop that generates moves on the packed and hashed stores.

use super::view::neighbours;
use super::{Direction, View};
use crate::limits::Watch;
use crate::model::{Generator, Receiver};
use crate::store::{Batch, Id, Interner};
use crate::{Cost, Error, Problem};

/// Moves that are generated, and their slots prefetched, before any is looked up.
const GATHERED: usize = 128;

struct Gatherer<'a, P: Problem> {
    view: View<'a, P>,
    interner: &'a Interner<P::State>,
    batch: &'a mut Batch<P::State>,
    from: u32,
}

impl<P: Problem, M> Receiver<P::State, M> for Gatherer<'_, P> {
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut P::State) {
        self.view.canonicalize(next);
        self.batch.push(self.interner, self.view, (self.from, cost), next);
    }
}

/// One thread's means of generating moves.
pub(super) struct Worker<'p, P: Problem> {
    view: View<'p, P>,
    generator: Generator<'p, P>,
    scratch: Option<P::State>,
}

impl<'p, P: Problem> Worker<'p, P> {
    pub fn new(view: View<'p, P>) -> Self {
        Self { view, generator: Generator::new(view.problem), scratch: None }
    }

    /// Adds to `batch` the moves of the first few states of a slice that starts at `offset`, and
    /// looks them up. Returns how many states that was.
    #[inline(never)]
    pub fn gather(
        &mut self,
        interner: &Interner<P::State>,
        direction: Direction,
        (offset, from): (usize, &[Id]),
        batch: &mut Batch<P::State>,
        watch: &mut Watch<'_>,
    ) -> Result<usize, Error> {
        let first = batch.len();
        let mut gatherer = Gatherer { view: self.view, interner, batch, from: offset as u32 };
        for &id in from {
            let state = interner.state(self.view, id, &mut self.scratch);
            neighbours(&mut self.generator, direction, state, &mut gatherer);
            gatherer.from += 1;
            watch.tick()?;
            if gatherer.batch.len() >= first + GATHERED {
                break;
            }
        }
        self.generator.check()?;
        gatherer.batch.resolve(interner, first)?;
        Ok(gatherer.from as usize - offset)
    }
}
