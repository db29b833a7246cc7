//! Retrograde analysis of two-player games.
//!
//! Positions are decided in order of plies. One move to a position that is good for the mover makes
//! a win. A loss needs every move to be bad, so each position counts down its undecided neighbours.
//! The count is of distinct neighbours, and is lowered once for each: parallel moves and symmetry
//! make a position appear a different number of times among successors and among predecessors.
//! A count is taken only when first needed, which for most wins is never.

use std::collections::BTreeMap;

use crate::limits::Meter;
use crate::space::{Direction, Edges, Graph, Recording, Space};
use crate::store::{Column, Id};
use crate::{Error, Limit, Outcome, Player, Value};

/// States expanded together: enough to share between threads, few enough to stay in the cache.
const BATCH: usize = 2048;

/// The positions of a game: those of a space, or of a recording of it.
struct Positions<'a> {
    space: &'a mut dyn Space,
    recording: Option<&'a mut Recording>,
}

impl Positions<'_> {
    fn graph(&mut self) -> &mut dyn Graph {
        match &mut self.recording {
            Some(recording) => *recording,
            None => self.space,
        }
    }

    fn in_space(&self, id: Id) -> Id {
        self.recording.as_ref().map_or(id, |recording| recording.ids[id as usize])
    }

    fn turn(&mut self, id: Id) -> Option<Player> {
        self.space.turn(self.in_space(id))
    }
}

pub(super) fn by_predecessors(
    space: &mut dyn Space,
    meter: &mut Meter<'_>,
) -> Result<Column, Error> {
    let goals = space.seeds(Direction::Backward, meter)?;
    Analysis::new(Positions { space, recording: None }).run(goals, meter)
}

pub(super) fn by_recording(
    space: &mut dyn Space,
    recording: &mut Recording,
    meter: &mut Meter<'_>,
) -> Result<Column, Error> {
    let goals = std::mem::take(&mut recording.goals);
    Analysis::new(Positions { space, recording: Some(recording) }).run(goals, meter)
}

struct Analysis<'a> {
    positions: Positions<'a>,
    outcomes: Column,
    /// Neighbours not yet known to be bad for the mover, or 0 before they are counted.
    undecided: Column,
    /// Positions decided at the next number of plies.
    next: Vec<Id>,
    /// Positions of which one more neighbour is bad, and those of them that have no count yet.
    worse: Vec<Id>,
    uncounted: Vec<Id>,
    edges: Edges,
    distinct: Distinct,
}

impl<'a> Analysis<'a> {
    fn new(positions: Positions<'a>) -> Self {
        Self {
            positions,
            outcomes: Column::default(),
            undecided: Column::default(),
            next: Vec::new(),
            worse: Vec::new(),
            uncounted: Vec::new(),
            edges: Edges::new(),
            distinct: Distinct { stamps: vec![0; Distinct::SLOTS], stamp: 0 },
        }
    }

    fn run(mut self, goals: Vec<Id>, meter: &mut Meter<'_>) -> Result<Column, Error> {
        let mut waiting: BTreeMap<u32, Vec<Id>> = BTreeMap::new();
        self.cover(meter)?;
        for &goal in &goals {
            meter.tick()?;
            if self.outcomes.get(goal) == 0 {
                let outcome = self.positions.space.outcome(self.positions.in_space(goal));
                self.outcomes.set(goal, outcome.encode(), meter)?;
                meter.stats.stored += u64::from(self.positions.recording.is_none());
                if let Some(plies) = outcome.plies() {
                    meter.push(waiting.entry(plies).or_default(), goal)?;
                }
            }
        }
        meter.free(goals);
        while let Some((plies, layer)) = waiting.pop_first() {
            let earlier = plies.checked_add(1).ok_or(Error::Overflow)?;
            meter.depth = earlier.into();
            self.next = waiting.remove(&earlier).unwrap_or_default();
            let mut rest = &layer[..];
            while !rest.is_empty() {
                let batch;
                (batch, rest) = rest.split_at(meter.batch(rest.len().min(BATCH))?);
                self.propagate(batch, earlier, meter)?;
                self.count(meter)?;
                self.count_down(earlier, meter)?;
            }
            meter.free(layer);
            if !self.next.is_empty() {
                waiting.insert(earlier, std::mem::take(&mut self.next));
            }
        }
        self.undecided.free(meter);
        Ok(self.outcomes)
    }

