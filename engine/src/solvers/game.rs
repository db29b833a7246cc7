//! Retrograde analysis of two-player games.
//!
//! Positions are decided in order of plies. One move to a position that is good for the mover makes
//! a win. A loss needs every move to be bad, so each position counts down its undecided neighbours.
//! The count is of distinct neighbours, and is lowered once for each: parallel moves and symmetry
//! make a position appear a different number of times among successors and among predecessors.
//! A count is taken only when first needed, which for most wins is never.

use std::collections::BTreeMap;

use crate::limits::Meter;
use crate::space::{Direction, Edge, Edges, Graph, Recording, Space};
use crate::store::{Column, Id};
use crate::{Error, Limit, Outcome, Player, Value};

/// States expanded together: enough to share between threads, few enough to stay in the cache.
const BATCH: usize = 4096;

/// States sorted between two looks at the limits.
const SORTED: usize = 1 << 20;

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
    /// Edges to undecided positions.
    open: Vec<Edge>,
    repeats: Repeats,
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
            open: Vec::new(),
            repeats: Repeats(Box::new([0; Repeats::SLOTS])),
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
        while let Some((plies, mut layer)) = waiting.pop_first() {
            // Positions with near ranks have near neighbours, and similar moves.
            for part in layer.chunks_mut(SORTED) {
                part.sort_unstable();
                meter.look()?;
            }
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
        self.positions.graph().expand(Direction::Backward, batch, &mut self.edges, meter)?;
        self.cover(meter)?;
        let mut open = std::mem::take(&mut self.open);
        open.clear();
        for run in &self.edges {
            self.outcomes.sift(run, &mut open, |edge| edge.to, |_, outcome| outcome == 0);
        }
        let has_turns = batch.first().is_some_and(|&id| self.positions.turn(id).is_some());
        for group in open.chunk_by(|a, b| a.from == b.from) {
            let decided = batch[group[0].from as usize];
            let is_lost = Outcome::decode(self.outcomes.get(decided)).value() == Value::Loss;
            let turn = if has_turns { self.positions.turn(decided) } else { None };
            for (at, &Edge { to: earlier, .. }) in group.iter().enumerate() {
                let same_player = has_turns && self.positions.turn(earlier) == turn;
                if is_lost != same_player {
                    if self.outcomes.get(earlier) == 0 {
                        self.decide(earlier, Outcome::win(plies), meter)?;
                    }
                } else if !self.repeats.is_repeat(group, at) {
                    self.worse.push(earlier);
                    if self.undecided.get(earlier) == 0 {
                        self.undecided.set(earlier, 1, meter)?;
                        self.uncounted.push(earlier);
                    }
                }
            }
        }
        self.open = open;
        Ok(())
    }

    fn count(&mut self, meter: &mut Meter<'_>) -> Result<(), Error> {
        for batch in self.uncounted.chunks(BATCH) {
            self.positions.graph().expand(Direction::Forward, batch, &mut self.edges, meter)?;
            let mut counts = vec![0; batch.len()];
            for run in &self.edges {
                for (at, edge) in run.iter().enumerate() {
                    if !self.repeats.is_repeat(run, at) {
                        counts[edge.from as usize] += 1;
                    }
                }
            }
            for (&id, count) in batch.iter().zip(counts) {
                self.undecided.set(id, count, meter)?;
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

/// Finds the moves of one position that lead where an earlier one does, which is seldom. Each slot
/// holds the last position that had a move to an id of that hash; only a match is looked into.
struct Repeats(Box<[u16; Self::SLOTS]>);

impl Repeats {
    const SLOTS: usize = 1 << 12;

    /// Must be asked about a position's moves in order.
    #[inline(always)]
    fn is_repeat(&mut self, edges: &[Edge], at: usize) -> bool {
        let Edge { from, to, .. } = edges[at];
        let slot = to.wrapping_mul(0x9e37_79b1) >> (32 - Self::SLOTS.ilog2());
        let mut siblings = edges[..at].iter().rev().take_while(|edge| edge.from == from);
        std::mem::replace(&mut self.0[slot as usize], from as u16) == from as u16
            && siblings.any(|edge| edge.to == to)
    }
}
