//! The loops that generate moves on the dense store.

use super::view::neighbours;
use super::{Direction, Edge, Layer, StrayRank, View};
use crate::limits::Meter;
use crate::model::{Generator, Receiver};
use crate::store::{Id, Marks};
use crate::{Cost, Dense, Error, Limit, Problem};

/// A dense problem, and the bound that its store was made for.
pub(super) struct Ranked<'p, P, D> {
    pub view: View<'p, P>,
    pub dense: D,
    pub bound: u64,
}

/// Ranks each neighbour, and hands it on.
struct Ranker<'a, 'p, P, D, T> {
    ranked: &'a Ranked<'p, P, D>,
    target: T,
    /// The place in the batch and the id of the state being expanded.
    from: (u32, Id),
    generated: u64,
    stray_rank: Option<u64>,
}

trait Target<S> {
    fn take(&mut self, from: (u32, Id), cost: Cost, id: Id, state: &S);
    /// Called after each expansion.
    fn tick(&mut self) -> Result<(), Limit>;
}

impl<P: Problem, D: Dense<P::State>, T: Target<P::State>, M> Receiver<P::State, M>
    for Ranker<'_, '_, P, D, T>
{
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut P::State) {
        self.generated += 1;
        self.ranked.view.canonicalize(next);
        match self.ranked.dense.rank(next) {
            rank if rank < self.ranked.bound => self.target.take(self.from, cost, rank as Id, next),
            rank => self.stray_rank = Some(rank),
        }
    }
}

struct Listing<'a> {
    edges: Vec<Edge>,
    tick: &'a mut dyn FnMut() -> Result<(), Limit>,
}

impl<S> Target<S> for Listing<'_> {
    #[inline(always)]
    fn take(&mut self, (from, _): (u32, Id), cost: Cost, to: Id, _: &S) {
        self.edges.push(Edge { from, to, cost });
    }

    #[inline(always)]
    fn tick(&mut self) -> Result<(), Limit> {
        (self.tick)()
    }
}

struct Claiming<'a, 'm, P> {
    problem: &'a P,
    marks: &'a mut [u8],
    mark: u8,
    layer: &'a mut Layer,
    meter: &'a mut Meter<'m>,
    stopped: Result<(), Limit>,
}

impl<P: Problem> Target<P::State> for Claiming<'_, '_, P> {
    #[inline(always)]
    fn take(&mut self, (_, parent): (u32, Id), _: Cost, id: Id, state: &P::State) {
        if Marks::claim(self.marks, id, self.mark)
            && let Err(limit) =
                self.layer.add(id, parent, || self.problem.is_goal(state), self.meter)
        {
            self.stopped = Err(limit);
        }
    }

    #[inline(always)]
    fn tick(&mut self) -> Result<(), Limit> {
        self.stopped?;
        self.meter.tick()
    }
}

impl<P: Problem, D: Dense<P::State>> Ranked<'_, P, D> {
    /// Replaces `edges` with the moves of a slice that starts at `offset` in its batch.
    #[inline(never)]
    pub fn list(
        &self,
        direction: Direction,
        (offset, from): (usize, &[Id]),
        edges: &mut Vec<Edge>,
        tick: &mut dyn FnMut() -> Result<(), Limit>,
    ) -> Result<u64, Error> {
        edges.clear();
        let listing = Listing { edges: std::mem::take(edges), tick };
        let (listing, generated) = self.generate(direction, offset, from, listing)?;
        *edges = listing.edges;
        Ok(generated)
    }

    /// Marks the unseen neighbours of a batch, and adds them to `layer`.
    #[inline(always)]
    pub fn claim(
        &self,
        direction: Direction,
        from: &[Id],
        marks: &mut [u8],
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Error> {
        let (problem, mark) = (self.view.problem, Marks::of_depth(layer.depth));
        let claiming = Claiming { problem, marks, mark, layer, meter, stopped: Ok(()) };
        Ok(self.generate(direction, 0, from, claiming)?.1)
    }

    #[inline(always)]
    fn generate<T: Target<P::State>>(
        &self,
        direction: Direction,
        offset: usize,
        from: &[Id],
        target: T,
    ) -> Result<(T, u64), Error> {
        let mut generator = Generator::new(self.view.problem);
        let mut ranker =
            Ranker { ranked: self, target, from: (0, 0), generated: 0, stray_rank: None };
        for (place, &id) in (offset as u32..).zip(from) {
            ranker.from = (place, id);
            neighbours(&mut generator, direction, &self.dense.unrank(id.into()), &mut ranker);
            ranker.target.tick()?;
        }
        generator.check()?;
        match ranker.stray_rank {
            Some(rank) => Err(StrayRank { rank, bound: self.bound }.into()),
            None => Ok((ranker.target, ranker.generated)),
        }
    }
}
