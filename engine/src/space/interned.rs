//! The loops that generate moves on the packed and hashed stores.

use super::view::neighbours;
use super::{Direction, Edge, View};
use crate::limits::{Budget, Meter, Pacer};
use crate::model::{Generator, Receiver};
use crate::store::{Batch, Id, Interner, NO_ID};
use crate::{Cost, Error, Limit, Problem, State};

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

    /// Adds to `batch` the moves of the first few states of a slice that starts at `offset`.
    /// Returns how many states that was.
    #[inline(never)]
    pub fn gather(
        &mut self,
        interner: &Interner<P::State>,
        direction: Direction,
        (offset, from): (usize, &[Id]),
        batch: &mut Batch<P::State>,
        tick: &mut dyn FnMut() -> Result<(), Limit>,
    ) -> Result<usize, Error> {
        let enough = batch.moves.len() + GATHERED;
        let mut gatherer = Gatherer { view: self.view, interner, batch, from: offset as u32 };
        for &id in from {
            let state = interner.state(self.view, id, &mut self.scratch);
            neighbours(&mut self.generator, direction, state, &mut gatherer);
            gatherer.from += 1;
            tick()?;
            if gatherer.batch.moves.len() >= enough {
                break;
            }
        }
        self.generator.check()?;
        gatherer.batch.check()?;
        Ok(gatherer.from as usize - offset)
    }

    /// Replaces `batch` with the moves of a whole slice, looked up but not stored. Returns how many
    /// were generated.
    pub fn sift(
        &mut self,
        interner: &Interner<P::State>,
        direction: Direction,
        (offset, from): (usize, &[Id]),
        only_new: bool,
        batch: &mut Batch<P::State>,
        budget: &Budget,
    ) -> Result<u64, Error> {
        let (mut pacer, mut done, mut generated) = (Pacer::new(), 0, 0);
        batch.moves.clear();
        while done < from.len() {
            let (start, rest) = (batch.moves.len(), (offset + done, &from[done..]));
            done += self.gather(interner, direction, rest, batch, &mut || pacer.tick(budget))?;
            generated += (batch.moves.len() - start) as u64;
            batch.resolve(interner, start, only_new);
        }
        Ok(generated)
    }
}

/// Stores a batch's states in order, and tells `visit` each move, with its state if that is new.
#[inline(always)]
pub(super) fn commit<S: State>(
    interner: &mut Interner<S>,
    batch: &Batch<S>,
    meter: &mut Meter<'_>,
    mut visit: impl FnMut(Edge, Option<&S>, &mut Meter<'_>) -> Result<(), Limit>,
) -> Result<(), Limit> {
    const AHEAD: usize = 24;
    // A long batch comes from another thread, whose prefetches are of no use here.
    let is_cold = batch.moves.len() > 4 * GATHERED;
    for (at, &(edge, _)) in batch.moves.iter().enumerate() {
        if is_cold {
            meter.tick()?;
            if let Some(&(Edge { to: NO_ID, .. }, hash)) = batch.moves.get(at + AHEAD) {
                interner.prefetch(hash);
            }
        }
        let (to, is_new) = match edge.to {
            NO_ID => interner.intern(batch, at, meter)?,
            known => (known, false),
        };
        visit(Edge { to, ..edge }, is_new.then(|| &batch.states[at]), meter)?;
    }
    Ok(())
}
