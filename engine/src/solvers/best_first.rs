//! Best-first search, in two parts: an [`Open`] list, and a [`Guide`] that gives states their keys.
//!
//! With a bucket queue it is 0-1 search, Dijkstra's algorithm or A*, whose first goal is the best.
//! With a heap it is weighted A*, beam search and the rest of [`anytime`](super::anytime).

use std::mem::take;

use super::open::Open;
use super::queue::BucketQueue;
use super::standing::{LEAST, Loss};
use super::{Found, Wanted};
use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Space};
use crate::store::{Bits, Column, Id};
use crate::{Cost, Error, Limit, Measure};

/// States of one key that are expanded together.
const BATCH: usize = 256;

/// How losses add up along a path, and what a state's key is.
pub(crate) trait Guide {
    type Key;
    type Error: From<Limit>;

    /// The loss of a seed.
    fn start(&self) -> Loss {
        LEAST
    }

    /// The loss after a move, or `None` if it does not fit.
    #[inline(always)]
    fn after(&self, loss: Loss, cost: Cost) -> Option<Loss> {
        loss.checked_add(cost)
    }

    /// The key of a state that has been reached by a better path, or `None` to leave it be.
    fn key(
        &mut self,
        id: Id,
        loss: Loss,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Self::Key>, Self::Error>;
}

/// Keys that are the cost and an estimate.
struct ByTotal<E>(E);

impl<E: FnMut(Id) -> Option<Cost>> Guide for ByTotal<E> {
    type Key = Cost;
    type Error = Limit;

    #[inline(always)]
    fn key(&mut self, id: Id, loss: Loss, _: &mut Meter<'_>) -> Result<Option<Cost>, Limit> {
        Ok(self.0(id).map(|estimate| (loss - LEAST).saturating_add(estimate)))
    }
}

/// Keys that are the cost of a path's dearest move.
struct ByGreatestStep;

impl Guide for ByGreatestStep {
    type Key = Cost;
    type Error = Limit;

    #[inline(always)]
    fn after(&self, loss: Loss, cost: Cost) -> Option<Loss> {
        Some(loss.max(LEAST.checked_add(cost)?))
    }

    #[inline(always)]
    fn key(&mut self, _: Id, loss: Loss, _: &mut Meter<'_>) -> Result<Option<Cost>, Limit> {
        Ok(Some(loss - LEAST))
    }
}

/// A search in order of keys, which its user drives by turns of [`pop`](Self::pop) and
/// [`relax`](Self::relax).
#[derive(Debug)]
pub(crate) struct BestFirst<O = BucketQueue> {
    direction: Direction,
    /// The least known loss of each state, which is one more than its cost, or 0 if it is unseen.
    costs: Column,
    /// One more than each state's parent, or 0 for a seed.
    parents: Option<Column>,
    /// States expanded at their present cost. A cheaper path opens them again.
    closed: Bits,
    pub open: O,
    edges: Edges,
    /// Recycled: the entries of a batch's states, and those of its moves that may improve one.
    bases: Vec<u64>,
    promising: Vec<Edge>,
    /// Whether it has reached enough states to deserve large pages.
    is_wide: bool,
    overflowed: bool,
    measure: Measure,
    /// Whether its keys include estimates.
    pub is_informed: bool,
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

    /// A search forwards, by cost alone or, if `informed`, by cost and the problem's estimate.
    pub fn from_starts(
        space: &mut Space<'_>,
        starts: &[Id],
        informed: bool,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut search = Self::unseeded(space, Direction::Forward, path, meter)?;
        (search.is_informed, search.measure) = (informed, space.abilities().measure);
        search.sow(starts, |id| if informed { space.estimate(id) } else { Some(0) }, meter)?;
        Ok(search)
    }

    pub fn unseeded(
        graph: &dyn Graph,
        direction: Direction,
        path: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        Self::with(BucketQueue::default(), graph, direction, path, meter)
    }

    /// Adds seeds, each with an estimate.
    pub fn sow(
        &mut self,
        seeds: &[Id],
        estimate: impl FnMut(Id) -> Option<Cost>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        self.sow_by(seeds, &mut ByTotal(estimate), meter)
    }

