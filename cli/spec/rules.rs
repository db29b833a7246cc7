//! Specs that state their own rules, which this build cannot run.

use statewave::Error;
use statewave::puzzle::Params;
use statewave::text::Source;

pub(super) struct Rules;

impl Rules {
    pub const KEYS: &[&str] = &["state"];
    pub const SCHEMA: &str = "{}";

    pub fn parse(_: &Source, _: &mut Params) -> Result<Box<dyn crate::erased::AnyPuzzle>, Error> {
        Err(Error::input("rules specs are not supported"))
    }
}
