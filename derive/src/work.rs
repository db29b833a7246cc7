//! Counting the work of deriving, so that it can be rationed without a clock.

use statewave::{Error, Search};

/// The most work for an analysis that a table, an audit or a solver can do without.
pub(crate) const UNASKED_WORK: u64 = 1 << 24;
/// The units between two looks at the user's limits.
const STRIDE: u64 = 1 << 14;

/// Why something was not derived.
#[derive(Clone, Debug)]
pub enum Halt {
    /// It needs more work than it was allowed, and may succeed with more.
    Exhausted,
    /// The rules do not allow it. The text says why, for the user.
    Obstacle(String),
    /// One of the user's limits was reached, or a table could not be read.
    Error(Error),
}

impl Halt {
    /// What stood in the way, for the user, unless it is an error.
    pub fn reason(self) -> Result<String, Error> {
        match self {
            Self::Exhausted => Ok("that takes too long".to_owned()),
            Self::Obstacle(reason) => Ok(reason),
            Self::Error(error) => Err(error),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Something derived, or why it was not.
pub type Derived<T> = Result<T, Halt>;

/// A [`Halt::Obstacle`].
pub fn obstacle<T>(reason: impl Into<String>) -> Derived<T> {
    Err(Halt::Obstacle(reason.into()))
}

/// An allowance of work. A unit is about what the fastest search spends on one move.
pub struct Work<'a> {
    /// Its limits hold as well.
    pub search: &'a Search,
    pub(crate) spent: u64,
    allowed: u64,
    next_look: u64,
    /// How many problems gain by the work, and divide its price.
    sharers: u64,
}

impl<'a> Work<'a> {
    /// The most that any one analysis may take: a few seconds.
    pub const MOST: u64 = 1 << 29;

    /// An allowance of so many units.
    pub fn new(search: &'a Search, allowed: u64) -> Self {
        Self { search, spent: 0, allowed, next_look: 0, sharers: 1 }
    }

    /// Divides the price of the work among so many problems. Whether one of them has done it already
    /// must not count, or the output would depend on threads.
    pub(crate) fn share(&mut self, sharers: u64) {
        (self.sharers, self.allowed) = (sharers, self.allowed.saturating_mul(sharers));
    }

    /// This problem's part of the work so far.
    pub(crate) fn charged(&self) -> u64 {
        self.spent / self.sharers
    }

    /// The units that may still be spent.
    pub fn left(&self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    /// Counts some units, and fails soon after the allowance is used up.
    #[inline]
    pub fn spend(&mut self, units: usize) -> Derived<()> {
        self.spent = self.spent.saturating_add(units as u64);
        if self.spent < self.next_look { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&mut self) -> Derived<()> {
        self.search.check_limits()?;
        self.next_look = self.spent.saturating_add(STRIDE);
        if self.spent > self.allowed { Err(Halt::Exhausted) } else { Ok(()) }
    }

    /// Does something that can be done without, unless it takes more than `most`.
    pub(crate) fn optional<T>(
        &mut self,
        most: u64,
        task: impl FnOnce(&mut Self) -> Derived<T>,
    ) -> Derived<Option<T>> {
        let (allowed, own) = (self.allowed, self.spent.saturating_add(most));
        self.allowed = allowed.min(own);
        let result = task(self);
        self.allowed = allowed;
        match result {
            Err(Halt::Exhausted) if own <= allowed => Ok(None),
            result => result.map(Some),
        }
    }
}
