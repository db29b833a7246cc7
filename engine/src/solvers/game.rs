//! Retrograde analysis of two-player games.
//!
//! Positions are decided in order of plies. One move to a position that is good for the mover makes
//! a win. A loss needs every move to be bad, so each position counts down its undecided neighbours.
//! The count is of distinct neighbours, and is lowered once for each: parallel moves and symmetry
//! make a position appear a different number of times among successors and among predecessors.
//! A count is taken only when first needed, which for most wins is never.
//!
//! Threads take turns at two kinds of task: reading the moves of a slice of a batch, and writing the
//! columns of a shard.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Recording;
use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Space, Worker};
use crate::store::{Candidates, Column, Id, Ranges, SHARDS};
use crate::{Error, Outcome, Value};

/// States expanded together: enough to share between threads, few enough to stay in the cache.
const BATCH: usize = 1 << 13;
/// Fewer moves or positions than this are not worth sharing.
const FEW: usize = 1 << 12;

/// What a decided position does to a predecessor, which a candidate holds in place of its parent.
const WINS: u32 = 0;
const WORSENS: u32 = 1;

/// The outcomes of a game that has predecessors, or else of a recording of it.
pub(super) async fn outcomes(
    space: &mut Space<'_>,
    mut recording: Option<&mut Recording>,
    meter: &mut Meter<'_>,
) -> Result<Column, Error> {
    let goals = match &mut recording {
        Some(recording) => std::mem::take(&mut recording.goals),
        None => space.seeds(Direction::Backward, meter)?,
    };
    let analysis = Analysis {
        space,
        recording,
        outcomes: Column::default(),
        undecided: Column::default(),
        edges: Edges::new(),
        slices: Vec::new(),
        shards: Vec::from_iter((0..SHARDS).map(|_| GameShard::default())),
        uncounted: Vec::new(),
        counts: Vec::new(),
    };
    analysis.run(goals, meter).await
}

struct Analysis<'a, 'p> {
    space: &'a mut Space<'p>,
    recording: Option<&'a mut Recording>,
    outcomes: Column,
    /// Neighbours not yet known to be bad for the mover, or 0 before they are counted.
    undecided: Column,
    edges: Edges,
    slices: Vec<GameSlice>,
    shards: Vec<GameShard>,
    /// The shards' positions that need a count, and their counts.
    uncounted: Vec<Id>,
    counts: Vec<AtomicU32>,
}

#[derive(Default)]
struct GameSlice {
    /// The undecided predecessors of the slice's positions.
    predecessors: Candidates,
    repeats: Repeats,
}

#[derive(Default)]
#[repr(align(128))]
struct GameShard {
    /// Positions decided at the next number of plies.
    next: Vec<Id>,
    /// Positions of which one more neighbour is bad, and those of them that have no count yet.
    worse: Vec<Id>,
    uncounted: Vec<Id>,
}

impl Analysis<'_, '_> {
    async fn run(mut self, goals: Vec<Id>, meter: &mut Meter<'_>) -> Result<Column, Error> {
        let mut waiting: BTreeMap<u32, Vec<Id>> = BTreeMap::new();
        self.cover(meter)?;
        let is_counted = u64::from(self.recording.is_none());
        for &goal in &goals {
            meter.tick()?;
            if self.outcomes.get(goal) == 0 {
                let outcome = self.space.outcome(in_space(self.recording.as_deref(), goal));
                self.outcomes.set(goal, outcome.encode(), &meter.memory)?;
                meter.stats.stored += is_counted;
                if let Some(plies) = outcome.plies() {
                    meter.memory.push(waiting.entry(plies).or_default(), goal)?;
                }
            }
        }
        meter.memory.free(goals);
        while let Some((plies, layer)) = waiting.pop_first() {
            let earlier = plies.checked_add(1).ok_or(Error::Overflow)?;
            meter.depth = earlier.into();
            let (mut rest, stored) = (&layer[..], meter.stats.stored);
            while !rest.is_empty() {
                meter.pause().await?;
                let batch;
                (batch, rest) = rest.split_at(meter.batch(rest.len().min(BATCH))?);
                self.propagate(batch, earlier, meter)?;
                meter.stats.stored = stored + is_counted * self.decided() as u64;
            }
            meter.memory.free(layer);
            if self.decided() > 0 {
                self.gather(waiting.entry(earlier).or_default(), meter)?;
            }
        }
        self.undecided.free(&meter.memory);
        Ok(self.outcomes)
    }

