//! The loops that generate moves on the dense store.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::view::neighbours;
use super::{Direction, Edge, Layer, StrayRank, View};
use crate::limits::{Meter, Watch};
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
    /// The place in the batch of the state being expanded.
    from: u32,
    generated: u64,
    stray_rank: Option<u64>,
}

trait Target {
    /// Takes a neighbour, unless its rank is out of bounds.
    fn take(&mut self, from: u32, cost: Cost, rank: u64) -> Option<()>;
}

impl<P: Problem, D: Dense<P::State>, T: Target, M> Receiver<P::State, M>
    for Ranker<'_, '_, P, D, T>
{
    #[inline(always)]
    fn receive(&mut self, _: M, cost: Cost, next: &mut P::State) {
        self.generated += 1;
        self.ranked.view.canonicalize(next);
        let rank = self.ranked.dense.rank(next);
        if self.target.take(self.from, cost, rank).is_none() {
            std::hint::cold_path();
            self.stray_rank = Some(rank);
        }
    }
}

/// Writes at a cursor in a vector whose length is spare room, which keeps the cursor in a register.
struct Cursor<'a, T> {
    items: &'a mut Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Cursor<'_, T> {
    #[inline(always)]
    fn write(&mut self, item: T) {
        // Were it given the item, that would be built on the stack, and copying it would stall.
        #[cold]
        #[inline(never)]
        fn lengthen<T: Copy + Default>(items: &mut Vec<T>) -> &mut T {
            let len = items.len();
            items.resize(len + 256, T::default());
            &mut items[len]
        }
        let slot = match self.items.get_mut(self.len) {
            Some(slot) => slot,
            None => lengthen(self.items),
        };
        *slot = item;
        self.len += 1;
    }
}

struct Listing<'a> {
    edges: Cursor<'a, Edge>,
    bound: u64,
}

impl Target for Listing<'_> {
    #[inline(always)]
    fn take(&mut self, from: u32, cost: Cost, rank: u64) -> Option<()> {
        (rank < self.bound).then(|| self.edges.write(Edge { from, to: rank as Id, cost }))
    }
}

/// A state that had not been seen, and its parent's place in the batch.
pub(super) type Unseen = (Id, u32);

/// A bit for each rank. One thread sets bits as it goes; several only read them.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub bits: &'a [AtomicU8],
    pub is_shared: bool,
}

struct Sifting<'a> {
    seen: Seen<'a>,
    unseen: Cursor<'a, Unseen>,
}

impl Target for Sifting<'_> {
    /// A rank just beyond the bound passes here, and is caught when it is added to its layer.
    #[inline(always)]
    fn take(&mut self, from: u32, _: Cost, rank: u64) -> Option<()> {
        let byte = self.seen.bits.get((rank / 8) as usize)?;
        let (bits, bit) = (u32::from(byte.load(Relaxed)), 1 << (rank % 8));
        if bits & bit == 0 {
            if !self.seen.is_shared {
                byte.store((bits | bit) as u8, Relaxed);
            }
            self.unseen.write((rank as Id, from));
        }
        Some(())
    }
}

