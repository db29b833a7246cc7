//! Distance fields: for every state, its nearest few distinct sources.
//!
//! This is Dijkstra's algorithm over labels, each a source and a distance, with `k` slots for them
//! at each state. A source that is not among a state's `k` nearest cannot be among the `k` nearest
//! of any state reached through it, so nothing is lost by dropping it there. Where all moves cost the
//! same, labels arrive in order of distance, and a sweep by layers needs no priority queue.

use super::Found;
use super::queue::BucketQueue;
use crate::limits::{Memory, Meter};
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Bits, Column, Id, NO_ID};
use crate::{Cost, Error, Limit};

/// The labels of all states. Slot `id * k + i` is the `i`th of a state, in no order.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    k: Id,
    /// One more than the distance, or 0 for an empty slot.
    distances: Column,
    /// One more than the source.
    sources: Column,
    /// One more than the slot that the label came from, or 0 at a start.
    parents: Column,
}

impl Labels {
    /// Labels for the states so far.
    fn new(k: u32, space: &Space<'_>, memory: &Memory) -> Result<Self, Limit> {
        let parents = Column::holding(space.bound() as u64 * u64::from(k));
        // Widening a large column is a pass over it, so it starts with room for 256 moves.
        let far = if space.bound() > 1 << 16 { space.most_cost().saturating_mul(256) } else { 0 };
        let mut labels =
            Self { k, distances: Column::holding(far), sources: Column::default(), parents };
        labels.cover(space.bound(), memory)?;
        Ok(labels)
    }

    /// Returns the number of slots.
    fn cover(&mut self, states: usize, memory: &Memory) -> Result<usize, Limit> {
        let slots = states.saturating_mul(self.k as usize);
        if slots >= NO_ID as usize {
            return Err(Limit::States);
        }
        self.columns().into_iter().try_for_each(|it| it.cover(slots, memory)).map(|()| slots)
    }

    fn columns(&mut self) -> [&mut Column; 3] {
        [&mut self.distances, &mut self.sources, &mut self.parents]
    }

    #[inline(always)]
    fn set(
        &mut self,
        slot: Id,
        [source, distance, parent]: [u64; 3],
        memory: &Memory,
    ) -> Result<(), Limit> {
        self.distances.set(slot, distance, memory)?;
        self.sources.set(slot, source, memory)?;
        self.parents.set(slot, parent, memory)
    }

    /// The slot, source and distance of each label of a state.
    pub fn of(&self, id: Id) -> impl Iterator<Item = (Id, u32, Cost)> {
        (id * self.k..(id + 1) * self.k).map_while(|slot| {
            let distance = self.distances.get(slot).checked_sub(1)?;
            Some((slot, (self.sources.get(slot) - 1) as u32, distance))
        })
    }

    /// The states from a label's start to the label.
    pub fn trace(&self, slot: Id) -> Vec<Id> {
        let parent = |&slot: &Id| Some(self.parents.get(slot).checked_sub(1)? as Id);
        let mut path: Vec<_> =
            std::iter::successors(Some(slot), parent).map(|s| s / self.k).collect();
        path.reverse();
        path
    }
}

#[derive(Debug, Default)]
struct Spread {
    labels: Labels,
    settled: Bits,
    queue: BucketQueue,
}

impl Spread {
    fn cover(&mut self, states: usize, memory: &Memory) -> Result<(), Limit> {
        self.labels.cover(states, memory).and_then(|slots| self.settled.cover(slots, memory))
    }

    /// Offers a state a label, as the columns hold it.
    #[inline(always)]
    fn offer(
        &mut self,
        id: Id,
        [source, distance, parent]: [u64; 3],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let Labels { k, distances, sources, .. } = &self.labels;
        // The slot of the same source, or else an empty one, or else that of the farthest source.
        let (first, mut slot, mut rival) = (id * *k, 0, 0);
        for candidate in first..first + *k {
            let held = distances.get(candidate).wrapping_sub(1);
            if held == u64::MAX || sources.get(candidate) == source {
                (slot, rival) = (candidate, held);
                break;
            }
            if held >= rival {
                (slot, rival) = (candidate, held);
            }
        }
        if distance > rival {
            return Ok(());
        }
        meter.stats.stored += u64::from(rival == u64::MAX && slot == first);
        self.labels.set(slot, [source, distance, parent], &meter.memory)?;
        self.queue.push(distance - 1, slot, meter)
    }
}