    /// The number of positions decided at the next number of plies.
    fn decided(&self) -> usize {
        self.shards.iter().map(|shard| shard.next.len()).sum()
    }

    /// Moves the shards' decided positions to a layer.
    fn gather(&mut self, layer: &mut Vec<Id>, meter: &mut Meter<'_>) -> Result<(), Error> {
        let decided = self.decided();
        let shards = self.shards.iter_mut().filter(|shard| !shard.next.is_empty());
        // Positions with near ranks have near neighbours, and similar moves.
        self.space.workers.each(decided >= FEW, shards, meter, &|shard, _, watch| {
            shard.next.sort_unstable();
            Ok(watch.tick()?)
        })?;
        meter.memory.reserve(layer, decided)?;
        self.shards.iter_mut().for_each(|shard| layer.append(&mut shard.next));
        Ok(())
    }

    fn cover(&mut self, meter: &Meter<'_>) -> Result<usize, Error> {
        let bound = self.recording.as_ref().map_or(self.space.bound(), |graph| graph.bound());
        self.outcomes.cover(bound, &meter.memory)?;
        self.undecided.cover(bound, &meter.memory)?;
        Ok(bound)
    }

    /// Replaces the edges, and tells whether they are worth sharing.
    fn expand(
        &mut self,
        direction: Direction,
        from: &[Id],
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        match &mut self.recording {
            Some(recording) => recording.expand(direction, from, &mut self.edges, meter)?,
            None => self.space.expand(direction, from, &mut self.edges, meter)?,
        }
        self.slices.resize_with(self.edges.len().max(self.slices.len()), GameSlice::default);
        Ok(self.edges.iter().map(Vec::len).sum::<usize>() >= FEW)
    }

    /// Decides all that follows, one ply earlier, from a batch of decided positions.
    fn propagate(&mut self, batch: &[Id], plies: u32, meter: &mut Meter<'_>) -> Result<(), Error> {
        let is_shared = self.expand(Direction::Backward, batch, meter)?;
        let bound = self.cover(meter)?;
        let ranges = if is_shared { Ranges::shards(bound) } else { Ranges::whole(bound) };
        self.outcomes.admit(Outcome::win(plies).encode(), &meter.memory)?;
        self.sort_predecessors(batch, ranges, meter)?;
        self.declare_wins(plies, ranges, meter)?;
        self.count(meter)?;
        self.count_down(plies, ranges, meter)
    }

    /// Sorts the undecided predecessors in the edges into shards.
    fn sort_predecessors(
        &mut self,
        batch: &[Id],
        ranges: Ranges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let Self { space: Space { registry, workers, .. }, recording, outcomes, .. } = self;
        let (slices, recording) = (self.edges.iter().zip(&mut self.slices), recording.as_deref());
        workers.each(ranges.count() > 1, slices, meter, &|(edges, slice), worker, watch| {
            let Worker { expander, edges: open, found, .. } = worker;
            let mut turn = |id| expander.turn(registry.keys(), in_space(recording, id));
            let has_turns = turn(batch[0]).is_some();
            open.clear();
            outcomes.sift(edges, open, |edge| edge.to, |_, outcome| outcome == 0);
            found.clear();
            for group in open.chunk_by(|a, b| a.from == b.from) {
                let decided = batch[group[0].from as usize];
                let is_lost = Outcome::decode(outcomes.get(decided)).value() == Value::Loss;
                let mover = if has_turns { turn(decided) } else { None };
                for (at, &Edge { to: earlier, .. }) in group.iter().enumerate() {
                    let wins = is_lost != (has_turns && turn(earlier) == mover);
                    if wins || !slice.repeats.is_repeat(group, at) {
                        found.ids.push(earlier);
                        found.parents.push(if wins { WINS } else { WORSENS });
                    }
                }
            }
            Ok(slice.predecessors.sort_by_id(found, ranges, watch.memory)?)
        })?;
        Ok(())
    }

