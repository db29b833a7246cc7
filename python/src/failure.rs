//! Why a call ended, as the record from which Python makes an exception.

use std::any::Any;

use serde::Serialize;
use statewave::Error;

#[derive(Default, Serialize)]
pub struct Failure {
    kind: &'static str,
    message: String,
    place: Option<(String, usize, usize)>,
    limit: Option<&'static str>,
}

impl Failure {
    pub fn new(kind: &'static str, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), ..Self::default() }
    }

    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Self::new("internal", format!("a fault in Statewave itself: {text}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let error = error.for_users();
        let of_kind = |kind| Self::new(kind, &error);
        match &error {
            Error::Input { place, .. } => Self {
                place: place.as_ref().map(|at| (at.file().to_owned(), at.line(), at.column())),
                ..of_kind("text")
            },
            Error::File(_) => of_kind("text"),
            Error::Model(_) | Error::Overflow => of_kind("model"),
            Error::Stopped(stopped) => {
                Self { limit: Some(stopped.limit.name()), ..of_kind("limit") }
            }
            _ => of_kind("unsupported"),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new("argument", error)
    }
}
