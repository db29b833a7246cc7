use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::json;
use statewave::{Cost, Error, Search, Stopped, Tables, Ways};

use crate::args::SearchArgs;
use crate::disk::{DiskArgs, Folders};
use crate::erased::{Farthest, Instance, Layers};
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::output::Output;
use crate::units::count;
use crate::{App, console};

/// The most rows in the chart; deeper spaces have several depths to a row.
const ROWS: usize = 120;
const BAR: u128 = 50;

/// Enumerate every reachable state
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  engine explore sliding-tiles board.txt
  engine explore rush-hour level.txt --count --hardest
  engine explore rules/jugs jugs.txt --graph jugs.dot
  engine explore sliding-tiles 3x4.txt --disk layers --memory-limit 64MiB")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// The form of the report
    #[arg(long, default_value = "table")]
    format: Format,
    /// Count the shortest solutions exactly
    #[arg(long, conflicts_with = "disk")]
    #[cfg_attr(feature = "cluster", arg(conflicts_with = "hosts"))]
    count: bool,
    /// Find the states farthest from any goal, and count those that reach none
    #[arg(long, conflicts_with = "disk")]
    #[cfg_attr(feature = "cluster", arg(conflicts_with = "hosts"))]
    hardest: bool,
    /// Write the graph, of up to 200,000 states, as .dot or .graphml, and find its components
    #[arg(long, value_name = "FILE", conflicts_with = "disk")]
    #[cfg_attr(feature = "cluster", arg(conflicts_with = "hosts"))]
    graph: Option<PathBuf>,
    #[command(flatten)]
    disk: DiskArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: crate::cluster::ClusterArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

#[derive(Default)]
struct Findings {
    layers: Layers,
    solutions: Option<(Option<Cost>, Ways)>,
    hardest: Option<Farthest>,
    /// The sizes of the strongly connected components, largest first.
    components: Option<Vec<usize>>,
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let job = Job::load(app, &args.spec, &args.search)?;
    let source = job::open(args.input.as_deref())?;
    let instances = job.read(&source, false)?;
    let needs_memory = args.count || args.hardest || args.graph.is_some();
    let folders =
        args.disk.folders(&job, &args.search, (&source, instances.len()), needs_memory)?;
    let folders = folders.as_ref();
    #[cfg(feature = "cluster")]
    if let Some(member) = args.cluster.member("explore", &job, &args.search, &source)? {
        let print = |(index, layers)| {
            Findings { layers, ..Findings::default() }.print(args.format, index, instances.len())
        };
        let result = match member
            .each(&instances, folders, &|it, peers, search| it.explore_among(peers, search))
        {
            Ok(all) => all.into_iter().enumerate().try_for_each(print).map(|()| Exit::OK),
            Err(exit) => Ok(exit),
        };
        return Folders::finish(folders, result);
    }
    drop(source);
    if let Some(path) = &args.graph {
        is_graphml(path)?;
        if instances.len() > 1 {
            return Err(Error::input(format!(
                "--graph takes one instance, but the input has {}",
                instances.len()
            )));
        }
    }
    let file = args.graph.as_deref().map(|path| job.output(path)).transpose()?;
    let (options, tables, mut exit) = (&job.options, Tables::new(), Exit::OK);
    let work = |index: usize, options: &Options| {
        (index, investigate(&*instances[index], &options.start_with(&tables), args, file.as_ref()))
    };
    let taken = options.each_in(folders, instances.len(), &work, &mut |(index, findings)| {
        let findings: Findings = findings?;
        if let Some(stopped) = &findings.layers.stopped {
            let error = Error::Stopped(Box::new(stopped.clone()));
            if Exit::of(&error) == Exit::INTERRUPTED {
                return Err(error);
            }
            console::tell(format!("{stopped}\n{}", console::stats_line(&stopped.stats)));
            exit = Exit::LIMIT;
        }
        findings.print(args.format, index, instances.len())
    });
    Folders::finish(folders, taken.map(|()| exit))
}

fn is_graphml(path: &Path) -> Result<bool, Error> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("dot" | "gv") => Ok(false),
        Some("graphml" | "xml") => Ok(true),
        _ => Err(Error::input(format!(
            "--graph {}: expected a name that ends in .dot or .graphml",
            path.display()
        ))),
    }
}

