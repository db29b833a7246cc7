//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anstream::AutoStream;
use clap::ColorChoice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use statewave::puzzle::Param;
use statewave::{Cost, Medium, Solver, Store};
use statewave_driver::{Options, units};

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
    pub set: Vec<(String, Param)>,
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

#[derive(Debug, clap::Args)]
pub(crate) struct DiskArgs {
    /// Search breadth-first with the layers in this folder; the same command resumes after a stop
    #[arg(long, value_name = "DIR")]
    disk: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ColourArgs {
    /// When to use colour; auto is on a terminal, unless NO_COLOR has a value
    #[arg(long, value_name = "WHEN", default_value = "auto", alias = "colour")]
    color: ColorChoice,
}

impl ColourArgs {
    /// How to draw on standard output.
    pub fn medium(&self) -> Medium {
        /// The width where that is not a terminal.
        const USUAL_COLUMNS: usize = 100;
        let choice = match self.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::AlwaysAnsi,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        // Making the stream also turns on the ANSI codes of a Windows console, if it has them.
        let chosen = AutoStream::new(std::io::stdout(), choice).current_choice();
        let size = ::console::Term::stdout().size_checked();
        Medium::Terminal {
            columns: size.map_or(USUAL_COLUMNS, |size| size.1.into()),
            colour: chosen == anstream::ColorChoice::AlwaysAnsi,
        }
    }
}

impl SearchArgs {
    pub fn options(&self) -> Options {
        Options {
            solver: self.solver,
            weight: self.weight,
            store: self.store,
            threads: self.threads,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            state_limit: self.state_limit,
            cost_limit: self.cost_limit,
            symmetry: self.no_symmetry.then_some(false),
            derive: self.no_derive.then_some(false),
            disk: None,
        }
    }

    pub fn options_with(&self, disk: &DiskArgs) -> Options {
        Options { disk: disk.disk.clone(), ..self.options() }
    }
}

pub(crate) fn solver() -> impl TypedValueParser<Value = Solver> {
    PossibleValuesParser::new(Solver::ALL.iter().map(|solver| solver.name()))
        .try_map(|name| name.parse())
}

pub(crate) fn store() -> impl TypedValueParser<Value = Store> {
    PossibleValuesParser::new(Store::ALL.iter().map(|store| store.name()))
        .try_map(|name| name.parse())
}

fn setting(text: &str) -> Result<(String, Param), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), Param::Untyped(value.to_owned())))
}
