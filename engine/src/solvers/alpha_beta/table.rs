//! The transposition table: what is known of each position that is remembered.

use super::scale::{Range, Scale, checked, value_of};
use crate::limits::Meter;
use crate::solvers::cache::Cache;
use crate::space::{Graph, Space};
use crate::store::{Column, Id};
use crate::{Error, Gain, Limit, Outcome, Player};

/// Flags of a position. The lowest two bits say whose turn it is, and are 0 until it is met.
const TURN: u64 = 3;
const UNSTATED_TURN: u64 = 3;
/// It is taken to be no win for the prover. There is a bit for each of the two endless thresholds.
const ASSUMED: u64 = 4;
/// Some result rests on that.
const RELIED_ON: u64 = 16;

#[inline]
fn turn_flags(turn: Option<Player>) -> u64 {
    turn.map_or(UNSTATED_TURN, |turn| 1 + u64::from(turn == Player::First))
}

#[derive(Debug)]
pub(super) struct Transpositions {
    pub scale: Scale,
    pub cache: Cache,
    least: Column,
    most: Column,
    flags: Column,
    /// The assumptions made, each with its threshold.
    assumptions: Vec<(Id, u8)>,
}

impl Transpositions {
    pub fn new(scale: Scale, cache: Cache) -> Self {
        let (least, most, flags, assumptions) = Default::default();
        Self { scale, cache, least, most, flags, assumptions }
    }

    #[inline]
    pub fn cover(&mut self, bound: usize, meter: &mut Meter<'_>) -> Result<(), Limit> {
        self.least.cover(bound, &meter.memory)?;
        self.most.cover(bound, &meter.memory)?;
        self.flags.cover(bound, &meter.memory)?;
        self.cache.cover(bound, meter)
    }

    /// Examines a stored position, unless it is known already.
    pub fn meet(
        &mut self,
        space: &mut Space<'_>,
        id: Id,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        self.cover(space.bound(), meter)?;
        let end = space.is_goal(id).then(|| (space.outcome(id), space.worth(id)));
        self.add(id, space.turn(id), end, meter)
    }

    /// Notes who moves in a position and how it ends, unless it is known already.
    #[inline]
    pub fn add(
        &mut self,
        id: Id,
        turn: Option<Player>,
        end: Option<(Outcome, Gain)>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        if self.flags.get(id) != 0 {
            return Ok(());
        }
        self.cache.add(meter);
        self.flags.set(id, turn_flags(turn), &meter.memory)?;
        let Some((outcome, worth)) = end else { return Ok(()) };
        let value = match self.scale {
            Scale::Plies => value_of(outcome),
            Scale::Score => checked(worth)?,
        };
        self.least.set(id, self.scale.encode(value), &meter.memory)?;
        Ok(self.most.set(id, self.scale.encode(value), &meter.memory)?)
    }

    /// Tells whether the player who moves in a position moves again, from the turn after a move.
    #[inline]
    pub fn keeps_turn(&self, from: Id) -> impl Fn(Option<Player>) -> bool + use<> {
        let before = self.flags.get(from) & TURN;
        move |after| after.is_some() && turn_flags(after) == before
    }

    #[inline]
    pub fn range(&self, id: Id) -> Range {
        let (scale, unknown) = (self.scale, self.scale.unknown());
        Range {
            least: scale.decode(self.least.get(id)).unwrap_or(unknown.least),
            most: scale.decode(self.most.get(id)).unwrap_or(unknown.most),
        }
    }

    /// Notes that a position is worth at least `value` or, if it is no `floor`, at most that.
    #[inline]
    pub fn narrow(
        &mut self,
        id: Id,
        value: i64,
        is_floor: bool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let (known, entry) = (self.range(id), self.scale.encode(checked(value)?));
        match is_floor {
            true if value > known.least => self.least.set(id, entry, &meter.memory)?,
            false if value < known.most => self.most.set(id, entry, &meter.memory)?,
            _ => {}
        }
        Ok(())
    }

    /// Takes a position for a draw, as far as a threshold of 0 or 1 can tell.
    #[inline]
    pub fn assume(&mut self, id: Id, threshold: u8, meter: &mut Meter<'_>) -> Result<(), Limit> {
        meter.memory.push(&mut self.assumptions, (id, threshold))?;
        self.flags.set(id, self.flags.get(id) | ASSUMED << threshold, &meter.memory)
    }

    /// Whether that is assumed. If so, it is now relied on.
    #[inline]
    pub fn rely(&mut self, id: Id, threshold: u8, meter: &mut Meter<'_>) -> Result<bool, Limit> {
        let flags = self.flags.get(id);
        if flags & ASSUMED << threshold == 0 {
            return Ok(false);
        }
        self.flags.set(id, flags | RELIED_ON << threshold, &meter.memory).map(|()| true)
    }

    /// Withdraws an assumption, and says whether it was relied on.
    #[inline]
    pub fn withdraw(
        &mut self,
        id: Id,
        threshold: u8,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Limit> {
        self.assumptions.pop_if(|last| *last == (id, threshold));
        let flags = self.flags.get(id);
        self.flags.set(id, flags & !((ASSUMED | RELIED_ON) << threshold), &meter.memory)?;
        Ok(flags & RELIED_ON << threshold != 0)
    }

    /// Withdraws all assumptions. If they `held`, they become facts.
    pub fn settle(&mut self, held: bool, meter: &mut Meter<'_>) -> Result<(), Error> {
        while let Some(&(id, threshold)) = self.assumptions.last() {
            if held && self.flags.get(id) & ASSUMED << threshold != 0 {
                self.narrow(id, 0, threshold == 0, meter)?;
            }
            self.withdraw(id, threshold, meter)?;
        }
        Ok(())
    }

    /// Makes room, and renames the positions in use.
    #[cold]
    pub fn forget(
        &mut self,
        space: &mut Space<'_>,
        in_use: &mut [&mut Id],
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let columns = &mut [&mut self.least, &mut self.most, &mut self.flags];
        let renaming = self.cache.purge(space, in_use, columns, meter)?;
        self.assumptions.retain_mut(|(id, _)| renaming.apply(id));
        Ok(())
    }
}
