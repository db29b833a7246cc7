use std::path::PathBuf;

use statewave::Error;
use statewave::text::Source;

use super::check::judge;
use crate::args::SearchArgs;
use crate::exit::Exit;
use crate::job::Options;
use crate::spec::{Spec, Test};
use crate::{App, console};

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

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let specs = args.specs.iter().map(|spec| app.find_spec(spec)).collect::<Result<Vec<_>, _>>()?;
    for spec in &specs {
        spec.puzzle(app, spec.params(None, &args.search.set)?)?;
    }
    let (mut exit, mut passed, mut failed) = (Exit::OK, 0, 0);
    for spec in &specs {
        console::tell_notes(spec.source.note().as_slice());
        if spec.layout.test.is_empty() {
            console::tell(format!(
                "note: {} has no [[test]] entries",
                console::plain(spec.source.name())
            ));
        }
        for (test, number) in spec.layout.test.iter().zip(1..) {
            let name = format!("{} test {number}", console::plain(spec.source.name()));
            let failure = match run(app, spec, test, &name, &args.search) {
                Ok(failure) => failure.inspect(|_| exit = exit.or(Exit::FAILED)),
                Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return Err(error),
                Err(error) => {
                    exit = exit.or(console::failure(&error));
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

/// Why the test fails, if it does. Its output must be a right answer, and so must the engine's.
fn run(
    app: &App,
    spec: &Spec,
    test: &Test,
    name: &str,
    flags: &SearchArgs,
) -> Result<Option<String>, Error> {
    let puzzle = spec.puzzle(app, spec.params(Some(test), &flags.set)?)?;
    let input = Source::new(format!("{name} input"), &test.input);
    let instances = puzzle.read(&input, false)?.instances;
    let (options, expected) =
        (Options::new(spec, flags), Source::new(format!("{name} output"), &test.output));
    let judged = judge(&instances, puzzle.summary(), &options, &[&expected])?;
    let own = Source::new("the engine's answer", &judged.answer);
    let mut verdicts = judged.verdicts;
    if !own.text().split_whitespace().eq(expected.text().split_whitespace()) {
        verdicts.extend(judge(&instances, puzzle.summary(), &options, &[&own])?.verdicts);
    }
    let shown = |text: &str| console::plain(text.trim_end()).replace('\n', "\n    ");
    Ok(verdicts.into_iter().find_map(Result::err).map(|why| {
        format!(
            "{why}\n  the test has:\n    {}\n  the engine gives:\n    {}",
            shown(&test.output),
            shown(own.text())
        )
    }))
}
