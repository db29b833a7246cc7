//! A file for each command.

pub(crate) mod audit;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod explore;
mod list;
pub(crate) mod run;
pub(crate) mod show;
pub(crate) mod table;
pub(crate) mod test;

use clap::CommandFactory;
use statewave::Error;

use crate::args::{Args, Command};
use crate::exit::Exit;
use crate::{App, console, spec};

pub(crate) fn dispatch(app: &App, args: Args) -> Result<Exit, Error> {
    let text = match args.command {
        Command::Run(args) => return run::main(app, &args),
        Command::Compare(args) => return compare::main(app, &args),
        Command::Check(args) => return Ok(check::main(app, &args)),
        Command::Test(args) => return test::main(app, &args),
        Command::Explore(args) => return explore::main(app, &args),
        Command::Audit(args) => return audit::main(app, &args),
        Command::Show(args) => return show::main(app, &args),
        Command::Table(args) => return table::main(app, &args),
        Command::List => list::text(app),
        Command::Schema => format!("{:#}\n", spec::schema()),
        Command::Completions { shell } => completions(shell),
    };
    console::print(&text).map(|()| Exit::OK)
}

fn completions(shell: clap_complete::Shell) -> String {
    let program = std::env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let name = program.file_stem().and_then(|name| name.to_str()).unwrap_or("engine");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
