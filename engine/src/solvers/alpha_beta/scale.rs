//! The values of positions as numbers, greater for the better for the player to move.

use crate::solvers::dynamic::{unzigzag, zigzag};
use crate::{Error, Gain, Outcome, Value};

/// A win on the spot. Each ply of delay takes one off a win, and adds one to a loss; a draw is 0.
pub(super) const WIN: i64 = 1 << 40;

/// Beyond every score.
pub(super) const INFINITE: i64 = 1 << 62;

/// What is known of a value: it lies from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i64,
    pub most: i64,
}

impl Range {
    pub fn exactly(value: i64) -> Self {
        Self { least: value, most: value }
    }

    /// Whether the value is at least `threshold`, if that is known.
    #[inline]
    pub fn reaches(self, threshold: i64) -> Option<bool> {
        (self.least >= threshold || self.most < threshold).then_some(self.least >= threshold)
    }
}

/// How a move bears on values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ply {
    pub gain: Gain,
    pub keeps_turn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// Wins, losses and draws, counted from [`WIN`].
    Plies,
    Score,
}

impl Scale {
    /// What is known of any position that is no goal.
    #[inline]
    pub fn unknown(self) -> Range {
        let most = if self == Self::Plies { WIN - 1 } else { INFINITE };
        Range { least: -most, most }
    }

    /// The value of a move to the mover, from that of the position after it.
    #[inline]
    pub fn before(self, ply: Ply, Range { least, most }: Range) -> Range {
        let (least, most) = if ply.keeps_turn { (least, most) } else { (-most, -least) };
        let earlier = |value: i64| match self {
            Self::Plies => value - value.signum(),
            Self::Score if value.abs() == INFINITE => value,
            Self::Score => value + ply.gain,
        };
        Range { least: earlier(least), most: earlier(most) }
    }

    /// The value after a move that has this one.
    pub fn after(self, ply: Ply, value: i64) -> i64 {
        let later = if self == Self::Plies { value + value.signum() } else { value - ply.gain };
        if ply.keeps_turn { later } else { -later }
    }

    /// The threshold after a move that decides whether the move reaches this one.
    #[inline]
    pub fn threshold_after(self, ply: Ply, threshold: i64) -> i64 {
        let own = match self.is_endless(threshold) {
            true => threshold,
            false => self.after(Ply { keeps_turn: true, ..ply }, threshold),
        };
        if ply.keeps_turn { own } else { 1 - own }
    }

    /// Whether a threshold asks for a win, or for no loss, after any number of plies.
    #[inline]
    pub fn is_endless(self, threshold: i64) -> bool {
        self == Self::Plies && matches!(threshold, 0 | 1)
    }

    /// A value as a small entry that is never 0.
    #[inline]
    pub fn encode(self, value: i64) -> u64 {
        let small = if self == Self::Plies { value.signum() * (WIN + 1) - value } else { value };
        zigzag(small) + 1
    }

    #[inline]
    pub fn decode(self, entry: u64) -> Option<i64> {
        let small = unzigzag(entry.checked_sub(1)?);
        Some(if self == Self::Plies { small.signum() * (WIN + 1) - small } else { small })
    }
}

/// Refuses a score so large that the sum of two could pass for [`INFINITE`].
#[inline]
pub(super) fn checked(score: i64) -> Result<i64, Error> {
    if score.unsigned_abs() < INFINITE as u64 / 2 { Ok(score) } else { Err(Error::Overflow) }
}

pub(super) fn value_of(outcome: Outcome) -> i64 {
    let size = outcome.plies().map_or(0, |plies| WIN - i64::from(plies));
    if outcome.value() == Value::Loss { -size } else { size }
}

pub(super) fn outcome_of(value: i64) -> Result<Outcome, Error> {
    let plies = u32::try_from(WIN - value.abs()).map_err(|_| Error::Overflow);
    match value {
        0 => Ok(Outcome::DRAW),
        1.. => plies.map(Outcome::win),
        _ => plies.map(Outcome::loss),
    }
}
