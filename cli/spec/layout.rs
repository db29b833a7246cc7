//! The keys of a spec. Their comments are the descriptions in the JSON schema.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use statewave::text::unknown_name;
use statewave::{Cost, Solver, Store};
use toml::Spanned;

use crate::units;

type Settings = BTreeMap<Spanned<String>, toml::Value>;
type AnySettings = BTreeMap<String, serde_json::Value>;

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
    pub search: SearchKeys,
    /// Files and the form of the answer.
    #[serde(default)]
    pub io: IoKeys,
    /// The puzzle's own settings. `--set NAME=VALUE` overrides them.
    #[serde(default)]
    #[schemars(with = "Option<AnySettings>", skip_serializing)]
    pub params: Settings,
    /// Examples that `engine test` runs.
    #[serde(default)]
    pub test: Vec<Test>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case", expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub(crate) struct SearchKeys {
    /// The algorithm.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "solvers", skip_serializing)]
    pub solver: Solver,
    /// How many times the optimum a-star and ida-star may settle for.
    #[serde(deserialize_with = "weight")]
    #[schemars(range(min = 1))]
    pub weight: Option<f64>,
    /// Where states are kept.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "stores", skip_serializing)]
    pub store: Store,
    /// The most threads to use; 0 means one for each core.
    #[schemars(range(max = 1024))]
    pub threads: Option<u16>,
    /// The time for each instance, such as "2s".
    #[serde(deserialize_with = "time")]
    #[schemars(schema_with = "quantity", skip_serializing)]
    pub time_limit: Option<Duration>,
    /// The memory of the process, such as "128MiB".
    #[serde(deserialize_with = "bytes")]
    #[schemars(schema_with = "quantity", skip_serializing)]
    pub memory_limit: Option<u64>,
    /// The most states to store.
    pub state_limit: Option<u64>,
    /// The dearest solution to look for.
    pub cost_limit: Option<Cost>,
    /// Whether to merge symmetric states, as by default.
    pub symmetry: Option<bool>,
    /// Whether to derive backward moves, estimates and move pruning from rules, as by default.
    pub derive: Option<bool>,
    /// A folder in which `run` and `explore` keep their layers, as with `--disk`.
    pub disk: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub(crate) struct IoKeys {
    /// The form of the answer.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "adapters", skip_serializing)]
    pub adapter: Adapter,
    /// The file that `--files` reads; INPUT.TXT by default.
    pub input: Option<String>,
    /// The file that `--files` writes; OUTPUT.TXT by default.
    pub output: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub(crate) struct Test {
    /// The input.
    #[serde(default)]
    pub input: String,
    /// A right answer.
    pub output: String,
    /// Settings for this test alone.
    #[serde(default)]
    #[schemars(with = "Option<AnySettings>", skip_serializing)]
    pub set: Settings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Adapter {
    /// The puzzle's own answer format
    #[default]
    Judge,
    /// A move a line
    Moves,
    /// An object a line, with the statistics
    Json,
}

impl Adapter {
    pub fn names() -> Vec<String> {
        let values = Self::value_variants().iter().filter_map(Self::to_possible_value);
        values.map(|value| value.get_name().to_owned()).collect()
    }
}

impl FromStr for Adapter {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        ValueEnum::from_str(name, false).map_err(|_| unknown_name("adapter", name, &Self::names()))
    }
}

fn named<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(input: D) -> Result<T, D::Error> {
    String::deserialize(input)?.parse().map_err(D::Error::custom)
}

/// A string, or a bare number in the base unit.
fn with_unit<'de, D: Deserializer<'de>, T>(
    input: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, D::Error> {
    let value = toml::Value::deserialize(input)?;
    parse(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        .map(Some)
        .map_err(D::Error::custom)
}

fn time<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    with_unit(input, units::parse_time)
}

fn weight<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    with_unit(input, units::parse_weight)
}

fn bytes<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u64>, D::Error> {
    with_unit(input, units::parse_bytes)
}

fn solvers(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": Solver::ALL.iter().map(|solver| solver.name()).collect::<Vec<_>>() })
}

fn stores(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": Store::ALL.iter().map(|store| store.name()).collect::<Vec<_>>() })
}

fn adapters(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": Adapter::names() })
}

fn quantity(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "number"] })
}
