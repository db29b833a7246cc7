use std::path::PathBuf;

use statewave::Error;
use statewave_driver::Account;
use statewave_driver::units::{count, plain};

use crate::console;
use crate::exit::Exit;
use crate::flags::SearchArgs;
use crate::terminal::Terminal;

/// Say what is found in the rules, and what the search chooses
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The search is given 10 seconds, unless there is a --time-limit.

Examples:
  engine explain rules/sudoku clues.txt
  engine explain my-maze.toml maze.txt --json")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// Print an object for each instance
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let driver = terminal.driver(&args.spec, &args.search)?;
    let (job, _) = terminal.read(&driver, args.input.as_deref(), false)?;
    let mut number = 0;
    job.explain(&mut |account| {
        number += 1;
        match (args.json, job.instances()) {
            (true, _) => console::print_line(console::json(&account).trim_end()),
            (_, 1) => console::print(&text(&account)),
            _ => console::print(&format!("instance {number}\n{}", text(&account))),
        }
    })?;
    Ok(Exit::OK)
}

fn text(Account { found, missed, chosen, obstruction, result, .. }: &Account) -> String {
    let (solver, expanded) = (result.stats.solver, count(result.stats.expanded));
    let chosen =
        [&chosen[..], &[format!("solver `{solver}`, after {expanded} expansions in all")]].concat();
    let reason = obstruction.iter().map(|reason| format!("there is no solution: {reason}"));
    let ending = [result.verdict.to_string()].into_iter().chain(reason).chain(result.hints.clone());
    let sections = [
        ("Found", found),
        ("Not found", missed),
        ("Chosen", &chosen),
        ("Result", &ending.collect()),
    ];
    let section = |(title, lines): &(&str, &Vec<String>)| {
        format!(
            "{title}:\n{}",
            String::from_iter(lines.iter().map(|line| format!("  {}\n", plain(line))))
        )
    };
    sections.iter().filter(|(_, lines)| !lines.is_empty()).map(section).collect()
}
