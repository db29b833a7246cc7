use statewave::{Error, Limit};

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exit(u8);

impl Exit {
    pub const OK: Self = Self(0);
    pub const FAILED: Self = Self(1);
    pub const REFUSED: Self = Self(2);
    pub const LIMIT: Self = Self(3);
    pub const INTERRUPTED: Self = Self(130);

    pub fn with_code(code: u8) -> Self {
        Self(code)
    }

    pub fn code(self) -> u8 {
        self.0
    }

    pub fn at(limit: Limit) -> Self {
        if limit == Limit::Cancelled { Self::INTERRUPTED } else { Self::LIMIT }
    }

    pub fn of(error: &Error) -> Self {
        match error {
            Error::Stopped(stopped) => Self::at(stopped.limit),
            _ => Self::REFUSED,
        }
    }

    /// The graver of two ends, where a command does several things.
    pub fn or(self, other: Self) -> Self {
        let order = [Self::INTERRUPTED, Self::REFUSED, Self::FAILED, Self::LIMIT];
        order.into_iter().find(|&exit| exit == self || exit == other).unwrap_or(self)
    }
}
