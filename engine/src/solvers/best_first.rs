//! 0-1 search, Dijkstra's algorithm and A*: one loop, which differs only in its keys.

use super::queue::Queue;
use super::{Found, Wanted};
use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Bits, Column, Id};
use crate::{Cost, Error, Limit};

/// States of one key that are expanded together.
const BATCH: usize = 256;

/// A search in order of cost, which its user drives by turns of [`pop`](Self::pop) and
/// [`relax`](Self::relax).
#[derive(Debug)]
pub(crate) struct BestFirst {
    direction: Direction,
    /// One more than the least known cost of each state, or 0 if it is unseen.
    costs: Column,
    /// One more than each state's parent, or 0 for a seed.
    parents: Option<Column>,
    /// States expanded at their present cost. A cheaper path opens them again.
    closed: Bits,
    queue: Queue,
    edges: Edges,
    /// Recycled: the entries of a batch's states, and those of its moves that may improve one.
    bases: Vec<u64>,
    promising: Vec<Edge>,
    /// Whether it has reached enough states to deserve large pages.
    is_wide: bool,
    overflowed: bool,
    is_informed: bool,
    /// Whether its states are new to the statistics.
    pub counts_states: bool,
}

impl BestFirst {
    /// A search by cost alone.
    pub fn new(
        graph: &dyn Graph,
        direction: Direction,
        seeds: &[Id],
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut search = Self::unseeded(graph, direction, path, meter)?;
        search.sow(seeds, |_| Some(0), meter).map(|()| search)
    }

    pub fn unseeded(
        graph: &dyn Graph,
        direction: Direction,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut search = Self {
            direction,
            // Widening a large column is a pass over it, so it starts with room for 256 moves.
            costs: Column::holding(if graph.bound() > 1 << 16 {
                graph.most_cost().saturating_mul(256)
            } else {
                0
            }),
            parents: path.then(|| Column::holding(graph.bound() as u64)),
            closed: Bits::default(),
            queue: Queue::default(),
            edges: Edges::new(),
            bases: Vec::new(),
            promising: Vec::new(),
            is_wide: false,
            overflowed: false,
            is_informed: false,
            counts_states: true,
        };
        search.cover(graph.bound(), meter).map(|()| search)
    }

    pub fn sow(
        &mut self,
        seeds: &[Id],
        mut estimate: impl FnMut(Id) -> Option<Cost>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        // In reverse, since the queue gives the last first.
        for &seed in seeds.iter().rev() {
            meter.tick()?;
            if self.costs.get(seed) == 0 {
                self.costs.set(seed, 1, meter)?;
                meter.stats.stored += u64::from(self.counts_states);
                if let Some(key) = estimate(seed) {
                    self.queue.push(key, seed, meter)?;
                }
            }
        }
        Ok(())
    }

    /// The least known cost of a state.
    #[inline]
    pub fn cost(&self, id: Id) -> Option<Cost> {
        self.costs.get(id).checked_sub(1)
    }

    /// No state that is still open has a lower key.
    pub fn peek(&self) -> Option<Cost> {
        self.queue.peek()
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// Whether a path was dropped because its cost does not fit.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// The moves of the last batch relaxed.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().flatten()
    }