/// Labels every reachable state with its `k` nearest sources or, with `until_goal`, only as far as
/// the nearest goal.
pub(crate) async fn multi_source(
    space: &mut Space<'_>,
    k: u32,
    until_goal: bool,
    meter: &mut Meter<'_>,
) -> Result<(Labels, Option<Found>), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut labels = Labels::new(k, space, &meter.memory)?;
    if let (Some(step), false) = (space.abilities().uniform_cost(), until_goal) {
        return sweep(space, &starts, step, &mut labels, meter).await.map(|()| (labels, None));
    }
    let mut spread = Spread { labels, ..Spread::default() };
    spread.cover(space.bound(), &meter.memory)?;
    for (&start, source) in starts.iter().zip(space.sources()).rev() {
        meter.tick()?;
        spread.offer(start, [u64::from(source) + 1, 1, 0], meter)?;
    }
    let (mut slots, mut batch, mut edges) = (Vec::new(), Vec::new(), Edges::new());
    let mut overflowed = false;
    while let Some(distance) = spread.queue.pop(meter.batch(256)?, &mut slots) {
        slots.retain(|&slot| !spread.settled.replace(slot, true));
        if slots.is_empty() {
            continue;
        }
        meter.prove(distance)?;
        if until_goal && let Some(&slot) = slots.iter().rfind(|&&slot| space.is_goal(slot / k)) {
            let path = spread.labels.trace(slot);
            return Ok((spread.labels, Some(Found { cost: distance, path })));
        }
        meter.pause().await?;
        batch.clear();
        batch.extend(slots.iter().map(|slot| slot / k));
        space.expand(Direction::Forward, &batch, &mut edges, meter)?;
        spread.cover(space.bound(), &meter.memory)?;
        for edge in edges.iter().flatten() {
            let parent = slots[edge.from as usize];
            let source = spread.labels.sources.get(parent);
            match (distance + 1).checked_add(edge.cost) {
                Some(entry) => {
                    spread.offer(edge.to, [source, entry, u64::from(parent) + 1], meter)?
                }
                None => overflowed |= spread.labels.of(edge.to).count() < k as usize,
            }
        }
    }
    if overflowed { Err(Error::Overflow) } else { Ok((spread.labels, None)) }
}

/// The labels of a layer: their states, and their slots.
#[derive(Default)]
struct Layer {
    ids: Vec<Id>,
    slots: Vec<Id>,
}

/// Labels states in order of distance.
struct Sweep<'a> {
    labels: &'a mut Labels,
    next: Layer,
    /// Recycled: for each label that a batch gives, the place in the batch of its parent.
    parents: Vec<u32>,
}

impl Sweep<'_> {
    /// Gives the end of each edge a label, if it has room for one of that source. The edges leave
    /// labels with these sources and, unless they are starts, slots.
    fn offer(
        &mut self,
        edges: &[Edge],
        (sources, slots): (&[u64], &[Id]),
        distance: Cost,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let (Self { labels, next, parents }, memory) = (self, &meter.memory);
        let (k, known) = (labels.k, next.ids.len());
        parents.clear();
        for list in [&mut next.ids, &mut next.slots, parents] {
            memory.reserve(list, edges.len())?;
        }
        let mut stored = 0;
        labels.sources.edit(
            #[inline(always)]
            |mut held| {
                for &Edge { from, to, .. } in edges {
                    let (source, first) = (sources[from as usize], to * k);
                    // Most edges lead to a state that is full, or has this source first.
                    if held.get(first + k - 1) != 0 || held.get(first) == source {
                        continue;
                    }
                    let ends = |&slot: &Id| [0, source].contains(&held.get(slot));
                    if let Some(slot) = (first..first + k).find(ends)
                        && held.get(slot) == 0
                    {
                        held.set(slot, source);
                        stored += u64::from(slot == first);
                        next.ids.push(to);
                        next.slots.push(slot);
                        parents.push(from);
                    }
                }
            },
        );
        meter.stats.stored += stored;
        let (new, distance) = (&next.slots[known..], distance.saturating_add(1));
        labels.distances.admit(distance, memory)?;
        labels.distances.edit(|mut column| new.iter().for_each(|&slot| column.set(slot, distance)));
        labels.parents.admit(labels.sources.len() as u64, memory)?;
        labels.parents.edit(|mut column| {
            for (&slot, &from) in new.iter().zip(&*parents) {
                column.set(slot, slots.get(from as usize).map_or(0, |&it| u64::from(it) + 1));
            }
        });
        Ok(())
    }
}

/// Labels every reachable state, where every move costs `step`.
async fn sweep(
    space: &mut Space<'_>,
    starts: &[Id],
    step: Cost,
    labels: &mut Labels,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let mut sources = Vec::from_iter(space.sources().into_iter().map(|it| u64::from(it) + 1));
    labels.sources.admit(sources.iter().copied().max().unwrap_or(0), &meter.memory)?;
    let mut sweep = Sweep { labels, next: Layer::default(), parents: Vec::new() };
    let entrances = starts.iter().zip(0..sources.len() as u32);
    let entrances = Vec::from_iter(entrances.map(|(&to, from)| Edge { from, to, cost: 0 }));
    sweep.offer(&entrances, (&sources, &[]), 0, meter)?;
    let (mut layer, mut edges, mut distance) = (Layer::default(), Edges::new(), 0);
    let mut is_wide = false;
    while !sweep.next.ids.is_empty() {
        if distance == Cost::MAX {
            return Err(Error::Overflow);
        }
        meter.prove(distance)?;
        if !is_wide && meter.stats.stored > space.bound() as u64 / 128 && space.is_dense() {
            is_wide = true;
            sweep.labels.columns().iter().for_each(|it| it.expect_dense_use(&meter.memory));
        }
        distance = distance.saturating_add(step);
        std::mem::swap(&mut layer, &mut sweep.next);
        let mut first = 0;
        while first < layer.ids.len() {
            meter.pause().await?;
            let batch = first..first + meter.allowance((layer.ids.len() - first).min(256))?;
            space.expand(Direction::Forward, &layer.ids[batch.clone()], &mut edges, meter)?;
            sweep.labels.cover(space.bound(), &meter.memory)?;
            let slots = &layer.slots[batch.clone()];
            sources.clear();
            sources.extend(slots.iter().map(|&slot| sweep.labels.sources.get(slot)));
            edges
                .iter()
                .try_for_each(|run| sweep.offer(run, (&sources, slots), distance, meter))?;
            first = batch.end;
        }
        layer.ids.clear();
        layer.slots.clear();
    }
    Ok(())
}
