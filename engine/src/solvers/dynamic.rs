//! Dynamic programming: the greatest score, or the score of a game, over everything reachable.
//!
//! The moves are recorded breadth first, and each state is valued after all that it leads to. Where
//! cycles leave no such order, best-first search takes the components one after another.

use super::adjacency::Adjacency;
use super::anytime::{self, Component, Precedence};
use super::standing::{Standing, loss_of};
use crate::amounts::gain_of;
use crate::limits::Meter;
use crate::space::{Direction, Edges, Graph, Space};
use crate::store::{Column, Id};
use crate::{Error, Gain, Limit, Player};

/// States expanded together.
const BATCH: usize = 1024;

/// The value of a state from which no goal is known.
const HOPELESS: Gain = Gain::MIN;

pub(super) fn endless_game(space: &mut Space<'_>, position: Id) -> Error {
    Error::Model(format!(
        "the position {} can repeat, but a game with scores must end; count the moves in the \
         state, and stop at some number of them",
        space.describe(position)
    ))
}

/// Maps small numbers of either sign to small ones, so that a column of them stays narrow.
pub(super) fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)).cast_unsigned()
}

pub(super) fn unzigzag(entry: u64) -> i64 {
    (entry >> 1).cast_signed() ^ -(entry & 1).cast_signed()
}

/// The reachable states as nodes, numbered in order of discovery.
#[derive(Default)]
struct Record {
    is_game: bool,
    ids: Vec<Id>,
    /// One more than the node of each id.
    nodes: Column,
    moves: Adjacency,
    /// For each move.
    gains: Column,
    /// For each node, if the game says who moves.
    turns: Vec<Option<Player>>,
}

impl Record {
    #[inline(always)]
    fn node(&mut self, id: Id, meter: &mut Meter<'_>) -> Result<u32, Limit> {
        if let Some(node) = self.nodes.get(id).checked_sub(1) {
            return Ok(node as u32);
        }
        meter.memory.push(&mut self.ids, id)?;
        meter.stats.stored += 1;
        let count = u32::try_from(self.ids.len()).map_err(|_| Limit::States)?;
        self.nodes.set(id, count.into(), &meter.memory).map(|()| count - 1)
    }

