use std::fmt::Write;
use std::path::{Path, PathBuf};

use statewave::{Error, StateGraph};
use statewave_driver::units::{count, plain};
use statewave_driver::{Census, Layers, Questions};

use crate::cluster::ClusterArgs;
use crate::console;
use crate::exit::Exit;
use crate::flags::{DiskArgs, SearchArgs};
use crate::terminal::Terminal;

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
    /// Count the distinct goal states, and the shortest solutions
    #[arg(long, conflicts_with_all = ["disk", "hosts"])]
    count: bool,
    /// Find the states farthest from any goal, and count those that reach none
    #[arg(long, conflicts_with_all = ["disk", "hosts"])]
    hardest: bool,
    /// Write the graph, of up to 200,000 states, as .dot or .graphml, and find its components
    #[arg(long, value_name = "FILE", conflicts_with_all = ["disk", "hosts"])]
    graph: Option<PathBuf>,
    #[command(flatten)]
    disk: DiskArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let driver = terminal.driver(&args.spec, &args.search)?;
    let driver = driver.options(args.search.options_with(&args.disk));
    let (job, source) = terminal.read(&driver, args.input.as_deref(), false)?;
    let (instances, mut number) = (job.instances(), 0);
    let mut print = |census: Census| {
        number += 1;
        match args.format {
            Format::Json => console::print_line(console::json(&census)),
            Format::Table if instances == 1 => console::print(&text(&census)),
            Format::Table => console::print_line(format!("instance {number}\n{}", text(&census))),
        }
    };
    #[cfg(feature = "cluster")]
    if let Some(member) = args.cluster.join("explore", terminal, &job, &source)? {
        return match args.cluster.results(member.explore()) {
            Ok(all) => all.into_iter().try_for_each(print).map(|()| Exit::OK),
            Err(exit) => Ok(exit),
        };
    }
    drop(source);
    let graph_file = args.graph.as_deref().map(|path| match (is_graphml(path)?, instances) {
        (is_graphml, ..=1) => Ok((terminal.output(path)?, is_graphml)),
        _ => {
            Err(Error::input(format!("--graph takes one instance, but the input has {instances}")))
        }
    });
    let (graph_file, mut exit) = (graph_file.transpose()?, Exit::OK);
    let questions =
        Questions { count: args.count, hardest: args.hardest, graph: graph_file.is_some() };
    job.explore(questions, &mut |census| {
        if let (Some(graph), Some((file, is_graphml))) = (&census.graph, &graph_file) {
            file.write(&if *is_graphml { graph.graphml() } else { graph.dot() })?;
        }
        if let Some(stopped) = &census.layers.stopped {
            console::tell(format!("{stopped}\n{}", console::stats_line(&stopped.stats)));
            exit = Exit::LIMIT;
        }
        print(census)
    })?;
    Ok(exit)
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

fn text(census: &Census) -> String {
    let Layers { counts, deepest, stopped, stats, .. } = &census.layers;
    let mut text =
        stopped.as_ref().map_or(String::new(), |stop| format!("{stop}: the counts are partial\n"));
    _ = writeln!(text, "states: {}\nmoves: {}", count(census.states()), count(stats.generated));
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
    if let Some(goals) = census.goals {
        _ = writeln!(text, "distinct goal states: {}", count(goals));
    }
    _ = match &census.solutions {
        Some((Some(cost), ways)) => {
            writeln!(text, "shortest solutions: {ways}, of cost {cost}")
        }
        Some((None, _)) => writeln!(text, "shortest solutions: 0"),
        None => Ok(()),
    };
    if let Some(hardest) = &census.hardest {
        if let Some(cost) = &hardest.cost {
            _ = write!(
                text,
                "hardest: {} at cost {cost} from a goal\n{}",
                count(hardest.count),
                examples(&hardest.examples)
            );
        }
        _ = writeln!(text, "states that reach no goal: {}", count(hardest.hopeless));
    }
    if let Some(sizes) = census.graph.as_ref().map(StateGraph::components) {
        let largest = count(sizes.first().map_or(0, |&size| size as u64));
        _ = writeln!(
            text,
            "strongly connected components: {} (the largest has {largest})",
            count(sizes.len() as u64)
        );
    }
    plain(&text)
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
