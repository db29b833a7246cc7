use std::path::PathBuf;

use statewave::{Audit, Error, Law};
use statewave_driver::Review;
use statewave_driver::units::{count, plain};

use crate::console;
use crate::exit::Exit;
use crate::flags::SearchArgs;
use crate::terminal::Terminal;

/// Test a model's abilities against their laws
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  engine audit sliding-tiles board.txt
  engine audit my-maze.toml maze.txt --sample 100000")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// How many states near the starts to examine; up to half as many more are taken elsewhere
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    sample: u32,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let driver = terminal.driver(&args.spec, &args.search)?;
    let (job, _) = terminal.read(&driver, args.input.as_deref(), false)?;
    let (mut exit, mut number) = (Exit::OK, 0);
    job.audit(args.sample as usize, &mut |review| {
        let text = match review {
            Review::Examined(Audit { violation: Some(violation), .. }, _) => {
                exit = exit.or(Exit::FAILED);
                format!("FAIL: {violation}")
            }
            Review::Examined(audit, hints) => {
                coverage(&audit)
                    + &String::from_iter(hints.iter().map(|it| format!("\nhint: {it}")))
            }
            Review::Stopped(stopped) => {
                let error = Error::Stopped(Box::new(stopped));
                exit = exit.or(console::failure_in_places(&error, driver.places()));
                error.to_string()
            }
        };
        number += 1;
        let prefix =
            if job.instances() > 1 { format!("instance {number}: ") } else { String::new() };
        console::print_line(prefix + &plain(&text))
    })?;
    Ok(exit)
}

fn coverage(audit: &Audit) -> String {
    let extent = if audit.is_complete { "every reachable state" } else { "a sample of the space" };
    let law = |law: &Law| match (law, audit.estimates) {
        (Law::Heuristic | Law::Ceiling, 0) => {
            format!("\n  {law} (untested: no state of the sample is known to reach a goal)")
        }
        (Law::Heuristic | Law::Ceiling, states) => {
            format!("\n  {law} (on {} states with a known path)", count(states))
        }
        (Law::Dominance, _) if audit.pairs == 0 => {
            format!("\n  {law} (untested: no state of the sample dominates another)")
        }
        (Law::Dominance, _) => format!("\n  {law} (on {} pairs of states)", count(audit.pairs)),
        _ => format!("\n  {law}"),
    };
    let laws: String = audit.laws.iter().map(law).collect();
    format!(
        "ok: examined {extent} (states: {}, moves: {}){laws}",
        count(audit.states),
        count(audit.moves)
    )
}
