//! What saved tables and searches on disk know a spec and an input by.
//!
//! A name may tell apart two things that are alike, which costs a test or a refusal. It must never
//! be shared by two that differ. So a spec's name takes in every key but those known not to matter.
//!
//! The first releases gave *former* names, which left out `[cases]`, `[symmetry]` and where an
//! input's lines end. What they stored is trusted only where none of that can matter, and is
//! otherwise tested against the rules.

use std::collections::BTreeMap;

use statewave::Error;
use statewave::text::{Source, fingerprint};

use crate::driver::Driver;
use crate::spec::Spec;

/// The keys of a spec that have no part in its states, moves and goals. `params` is in the name of
/// the input.
const IDLE_KEYS: [&str; 7] = ["title", "params", "search", "io", "output", "picture", "test"];
const FORMER_KEYS: [&str; 6] = ["input", "let", "state", "action", "goal", "game"];
/// How the former name of a rules spec begins.
const FORMER: &str = "rules ";
const INSTANCE: &str = "instance";

impl Spec {
    /// Its puzzle, or a fingerprint of its rules that comments and layout do not change.
    pub(crate) fn rules_name(&self) -> String {
        self.puzzle_name().map(str::to_owned).unwrap_or_else(|| {
            let mut sorted = BTreeMap::new();
            sorted.extend(self.table().into_iter().filter(|(key, _)| !IDLE_KEYS.contains(&&**key)));
            format!("spec {}", fingerprint_of(&sorted))
        })
    }

    pub(crate) fn former_name(&self) -> String {
        self.puzzle_name().map(str::to_owned).unwrap_or_else(|| {
            let table = self.table();
            FORMER.to_owned() + &fingerprint_of(&FORMER_KEYS.map(|key| table.get(key)))
        })
    }

    /// Whether a file of this name may have been saved from these rules, or from an earlier text of them.
    pub(crate) fn may_have_been(&self, name: &str) -> bool {
        self.puzzle_name().is_none() && name.starts_with(FORMER)
    }

    /// Whether the former names of this spec and of an input left out nothing that matters.
    pub(crate) fn was_told_apart(&self) -> bool {
        if self.puzzle_name().is_some() {
            return !self.needs_layout();
        }
        let table = self.table();
        let input = table.get("input").and_then(toml::Value::as_str).unwrap_or_default();
        table.keys().all(|key| IDLE_KEYS.contains(&&**key) || FORMER_KEYS.contains(&&**key))
            && !["line", "block", "matrix"].iter().any(|reading| input.contains(reading))
    }

    fn table(&self) -> toml::Table {
        self.source().text().parse().unwrap_or_default()
    }
}

fn fingerprint_of(parts: &impl serde::Serialize) -> String {
    fingerprint(&serde_json::to_vec(parts).unwrap_or_default())
}

/// The name of an input, with the settings.
#[derive(Debug, Default)]
pub(crate) struct InputName {
    /// A fingerprint of the settings and of the items that were read.
    items: String,
    /// Where the lines and blocks end, unless the puzzle is known not to care.
    layout: Option<String>,
}

impl InputName {
    pub fn new(driver: &Driver, source: &Source) -> Result<Self, Error> {
        let params = driver.spec.params_text(&driver.settings);
        let items = fingerprint((driver.fingerprint(source)? + &params).as_bytes());
        Ok(Self { items, layout: driver.spec.needs_layout().then(|| source.layout()) })
    }

    /// The name of the instance with this index.
    pub fn of(&self, index: usize) -> String {
        let layout = self.layout.iter().map(|layout| format!(", laid out as {layout}"));
        self.former(index) + &String::from_iter(layout)
    }

    /// Its former name, with which its name begins in any layout.
    pub fn former(&self, index: usize) -> String {
        format!("{INSTANCE} {} of input {}", index + 1, self.items)
    }

    /// Whether an identity is that of some instance of some input.
    pub fn names(identity: &str) -> bool {
        identity.starts_with(INSTANCE)
    }
}
