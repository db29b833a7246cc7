use std::fmt::Write;
use std::path::PathBuf;

use statewave::{DepthCount, Error, TableInfo, Tables};
use statewave_driver::{TableFile, units};

use crate::console;
use crate::exit::Exit;
use crate::flags::SearchArgs;
use crate::sheet::Sheet;
use crate::terminal::Terminal;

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

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    match &args.action {
        Action::Build { spec, input, output, search } => {
            let driver = terminal.driver(spec, search)?;
            let (job, source) = terminal.read(&driver, input.as_deref(), false)?;
            let (file, tables) = (terminal.output(output)?, job.build_tables(&source)?);
            file.write_with(|path| tables.save(path))?;
            let saved = tables.saved().len();
            let plural = if saved == 1 { "" } else { "s" };
            console::tell(format!("saved {saved} table{plural} in {}", output.display()));
        }
        Action::Info { table } => console::print(&info(&TableFile::describe(table)?))?,
    }
    Ok(Exit::OK)
}

fn info(TableFile { rules, bytes, tables, .. }: &TableFile) -> String {
    let mut text = format!(
        "rules: {rules}\nformat: {}\nfile: {} ({bytes} bytes)\ntables: {}\n",
        Tables::FORMAT,
        units::bytes(*bytes),
        tables.len(),
    );
    tables.iter().for_each(|table| describe(table, &mut text));
    units::plain(&text)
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
