//! Built-in specs as they were released, where their rules have been rewritten since.
//!
//! A table holds states as its spec packs them. So where a spec's variables or moves have changed, its
//! table is read through the very rules that it was saved from.

use statewave::text::Source;

use super::{SHIPPED, Spec};

const EDITIONS: [(&str, &str); 2] = [
    ("rules/sliding-tiles", include_str!("editions/sliding-tiles.toml")),
    ("rules/word-ladder", include_str!("editions/word-ladder.toml")),
];

impl Spec {
    /// If this is a built-in spec: the earlier edition that had this name, if any.
    pub(crate) fn edition_for(&self, saved_for: &str) -> Option<Self> {
        EDITIONS.into_iter().find_map(|(name, text)| {
            let file = format!("{name}.toml");
            let shipped = SHIPPED.get_file(&file)?.contents_utf8()?;
            (Source::new("", shipped).text() == self.source.text()).then_some(())?;
            let edition = Self::parse(Source::new(file, text), &[]).ok()?;
            (saved_for == edition.former_name()).then_some(edition)
        })
    }
}
