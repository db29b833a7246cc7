use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use statewave::{Cost, Solver, Store};

use crate::commands::{audit, check, compare, explore, run, show, table, test};
use crate::units;

/// Solve, compare, check and explore state-space puzzles.
#[derive(Debug, Parser)]
#[command(name = "engine", version, after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "\
Examples:
  engine list
  engine run raft INPUT.TXT
  engine compare specs/knight.toml INPUT.TXT

Exit codes: 0 answered, 1 a test, audit or comparison failed, 2 bad usage, spec or input,
3 a limit was reached, 130 interrupted.";

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Run(run::Args),
    Compare(compare::Args),
    Check(check::Args),
    Test(test::Args),
    Explore(explore::Args),
    Audit(audit::Args),
    Show(show::Args),
    Table(table::Args),
    /// List the built-in specs, the puzzles, the solvers and the stores
    #[command(after_help = "Examples:\n  engine list")]
    List,
    /// Print the JSON schema of specs, for editors
    #[command(after_help = "Examples:\n  engine schema > statewave.schema.json")]
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Examples:\n  source <(engine completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The flags of every command that searches. They override the spec.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchArgs {
    /// The algorithm
    #[arg(long, value_parser = solver())]
    pub solver: Option<Solver>,
    /// Let a-star or ida-star settle for a solution within W times the optimum
    #[arg(long, value_name = "W", value_parser = units::parse_weight)]
    pub weight: Option<f64>,
    /// Where states are kept
    #[arg(long, value_parser = store())]
    pub store: Option<Store>,
    /// Set one of the puzzle's params, or a constant of a rules spec
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024))]
    pub threads: Option<u16>,
    /// Stop each instance after this long, such as 2s or 500ms
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    pub time_limit: Option<Duration>,
    /// Keep the process within this much memory, such as 128MiB
    #[arg(long, value_name = "SIZE", value_parser = units::parse_bytes)]
    pub memory_limit: Option<u64>,
    /// Stop after storing this many states (ida-star, depth-first and alpha-beta: after expanding them)
    #[arg(long, value_name = "N", value_parser = units::parse_count)]
    pub state_limit: Option<u64>,
    /// Look only for solutions that cost at most this
    #[arg(long, value_name = "N", value_parser = units::parse_count)]
    pub cost_limit: Option<Cost>,
    /// Do not merge symmetric states
    #[arg(long)]
    pub no_symmetry: bool,
    /// Search a rules spec as it is written, with no derived backward moves, estimates or pruning
    #[arg(long)]
    pub no_derive: bool,
}

pub(crate) fn solver() -> impl TypedValueParser<Value = Solver> {
    PossibleValuesParser::new(Solver::ALL.iter().map(|solver| solver.name()))
        .try_map(|name| name.parse())
}

pub(crate) fn store() -> impl TypedValueParser<Value = Store> {
    PossibleValuesParser::new(Store::ALL.iter().map(|store| store.name()))
        .try_map(|name| name.parse())
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
