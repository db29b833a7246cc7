use std::path::PathBuf;

use statewave::Error;
use statewave_driver::units::plain;
use statewave_driver::{Ruling, Test, TestResult};

use crate::console;
use crate::exit::Exit;
use crate::flags::SearchArgs;
use crate::terminal::Terminal;

/// Run the [[test]] entries of specs
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  engine test specs/*.toml
  engine test raft --solver dijkstra --store hashed")]
pub(crate) struct Args {
    /// Specs' paths, or the names of built-in ones
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let drivers = args.specs.iter().map(|spec| terminal.driver(spec, &args.search));
    let (mut exit, mut passed, mut failed) = (Exit::OK, 0, 0);
    for driver in drivers.collect::<Result<Vec<_>, _>>()? {
        let (tests, file) = (driver.spec().tests(), driver.spec().source().name());
        if tests.is_empty() {
            console::tell_note(&format!("{file} has no [[test]] entries"));
        }
        for (test, number) in tests.iter().zip(1..) {
            let name = format!("{} test {number}", plain(file));
            let failure = match driver.test(test, &name) {
                Ok(result) => failure(test, result).inspect(|_| exit = exit.or(Exit::FAILED)),
                Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return Err(error),
                Err(error) => {
                    exit = exit.or(console::failure_in_places(&error, driver.places()));
                    Some("no answer".to_owned())
                }
            };
            *(if failure.is_some() { &mut failed } else { &mut passed }) += 1;
            console::print_line(
                failure.map_or(format!("ok    {name}"), |why| format!("FAIL  {name}: {why}")),
            )?;
        }
    }
    console::print_line(format!("{passed} passed, {failed} failed")).map(|()| exit)
}

fn failure(
    test: &Test,
    TestResult { ruling: Ruling(ruling), answer, .. }: TestResult,
) -> Option<String> {
    let shown = |text: &str| plain(text.trim_end()).replace('\n', "\n    ");
    let (why, has, gives) = (ruling.err()?, shown(&test.output), shown(&answer));
    Some(format!("{why}\n  the test has:\n    {has}\n  the engine gives:\n    {gives}"))
}
