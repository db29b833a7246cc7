use std::path::{Path, PathBuf};

use anstream::AutoStream;
use clap::ColorChoice;
use statewave::{Error, Limit, Medium, Tables};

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
    /// When to use colour; auto is on a terminal, unless NO_COLOR has a value
    #[arg(long, value_name = "WHEN", default_value = "auto", alias = "colour")]
    color: ColorChoice,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(app: &App, args: &Args) -> Result<Exit, Error> {
    let medium = args.output.as_deref().map_or_else(|| Ok(terminal(args.color)), medium_of)?;
    let job = Job::load(app, &args.spec, &args.search)?;
    let instances = job.read(&job::open(args.input.as_deref())?, false)?;
    let file = args.output.as_deref().map(|path| job.output(path)).transpose()?;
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

    job.options.note_idle_weight();
    let search = job.options.start_with(&Tables::new());
    let film = instance.prepare(&search)?.film(&search)?.titled(&title);
    let stopped = film.stopped().map(|stopped| Error::Stopped(Box::new(stopped.clone())));
    if film.stopped().is_none_or(|stopped| stopped.limit != Limit::Cancelled) {
        let drawing = film.draw(medium, &search)?;
        match file {
            Some(file) => file.write(&drawing)?,
            None => console::print(&drawing)?,
        }
    }
    stopped.map_or(Ok(Exit::OK), Err)
}

fn medium_of(path: &Path) -> Result<Medium, Error> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Ok(Medium::Html),
        Some("svg") => Ok(Medium::Svg),
        _ => Err(Error::input(format!(
            "cannot tell what to draw in {}: expected a name that ends in .html or .svg",
            console::plain(&path.display().to_string()),
        ))),
    }
}

fn terminal(choice: ColorChoice) -> Medium {
    let choice = match choice {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::AlwaysAnsi,
        ColorChoice::Never => anstream::ColorChoice::Never,
    };
    // Making the stream also turns on the ANSI codes of a Windows console, if it has them.
    let chosen = AutoStream::new(std::io::stdout(), choice).current_choice();
    let size = ::console::Term::stdout().size_checked();
    Medium::Terminal {
        columns: size.map_or(USUAL_COLUMNS, |size| size.1.into()),
        colour: chosen == anstream::ColorChoice::AlwaysAnsi,
    }
}