impl<P: Problem, D: Dense<P::State>> Ranked<'_, P, D> {
    /// Replaces `edges` with the moves of a slice that starts at an offset in its batch.
    #[inline(never)]
    pub fn list(
        &self,
        direction: Direction,
        slice: (usize, &[Id]),
        edges: &mut Vec<Edge>,
        watch: &mut Watch<'_>,
    ) -> Result<u64, Error> {
        let listing = Listing { edges: Cursor { items: edges, len: 0 }, bound: self.bound };
        let (_, generated) = self.generate(direction, slice, listing, watch, |_| None)?;
        edges.truncate(generated as usize);
        Ok(generated)
    }

    /// Puts the unseen neighbours of a slice at the front of `unseen`, and returns their number and
    /// that of all moves.
    ///
    /// In a corridor the cost of a call would be paid for every state, so while the slice leads to
    /// just one, which is no goal, that one is expanded in its place, and listed in `corridor`.
    #[inline(never)]
    pub fn sift(
        &self,
        direction: Direction,
        slice: (usize, &[Id]),
        (seen, unseen): (Seen<'_>, &mut Vec<Unseen>),
        (corridor, most_steps): (&mut Vec<Id>, usize),
        watch: &mut Watch<'_>,
    ) -> Result<(usize, u64), Error> {
        let sifting = Sifting { seen, unseen: Cursor { items: unseen, len: 0 } };
        let (sifting, generated) = self.generate(
            direction,
            slice,
            sifting,
            watch,
            #[inline(always)]
            |sifting| {
                if sifting.unseen.len != 1 || corridor.len() >= most_steps {
                    return None;
                }
                let id = sifting.unseen.items[0].0;
                if u64::from(id) >= self.bound || self.is_goal(id) {
                    return None;
                }
                corridor.push(id);
                sifting.unseen.len = 0;
                Some(id)
            },
        )?;
        Ok((sifting.unseen.len, generated))
    }

    /// Adds newly seen states to `layer`.
    #[inline(never)]
    pub fn add(
        &self,
        unseen: &[Unseen],
        from: &[Id],
        layer: &mut Layer,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if let Some(rank) =
            unseen.iter().map(|&(id, _)| id).max().map(u64::from).filter(|&rank| rank >= self.bound)
        {
            return Err(StrayRank { rank, bound: self.bound }.into());
        }
        meter.reserve(&mut layer.ids, unseen.len())?;
        layer.ids.extend(unseen.iter().map(|&(id, _)| id));
        if let Some(parents) = &mut layer.parents {
            meter.reserve(parents, unseen.len())?;
            parents.extend(unseen.iter().map(|&(_, place)| from[place as usize]));
        }
        if let Some(marks) = &mut layer.marks {
            marks.set(unseen.iter().map(|&(id, _)| (id, layer.depth)));
        }
        if let Some(goals) = &mut layer.goals {
            unseen
                .iter()
                .filter(|&&(id, _)| self.is_goal(id))
                .try_for_each(|&(id, _)| meter.push(goals, id))?;
        }
        Ok(())
    }

    /// Extends `path`, which ends at `depth`, back to a seed. Returns whether every move could be
    /// undone.
    pub fn walk_back(
        &self,
        path: &mut Vec<Id>,
        depth: u64,
        marks: &Marks,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        let mut generator = Generator::new(self.view.problem);
        for depth in (0..depth).rev() {
            meter.tick()?;
            let (state, len) = (self.dense.unrank(path[path.len() - 1].into()), path.len());
            generator.successors(&state, &mut |_, _, next: &mut P::State| {
                self.view.canonicalize(next);
                let rank = self.dense.rank(next);
                if path.len() == len && rank < self.bound && marks.is_at(rank as Id, depth) {
                    path.push(rank as Id);
                }
            });
            if path.len() == len {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn is_goal(&self, id: Id) -> bool {
        self.view.problem.is_goal(&self.dense.unrank(id.into()))
    }

    /// Expands a slice, and then each state that `then` gives.
    #[inline(always)]
    fn generate<T: Target>(
        &self,
        direction: Direction,
        (offset, mut from): (usize, &[Id]),
        target: T,
        watch: &mut Watch<'_>,
        mut then: impl FnMut(&mut T) -> Option<Id>,
    ) -> Result<(T, u64), Error> {
        let mut generator = Generator::new(self.view.problem);
        let mut ranker =
            Ranker { ranked: self, target, from: offset as u32, generated: 0, stray_rank: None };
        let mut now = [].iter();
        loop {
            let id = match now.next() {
                Some(&id) => id,
                None if from.is_empty() => {
                    let Some(id) = then(&mut ranker.target) else { break };
                    watch.tick()?;
                    id
                }
                None => {
                    now = watch.split(&mut from)?.iter();
                    continue;
                }
            };
            neighbours(&mut generator, direction, &self.dense.unrank(id.into()), &mut ranker);
            ranker.from += 1;
        }
        generator.check()?;
        match ranker.stray_rank {
            Some(rank) => Err(StrayRank { rank, bound: self.bound }.into()),
            None => Ok((ranker.target, ranker.generated)),
        }
    }
}
