//! Built-in specs as they were released, where their rules have been rewritten since.
//!
//! A table knows a rules spec by a fingerprint, and holds states as that spec packs them. So it is
//! read through the very rules that it was saved from.

use std::path::Path;

use statewave::Tables;
use statewave::text::Source;

use super::Spec;
use crate::App;

const EDITIONS: [(&str, &str); 2] = [
    ("rules/sliding-tiles", include_str!("editions/sliding-tiles.toml")),
    ("rules/word-ladder", include_str!("editions/word-ladder.toml")),
];

impl Spec {
    /// This spec or, if it is a built-in one, the edition that a table was saved from.
    pub fn edition_for(self, table: &Path, app: &App) -> Self {
        let edition = |(name, text): (&str, &str)| {
            app.find_spec(name.as_ref())
                .ok()
                .filter(|it| it.source.text() == self.source.text())?;
            let edition = Self::parse(Source::new(format!("{name}.toml"), text)).ok()?;
            (Tables::describe(table).ok()?.0 == edition.rules_name()).then_some(edition)
        };
        EDITIONS.into_iter().find_map(edition).unwrap_or(self)
    }
}
