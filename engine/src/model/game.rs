use std::fmt;

use super::Absent;

/// The plies at which the line of a drawn game is cut off.
pub(crate) const LONGEST_DRAWN_LINE: usize = 100;

/// Two opponents. Play ends at goals; other dead ends and endless play are draws.
///
/// Costs play no part: a game is measured in plies, the moves of both players together.
pub trait Game<S>: Send + Sync {
    /// The result at a goal, for the player who would move next.
    fn outcome(&self, goal: &S) -> Outcome;

    /// Who moves in this state. Give it, for every state, if a player can move twice in a row.
    /// With `None` the players alternate, and states need not record whose turn it is.
    fn turn(&self, state: &S) -> Option<Player> {
        let _ = state;
        None
    }

    /// Other positions that are worth just the same, such as its mirror image. What alpha-beta search
    /// learns with much work, it notes for them too. Unlike a [`Symmetry`](super::Symmetry) they are
    /// seldom asked for, so they may be slow to make, and need not be all that there are.
    fn images(&self, state: &S) -> Vec<S> {
        let _ = state;
        Vec::new()
    }
}

/// One of the two sides of a [`Game`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    /// One side.
    First,
    /// The other.
    Second,
}

/// How a game ends for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// That player can force a win.
    Win,
    /// The opponent can force a win.
    Loss,
    /// Neither can.
    Draw,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Win => "win",
            Self::Loss => "loss",
            Self::Draw => "draw",
        })
    }
}

/// A value and the plies until it comes about, when the winner hurries and the loser delays.
///
/// A goal usually has no plies left. One that has stands for a position of another game that is
/// already solved, such as a chess endgame after a capture. The best line goes on from there if the
/// problem gives moves to further goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    value: Value,
    plies: u32,
    is_counted: bool,
}

impl Outcome {
    /// Neither player can force a win.
    pub const DRAW: Self = Self { value: Value::Draw, plies: 0, is_counted: true };

    /// The player to move wins in so many plies.
    pub const fn win(plies: u32) -> Self {
        Self { value: Value::Win, plies, is_counted: true }
    }

    /// The player to move loses in so many plies.
    pub const fn loss(plies: u32) -> Self {
        Self { value: Value::Loss, plies, is_counted: true }
    }

    /// The result for the player to move.
    pub const fn value(self) -> Value {
        self.value
    }

    /// The plies to the end. A draw has none, and they may be missing if they were
    /// [not asked for](crate::Search::keep_plies).
    pub const fn plies(self) -> Option<u32> {
        match self.value {
            Value::Draw => None,
            _ if !self.is_counted => None,
            _ => Some(self.plies),
        }
    }

    pub(crate) fn without_plies(self) -> Self {
        Self { plies: 0, is_counted: self.value == Value::Draw, ..self }
    }

    /// The outcome one ply earlier, for the same player or for the opponent.
    pub(crate) fn before(self, same_player: bool) -> Self {
        let plies = self.plies.saturating_add(1);
        match (self.value, same_player) {
            (Value::Draw, _) => Self::DRAW,
            (Value::Win, true) | (Value::Loss, false) => Self::win(plies),
            (Value::Win, false) | (Value::Loss, true) => Self::loss(plies),
        }
    }

    /// The entry in a table, where 0 stands for no entry.
    pub(crate) fn encode(self) -> u64 {
        match self.value {
            Value::Draw => 1,
            Value::Loss => 2 + 2 * u64::from(self.plies),
            Value::Win => 3 + 2 * u64::from(self.plies),
        }
    }

    pub(crate) fn decode(entry: u64) -> Self {
        match entry {
            0 | 1 => Self::DRAW,
            _ if entry.is_multiple_of(2) => Self::loss((entry / 2 - 1) as u32),
            _ => Self::win((entry / 2 - 1) as u32),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plies() {
            None => self.value.fmt(f),
            Some(1) => write!(f, "{} in 1 ply", self.value),
            Some(plies) => write!(f, "{} in {plies} plies", self.value),
        }
    }
}

impl<S> Game<S> for Absent {
    fn outcome(&self, _: &S) -> Outcome {
        match *self {}
    }
}

impl<S, T: Game<S>> Game<S> for &T {
    fn outcome(&self, goal: &S) -> Outcome {
        T::outcome(self, goal)
    }
    fn turn(&self, state: &S) -> Option<Player> {
        T::turn(self, state)
    }
    fn images(&self, state: &S) -> Vec<S> {
        T::images(self, state)
    }
}
