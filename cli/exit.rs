use std::process::ExitCode;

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

    // The conventions of testlib and of Kattis, for `check`.
    pub const WRONG_ANSWER: Self = Self(1);
    pub const MALFORMED: Self = Self(2);
    pub const JUDGE_FAILED: Self = Self(3);
    pub const KATTIS_ACCEPTED: Self = Self(42);
    pub const KATTIS_REJECTED: Self = Self(43);

    pub fn of(error: &Error) -> Self {
        match error {
            Error::Stopped(stopped) if stopped.limit == Limit::Cancelled => Self::INTERRUPTED,
            Error::Stopped(_) => Self::LIMIT,
            _ => Self::REFUSED,
        }
    }

    /// The graver of two ends, where a command does several things.
    pub fn or(self, other: Self) -> Self {
        let order = [Self::INTERRUPTED, Self::REFUSED, Self::FAILED, Self::LIMIT];
        order.into_iter().find(|&exit| exit == self || exit == other).unwrap_or(self)
    }

    pub fn now(self) -> ! {
        std::process::exit(self.0.into())
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.0.into()
    }
}
