//! Distance fields: for every state, its nearest few distinct sources.
//!
//! This is Dijkstra's algorithm over labels, each a source and a distance, with `k` slots for them
//! at each state. A source that is not among a state's `k` nearest cannot be among the `k` nearest
//! of any state reached through it, so nothing is lost by dropping it there. Where all moves cost the
//! same, labels arrive in order of distance, and a sweep by layers needs no priority queue.

use super::Found;
use super::queue::Queue;
use crate::limits::{Memory, Meter};
use crate::space::{Direction, Edges, Graph, Space};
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
        let columns = [&mut self.distances, &mut self.sources, &mut self.parents];
        columns.into_iter().try_for_each(|column| column.cover(slots, memory)).map(|()| slots)
    }

    /// The empty slot that a source may take at a state, unless it has one there or all are taken.
    #[inline(always)]
    fn vacancy(&self, id: Id, source: u64) -> Option<Id> {
        let mut held = (id * self.k..(id + 1) * self.k).map(|slot| (slot, self.sources.get(slot)));
        held.find(|&(_, held)| held == 0 || held == source)
            .filter(|&(_, held)| held == 0)
            .map(|it| it.0)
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
    queue: Queue,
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
pub(crate) fn multi_source(
    space: &mut Space<'_>,
    k: u32,
    until_goal: bool,
    meter: &mut Meter<'_>,
) -> Result<(Labels, Option<Found>), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut labels = Labels::new(k, space, &meter.memory)?;
    if let (Some(step), false) = (space.abilities().uniform_cost(), until_goal) {
        return sweep(space, &starts, step, &mut labels, meter).map(|()| (labels, None));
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

/// The states of a layer that have just been given a label, and its slot.
#[derive(Default)]
struct Layer {
    ids: Vec<Id>,
    slots: Vec<Id>,
}

impl Layer {
    /// Gives a state a label, as the columns hold it, if it has room for one of that source.
    #[inline(always)]
    fn offer(
        &mut self,
        labels: &mut Labels,
        id: Id,
        label: [u64; 3],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let Some(slot) = labels.vacancy(id, label[0]) else { return Ok(()) };
        meter.stats.stored += u64::from(slot == id * labels.k);
        labels.set(slot, label, &meter.memory)?;
        meter.memory.push(&mut self.ids, id)?;
        meter.memory.push(&mut self.slots, slot)
    }
}

/// Labels every reachable state, where every move costs `step`.
fn sweep(
    space: &mut Space<'_>,
    starts: &[Id],
    step: Cost,
    labels: &mut Labels,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    let (mut layer, mut next, mut edges) = (Layer::default(), Layer::default(), Edges::new());
    let (mut sources, mut open, mut promising) = (Vec::new(), Vec::new(), Vec::new());
    for (&start, source) in starts.iter().zip(space.sources()) {
        meter.tick()?;
        next.offer(labels, start, [u64::from(source) + 1, 1, 0], meter)?;
    }
    let mut distance: Cost = 0;
    while !next.ids.is_empty() {
        if distance == Cost::MAX {
            return Err(Error::Overflow);
        }
        meter.prove(distance)?;
        distance = distance.saturating_add(step);
        std::mem::swap(&mut layer, &mut next);
        let mut first = 0;
        while first < layer.ids.len() {
            let batch = first..first + meter.allowance((layer.ids.len() - first).min(256))?;
            space.expand(Direction::Forward, &layer.ids[batch.clone()], &mut edges, meter)?;
            labels.cover(space.bound(), &meter.memory)?;
            let (slots, held, k) = (&layer.slots[batch.clone()], &labels.sources, labels.k);
            sources.clear();
            sources.extend(slots.iter().map(|&slot| held.get(slot)));
            // Most moves lead to a state whose first label is of their source, or whose last is taken.
            open.clear();
            promising.clear();
            for run in &edges {
                held.sift(
                    run,
                    &mut open,
                    |edge| edge.to * k,
                    |edge, first| first != sources[edge.from as usize],
                );
            }
            held.sift(&open, &mut promising, |edge| edge.to * k + k - 1, |_, last| last == 0);
            for edge in &promising {
                let (source, parent) = (sources[edge.from as usize], slots[edge.from as usize]);
                next.offer(
                    labels,
                    edge.to,
                    [source, distance.saturating_add(1), u64::from(parent) + 1],
                    meter,
                )?;
            }
            first = batch.end;
        }
        layer.ids.clear();
        layer.slots.clear();
    }
    Ok(())
}
