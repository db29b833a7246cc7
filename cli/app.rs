use std::path::Path;
use std::process::ExitCode;
use std::thread;

use clap::Parser;
use statewave::Error;
use statewave::puzzle::{Configure, Params, Registry, Rejection};
use statewave::text::{Source, unknown_name};

use crate::args::Args;
use crate::erased::AnyPuzzle;
use crate::exit::Exit;
use crate::judges::Convention;
use crate::spec::Spec;
use crate::{commands, console, lanes};

const SHIPPED_SPECS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/specs.rs"));

/// The `engine` command line, with the shipped puzzles and specs and any that you add.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     statewave_cli::App::new().spec("lake", "puzzle = 'raft'").main()
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct App {
    pub(crate) puzzles: Vec<Registered>,
    pub(crate) specs: Vec<(String, String)>,
}

#[derive(Debug)]
pub(crate) struct Registered {
    pub name: String,
    pub about: &'static str,
    pub configure: fn(&mut Params) -> Result<Box<dyn AnyPuzzle>, Error>,
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl App {
    /// The command line as it ships.
    pub fn new() -> Self {
        let specs = SHIPPED_SPECS.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        let mut app = Self { puzzles: Vec::new(), specs };
        statewave_puzzles::register(&mut app);
        app
    }

    /// Adds a puzzle. Specs ask for it with `puzzle = "NAME"`, and the name alone serves as a spec.
    pub fn register<Z: Configure>(mut self, name: &str) -> Self {
        self.add::<Z>(name);
        self
    }

    /// Builds in a spec, so that `SPEC` may be this name instead of a path.
    pub fn spec(mut self, name: &str, toml: &str) -> Self {
        self.specs.retain(|(other, _)| other != name);
        self.specs.push((name.to_owned(), toml.to_owned()));
        self
    }

    /// Runs the command that the process's arguments ask for, and returns its exit code.
    pub fn main(self) -> ExitCode {
        // Windows gives the main thread an eighth of the stack that the others do.
        if cfg!(windows) {
            let roomy = thread::Builder::new().stack_size(lanes::STACK);
            let ran =
                thread::scope(|scope| roomy.spawn_scoped(scope, || self.run()).map(|it| it.join()));
            if let Ok(ended) = ran {
                return ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).into();
            }
        }
        self.run().into()
    }

    fn run(&self) -> Exit {
        // On Windows, a program expands `*.toml` itself.
        let mut words: Vec<_> = wild::args_os().collect();
        let judge = Convention::of(&words).inspect(|judge| judge.adapt(&mut words));
        match (Args::try_parse_from(&words), judge) {
            (Ok(args), _) => {
                commands::dispatch(self, args).unwrap_or_else(|error| console::failure(&error))
            }
            // To a judging system, 2 would blame the contestant.
            (Err(usage), Some(judge)) if usage.use_stderr() => {
                let failure = Rejection::Failure(usage.to_string());
                console::tell(&failure);
                judge.exit(&Err(failure))
            }
            (Err(usage), _) => {
                _ = usage.print();
                if usage.use_stderr() { Exit::REFUSED } else { Exit::OK }
            }
        }
    }

    /// The built-in spec of a name, or else the one at that path. A program called `raft` in the
    /// working directory must not hide the spec.
    pub(crate) fn find_spec(&self, given: &Path) -> Result<Spec, Error> {
        let name = given.to_string_lossy();
        let named = |wanted: &str| self.specs.iter().find(|(name, _)| name == wanted);
        let built_in = named(&name).map(|(_, text)| text.clone()).or_else(|| {
            let is_puzzle = self.puzzles.iter().any(|puzzle| puzzle.name == name);
            let bare = is_puzzle.then(|| format!("puzzle = {name:?}"));
            bare.or_else(|| named(&format!("rules/{name}")).map(|(_, text)| text.clone()))
        });
        Spec::parse(match built_in {
            Some(text) => Source::new(format!("{name}.toml"), text),
            None if given.extension().is_some() || given.exists() => Source::open(given)?,
            None => {
                let names: Vec<_> = self.specs.iter().map(|(name, _)| name).collect();
                return Err(Error::input(unknown_name("spec", &name, &names)));
            }
        })
    }
}

impl Registry for App {
    fn add<Z: Configure>(&mut self, name: &str) {
        self.puzzles.retain(|puzzle| puzzle.name != name);
        self.puzzles.push(Registered {
            name: name.to_owned(),
            about: Z::ABOUT,
            configure: |params| Ok(Box::new(Z::configure(params)?)),
        });
    }
}