fn investigate(
    instance: &dyn Instance,
    search: &Search,
    args: &Args,
    file: Option<&Output>,
) -> Result<Findings, Error> {
    let mut findings = Findings::default();
    let mut work = || {
        let prepared = instance.prepare(search)?;
        // The graph comes first, so that one too large is refused at once.
        let graph = match file.map(|_| prepared.graph(search)).transpose() {
            Err(error) if !matches!(error, Error::Stopped(_)) => return Err(error),
            graph => graph,
        };
        findings.layers = prepared.explore(search)?;
        if let (Ok(Some(graph)), Some((file, path))) = (&graph, file.zip(args.graph.as_ref())) {
            file.write(&if is_graphml(path)? { graph.graphml() } else { graph.dot() })?;
            findings.components = Some(graph.components().to_vec());
        }
        // The shortest solutions may lie well within a limit that the whole space exceeds.
        findings.solutions = args.count.then(|| prepared.count_solutions(search)).transpose()?;
        if findings.layers.stopped.is_none() {
            findings.hardest = args.hardest.then(|| prepared.hardest(search)).transpose()?;
        }
        graph.map(drop)
    };
    match work() {
        Err(Error::Stopped(stopped)) => _ = findings.layers.stopped.get_or_insert(*stopped),
        result => result?,
    }
    Ok(findings)
}

impl Findings {
    fn print(&self, format: Format, index: usize, instances: usize) -> Result<(), Error> {
        match format {
            Format::Json => console::print_line(self.json()),
            Format::Table if instances == 1 => console::print(&self.text()),
            Format::Table => {
                console::print_line(format!("instance {}\n{}", index + 1, self.text()))
            }
        }
    }

    fn states(&self) -> u64 {
        self.layers.counts.iter().sum()
    }

    fn json(&self) -> String {
        let Layers { counts, deepest, stopped, stats } = &self.layers;
        let mut object = json!({
            "status": if stopped.is_some() { "limit" } else { "complete" },
            "states": self.states(),
            "moves": stats.generated,
            "deepest": deepest,
            "stats": console::stats_json(stats),
        });
        if let Some(Stopped { limit, .. }) = stopped {
            object["limit"] = json!(limit.name());
        }
        if let Some((cost, ways)) = &self.solutions {
            object["cost"] = json!(cost);
            object["shortest_solutions"] = json!(ways.to_string());
        }
        if let Some(Farthest { cost, count, examples, hopeless }) = &self.hardest {
            object["hardest"] =
                json!({ "cost": cost, "count": count, "examples": examples, "hopeless": hopeless });
        }
        if let Some(sizes) = &self.components {
            object["components"] = json!({ "count": sizes.len(), "largest": sizes.first() });
        }
        console::json_line(&object, BTreeMap::from([("layers", counts)]))
    }

    fn text(&self) -> String {
        let Layers { counts, deepest, stopped, stats } = &self.layers;
        let mut text = stopped
            .as_ref()
            .map_or(String::new(), |stop| format!("{stop}: the counts are partial\n"));
        _ = writeln!(text, "states: {}\nmoves: {}", count(self.states()), count(stats.generated));
        let examples = |states: &[String]| -> String {
            states.iter().map(|state| format!("  {}\n", state.replace('\n', "\n  "))).collect()
        };
        if let Some(&last) = counts.last() {
            let depth = counts.len() - 1;
            _ = write!(
                text,
                "\n{}\ndeepest: {} at depth {depth}\n{}",
                chart(counts),
                count(last),
                examples(deepest)
            );
        }
        _ = match &self.solutions {
            Some((Some(cost), ways)) => {
                writeln!(text, "shortest solutions: {ways}, of cost {cost}")
            }
            Some((None, _)) => writeln!(text, "shortest solutions: 0"),
            None => Ok(()),
        };
        if let Some(hardest) = &self.hardest {
            if let Some(cost) = hardest.cost {
                _ = write!(
                    text,
                    "hardest: {} at cost {cost} from a goal\n{}",
                    count(hardest.count),
                    examples(&hardest.examples)
                );
            }
            _ = writeln!(text, "states that reach no goal: {}", count(hardest.hopeless));
        }
        if let Some(sizes) = &self.components {
            let largest = count(sizes.first().map_or(0, |&size| size as u64));
            _ = writeln!(
                text,
                "strongly connected components: {} (the largest has {largest})",
                count(sizes.len() as u64)
            );
        }
        console::plain(&text)
    }
}

fn chart(layers: &[u64]) -> String {
    let span = layers.len().div_ceil(ROWS);
    let row = |(depths, first): (&[u64], usize)| match depths.len() {
        1 => (first.to_string(), depths[0]),
        len => (format!("{first}-{}", first + len - 1), depths.iter().sum()),
    };
    let rows: Vec<(String, u64)> = layers.chunks(span).zip((0..).step_by(span)).map(row).collect();
    let most = rows.iter().map(|row| row.1).max().unwrap_or(1);
    let left = rows.iter().map(|row| row.0.len()).fold("depth".len(), usize::max);
    let right = count(most).len().max("states".len());
    let line = |(depths, states): &(String, u64)| {
        let bar = "█".repeat((u128::from(*states) * BAR).div_ceil(most.into()) as usize);
        format!("{depths:>left$}  {:>right$}  {bar}\n", count(*states))
    };
    format!("{:>left$}  {:>right$}\n", "depth", "states")
        + &rows.iter().map(line).collect::<String>()
}
