//! Specs: the TOML files that name a puzzle or state its rules, and say how to search and answer.

mod editions;
mod layout;
mod schema;

pub use layout::{Adapter, Io, Test};

use std::collections::BTreeMap;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use statewave::Error;
use statewave::puzzle::{Param, Params};
use statewave::text::{Source, unknown_name};
use statewave_rules::Rules;
use toml::de::{DeTable, Deserializer};

use crate::erased::AnyPuzzle;
use crate::options::Options;
use crate::units::plain;
use layout::Layout;

pub(crate) static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SPECS");

/// Values for a puzzle's params, or for the constants of a rules spec, by name.
pub type Settings = Vec<(String, Param)>;

type Configurer = fn(&mut Params) -> Result<Arc<dyn AnyPuzzle>, Error>;

/// A puzzle written in Rust, which specs ask for by name.
#[derive(Clone, Debug)]
pub(crate) struct Registered {
    pub name: String,
    pub about: &'static str,
    pub configure: Configurer,
    /// See [`Spec::needs_layout`].
    pub needs_layout: bool,
}

/// A spec whose keys are checked. Its rules and params are checked by
/// [`Driver::new`](crate::Driver::new).
#[derive(Debug)]
pub struct Spec {
    source: Source,
    layout: Layout,
    /// `None` if it states its own rules.
    registered: Option<Registered>,
}

impl Spec {
    /// The JSON schema of all specs.
    pub fn schema() -> impl serde::Serialize {
        schema::schema()
    }

    pub(crate) fn parse(source: Source, puzzles: &[Registered]) -> Result<Self, Error> {
        let located = |error| located(&source, &error);
        let table = DeTable::parse(source.text()).map_err(located)?;
        schema::check_keys(&source, table.get_ref())?;
        let layout = Layout::deserialize(Deserializer::from(table)).map_err(located)?;
        let find = |name: &toml::Spanned<String>| {
            let found = puzzles.iter().find(|puzzle| puzzle.name == *name.get_ref());
            found.cloned().ok_or_else(|| {
                let valid = Vec::from_iter(puzzles.iter().map(|puzzle| &puzzle.name));
                source.place(name.span().start).error(unknown_name(
                    "puzzle",
                    name.get_ref(),
                    &valid,
                ))
            })
        };
        let registered = layout.puzzle.as_ref().map(find).transpose()?;
        Ok(Self { source, layout, registered })
    }

    /// See [`Catalog::mistakes`](crate::Catalog::mistakes).
    pub(crate) fn mistakes(
        source: &Source,
        settings: &Settings,
        puzzles: &[Registered],
    ) -> Vec<Error> {
        let (table, broken) = DeTable::parse_recoverable(source.text());
        let mut errors = Vec::from_iter(broken.iter().map(|error| located(source, error)));
        if errors.is_empty() {
            errors.extend(
                Self::parse(source.clone(), puzzles).and_then(|it| it.puzzle(None, settings)).err(),
            );
            if !errors.is_empty() && table.get_ref().contains_key("state") {
                errors.extend(Rules::mistakes(source, &Params::new()));
            }
        }
        let place = |error: &Error| match error {
            Error::Input { place: Some(place), .. } => Some((place.line(), place.column())),
            _ => None,
        };
        errors.sort_by_key(place);
        // What follows broken TOML on its line is mostly misread.
        let same = |error: &mut Error| {
            place(error).map(|(line, column)| (line, broken.is_empty().then_some(column)))
        };
        errors.dedup_by_key(same);
        errors
    }

    /// Its name and its text.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Its `title`.
    pub fn title(&self) -> Option<&str> {
        self.layout.title.as_deref()
    }

    /// Its `[search]`.
    pub fn options(&self) -> &Options {
        &self.layout.search
    }

    /// Its `[io]`.
    pub fn io(&self) -> &Io {
        &self.layout.io
    }

    /// Its `[[test]]` entries.
    pub fn tests(&self) -> &[Test] {
        &self.layout.test
    }

    /// Its puzzle, whose params are overridden by a test's and then by `settings`.
    pub(crate) fn puzzle(
        &self,
        test: Option<&Test>,
        settings: &Settings,
    ) -> Result<Arc<dyn AnyPuzzle>, Error> {
        let mut params = Params::new();
        for (name, value) in
            self.layout.params.iter().chain(test.into_iter().flat_map(|test| &test.set))
        {
            let place = self.source.place(name.span().start);
            let wrong =
                || place.clone().error("expected a string, an integer, a boolean or an array");
            params.set(name.get_ref(), param(value).ok_or_else(wrong)?, Some(place));
        }
        settings.iter().for_each(|(name, value)| params.set(name, value.clone(), None));
        let puzzle = match &self.registered {
            None => Arc::new(Rules::parse(&self.source, &mut params)?),
            Some(puzzle) => (puzzle.configure)(&mut params)?,
        };
        params.finish().map(|()| puzzle)
    }

    /// The puzzle that it names, unless it states its own rules.
    pub(crate) fn puzzle_name(&self) -> Option<&str> {
        self.registered.as_ref().map(|puzzle| &*puzzle.name)
    }

    /// Whether the same words and numbers, divided into other lines, may be another input.
    pub(crate) fn needs_layout(&self) -> bool {
        self.registered.as_ref().is_none_or(|puzzle| puzzle.needs_layout)
    }

    /// The params as text, for the identity of a table.
    pub(crate) fn params_text(&self, settings: &Settings) -> String {
        let stated = (self.layout.params.iter())
            .filter_map(|(name, value)| Some((name.get_ref().clone(), param(value)?)));
        let mut params = BTreeMap::new();
        params.extend(stated.chain(settings.iter().cloned()));
        params.iter().map(|(name, value)| format!("{name}={value}\n")).collect()
    }
}

fn located(source: &Source, error: &toml::de::Error) -> Error {
    let at = error.span().map_or(0, |span| span.start);
    // What comes along when a spec is copied from a page.
    let cause = match source.text().split_at_checked(at).unwrap_or_default() {
        (_, rest) if rest.starts_with('\u{a0}') => " (this is a no-break space)",
        (before, _) if before.starts_with("```") => " (remove the lines of backticks)",
        _ => "",
    };
    source.place(at).error(plain(error.message()) + cause)
}

impl Test {
    /// Its own settings, but for any that is no valid value.
    pub fn settings(&self) -> Settings {
        let each =
            self.set.iter().map(|(name, value)| Some((name.get_ref().clone(), param(value)?)));
        each.flatten().collect()
    }
}

fn param(value: &toml::Value) -> Option<Param> {
    match value {
        toml::Value::String(text) => Some(Param::Text(text.clone())),
        toml::Value::Integer(number) => Some(Param::Integer(*number)),
        toml::Value::Boolean(truth) => Some(Param::Boolean(*truth)),
        toml::Value::Array(items) => {
            items.iter().map(param).collect::<Option<_>>().map(Param::List)
        }
        _ => None,
    }
}
