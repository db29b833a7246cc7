//! Specs: the TOML files that name a puzzle or state its rules, and say how to search and answer.

mod editions;
mod layout;
mod schema;

pub(crate) use layout::{Adapter, Layout, Test};
pub(crate) use schema::schema;

use serde::Deserialize;
use statewave::Error;
use statewave::puzzle::{Param, Params};
use statewave::text::{Source, fingerprint, unknown_name};
use statewave_rules::Rules;
use toml::de::{DeTable, Deserializer};

use crate::App;
use crate::console::plain;
use crate::erased::AnyPuzzle;

#[derive(Debug)]
pub(crate) struct Spec {
    pub source: Source,
    pub layout: Layout,
}

impl Spec {
    pub fn parse(source: Source) -> Result<Self, Error> {
        let located = |error: toml::de::Error| {
            let at = error.span().map_or(0, |span| span.start);
            // What comes along when a spec is copied from a page.
            let cause = match source.text().split_at_checked(at).unwrap_or_default() {
                (_, rest) if rest.starts_with('\u{a0}') => " (this is a no-break space)",
                (before, _) if before.starts_with("```") => " (remove the lines of backticks)",
                _ => "",
            };
            source.place(at).error(plain(error.message()) + cause)
        };
        let table = DeTable::parse(source.text()).map_err(located)?;
        schema::check_keys(&source, table.get_ref())?;
        let layout = Layout::deserialize(Deserializer::from(table)).map_err(located)?;
        Ok(Self { source, layout })
    }

    /// The spec's params, overridden by a test's and then by those of the command line.
    pub fn params(&self, test: Option<&Test>, flags: &[(String, String)]) -> Result<Params, Error> {
        let mut params = Params::new();
        for (name, value) in
            self.layout.params.iter().chain(test.into_iter().flat_map(|test| &test.set))
        {
            let place = self.source.place(name.span().start);
            let wrong =
                || place.clone().error("expected a string, an integer, a boolean or an array");
            params.set(name.get_ref(), param(value).ok_or_else(wrong)?, Some(place));
        }
        for (name, value) in flags {
            params.set(name, Param::Untyped(value.clone()), None);
        }
        Ok(params)
    }

    pub fn puzzle(&self, app: &App, mut params: Params) -> Result<Box<dyn AnyPuzzle>, Error> {
        let puzzle: Box<dyn AnyPuzzle> = match &self.layout.puzzle {
            None => Box::new(Rules::parse(&self.source, &mut params)?),
            Some(name) => {
                let unknown = || {
                    let valid: Vec<_> = app.puzzles.iter().map(|puzzle| &puzzle.name).collect();
                    self.source.place(name.span().start).error(unknown_name(
                        "puzzle",
                        name.get_ref(),
                        &valid,
                    ))
                };
                let registered = app.puzzles.iter().find(|puzzle| puzzle.name == *name.get_ref());
                (registered.ok_or_else(unknown)?.configure)(&mut params)?
            }
        };
        params.finish().map(|()| puzzle)
    }

    /// What saved tables know this spec by: its puzzle, or a fingerprint of its rules that comments
    /// and layout do not change.
    pub fn rules_name(&self) -> String {
        if let Some(name) = &self.layout.puzzle {
            return name.get_ref().clone();
        }
        let table: toml::Table = self.source.text().parse().unwrap_or_default();
        let parts = ["input", "let", "state", "action", "goal", "game"].map(|key| table.get(key));
        format!("rules {}", fingerprint(&serde_json::to_vec(&parts).unwrap_or_default()))
    }

    /// The params as text, for the identity of a table.
    pub fn settings(&self, flags: &[(String, String)]) -> String {
        let stated =
            self.layout.params.iter().filter_map(|(name, value)| {
                Some((name.get_ref().clone(), param(value)?.to_string()))
            });
        let settings: std::collections::BTreeMap<_, _> =
            stated.chain(flags.iter().cloned()).collect();
        settings.iter().map(|(name, value)| format!("{name}={value}\n")).collect()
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
