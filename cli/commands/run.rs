mod printer;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use statewave::Error;
use statewave_driver::{Adapter, Detail, Driver, Listing, Ruling, units};

use crate::cluster::ClusterArgs;
use crate::console;
use crate::exit::Exit;
use crate::flags::{DiskArgs, SearchArgs};
use crate::judges::{Convention, TestlibArgs, ValidatorArgs};
use crate::terminal::{STDIN, Terminal};
use printer::Printer;

/// Solve an input and print the answer
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  engine run raft INPUT.TXT
  engine run specs/knight.toml INPUT.TXT --adapter moves --stats
  engine run sokoban levels.xsb --set level=3 --time-limit 20s
  engine run knight INPUT.TXT --top 5 --adapter json
  engine run lines --files --strict")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// Write the answer to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Read and write the spec's two files, in any letter case
    #[arg(long)]
    files: bool,
    /// The form of the answer: the puzzle's own, a move a line, or an object a line
    #[arg(long, value_parser = PossibleValuesParser::new(Adapter::NAMES).try_map(|name| name.parse::<Adapter>()))]
    adapter: Option<Adapter>,
    /// Print the statistics on standard error
    #[arg(long)]
    stats: bool,
    /// Insist on the statement's exact format and bounds
    #[arg(long)]
    strict: bool,
    /// Only validate, as Kattis asks: exit 42 for a valid input and 43 for another
    #[arg(long, requires = "strict", conflicts_with_all = ["output", "files", "table"])]
    kattis: bool,
    /// Answer from a file made by `table build`
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["disk", "hosts"])]
    table: Option<PathBuf>,
    #[command(flatten)]
    listing: ListingArgs,
    #[command(flatten)]
    testlib: TestlibArgs,
    #[command(flatten)]
    validator: ValidatorArgs,
    #[command(flatten)]
    disk: DiskArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Debug, clap::Args)]
#[group(id = "listing", multiple = false, conflicts_with_all = ["table", "kattis", "weight", "disk", "hosts"])]
struct ListingArgs {
    /// Print every optimal solution
    #[arg(long)]
    all: bool,
    /// Print the K cheapest solutions that repeat no state
    #[arg(long, value_name = "K", value_parser = parse_top)]
    top: Option<u64>,
}

fn parse_top(text: &str) -> Result<u64, String> {
    let count = units::parse_count(text)?;
    if count == 0 { Err("expected at least 1".to_owned()) } else { Ok(count) }
}

impl Args {
    /// Whether the word that stands for the input, if any, names one.
    pub(super) fn has_input(&self) -> bool {
        self.input.as_deref().is_none_or(|path| path == STDIN || (path.exists() && !path.is_dir()))
    }
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let mut driver = terminal.driver(&args.spec, &args.search)?;
    if args.kattis {
        return validate(terminal, &driver, args.input.as_deref());
    }
    driver = driver.options(args.search.options_with(&args.disk));
    if let Some(table) = &args.table {
        terminal.protect(table);
        driver = driver.answering_from(table)?;
    }
    let io = driver.spec().io();
    let file = |name: &Option<String>, usual| {
        args.files.then(|| any_case(name.as_deref().unwrap_or(usual)))
    };
    let input = args.input.clone().or_else(|| file(&io.input, "INPUT.TXT"));
    let output = args.output.clone().or_else(|| file(&io.output, "OUTPUT.TXT"));
    let output = output.filter(|path| path != Path::new("-") && args.cluster.has_results());
    let adapter = args.adapter.or(io.adapter).unwrap_or_default();
    let detail = if adapter == Adapter::Judge { Detail::Text } else { Detail::Steps };

    let (job, source) = terminal.read(&driver, input.as_deref(), args.strict)?;
    #[cfg(feature = "cluster")]
    let member = args.cluster.join(&format!("run --adapter {adapter}"), terminal, &job, &source)?;
    drop(source);
    let output = output.map(|path| terminal.output(&path)).transpose()?;
    let mut printer = Printer::new(&job, adapter, args.stats, output);
    #[cfg(feature = "cluster")]
    if let Some(member) = member {
        return match args.cluster.results(member.run(detail)) {
            Ok(all) => {
                all.into_iter().try_for_each(|it| printer.take(it)).and_then(|()| printer.finish())
            }
            Err(exit) => Ok(exit),
        };
    }
    let ListingArgs { all, top } = args.listing;
    match top.map(Listing::Cheapest).or(all.then_some(Listing::Optimal)) {
        Some(which) => job.list(which, detail, &mut |answer| printer.take(answer))?,
        None => job.run(detail, &mut |answer| printer.take(answer))?,
    }
    printer.finish()
}

/// An input is valid if it can be read strictly and prepared. It need not be solved.
fn validate(terminal: &Terminal, driver: &Driver, input: Option<&Path>) -> Result<Exit, Error> {
    match terminal.read(driver, input, true).and_then(|(job, _)| job.validate()) {
        Err(error) if !matches!(error, Error::Input { .. }) => Err(error),
        result => {
            let result = result.inspect_err(|error| _ = console::failure(error));
            Ok(Convention::Kattis.exit(&Ruling(result.map_err(Into::into))))
        }
    }
}

/// The file of this name or, failing that, one whose name differs only in case.
fn any_case(name: &str) -> PathBuf {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let alike =
        entries.map(|entry| entry.file_name()).filter(|other| other.eq_ignore_ascii_case(name));
    alike.min().filter(|_| !Path::new(name).exists()).map_or_else(|| name.into(), PathBuf::from)
}
