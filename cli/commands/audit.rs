use std::path::PathBuf;

use statewave::{Audit, Error, Law, Tables};

use crate::args::SearchArgs;
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::units::count;
use crate::{App, console};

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

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let job = Job::load(app, &args.spec, &args.search)?;
    let instances = job.read(&job::open(args.input.as_deref())?, false)?;
    let (options, tables, mut exit) = (&job.options, Tables::new(), Exit::OK);
    let audit = |index: usize, options: &Options| {
        let search = options.start_with(&tables);
        let result = instances[index].prepare(&search).and_then(|ready| {
            Ok((ready.audit(&search, args.sample as usize)?, ready.hints(&search)))
        });
        (index, result)
    };
    options.each(instances.len(), &audit, &mut |(index, result)| {
        let text = match result {
            Ok((Audit { violation: Some(violation), .. }, _)) => {
                exit = exit.or(Exit::FAILED);
                format!("FAIL: {}", console::plain(&violation.to_string()))
            }
            Ok((audit, hints)) => {
                let hint = |hint: &String| format!("\nhint: {}", console::plain(hint));
                coverage(&audit) + &hints.iter().map(hint).collect::<String>()
            }
            Err(error) if Exit::of(&error) == Exit::LIMIT => {
                exit = exit.or(console::failure(&error));
                error.to_string()
            }
            Err(error) => return Err(error),
        };
        let prefix =
            if instances.len() > 1 { format!("instance {}: ", index + 1) } else { String::new() };
        console::print_line(prefix + &text)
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
