//! The loops that generate moves on the dense store.

use super::view::neighbours;
use super::{Direction, Edge, Layer, StrayRank, View};
use crate::limits::{Meter, Watch};
use crate::model::{Generator, Receiver};
use crate::store::{Id, Marks, sift};
use crate::{Cost, Dense, Error, Limit, Problem};

/// States whose neighbours are handled together, while they are in the nearest cache.
pub(super) const CHUNK: usize = 256;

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
    bound: u64,
    /// The place in the batch of the state being expanded.
    from: u32,
    stray_rank: Option<u64>,
}

trait Target {
    fn take(&mut self, from: u32, cost: Cost, id: Id);
}

impl<P: Problem, D: Dense<P::State>, T: Target, M> Receiver<P::State, M>
    for Ranker<'_, '_, P, D, T>
{
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut P::State) {
        self.ranked.view.canonicalize(next);
        match self.ranked.dense.rank(next) {
            rank if rank < self.bound => self.target.take(self.from, cost, rank as Id),
            rank => self.stray_rank = Some(rank),
        }
    }
}

/// Writes at a cursor in a vector whose length is spare room, which keeps the cursor in a register.
struct Cursor<'a, T> {
    items: &'a mut Vec<T>,
    len: usize,
}

impl<T: Copy> Cursor<'_, T> {
    #[inline(always)]
    fn write(&mut self, item: T) {
        #[cold]
        fn lengthen<T: Copy>(items: &mut Vec<T>, item: T) {
            items.resize(items.len() + 256, item);
        }
        match self.items.get_mut(self.len) {
            Some(slot) => *slot = item,
            None => lengthen(self.items, item),
        }
        self.len += 1;
    }
}

impl Target for Cursor<'_, Edge> {
    #[inline(always)]
    fn take(&mut self, from: u32, cost: Cost, to: Id) {
        self.write(Edge { from, to, cost });
    }
}

/// A neighbour, its parent's place in the batch, and whether it was unmarked.
pub(super) type Unseen = (Id, u16, bool);

struct Claiming<'a> {
    marks: &'a mut [u8],
    mark: u8,
    unseen: Cursor<'a, Unseen>,
}

impl Target for Claiming<'_> {
    #[inline(always)]
    fn take(&mut self, from: u32, _: Cost, id: Id) {
        self.unseen.write((id, from as u16, Marks::claim(self.marks, id, self.mark)));
    }
}

impl<P: Problem, D: Dense<P::State>> Ranked<'_, P, D> {
    /// Replaces `edges` with the moves of a slice that starts at `offset` in its batch.
    #[inline(never)]
    pub fn list(
        &self,
        direction: Direction,
        slice: (usize, &[Id]),
        edges: &mut Vec<Edge>,
        watch: &mut Watch<'_>,
    ) -> Result<u64, Error> {
        let Cursor { len, .. } =
            self.generate(direction, slice, Cursor { items: edges, len: 0 }, watch)?;
        edges.truncate(len);
        Ok(len as u64)
    }

    /// Marks the unseen neighbours of a batch, and adds them to `layer`.
    #[inline(always)]
    pub fn claim(
        &self,
        direction: Direction,
        from: &[Id],
        (marks, buffer): (&mut [u8], &mut Vec<Unseen>),
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Error> {
        let (mark, mut generated) = (Marks::of_depth(layer.depth), 0);
        for from in from.chunks(CHUNK) {
            let claiming = Claiming { marks, mark, unseen: Cursor { items: buffer, len: 0 } };
            let len = self.generate(direction, (0, from), claiming, &mut meter.watch())?.unseen.len;
            self.add(&buffer[..len], from, layer, meter)?;
            generated += len as u64;
        }
        Ok(generated)
    }

    /// Adds to `layer` those of some neighbours that were unmarked.
    #[inline(always)]
    pub fn add(
        &self,
        found: &[Unseen],
        from: &[Id],
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let first = layer.ids.len();
        meter.reserve(&mut layer.ids, found.len())?;
        sift(found, |_, found| found.2, |at| layer.ids.push(found[at].0));
        if let Some(parents) = &mut layer.parents {
            meter.reserve(parents, layer.ids.len() - first)?;
            sift(found, |_, found| found.2, |at| parents.push(from[usize::from(found[at].1)]));
        }
        let Some(goals) = &mut layer.goals else { return Ok(()) };
        let is_goal = |&&id: &&Id| self.view.problem.is_goal(&self.dense.unrank(id.into()));
        layer.ids[first..].iter().filter(is_goal).try_for_each(|&id| meter.push(goals, id))
    }

    #[inline(always)]
    fn generate<T: Target>(
        &self,
        direction: Direction,
        (offset, mut from): (usize, &[Id]),
        target: T,
        watch: &mut Watch<'_>,
    ) -> Result<T, Error> {
        let (mut generator, bound) = (Generator::new(self.view.problem), self.bound);
        let mut ranker =
            Ranker { ranked: self, bound, target, from: offset as u32, stray_rank: None };
        while !from.is_empty() {
            for &id in watch.split(&mut from)? {
                neighbours(&mut generator, direction, &self.dense.unrank(id.into()), &mut ranker);
                ranker.from += 1;
            }
        }
        generator.check()?;
        match ranker.stray_rank {
            Some(rank) => Err(StrayRank { rank, bound }.into()),
            None => Ok(ranker.target),
        }
    }
}
