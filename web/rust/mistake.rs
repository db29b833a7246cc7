//! Errors, as the page shows and underlines them.

use serde::Serialize;
use statewave::Error;

/// The names of the page's texts, in messages.
pub(crate) const SPEC: &str = "spec";
pub(crate) const INPUT: &str = "input";

#[derive(Debug, Serialize)]
pub(crate) struct Mistake {
    message: String,
    place: Option<Spot>,
    is_limit: bool,
}

#[derive(Debug, Serialize)]
struct Spot {
    file: &'static str,
    line: usize,
    column: usize,
}

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        let (is_limit, whole) = (matches!(error, Error::Stopped(_)), error.clone().for_users());
        let (message, place) = match error {
            Error::Input { place: Some(place), message, .. } => {
                let (line, column) = (place.line(), place.column());
                let is_in = |file: &&str| place.to_string() == format!("{file}:{line}:{column}");
                match [SPEC, INPUT].into_iter().find(is_in) {
                    Some(file) => (message, Some(Spot { file, line, column })),
                    None => (whole.to_string(), None),
                }
            }
            _ => (whole.to_string(), None),
        };
        Self { message, place, is_limit }
    }
}