    /// No state that is still open has a lower key.
    pub fn peek(&self) -> Option<Cost> {
        self.open.peek()
    }

    pub fn queued(&self) -> usize {
        self.open.len()
    }

    /// Expands a batch, and queues every state to which that gives a cheaper path.
    pub fn relax(
        &mut self,
        graph: &mut dyn Graph,
        batch: &[Id],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.expand(graph, batch, meter)?;
        Ok(match self.measure {
            Measure::GreatestStep => self.improve(graph.bound(), batch, &mut ByGreatestStep, meter),
            _ => self.improve(graph.bound(), batch, &mut ByTotal(|_| Some(0)), meter),
        }?)
    }

    /// As [`relax`](Self::relax), with the estimates if the search is informed.
    pub fn advance(
        &mut self,
        space: &mut Space<'_>,
        batch: &[Id],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if !self.is_informed {
            return self.relax(space, batch, meter);
        }
        self.expand(space, batch, meter)?;
        Ok(self.improve(space.bound(), batch, &mut ByTotal(|id| space.estimate(id)), meter)?)
    }

    /// The column of costs, each one more than the cost.
    pub fn finish(self, meter: &mut Meter<'_>) -> Column {
        self.open.free(meter);
        self.costs
    }
}

impl<O: Open> BestFirst<O> {
    /// A search with no seeds yet.
    pub fn with(
        open: O,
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
            open,
            edges: Edges::new(),
            bases: Vec::new(),
            promising: Vec::new(),
            is_wide: false,
            overflowed: false,
            measure: Measure::Total,
            is_informed: false,
            counts_states: true,
        };
        search.cover(graph.bound(), meter).map(|()| search)
    }

    pub fn sow_by<G: Guide<Key = O::Key>>(
        &mut self,
        seeds: &[Id],
        guide: &mut G,
        meter: &mut Meter<'_>,
    ) -> Result<(), G::Error> {
        // In reverse, since the queue gives the last first.
        for &seed in seeds.iter().rev() {
            meter.tick()?;
            if self.costs.get(seed) == 0 {
                meter.stats.stored += u64::from(self.counts_states);
                self.reach(seed, (guide.start(), None), guide, meter)?;
            }
        }
        Ok(())
    }

    /// Gives a state a new loss and parent, and opens it.
    #[inline(always)]
    pub fn reach<G: Guide<Key = O::Key>>(
        &mut self,
        id: Id,
        (loss, parent): (Loss, Option<Id>),
        guide: &mut G,
        meter: &mut Meter<'_>,
    ) -> Result<(), G::Error> {
        self.costs.set(id, loss, &meter.memory)?;
        if let Some(parents) = &mut self.parents {
            parents.set(id, parent.map_or(0, |parent| u64::from(parent) + 1), &meter.memory)?;
        }
        self.closed.replace(id, false);
        if let Some(key) = guide.key(id, loss, meter)? {
            self.open.push(key, id, meter)?;
        }
        Ok(())
    }

