use std::ffi::OsString;
use std::process::ExitCode;
use std::thread;

use statewave::puzzle::{Configure, Registry};
use statewave_driver::{Catalog, STACK};

use crate::{commands, signals};

/// The `engine` command line, with the shipped puzzles and specs and any that you add.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     statewave_cli::App::new().spec("lake", "puzzle = 'raft'").main()
/// }
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct App(Catalog);

impl App {
    /// The command line as it ships.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a puzzle. Specs ask for it with `puzzle = "NAME"`, and the name alone serves as a spec.
    pub fn register<Z: Configure>(mut self, name: &str) -> Self {
        self.add::<Z>(name);
        self
    }

    /// Builds in a spec, so that `SPEC` may be this name instead of a path.
    pub fn spec(mut self, name: &str, toml: &str) -> Self {
        self.0.add_spec(name, toml);
        self
    }

    /// Runs the command that the process's arguments ask for, and returns its exit code.
    pub fn main(self) -> ExitCode {
        // On Windows, a program expands `*.toml` itself.
        self.main_with(wild::args_os()).into()
    }

    /// As [`main`](Self::main), with arguments whose first is the program's name. It is still the
    /// whole life of a process: it takes over the signals, and Ctrl-C or a closed pipe ends it.
    pub fn main_with(self, arguments: impl IntoIterator<Item = OsString>) -> u8 {
        let words = Vec::from_iter(arguments);
        let run = || commands::main(self.0.clone(), words.clone());
        // Windows gives the main thread an eighth of the stack that the others do.
        let roomy = cfg!(windows).then(|| {
            let roomy = thread::Builder::new().stack_size(STACK);
            thread::scope(|scope| roomy.spawn_scoped(scope, run).map(|it| it.join()).ok())
        });
        let exit = roomy.flatten().map_or_else(run, |ended| {
            ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        signals::pass_on(exit);
        exit.code()
    }
}

impl Registry for App {
    fn add<Z: Configure>(&mut self, name: &str) {
        self.0.add::<Z>(name);
    }
}