    /// Closes some open states of the least key, puts them in `batch` and returns the key.
    pub fn pop(
        &mut self,
        batch: &mut Vec<Id>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Cost>, Limit> {
        // A* follows one state down a plateau, and every other in the batch is wasted at each step.
        let most =
            if self.is_informed { (meter.stats.expanded >> 12).min(64) as usize } else { BATCH };
        let most = meter.batch(most)?;
        while let Some(key) = self.queue.pop(most, batch) {
            meter.tick()?;
            batch.retain(|&id| !self.closed.replace(id, true));
            if !batch.is_empty() {
                meter.depth = key;
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// Expands a batch, and queues every state to which that gives a cheaper path.
    pub fn relax(
        &mut self,
        graph: &mut dyn Graph,
        batch: &[Id],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        graph.expand(self.direction, batch, &mut self.edges, meter)?;
        Ok(self.improve(graph.bound(), batch, |_| Some(0), meter)?)
    }

    /// The states from `id` back to a seed, or `id` alone if parents are not kept.
    pub fn trace(&self, id: Id, meter: &mut Meter<'_>) -> Result<Vec<Id>, Limit> {
        let parent = |&id: &Id| Some(self.parents.as_ref()?.get(id).checked_sub(1)? as Id);
        let mut path = Vec::new();
        std::iter::successors(Some(id), parent).try_for_each(|id| meter.push(&mut path, id))?;
        Ok(path)
    }

    /// The column of costs, each one more than the cost.
    pub fn finish(self, meter: &mut Meter<'_>) -> Column {
        self.queue.free(meter);
        self.costs
    }

    #[inline]
    fn cover(&mut self, bound: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.costs.cover(bound, meter)?;
        self.closed.cover(bound, meter)?;
        self.parents.as_mut().map_or(Ok(()), |parents| parents.cover(bound, meter))
    }

    #[inline(always)]
    fn improve(
        &mut self,
        bound: usize,
        batch: &[Id],
        mut estimate: impl FnMut(Id) -> Option<Cost>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        self.cover(bound, meter)?;
        if !self.is_wide && meter.stats.stored > (bound as u64 / 128).max(1 << 14) {
            self.is_wide = true;
            [&self.costs]
                .into_iter()
                .chain(&self.parents)
                .for_each(|column| column.expect_dense_use(meter));
        }
        self.bases.clear();
        self.bases.extend(batch.iter().map(|&id| self.costs.get(id)));
        let (mut promising, bases) = (std::mem::take(&mut self.promising), &self.bases);
        // An unseen state's 0 wraps to the largest number.
        let improves = |edge: &Edge, known: u64| {
            bases[edge.from as usize].saturating_add(edge.cost) <= known.wrapping_sub(1)
        };
        promising.clear();
        self.edges
            .iter()
            .for_each(|run| self.costs.sift(run, &mut promising, |edge| edge.to, improves));
        for edge in &promising {
            let parent = batch[edge.from as usize];
            let known = self.costs.get(edge.to);
            let Some(entry) = bases[edge.from as usize].checked_add(edge.cost) else {
                self.overflowed |= known == 0;
                continue;
            };
            if entry > known.wrapping_sub(1) {
                continue;
            }
            self.costs.set(edge.to, entry, meter)?;
            if let Some(parents) = &mut self.parents {
                parents.set(edge.to, u64::from(parent) + 1, meter)?;
            }
            self.closed.replace(edge.to, false);
            meter.stats.stored += u64::from(known == 0 && self.counts_states);
            if let Some(estimate) = estimate(edge.to) {
                self.queue.push((entry - 1).saturating_add(estimate), edge.to, meter)?;
            }
        }
        self.promising = promising;
        Ok(())
    }
}

/// The nearest goals, by cost alone or, if `informed`, by cost and estimate.
///
/// The queue never lets a key fall below that of the state expanded. Such a key is still a lower
/// bound, and with reopening it makes A* exact under an inconsistent heuristic.
pub(crate) fn best_first(
    space: &mut dyn Space,
    informed: bool,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<Found>, Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut search = BestFirst::unseeded(space, Direction::Forward, wanted.path, meter)?;
    search.is_informed = informed;
    search.sow(&starts, |id| if informed { space.estimate(id) } else { Some(0) }, meter)?;
    let (mut batch, mut found) = (Vec::new(), Vec::new());
    while let Some(key) = search.pop(&mut batch, meter)? {
        meter.prove(key)?;
        for &goal in batch.iter().rev().filter(|&&id| space.is_goal(id)) {
            let mut path = search.trace(goal, meter)?;
            path.reverse();
            found.push(Found { cost: search.cost(goal).unwrap_or(key), path });
            if found.len() >= wanted.goals {
                return Ok(found);
            }
        }
        if informed {
            space.expand(Direction::Forward, &batch, &mut search.edges, meter)?;
            search.improve(space.bound(), &batch, |id| space.estimate(id), meter)?;
        } else {
            search.relax(space, &batch, meter)?;
        }
    }
    if search.overflowed { Err(Error::Overflow) } else { Ok(found) }
}
