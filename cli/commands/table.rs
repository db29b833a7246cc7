use std::fmt::Write;
use std::path::{Path, PathBuf};

use statewave::{DepthCount, Error, Solver, TableInfo, Tables};

use crate::args::SearchArgs;
use crate::exit::Exit;
use crate::job::{self, Job};
use crate::sheet::Sheet;
use crate::{App, console, units};

/// Save retrograde tables, or describe a file of them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  engine table build chess-tablebase positions.epd -o endgames.table
  engine table info endgames.table
  engine run chess-tablebase positions.epd --table endgames.table")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Save the tables that an input needs: distances, pattern databases or a game's values
    #[command(after_help = "\
Examples:
  engine table build chess-endgame chess.in -o queens.table
  engine table build sliding-tiles board.txt -o patterns.table")]
    Build {
        /// A spec's path, or the name of a built-in one
        spec: PathBuf,
        /// The input [default: standard input]
        input: Option<PathBuf>,
        /// The file to write
        #[arg(short, long, value_name = "TABLE")]
        output: PathBuf,
        #[command(flatten)]
        search: SearchArgs,
    },
    /// Describe a file of tables
    #[command(after_help = "Examples:\n  engine table info queens.table")]
    Info {
        /// A file made by `table build`
        table: PathBuf,
    },
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    match &args.action {
        Action::Build { spec, input, output, search } => {
            build(&Job::load(app, spec, search)?, input.as_deref(), output)?;
        }
        Action::Info { table } => console::print(&info(table)?)?,
    }
    Ok(Exit::OK)
}

fn build(job: &Job, input: Option<&Path>, output: &Path) -> Result<(), Error> {
    let source = job::open(input)?;
    let (instances, input_name) = (job.read(&source, false)?, job.input_name(&source)?);
    let file = job.output(output)?;
    let (options, tables) = (&job.options, Tables::for_saving(&job.spec.rules_name()));
    // In order, since of two tables with one identity the later is kept.
    for (index, instance) in instances.iter().enumerate() {
        let search = options.start_with(&tables).identity(&job::table_name(&input_name, index));
        let prepared = instance.prepare(&search)?;
        // A puzzle that has pattern databases is too large for a table of its own, unless asked.
        if options.solver == Solver::Retrograde
            || prepared.is_game()
            || !tables.serves_preparation()
        {
            prepared.build_table(&search)?;
        }
    }
    file.write_with(|path| tables.save(path))?;
    let saved = tables.saved().len();
    console::tell(format!(
        "saved {saved} table{} in {}",
        if saved == 1 { "" } else { "s" },
        output.display()
    ));
    Ok(())
}

fn info(path: &Path) -> Result<String, Error> {
    let ((rules, saved), size) =
        (Tables::describe(path)?, path.metadata().map_or(0, |file| file.len()));
    let mut text = format!(
        "rules: {}\nformat: {}\nfile: {} ({size} bytes)\ntables: {}\n",
        rules,
        Tables::FORMAT,
        units::bytes(size),
        saved.len(),
    );
    saved.iter().for_each(|table| describe(table, &mut text));
    Ok(console::plain(&text))
}

fn describe(table: &TableInfo, text: &mut String) {
    let (kind, unit, rest) = match table.is_game {
        true => ("game values, for the side to move", "plies", "draw"),
        false => ("distances to a goal", "distance", "no goal"),
    };
    let value = |count: &DepthCount| match (count.value, count.depth) {
        (Some(value), _) => value.to_string(),
        (None, Some(_)) => "solvable".to_owned(),
        (None, None) => rest.to_owned(),
    };
    let symmetric = if table.is_symmetric { "; symmetric states count once" } else { "" };
    let size = units::bytes(table.entries.saturating_mul(table.entry_bytes));
    _ = writeln!(text, "\ntable: {}\nholds: {kind}{symmetric}", table.identity);
    _ = writeln!(text, "entries: {} ({size} uncompressed)", units::count(table.entries));
    _ = match table.is_complete {
        true => writeln!(text, "covers: every state; those not counted here are \"{rest}\""),
        false => writeln!(text, "covers: the states reachable from the starts"),
    };
    for name in ["win", "loss", "solvable", rest] {
        let states =
            table.counts.iter().filter(|count| value(count) == name).map(|count| count.states);
        if let Some(total) = states.reduce(u64::saturating_add) {
            _ = writeln!(text, "{name}: {}", units::count(total));
        }
    }
    if let Some((last @ DepthCount { depth: Some(depth), .. }, state)) = &table.longest {
        let length = match table.is_game {
            true => format!("{} in {depth} plies", value(last)),
            false => format!("distance {depth}"),
        };
        _ = writeln!(text, "longest: {length}, from {state}");
    }
    let row = |count: &DepthCount| {
        let depths = match (count.depth?, table.depths_per_count) {
            (depth, 0 | 1) => depth.to_string(),
            (first, span) => format!("{first}-{}", first.saturating_add(span - 1)),
        };
        Some(vec![depths, value(count), units::count(count.states)])
    };
    let rows: Vec<_> = table.counts.iter().filter_map(row).collect();
    if !rows.is_empty() {
        *text += &Sheet { columns: vec![(unit, true), ("value", false), ("states", true)], rows }
            .terminal();
    }
}
