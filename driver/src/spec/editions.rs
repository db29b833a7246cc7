//! Built-in specs as they were released, where their rules have been rewritten since.
//!
//! A table knows a rules spec by a fingerprint, and holds states as that spec packs them. So it is
//! read through the very rules that it was saved from.

use std::path::Path;

use statewave::Tables;
use statewave::text::Source;

use super::{SHIPPED, Spec};

const EDITIONS: [(&str, &str); 2] = [
    ("rules/sliding-tiles", include_str!("editions/sliding-tiles.toml")),
    ("rules/word-ladder", include_str!("editions/word-ladder.toml")),
];

impl Spec {
    /// If this is a built-in spec: the earlier edition that a table was saved from, if any.
    pub(crate) fn edition_for(&self, table: &Path) -> Option<Self> {
        EDITIONS.into_iter().find_map(|(name, text)| {
            let file = format!("{name}.toml");
            let shipped = SHIPPED.get_file(&file)?.contents_utf8()?;
            (Source::new("", shipped).text() == self.source.text()).then_some(())?;
            let edition = Self::parse(Source::new(file, text), &[]).ok()?;
            (Tables::describe(table).ok()?.0 == edition.rules_name()).then_some(edition)
        })
    }
}
