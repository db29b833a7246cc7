//! Mistakes in a spec, before they are given a line and a column.

use std::fmt::Display;

use statewave::Error;
use statewave::text::Source;

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Why parsing, checking or evaluating stopped. It is boxed to keep results small.
#[derive(Debug)]
pub(crate) struct Fault(Box<Cause>);

#[derive(Debug)]
enum Cause {
    /// The spec is wrong at a byte offset, which the innermost expression fills in.
    Spec { at: Option<usize>, message: String },
    /// The input is wrong, or a limit was reached.
    Outside(Error),
}

impl Fault {
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Cause::Spec { at: None, message: message.to_string() }))
    }

    pub fn at(offset: usize, message: impl Display) -> Self {
        Self::new(message).or_at(offset)
    }

    /// Gives it a place, unless it has one.
    pub fn or_at(mut self, offset: usize) -> Self {
        if let Cause::Spec { at, .. } = &mut *self.0 {
            at.get_or_insert(offset);
        }
        self
    }

    /// Adds the circumstances to the message.
    pub fn noting(mut self, note: impl Display) -> Self {
        if let Cause::Spec { message, .. } = &mut *self.0 {
            *message += &note.to_string();
        }
        self
    }

    /// Its place in the spec.
    pub fn offset(&self) -> Option<usize> {
        if let Cause::Spec { at, .. } = *self.0 { at } else { None }
    }

    pub fn is_limit(&self) -> bool {
        matches!(*self.0, Cause::Outside(Error::Stopped(_)))
    }

    pub fn message(&self) -> String {
        match &*self.0 {
            Cause::Spec { message, .. } => message.clone(),
            Cause::Outside(error) => error.to_string(),
        }
    }

    pub fn into_error(self, spec: &Source) -> Error {
        match *self.0 {
            Cause::Spec { at, message } => spec.place(at.unwrap_or(0)).error(message),
            Cause::Outside(error) => error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Box::new(Cause::Outside(error)))
    }
}
