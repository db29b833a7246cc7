//! A file for each command, with its arguments and its printing.

mod audit;
mod check;
mod compare;
mod explain;
mod explore;
mod list;
mod play;
mod run;
mod show;
mod table;
mod test;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};
use statewave::Error;
use statewave::puzzle::Rejection;
use statewave_driver::{Catalog, Ruling, Spec};

use crate::console;
use crate::exit::Exit;
use crate::judges::Convention;
use crate::terminal::Terminal;

/// Solve, compare, check and explore state-space puzzles.
#[derive(Debug, Parser)]
#[command(name = "engine", version, after_help = EXAMPLES)]
struct Args {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  engine list
  engine run raft INPUT.TXT
  engine compare specs/knight.toml INPUT.TXT

Exit codes: 0 answered, 1 a test, audit or comparison failed, 2 bad usage, spec or input,
3 a limit was reached, 130 interrupted.";

#[derive(Debug, Subcommand)]
enum Command {
    Run(run::Args),
    Compare(compare::Args),
    Check(check::Args),
    Test(test::Args),
    Explore(explore::Args),
    Explain(explain::Args),
    Audit(audit::Args),
    Show(show::Args),
    Play(play::Args),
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

/// Runs a command line, whose first word is the program.
pub(crate) fn main(catalog: Catalog, mut words: Vec<OsString>) -> Exit {
    let judge = Convention::of(&words);
    adapt(&mut words, judge);
    match (Args::try_parse_from(&words), judge) {
        (Ok(Args { command }), _) => {
            let program = Path::new(&words[0]).file_stem().and_then(|name| name.to_str());
            let terminal = Terminal::new(catalog);
            dispatch(&terminal, command, program.unwrap_or("engine"))
                .unwrap_or_else(|error| console::failure_in_places(&error, terminal.places()))
        }
        // To a judging system, 2 would blame the contestant.
        (Err(usage), Some(judge)) if usage.use_stderr() => {
            let failure = Ruling(Err(Rejection::Failure(usage.to_string())));
            console::tell(&failure);
            judge.exit(&failure)
        }
        (Err(usage), _) => {
            _ = usage.print();
            if usage.use_stderr() { Exit::REFUSED } else { Exit::OK }
        }
    }
}

/// Rewrites the arguments where a judging system has forms that no usual parser takes.
fn adapt(words: &mut Vec<OsString>, checker: Option<Convention>) {
    let Some(flag) = words.iter().position(|word| word == "--kattis") else {
        let appes = words.iter_mut().find(|word| word.eq_ignore_ascii_case("-appes"));
        appes.filter(|_| checker.is_some()).into_iter().for_each(|word| *word = "--appes".into());
        return;
    };
    // Kattis appends the problem's own arguments, of any shape.
    let mut ends = flag + 1..=words.len();
    let command = |end: usize| Args::try_parse_from(&words[..end]).ok().map(|args| args.command);
    let end = match checker {
        // The feedback folder completes a checker's command.
        Some(_) => ends.find(|&end| command(end).is_some()),
        None => {
            ends.rfind(|&end| matches!(command(end), Some(Command::Run(run)) if run.has_input()))
        }
    };
    words.truncate(end.unwrap_or(words.len()));
}

fn dispatch(terminal: &Terminal, command: Command, program: &str) -> Result<Exit, Error> {
    let text = match command {
        Command::Run(args) => return run::main(terminal, &args),
        Command::Compare(args) => return compare::main(terminal, &args),
        Command::Check(args) => return Ok(check::main(terminal, &args)),
        Command::Test(args) => return test::main(terminal, &args),
        Command::Explore(args) => return explore::main(terminal, &args),
        Command::Explain(args) => return explain::main(terminal, &args),
        Command::Audit(args) => return audit::main(terminal, &args),
        Command::Show(args) => return show::main(terminal, &args),
        Command::Play(args) => return play::main(terminal, &args),
        Command::Table(args) => return table::main(terminal, &args),
        Command::List => list::text(&terminal.catalog.contents()),
        Command::Schema => format!("{:#}\n", serde_json::json!(Spec::schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), program, &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    console::print(&text).map(|()| Exit::OK)
}
