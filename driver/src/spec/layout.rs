//! The keys of a spec. Their comments are the descriptions in the JSON schema.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use statewave::text::unknown_name;
use toml::Spanned;

use crate::options::{Options, named};

type Stated = BTreeMap<Spanned<String>, toml::Value>;
type AnyTable = BTreeMap<String, serde_json::Value>;

/// A puzzle for the Statewave search engine, and how to solve it.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(title = "Statewave spec")]
pub(crate) struct Layout {
    /// A title for lists and pictures.
    pub title: Option<String>,
    /// The name of a puzzle written in Rust. A spec has either this or `[state]`.
    #[schemars(with = "Option<String>")]
    pub puzzle: Option<Spanned<String>>,
    /// How to search. Flags override it.
    #[serde(default)]
    pub search: Options,
    /// Files and the form of the answer.
    #[serde(default)]
    pub io: Io,
    /// The puzzle's own settings. `--set NAME=VALUE` overrides them.
    #[serde(default)]
    #[schemars(with = "Option<AnyTable>", skip_serializing)]
    pub params: Stated,
    /// Examples that `engine test` runs.
    #[serde(default)]
    pub test: Vec<Test>,
}

/// Files and the form of the answer.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub struct Io {
    /// The form of the answer.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "adapters", skip_serializing)]
    pub adapter: Option<Adapter>,
    /// The file that `--files` reads; INPUT.TXT by default.
    pub input: Option<String>,
    /// The file that `--files` writes; OUTPUT.TXT by default.
    pub output: Option<String>,
}

/// An example, with its answer.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub struct Test {
    /// The input.
    #[serde(default)]
    pub input: String,
    /// A right answer.
    pub output: String,
    /// Settings for this test alone.
    #[serde(default)]
    #[schemars(with = "Option<AnyTable>", skip_serializing)]
    pub(crate) set: Stated,
}

/// The form in which answers are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Adapter {
    /// The puzzle's own answer format.
    #[default]
    Judge,
    /// A move a line.
    Moves,
    /// An object a line, with the statistics.
    Json,
}

impl Adapter {
    /// The name of each.
    pub const NAMES: [&str; 3] = ["judge", "moves", "json"];
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Adapter {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named =
            [Self::Judge, Self::Moves, Self::Json].into_iter().find(|it| it.to_string() == name);
        named.ok_or_else(|| unknown_name("adapter", name, &Self::NAMES))
    }
}

fn adapters(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": Adapter::NAMES })
}