    /// Records all that the nodes so far reach, and returns what stopping at each is worth.
    async fn fill(
        &mut self,
        space: &mut Space<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Gain>, Error> {
        let (mut values, mut edges) = (Vec::new(), Edges::new());
        let (mut batch, mut parents) = (Vec::new(), Vec::new());
        while values.len() < self.ids.len() {
            meter.pause().await?;
            let first = values.len();
            let end = first + meter.batch(BATCH.min(self.ids.len() - first))?;
            batch.clear();
            parents.clear();
            for (node, &id) in (first..).zip(&self.ids[first..end]) {
                let is_goal = space.is_goal(id);
                let worth = is_goal.then(|| space.worth(id));
                worth.map(loss_of).transpose()?;
                meter.memory.push(&mut values, worth.unwrap_or(HOPELESS))?;
                if self.is_game {
                    meter.memory.push(&mut self.turns, space.turn(id))?;
                }
                if !(is_goal && self.is_game) {
                    batch.push(id);
                    parents.push(node);
                }
            }
            space.expand(Direction::Forward, &batch, &mut edges, meter)?;
            self.nodes.cover(space.bound(), &meter.memory)?;
            let count = edges.iter().map(Vec::len).sum::<usize>();
            self.gains.cover(self.moves.len() + count, &meter.memory)?;
            for edge in edges.iter().flatten() {
                let to = self.node(edge.to, meter)?;
                let place = self.moves.add(parents[edge.from as usize], to, meter)?;
                self.gains.set(place as Id, zigzag(gain_of(edge.cost)), &meter.memory)?;
            }
            meter.tick()?;
        }
        self.moves.close(values.len(), meter)?;
        Ok(values)
    }

    #[inline(always)]
    fn gain(&self, place: u32) -> Gain {
        unzigzag(self.gains.get(place as Id))
    }

    /// The value to the mover of a [hopeful](Self::hopeful) move. It is `None` on overflow.
    #[inline(always)]
    fn value(&self, node: u32, (place, to): (u32, u32), values: &[Gain]) -> Option<Gain> {
        let turn = |node: u32| self.turns[node as usize];
        let is_own = !self.is_game || (turn(node).is_some() && turn(node) == turn(to));
        let rest = if is_own { values[to as usize] } else { -values[to as usize] };
        self.gain(place).checked_add(rest).filter(|&value| value != HOPELESS)
    }

    /// The moves of a node to those from which a goal is known.
    #[inline(always)]
    fn hopeful(&self, node: u32, values: &[Gain]) -> impl Iterator<Item = (u32, u32)> {
        self.moves.of(node).filter(|&(_, to)| values[to as usize] != HOPELESS)
    }

    /// Turns worths into values, and returns whether no cycle was in the way.
    fn evaluate(
        &self,
        space: &mut Space<'_>,
        values: &mut [Gain],
        meter: &mut Meter<'_>,
    ) -> Result<bool, Error> {
        let mut is_acyclic = true;
        self.moves.components(meter, &mut |members, _| {
            let node = members[0];
            if members.len() > 1 || self.moves.of(node).any(|(_, to)| to == node) {
                if self.is_game {
                    return Err(endless_game(space, self.ids[node as usize]));
                }
                let is_hopeful = |&node: &u32| {
                    values[node as usize] != HOPELESS || self.hopeful(node, values).next().is_some()
                };
                if members.iter().any(is_hopeful) {
                    is_acyclic = false;
                    members.iter().for_each(|&node| values[node as usize] = 0);
                }
                return Ok(());
            }
            let mut best = values[node as usize];
            for mv in self.hopeful(node, values) {
                let Some(value) = self.value(node, mv, values) else { return Err(Error::Overflow) };
                best = best.max(value);
            }
            values[node as usize] = if self.is_game && best == HOPELESS { 0 } else { best };
            Ok(())
        })?;
        Ok(is_acyclic)
    }

    /// For each node that can reach a goal, its component's place from the end, doubled, and 1 more
    /// if a move within it gains. For the others 0.
    fn places(&self, values: &[Gain], meter: &mut Meter<'_>) -> Result<Column, Error> {
        let (mut places, mut place) = (Column::default(), 0);
        places.cover(values.len(), &meter.memory)?;
        self.moves.components(meter, &mut |members, meter| {
            if values[members[0] as usize] != HOPELESS {
                place += 2;
                // Whatever else they lead to is hopeless, or has its place already.
                let is_member = |to| values[to as usize] != HOPELESS && places.get(to as Id) == 0;
                let mut moves = members.iter().flat_map(|&node| self.moves.of(node));
                let gains = moves.any(|(at, to)| self.gain(at) > 0 && is_member(to));
                for &node in members {
                    places.set(node as Id, place + u64::from(gains), &meter.memory)?;
                }
            }
            Ok(())
        })?;
        Ok(places)
    }
}

pub(crate) async fn dynamic(
    space: &mut Space<'_>,
    standing: &mut Standing,
    meter: &mut Meter<'_>,
) -> Result<(), Error> {
    // Widening a column is a pass over it, which would touch the pages of ranks that are not reached.
    let nodes = Column::holding(space.bound() as u64);
    let mut record = Record { is_game: space.abilities().game, nodes, ..Record::default() };
    let starts = space.seeds(Direction::Forward, meter)?;
    record.nodes.cover(space.bound(), &meter.memory)?;
    starts.iter().try_for_each(|&start| record.node(start, meter).map(drop))?;
    let starts = 0..record.ids.len() as u32;
    let mut values = record.fill(space, meter).await?;
    if !record.evaluate(space, &mut values, meter)? {
        let places = record.places(&values, meter)?;
        let component = |id| {
            let place = places.get(record.nodes.get(id).checked_sub(1)? as Id);
            (place != 0).then_some(Component { rank: !(place / 2), gains: place % 2 == 1 })
        };
        return anytime::round(space, Precedence::Components(&component), None, standing, meter)
            .await;
    }
    let best = starts.rev().max_by_key(|&node| values[node as usize]);
    let mut next = best.filter(|&node| values[node as usize] != HOPELESS);
    let loss = next.map(|node| loss_of(values[node as usize])).transpose()?;
    while let Some(node) = next.filter(|_| standing.wants_path) {
        let (id, value) = (record.ids[node as usize], values[node as usize]);
        meter.memory.push(&mut standing.path, id)?;
        let stops = space.is_goal(id) && space.worth(id) == value;
        let mut options = record.hopeful(node, &values).filter(|_| !stops);
        next = options.find(|&mv| record.value(node, mv, &values) == Some(value)).map(|mv| mv.1);
    }
    loss.into_iter().for_each(|loss| _ = standing.offer(loss));
    standing.conclude(None);
    Ok(())
}
