mod listing;
mod printer;

use std::path::{Path, PathBuf};

use statewave::puzzle::Rejection;
use statewave::{Error, Log, Search, Solver, Stats, Tables};

use crate::args::SearchArgs;
use crate::disk::{DiskArgs, Folders};
use crate::erased::{Answer, Detail, Prepared};
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::judges::{Convention, TestlibArgs};
use crate::spec::Adapter;
use crate::{App, console};
use listing::ListingArgs;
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
    /// The form of the answer
    #[arg(long)]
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
    #[arg(long, value_name = "TABLE", conflicts_with = "disk")]
    #[cfg_attr(feature = "cluster", arg(conflicts_with = "hosts"))]
    table: Option<PathBuf>,
    #[command(flatten)]
    listing: ListingArgs,
    #[command(flatten)]
    testlib: TestlibArgs,
    #[command(flatten)]
    disk: DiskArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: crate::cluster::ClusterArgs,
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let spec = app.find_spec(&args.spec)?;
    let spec = args.table.iter().fold(spec, |spec, table| spec.edition_for(table, app));
    let job = Job::of(app, spec, &args.search)?;
    if args.kattis {
        return validate(&job, args.input.as_deref());
    }
    let io = &job.spec.layout.io;
    let file = |name: &Option<String>, usual| {
        args.files.then(|| any_case(name.as_deref().unwrap_or(usual)))
    };
    let input = args.input.clone().or_else(|| file(&io.input, "INPUT.TXT"));
    let output = args.output.clone().or_else(|| file(&io.output, "OUTPUT.TXT"));
    let output = output.filter(|path| path != Path::new("-"));
    let source = job::open(input.as_deref())?;
    // The first instance's log has the time of reading them all.
    let first_log = Log::new();
    let instances =
        Search::new().logged_to(&first_log).stage("reading", || job.read(&source, args.strict))?;
    let (tables, saved) = match &args.table {
        Some(path) => (Tables::open(path, &job.spec.rules_name())?, Some(job.input_name(&source)?)),
        None => (Tables::new(), None),
    };
    let adapter = args.adapter.unwrap_or(io.adapter);
    let detail = if adapter == Adapter::Judge { Detail::Text } else { Detail::Steps };
    #[cfg(feature = "cluster")]
    let member = {
        let command = format!("run --adapter {adapter:?}").to_lowercase();
        args.cluster.member(&command, &job, &args.search, &source)?
    };
    #[cfg(feature = "cluster")]
    let output = output.filter(|_| args.cluster.has_results());
    let input = (&source, instances.len());
    let needs_memory = args.table.is_some() || args.listing.which().is_some();
    let folders = args.disk.folders(&job, &args.search, input, needs_memory)?;
    let folders = folders.as_ref();
    drop(source);
    args.table.iter().for_each(|table| job.protect(table));
    let output = output.map(|path| job.output(&path)).transpose()?;

    let options = &job.options;
    options.note_idle_weight();
    let solve = |index: usize, options: &Options| {
        let log = if index == 0 { first_log.clone() } else { Log::new() };
        let search = options.start_with(&tables).logged_to(&log);
        let solve = |prepared: &dyn Prepared| match &saved {
            None => {
                let preparation = log.work();
                with_preparation(prepared.solve(&search, detail), &preparation)
            }
            Some(input) => {
                look_up(prepared, search.clone(), &tables, &job::table_name(input, index), detail)
            }
        };
        let prepared = search.stage("preparation", || instances[index].prepare(&search));
        (prepared.and_then(|prepared| search.stage("search", || solve(&*prepared))), log)
    };
    let mut printer = Printer {
        adapter,
        stats: args.stats,
        is_single: instances.len() == 1,
        printed: 0,
        listed: None,
        kept: output.is_some().then(String::new),
        summary: job.puzzle.summary().filter(|_| adapter == Adapter::Judge),
        solved: Vec::new(),
        exit: Exit::OK,
    };
    #[cfg(feature = "cluster")]
    if let Some(member) = member {
        match member
            .each(&instances, folders, &|it, peers, search| it.solve_among(peers, search, detail))
        {
            Ok(answers) => {
                answers.into_iter().try_for_each(|answer| printer.take(Ok(answer), &Log::new()))?
            }
            Err(exit) => return Folders::finish(folders, Ok(exit)),
        }
        return Folders::finish(folders, printer.finish(output, options));
    }
    if let Some(which) = args.listing.which() {
        for (instance, number) in instances.iter().zip(1..) {
            let log = if number == 1 { first_log.clone() } else { Log::new() };
            let search = options.start_with(&tables).logged_to(&log);
            printer.list((&**instance, number), (which, detail), &search, &log)?;
        }
        return printer.finish(output, options);
    }
    let taken = options
        .each_in(folders, instances.len(), &solve, &mut |(result, log)| printer.take(result, &log));
    Folders::finish(folders, taken.and_then(|()| printer.finish(output, options)))
}

/// Counts the searches that prepared an instance with the one that answered it.
fn with_preparation(mut result: Result<Answer, Error>, work: &Stats) -> Result<Answer, Error> {
    match &mut result {
        Ok(answer) => answer.stats += work,
        Err(Error::Stopped(stopped)) => stopped.stats += work,
        Err(_) => {}
    }
    result
}

/// An input is valid if it can be read strictly and prepared. It need not be solved.
fn validate(job: &Job, input: Option<&Path>) -> Result<Exit, Error> {
    let tables = Tables::new();
    let result = job::open(input).and_then(|source| {
        let instances = job.read(&source, true)?;
        instances.iter().try_for_each(|it| it.prepare(&job.options.start_with(&tables)).map(drop))
    });
    let verdict = match result {
        Err(error) if !matches!(error, Error::Input { .. }) => return Err(error),
        result => result.inspect_err(|error| _ = console::failure(error)).map_err(Rejection::from),
    };
    Ok(Convention::Kattis.exit(&verdict))
}

/// The file of this name or, failing that, one whose name differs only in case.
fn any_case(name: &str) -> PathBuf {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let alike =
        entries.map(|entry| entry.file_name()).filter(|other| other.eq_ignore_ascii_case(name));
    alike.min().filter(|_| !Path::new(name).exists()).map_or_else(|| name.into(), PathBuf::from)
}

/// Answers from the instance's own table or, if the file holds its pattern databases instead, by a
/// search that uses them.
fn look_up(
    prepared: &dyn Prepared,
    search: Search,
    tables: &Tables,
    fallback: &str,
    detail: Detail,
) -> Result<Answer, Error> {
    let identity = prepared.identity().unwrap_or_else(|| fallback.to_owned());
    let is_saved = tables.saved().iter().any(|table| table.identity == identity);
    let search = search.identity(&identity);
    match is_saved || !tables.serves_preparation() {
        true => prepared.solve(&search.solver(Solver::Retrograde), detail),
        false => prepared.solve(&search, detail),
    }
}