    /// The least known cost of a state.
    #[inline]
    pub fn cost(&self, id: Id) -> Option<Cost> {
        self.costs.get(id).checked_sub(1)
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
        while let Some(key) = self.open.pop(most, batch) {
            meter.tick()?;
            batch.retain(|&id| !self.closed.replace(id, true));
            if !batch.is_empty() {
                meter.depth = key;
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// Generates the moves of a batch, for [`improve`](Self::improve).
    #[inline]
    pub fn expand(
        &mut self,
        graph: &mut dyn Graph,
        batch: &[Id],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        graph.expand(self.direction, batch, &mut self.edges, meter)
    }

    fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        let parent = |&id: &Id| Some(self.parents.as_ref()?.get(id).checked_sub(1)? as Id);
        std::iter::successors(Some(id), parent)
    }

    /// The states from `id` back to a seed, or `id` alone if parents are not kept.
    pub fn trace(&self, id: Id, meter: &mut Meter<'_>) -> Result<Vec<Id>, Limit> {
        let mut path = Vec::new();
        self.lineage(id).try_for_each(|id| meter.memory.push(&mut path, id))?;
        Ok(path)
    }

    /// As [`trace`](Self::trace), where parents may form a cycle. The trace then ends on it, and
    /// with it comes the cycle, forwards from that state and back to it.
    pub fn ancestry(&self, id: Id) -> (Vec<Id>, Vec<Id>) {
        let mut path = Vec::new();
        for (at, id) in self.lineage(id).enumerate() {
            path.push(id);
            // Floyd's test, and then the first state that comes round again.
            let period = at / 2;
            if at > 0 && at % 2 == 0 && path[period] == id {
                let first = (0..period).find(|&at| path[at] == path[at + period]).unwrap_or(period);
                let again = (first + 1..at).find(|&at| path[at] == path[first]).unwrap_or(at);
                let cycle = path[first..=again].iter().rev().copied().collect();
                path.truncate(first + 1);
                return (path, cycle);
            }
        }
        (path, Vec::new())
    }

    /// Frees all but the open list.
    pub fn into_open(mut self, meter: &mut Meter<'_>) -> O {
        self.parents
            .iter_mut()
            .chain([&mut self.costs])
            .for_each(|column| column.free(&meter.memory));
        self.open
    }

    #[inline]
    fn cover(&mut self, bound: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.costs.cover(bound, &meter.memory)?;
        self.closed.cover(bound, &meter.memory)?;
        self.parents.as_mut().map_or(Ok(()), |parents| parents.cover(bound, &meter.memory))
    }

    /// Opens every state to which the moves just generated give a better path.
    #[inline(always)]
    pub fn improve<G: Guide<Key = O::Key>>(
        &mut self,
        bound: usize,
        batch: &[Id],
        guide: &mut G,
        meter: &mut Meter<'_>,
    ) -> Result<(), G::Error> {
        self.cover(bound, meter)?;
        if !self.is_wide && meter.stats.stored > (bound as u64 / 128).max(1 << 14) {
            self.is_wide = true;
            [&self.costs]
                .into_iter()
                .chain(&self.parents)
                .for_each(|column| column.expect_dense_use(&meter.memory));
        }
        self.bases.clear();
        self.bases.extend(batch.iter().map(|&id| self.costs.get(id)));
        let (mut promising, bases) = (take(&mut self.promising), take(&mut self.bases));
        // An unseen state's 0 wraps to the largest number.
        let improves = |edge: &Edge, known: u64| {
            guide.after(bases[edge.from as usize], edge.cost).unwrap_or(0) <= known.wrapping_sub(1)
        };
        promising.clear();
        self.edges
            .iter()
            .for_each(|run| self.costs.sift(run, &mut promising, |edge| edge.to, improves));
        for edge in &promising {
            let parent = batch[edge.from as usize];
            let known = self.costs.get(edge.to);
            let Some(loss) = guide.after(bases[edge.from as usize], edge.cost) else {
                self.overflowed |= known == 0 || guide.start() != LEAST;
                continue;
            };
            if loss <= known.wrapping_sub(1) {
                meter.stats.stored += u64::from(known == 0 && self.counts_states);
                self.reach(edge.to, (loss, Some(parent)), guide, meter)?;
            }
        }
        (self.promising, self.bases) = (promising, bases);
        Ok(())
    }
}

/// The nearest goals, by cost alone or, if `informed`, by cost and estimate.
///
/// The queue never lets a key fall below that of the state expanded. Such a key is still a lower
/// bound, and with reopening it makes A* exact under an inconsistent heuristic.
pub(crate) async fn best_first(
    space: &mut Space<'_>,
    informed: bool,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<Found>, Error> {
    let starts = space.seeds(Direction::Forward, meter)?;
    let mut search = BestFirst::from_starts(space, &starts, informed, wanted.path, meter)?;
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
        meter.pause().await?;
        search.advance(space, &batch, meter)?;
    }
    if search.overflowed { Err(Error::Overflow) } else { Ok(found) }
}