    /// Declares the wins among the predecessors, and lists the others in their shards.
    fn declare_wins(
        &mut self,
        plies: u32,
        ranges: Ranges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let slices = &self.slices[..self.edges.len()];
        let columns = self.outcomes.parts(ranges).zip(self.undecided.parts(ranges));
        let shards = self.shards.iter_mut().zip(columns).enumerate();
        self.space.workers.each(ranges.count() > 1, shards, meter, &|task, _, watch| {
            let (part, (shard, (mut outcomes, mut undecided))) = task;
            for GameSlice { predecessors, .. } in slices {
                let places = predecessors.part(part);
                let effects = &predecessors.parents[places.clone()];
                for (&id, &effect) in predecessors.ids[places].iter().zip(effects) {
                    if effect == WORSENS {
                        shard.worse.push(id);
                        if undecided.get(id) == 0 {
                            undecided.set(id, 1);
                            shard.uncounted.push(id);
                        }
                    } else if outcomes.get(id) == 0 {
                        outcomes.set(id, Outcome::win(plies).encode());
                        watch.memory.push(&mut shard.next, id)?;
                    }
                }
            }
            shard.uncounted.retain(|&id| outcomes.get(id) == 0);
            Ok(watch.tick()?)
        })?;
        Ok(())
    }

    /// Counts the distinct successors of the shards' uncounted positions.
    fn count(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut uncounted = std::mem::take(&mut self.uncounted);
        uncounted.clear();
        self.shards.iter().for_each(|shard| uncounted.extend(&shard.uncounted));
        self.counts.clear();
        self.counts.resize_with(uncounted.len(), AtomicU32::default);
        for (first, batch) in (0..).step_by(BATCH).zip(uncounted.chunks(BATCH)) {
            let is_shared = self.expand(Direction::Forward, batch, meter)?;
            let (slices, counts) = (self.edges.iter().zip(&mut self.slices), &self.counts[first..]);
            self.space.workers.each(is_shared, slices, meter, &|(edges, slice), _, _| {
                for group in edges.chunk_by(|a, b| a.from == b.from) {
                    let distinct =
                        (0..group.len()).filter(|&at| !slice.repeats.is_repeat(group, at));
                    counts[group[0].from as usize].store(distinct.count() as u32, Relaxed);
                }
                Ok(())
            })?;
        }
        self.uncounted = uncounted;
        let most = self.counts.iter_mut().map(|count| *count.get_mut()).max().unwrap_or(0);
        Ok(self.undecided.admit(most.into(), &meter.memory)?)
    }

    /// Declares the losses: the positions whose last neighbour has turned out bad.
    fn count_down(
        &mut self,
        plies: u32,
        ranges: Ranges,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let mut counts = &self.counts[..];
        let shards = self.shards.iter_mut().map(|shard| {
            let own = counts.split_off(..shard.uncounted.len()).unwrap_or_default();
            (shard, own)
        });
        let shards = shards.zip(self.outcomes.parts(ranges).zip(self.undecided.parts(ranges)));
        self.space.workers.each(ranges.count() > 1, shards, meter, &|task, _, watch| {
            let ((shard, counts), (mut outcomes, mut undecided)) = task;
            for (id, count) in shard.uncounted.drain(..).zip(counts) {
                undecided.set(id, count.load(Relaxed).into());
            }
            for id in shard.worse.drain(..) {
                match undecided.get(id) {
                    1 if outcomes.get(id) == 0 => {
                        outcomes.set(id, Outcome::loss(plies).encode());
                        watch.memory.push(&mut shard.next, id)?;
                    }
                    0 | 1 => {}
                    count => undecided.set(id, count - 1),
                }
            }
            Ok(())
        })?;
        Ok(())
    }
}

fn in_space(recording: Option<&Recording>, id: Id) -> Id {
    recording.map_or(id, |recording| recording.ids[id as usize])
}

/// Finds the moves of one position that lead where an earlier one does, which is seldom. Each slot
/// holds the last position that had a move to an id of that hash; only a match is looked into.
struct Repeats(Box<[u16; Self::SLOTS]>);

impl Default for Repeats {
    fn default() -> Self {
        Self(Box::new([0; Self::SLOTS]))
    }
}

impl Repeats {
    const SLOTS: usize = 1 << 12;

    /// Must be asked about a position's moves in order.
    #[inline(always)]
    fn is_repeat(&mut self, moves: &[Edge], at: usize) -> bool {
        let Edge { from, to, .. } = moves[at];
        let slot = to.wrapping_mul(0x9e37_79b1) >> (32 - Self::SLOTS.ilog2());
        std::mem::replace(&mut self.0[slot as usize], from as u16) == from as u16
            && moves[..at].iter().any(|edge| edge.to == to)
    }
}
