use std::path::{Path, PathBuf};

use clap::ColorChoice;
use statewave::{Error, Film, Limit, Tables, write_whole};

use crate::args::SearchArgs;
use crate::exit::Exit;
use crate::job::{self, Job};
use crate::{App, console};

/// The width of the picture where standard output is not a terminal.
const USUAL_COLUMNS: usize = 100;

/// Draw the solution: in the terminal, as an SVG, or as a page that steps through it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
With no solution, or at a limit, the picture shows the start and what the search visited.

Examples:
  engine show raft INPUT.TXT
  engine show knight INPUT.TXT -o knight.svg
  engine show sliding-tiles boards.txt --instance 3 -o tiles.html")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input [default: standard input]
    input: Option<PathBuf>,
    /// Write the picture to this .html or .svg file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Which instance of the input to draw, from 1 [default: the first]
    #[arg(long, value_name = "N")]
    instance: Option<usize>,
    /// When to use colour; auto is on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto", alias = "colour")]
    color: ColorChoice,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let file = args.output.as_ref().zip(args.output.as_deref().map(form_of).transpose()?);
    let job = Job::load(app, &args.spec, &args.search)?;
    let instances = job.read(&job::open(args.input.as_deref())?, false)?;
    let (number, count) = (args.instance.unwrap_or(1), instances.len());
    let instance = instances.get(number.wrapping_sub(1)).ok_or_else(|| {
        Error::input(format!(
            "there is no instance {number}: the input has {count}, counted from 1"
        ))
    })?;
    let mut title =
        job.spec.layout.title.clone().unwrap_or_else(|| args.spec.display().to_string());
    if count > 1 {
        title += &format!(", instance {number} of {count}");
        if args.instance.is_none() {
            console::tell(format!(
                "note: this is the first of {count} instances; --instance N draws another"
            ));
        }
    }

    let search = job.options.start_with(&Tables::new());
    let film = instance.prepare(&search)?.film(&search)?.titled(&title);
    let stopped = film.stopped().map(|stopped| Error::Stopped(Box::new(stopped.clone())));
    if film.stopped().is_none_or(|stopped| stopped.limit != Limit::Cancelled) {
        match file {
            Some((path, draw)) => write_whole(path, draw(&film).as_bytes())?,
            None => console::print(&for_terminal(&film, args.color))?,
        }
    }
    stopped.map_or(Ok(Exit::OK), Err)
}

fn form_of(path: &Path) -> Result<fn(&Film) -> String, Error> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Ok(Film::html),
        Some("svg") => Ok(Film::svg),
        _ => Err(Error::input(format!(
            "cannot tell what to draw in {}: expected a name that ends in .html or .svg",
            console::plain(&path.display().to_string()),
        ))),
    }
}

fn for_terminal(film: &Film, choice: ColorChoice) -> String {
    let terminal = ::console::Term::stdout();
    let colour = match choice {
        ColorChoice::Auto => terminal.features().colors_supported(),
        choice => choice == ColorChoice::Always,
    };
    film.terminal(terminal.size_checked().map_or(USUAL_COLUMNS, |size| size.1.into()), colour)
}
