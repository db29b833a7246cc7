//! Distance fields: for every state, its nearest few distinct sources.
//!
//! This is Dijkstra's algorithm over labels, each a source and a distance, with `k` slots for them
//! at each state. A source that is not among a state's `k` nearest cannot be among the `k` nearest
//! of any state reached through it, so nothing is lost by dropping it there.

use super::Found;
use super::queue::Queue;
use crate::limits::Meter;
use crate::space::{Direction, Edges, Space};
use crate::store::{Bits, Column, Id, NO_ID};
use crate::{Cost, Error, Limit};

/// The labels of all states. Slot `id * k + i` is the `i`th of a state, in no order.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    k: Id,
    /// One more than the distance, or 0 for an empty slot.
    distances: Column,
    sources: Column,
    /// One more than the slot that the label came from, or 0 at a start.
    parents: Column,
}

impl Labels {
    /// The slot, source and distance of each label of a state.
    pub fn of(&self, id: Id) -> impl Iterator<Item = (Id, u32, Cost)> {
        (id * self.k..(id + 1) * self.k).map_while(|slot| {
            Some((slot, self.sources.get(slot) as u32, self.distances.get(slot).checked_sub(1)?))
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
struct Flood {
    labels: Labels,
    settled: Bits,
    queue: Queue,
}

impl Flood {
    fn cover(&mut self, states: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let slots = states.saturating_mul(self.labels.k as usize);
        if slots >= NO_ID as usize {
            return Err(Limit::States);
        }
        self.labels.distances.cover(slots, meter)?;
        self.labels.sources.cover(slots, meter)?;
        self.labels.parents.cover(slots, meter)?;
        self.settled.cover(slots, meter)
    }

    /// Offers a state a label, with its distance and parent as the columns hold them.
    #[inline(always)]
    fn offer(
        &mut self,
        id: Id,
        [source, distance, parent]: [u64; 3],
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let Labels { k, distances, sources, parents } = &mut self.labels;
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
        distances.set(slot, distance, meter)?;
        sources.set(slot, source, meter)?;
        parents.set(slot, parent, meter)?;
        self.queue.push(distance - 1, slot, meter)
    }
}

/// Labels every reachable state with its `k` nearest sources or, with `until_goal`, only as far as
/// the nearest goal.
pub(crate) fn multi_source(
    space: &mut dyn Space,
    k: u32,
    until_goal: bool,
    meter: &mut Meter<'_>,
) -> Result<(Labels, Option<Found>), Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut flood = Flood::default();
    flood.labels.k = k;
    flood.labels.parents = Column::holding(space.bound() as u64 * u64::from(k));
    flood.cover(space.bound(), meter)?;
    for (&start, source) in starts.iter().zip(space.sources()).rev() {
        meter.tick()?;
        flood.offer(start, [source.into(), 1, 0], meter)?;
    }
    let (mut slots, mut batch, mut edges) = (Vec::new(), Vec::new(), Edges::new());
    let mut overflowed = false;
    while let Some(distance) = flood.queue.pop(meter.batch(256)?, &mut slots) {
        slots.retain(|&slot| !flood.settled.replace(slot, true));
        if slots.is_empty() {
            continue;
        }
        meter.prove(distance)?;
        if until_goal && let Some(&slot) = slots.iter().rfind(|&&slot| space.is_goal(slot / k)) {
            let path = flood.labels.trace(slot);
            return Ok((flood.labels, Some(Found { cost: distance, path })));
        }
        batch.clear();
        batch.extend(slots.iter().map(|slot| slot / k));
        space.expand(Direction::Forward, &batch, &mut edges, meter)?;
        flood.cover(space.bound(), meter)?;
        for edge in edges.iter().flatten() {
            let parent = slots[edge.from as usize];
            let source = flood.labels.sources.get(parent);
            match (distance + 1).checked_add(edge.cost) {
                Some(entry) => {
                    flood.offer(edge.to, [source, entry, u64::from(parent) + 1], meter)?
                }
                None => overflowed |= flood.labels.of(edge.to).count() < k as usize,
            }
        }
    }
    if overflowed { Err(Error::Overflow) } else { Ok((flood.labels, None)) }
}
