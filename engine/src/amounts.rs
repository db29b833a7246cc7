//! What moves and paths amount to.

use std::fmt;

/// The price of a move or of a path. A path that reaches `Cost::MAX` is an [`Error::Overflow`](crate::Error::Overflow).
pub type Cost = u64;

/// What a move or a goal adds to a score. It may be negative. A total that does not fit is an
/// [`Error::Overflow`](crate::Error::Overflow).
pub type Gain = i64;

/// The total of a [`Scoring`](crate::Scoring) problem. It displays in decimal, or as `unbounded`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Score {
    /// This much.
    Finite(Gain),
    /// More than any number: on the way to a goal lies a cycle that gains each time round.
    Unbounded,
}

impl Score {
    /// The number, if it is one.
    pub const fn finite(self) -> Option<Gain> {
        match self {
            Self::Finite(total) => Some(total),
            Self::Unbounded => None,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(total) => total.fmt(f),
            Self::Unbounded => f.pad("unbounded"),
        }
    }
}

/// The cost that stands for a gain within the engine: what it falls short of the greatest. So of
/// two moves the cheaper is the better, with scores as without.
#[inline(always)]
pub(crate) const fn toll(gain: Gain) -> Cost {
    Gain::MAX.abs_diff(gain)
}

/// The gain that a [`toll`] stands for.
#[inline(always)]
pub(crate) const fn gain_of(toll: Cost) -> Gain {
    Gain::MAX.wrapping_sub_unsigned(toll)
}
