//! How to search. The comments on the keys are their descriptions in the JSON schema.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use statewave::{Cost, Search, Solver, Store};

use crate::units;

/// The keys of a spec's `[search]`, and the flags that override them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case", expecting = "a table")]
#[schemars(deny_unknown_fields)]
pub struct Options {
    /// The algorithm.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "solvers", skip_serializing)]
    pub solver: Option<Solver>,
    /// How many times the optimum a-star and ida-star may settle for.
    #[serde(deserialize_with = "weight")]
    #[schemars(range(min = 1))]
    pub weight: Option<f64>,
    /// Where states are kept.
    #[serde(deserialize_with = "named")]
    #[schemars(schema_with = "stores", skip_serializing)]
    pub store: Option<Store>,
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

impl Options {
    /// These, with those of a spec wherever they are silent.
    pub(crate) fn over(&self, spec: &Self) -> Self {
        let needs_memory = !matches!(self.solver, None | Some(Solver::Auto | Solver::Bfs))
            || !matches!(self.store, None | Some(Store::Auto | Store::Packed));
        Self {
            solver: self.solver.or(spec.solver),
            weight: self.weight.or(spec.weight),
            store: self.store.or(spec.store),
            threads: self.threads.or(spec.threads),
            time_limit: self.time_limit.or(spec.time_limit),
            memory_limit: self.memory_limit.or(spec.memory_limit),
            state_limit: self.state_limit.or(spec.state_limit),
            cost_limit: self.cost_limit.or(spec.cost_limit),
            symmetry: self.symmetry.or(spec.symmetry),
            derive: self.derive.or(spec.derive),
            disk: self.disk.clone().or(spec.disk.clone().filter(|_| !needs_memory)),
        }
    }

    /// The most threads, or 0 for one on each core.
    pub(crate) fn threads(&self) -> usize {
        self.threads.unwrap_or(0).min(1024).into()
    }

    /// Gives a search this solver and this store, or the automatic ones.
    pub(crate) fn choose(&self, search: Search) -> Search {
        search.solver(self.solver.unwrap_or_default()).store(self.store.unwrap_or_default())
    }

    /// A search with all of these but the memory limit and the disk, which each instance gets, and the
    /// cost limit, whose unit is the puzzle's.
    pub(crate) fn search(&self) -> Search {
        let mut search = self
            .choose(Search::new())
            .weight(self.weight.unwrap_or(1.0))
            .threads(self.threads())
            .symmetry(self.symmetry.unwrap_or(true))
            .derive(self.derive.unwrap_or(true));
        search = self.time_limit.into_iter().fold(search, Search::time_limit);
        self.state_limit.into_iter().fold(search, Search::state_limit)
    }
}

pub(crate) fn named<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(D::Error::custom)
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

fn quantity(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "number"] })
}
