mod chart;
mod rows;
mod verdict;

use std::path::PathBuf;
use std::time::Duration;

use statewave::{Error, Limit, Search, Solver, Store, Tables};

use rows::{Group, Row};
use verdict::Verdict;

use crate::args::{self, SearchArgs};
use crate::erased::{Detail, Instance, Prepared};
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::{App, console, units};

/// The time for each run, and for each preparation, where neither spec nor flag sets one.
const RUN_TIME: Duration = Duration::from_secs(10);
const PREPARATION_TIME: Duration = Duration::from_secs(120);

/// Run every solver that applies, side by side
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each run has 10 s unless a time limit is set. The exit code is 1 if two runs disagree.

Examples:
  engine compare raft INPUT.TXT
  engine compare sliding-tiles easy.txt hard.txt --solvers a-star,ida-star --repeat 5
  engine compare lines INPUT.TXT --solvers bfs --stores dense,hashed --format csv
  engine compare sliding-tiles boards.txt --solvers ida-star --weights 1,1.5,2,3
  engine compare knight INPUT.TXT --html solvers.html")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The inputs
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The solvers to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = args::solver())]
    solvers: Vec<Solver>,
    /// The stores to run each on [default: the spec's]
    #[arg(long, value_delimiter = ',', value_parser = args::store())]
    stores: Vec<Store>,
    /// The weights to run a-star and ida-star with [default: the spec's]
    #[arg(long, value_name = "W", value_delimiter = ',', value_parser = units::parse_weight)]
    weights: Vec<f64>,
    /// Run each so many times, and give the median time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The form of the report
    #[arg(long, default_value = "table")]
    format: Format,
    /// Also chart the solvers side by side, in this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let job = Job::load(app, &args.spec, &args.search)?;
    let read = |path: &PathBuf| job.read(&job::open(Some(path))?, false);
    let inputs = args.inputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let html = args.html.as_deref().map(|path| job.output(path)).transpose()?;
    let mut solvers: Vec<_> = args.solvers.iter().copied().chain(args.search.solver).collect();
    if solvers.is_empty() {
        solvers.extend(Solver::ALL.iter().filter(|&&solver| solver != Solver::Auto));
    }
    let stores = if args.stores.is_empty() { vec![job.options.store] } else { args.stores.clone() };
    let bench = Bench { options: &job.options, tables: Tables::new(), repeat: args.repeat };

    // IDA* has no store, so one run stands for all.
    let stores_of =
        |solver| stores.iter().take(if solver == Solver::IdaStar { 1 } else { stores.len() });
    let weights = if args.weights.is_empty() { &[job.options.weight][..] } else { &args.weights };
    let mut entrants = Vec::new();
    for solver in solvers {
        for &store in stores_of(solver) {
            let weights = if solver.takes_weight() { weights } else { &[1.0] };
            entrants.extend(weights.iter().map(|&weight| Entrant { solver, store, weight }));
        }
    }

    let mut groups = Vec::new();
    let mut compare_all = || {
        for (path, instances) in args.inputs.iter().zip(&inputs) {
            for (instance, number) in instances.iter().zip(1..) {
                let (prepared, mut rows) = (bench.prepare(&**instance), Vec::new());
                let result = entrants.iter().try_for_each(|&entrant| {
                    bench.measure(&prepared, entrant).map(|row| rows.push(row))
                });
                groups.push(Group::new(
                    path.display().to_string(),
                    (number, instances.len()),
                    rows,
                ));
                result?;
            }
        }
        Ok(())
    };
    // Ctrl-C keeps the rows that are finished.
    let interruption = match compare_all() {
        Err(error) if Exit::of(&error) != Exit::INTERRUPTED => return Err(error),
        result => result,
    };
    console::print(&match args.format {
        Format::Table => rows::for_people(&groups).terminal(),
        Format::Markdown => rows::for_people(&groups).markdown(),
        Format::Csv => rows::for_programs(&groups).csv(),
        Format::Json => rows::json(&groups),
    })?;
    interruption?;
    if let Some(html) = html {
        let title =
            job.spec.layout.title.clone().unwrap_or_else(|| args.spec.display().to_string());
        html.write(&chart::page(&title, &groups))?;
    }
    let disagreements: Vec<_> = groups.iter().filter_map(Group::disagreement).collect();
    disagreements.iter().for_each(|disagreement| console::tell(format!("error: {disagreement}")));
    Ok(if disagreements.is_empty() { Exit::OK } else { Exit::FAILED })
}

#[derive(Clone, Copy)]
struct Entrant {
    solver: Solver,
    store: Store,
    weight: f64,
}

struct Bench<'a> {
    options: &'a Options,
    /// Shared by preparations only, so that no run is handed another's table.
    tables: Tables,
    repeat: u16,
}

/// An instance that is prepared once for all its runs, or why it could not be.
type Preparation<'a> = Result<Box<dyn Prepared + 'a>, Error>;

impl Bench<'_> {
    fn start(&self, usual: Duration) -> Search {
        self.options.start().time_limit(self.options.time_limit.unwrap_or(usual)).started()
    }

    fn prepare<'a>(&self, instance: &'a dyn Instance) -> Preparation<'a> {
        instance.prepare(&self.start(PREPARATION_TIME).tables(&self.tables))
    }

    fn measure(&self, prepared: &Preparation<'_>, entrant: Entrant) -> Result<Row, Error> {
        let mut runs = vec![self.run(prepared, entrant)?];
        // So short a run mostly measures how cold the caches were.
        if runs[0].is_finished() && runs[0].stats.time < Duration::from_millis(5) {
            runs.clear();
        }
        while runs.len() < self.repeat.into() && runs.iter().all(Row::is_finished) {
            runs.push(self.run(prepared, entrant)?);
        }
        runs.sort_by_key(|run| run.stats.time);
        Ok(runs.swap_remove(runs.len() / 2))
    }

    fn run(&self, prepared: &Preparation<'_>, entrant: Entrant) -> Result<Row, Error> {
        let Entrant { solver, store, weight } = entrant;
        let result = prepared.as_ref().map_err(Error::clone).and_then(|ready| {
            ready.solve(
                &self.start(RUN_TIME).solver(solver).store(store).weight(weight),
                Detail::Cost,
            )
        });
        let (verdict, stats) = match result.map_err(Error::for_users) {
            Ok(mut answer) => {
                let stats = std::mem::take(&mut answer.stats);
                (Verdict::of(answer), stats)
            }
            Err(Error::Unsupported(reason)) => (Verdict::Unsupported(reason), Default::default()),
            Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return Err(error),
            Err(Error::Stopped(stopped)) => (Verdict::Limit(stopped.clone()), stopped.stats),
            Err(error) => return Err(error),
        };
        if verdict.limit() == Some(Limit::Cancelled) {
            return Err(Limit::Cancelled.into());
        }
        let ran =
            stats.solver == solver || (solver == Solver::Auto && stats.solver != Solver::Auto);
        let store = if ran { console::store_name(&stats) } else { store.name() };
        Ok(Row { solver, weight, store, verdict, stats })
    }
}
