//! Why there is no answer, and where in an input the cause lies.

pub(crate) mod place;
mod stop;
pub(crate) mod wording;

pub use stop::{Limit, Stopped};

use std::fmt::Display;

use place::Place;

/// Why there is no answer. "No solution" is an answer, not an error.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input, a spec or a setting is wrong.
    #[error("{}", Place::explain(.place.as_deref(), .message))]
    #[non_exhaustive]
    Input {
        /// Where, if it came from a file.
        place: Option<Box<Place>>,
        /// What was expected and what was found.
        message: String,
    },
    /// The chosen solver or store does not fit the problem. The text names one that does.
    #[error("{0}")]
    Unsupported(String),
    /// The problem broke a law of its traits, or called [`Moves::fail`](crate::Moves::fail).
    #[error("{0}")]
    Model(String),
    /// If there is a solution, it costs more than a [`Cost`](crate::Cost) can hold.
    #[error("overflow: a path costs more than fits in 64 bits")]
    Overflow,
    /// A limit ended the work. [`Search::solve`](crate::Search::solve) reports this as a
    /// [`Status`](crate::Status) instead.
    #[error("{0}")]
    Stopped(Box<Stopped>),
    /// The table that was asked knows nothing of this position.
    #[error("not covered: {0}")]
    NotCovered(String),
    /// A file cannot be read or written, or is not the table that it should be.
    #[error("{0}")]
    File(String),
}

impl Error {
    /// An [`Error::Input`] with no place. [`Place::error`] makes one with a place.
    pub fn input(message: impl Display) -> Self {
        Self::Input { place: None, message: message.to_string() }
    }

    /// Whether this limit ended the work.
    pub(crate) fn is_at(&self, limit: Limit) -> bool {
        matches!(self, Self::Stopped(stopped) if stopped.limit == limit)
    }

    /// The error for someone who only runs the program: without the asides, which all start with
    /// `(in Rust,`, that tell a problem's author which trait is missing.
    #[must_use]
    pub fn for_users(mut self) -> Self {
        if let Self::Unsupported(reason) = &mut self {
            while let Some(start) = reason.find(" (in Rust,")
                && let Some(len) = reason[start..].find(')')
            {
                reason.replace_range(start..=start + len, "");
            }
        }
        self
    }
}