    fn cover(&mut self, meter: &mut Meter<'_>) -> Result<(), Limit> {
        let bound = self.positions.graph().bound();
        self.outcomes.cover(bound, meter)?;
        self.undecided.cover(bound, meter)
    }

    #[inline(always)]
    fn decide(&mut self, id: Id, outcome: Outcome, meter: &mut Meter<'_>) -> Result<(), Limit> {
        meter.stats.stored += u64::from(self.positions.recording.is_none());
        self.outcomes.set(id, outcome.encode(), meter)?;
        meter.push(&mut self.next, id)
    }

    /// Declares the wins that a batch of decided positions makes, and lists in `worse` the rest of
    /// their undecided predecessors.
    fn propagate(&mut self, batch: &[Id], plies: u32, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut edges = std::mem::take(&mut self.edges);
        self.positions.graph().expand(Direction::Backward, batch, &mut edges, meter)?;
        self.cover(meter)?;
        let mut open = Vec::new();
        for group in edges.iter().flat_map(|run| run.chunk_by(|a, b| a.from == b.from)) {
            open.resize(group.len(), 0);
            let mut kept = 0;
            for edge in group {
                open[kept] = edge.to;
                kept += usize::from(self.outcomes.get(edge.to) == 0);
            }
            open.truncate(kept);
            if kept == 0 {
                continue;
            }
            self.distinct.dedup(&mut open);
            let decided = batch[group[0].from as usize];
            let is_lost = Outcome::decode(self.outcomes.get(decided)).value() == Value::Loss;
            let turn = self.positions.turn(decided);
            for &earlier in &open {
                let same_player = turn.is_some() && self.positions.turn(earlier) == turn;
                if is_lost != same_player {
                    self.decide(earlier, Outcome::win(plies), meter)?;
                    continue;
                }
                self.worse.push(earlier);
                if self.undecided.get(earlier) == 0 {
                    self.undecided.set(earlier, 1, meter)?;
                    self.uncounted.push(earlier);
                }
            }
        }
        self.edges = edges;
        Ok(())
    }

    fn count(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut neighbours = Vec::new();
        for batch in self.uncounted.chunks(BATCH) {
            self.positions.graph().expand(Direction::Forward, batch, &mut self.edges, meter)?;
            for group in self.edges.iter().flat_map(|run| run.chunk_by(|a, b| a.from == b.from)) {
                neighbours.clear();
                neighbours.extend(group.iter().map(|edge| edge.to));
                self.distinct.dedup(&mut neighbours);
                self.undecided.set(
                    batch[group[0].from as usize],
                    neighbours.len() as u64,
                    meter,
                )?;
            }
        }
        self.uncounted.clear();
        Ok(())
    }

    fn count_down(&mut self, plies: u32, meter: &mut Meter<'_>) -> Result<(), Limit> {
        for at in 0..self.worse.len() {
            let id = self.worse[at];
            match self.undecided.get(id) {
                1 if self.outcomes.get(id) == 0 => self.decide(id, Outcome::loss(plies), meter)?,
                0 | 1 => {}
                count => self.undecided.set(id, count - 1, meter)?,
            }
        }
        self.worse.clear();
        Ok(())
    }
}

/// Removes duplicates from short lists, which seldom have any. Only a list in which two ids share a
/// slot is sorted.
struct Distinct {
    stamps: Vec<u16>,
    stamp: u16,
}

impl Distinct {
    const SLOTS: usize = 1 << 13;

    #[inline]
    fn dedup(&mut self, ids: &mut Vec<Id>) {
        self.stamp = self.stamp.wrapping_add(1);
        let (stamps, mut suspect) = (&mut self.stamps[..Self::SLOTS], false);
        for id in ids.iter() {
            let slot = id.wrapping_mul(0x9e37_79b1) >> (32 - Self::SLOTS.ilog2());
            suspect |= std::mem::replace(&mut stamps[slot as usize], self.stamp) == self.stamp;
        }
        if suspect {
            ids.sort_unstable();
            ids.dedup();
        }
    }
}
