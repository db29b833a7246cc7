mod chart;
mod rows;

use std::path::PathBuf;

use statewave::{Error, Solver, Store};
use statewave_driver::{Entrants, units};

use crate::console;
use crate::exit::Exit;
use crate::flags::{self, SearchArgs};
use crate::terminal::Terminal;
use rows::Group;

/// Run every solver that applies, side by side
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each run has 10 s unless a time limit is set. The exit code is 1 if two runs disagree.

Examples:
  engine compare raft INPUT.TXT
  engine compare sliding-tiles easy.txt hard.txt --solvers a-star,ida-star --repeat 5
  engine compare lines INPUT.TXT --solvers bfs --stores dense,hashed --format csv
  engine compare sliding-tiles boards.txt --solvers ida-star --weights 1,1.5,2,3
  engine compare knight INPUT.TXT --html solvers.html")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The inputs
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The solvers to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = flags::solver())]
    solvers: Vec<Solver>,
    /// The stores to run each on [default: the spec's]
    #[arg(long, value_delimiter = ',', value_parser = flags::store())]
    stores: Vec<Store>,
    /// The weights to run a-star and ida-star with [default: the spec's]
    #[arg(long, value_name = "W", value_delimiter = ',', value_parser = units::parse_weight)]
    weights: Vec<f64>,
    /// Run each so many times, and give the median time
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The form of the report
    #[arg(long, default_value = "table")]
    format: Format,
    /// Also chart the solvers side by side, in this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let driver = terminal.driver(&args.spec, &args.search)?;
    let read = |path: &PathBuf| Ok(terminal.read(&driver, Some(path), false)?.0);
    let jobs = args.inputs.iter().map(read).collect::<Result<Vec<_>, Error>>()?;
    let html = args.html.as_deref().map(|path| terminal.output(path)).transpose()?;
    let entrants = Entrants {
        solvers: args.solvers.clone(),
        stores: args.stores.clone(),
        weights: args.weights.clone(),
        repeat: args.repeat,
    };
    let mut groups = Vec::new();
    let compared = args.inputs.iter().zip(&jobs).try_for_each(|(path, job)| {
        job.compare(&entrants, &mut |comparison| {
            groups.push(Group::new(path.display().to_string(), job.instances(), comparison));
            Ok(())
        })
    });
    // Ctrl-C keeps the rows that are finished.
    let interruption = match compared {
        Err(error) if Exit::of(&error) != Exit::INTERRUPTED => return Err(error),
        result => result,
    };
    console::print(&match args.format {
        Format::Table => rows::for_people(&groups).terminal(),
        Format::Markdown => rows::for_people(&groups).markdown(),
        Format::Csv => rows::for_programs(&groups).csv(),
        Format::Json => rows::json(&groups),
    })?;
    interruption?;
    if let Some(html) = html {
        let name = args.spec.display().to_string();
        html.write(&chart::page(driver.spec().title().unwrap_or(&name), &groups))?;
    }
    let disagreements: Vec<_> = groups.iter().filter_map(|it| it.disagreement.as_ref()).collect();
    disagreements.iter().for_each(|disagreement| console::tell(format!("error: {disagreement}")));
    Ok(if disagreements.is_empty() { Exit::OK } else { Exit::FAILED })
}
