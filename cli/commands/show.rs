use std::path::{Path, PathBuf};

use statewave::{Error, Medium};
use statewave_driver::units::plain;

use crate::console;
use crate::exit::Exit;
use crate::flags::{ColourArgs, SearchArgs};
use crate::terminal::Terminal;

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
    #[command(flatten)]
    colour: ColourArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    let medium = args.output.as_deref().map_or_else(|| Ok(args.colour.medium()), medium_of)?;
    let driver = terminal.driver(&args.spec, &args.search)?;
    let (job, _) = terminal.read(&driver, args.input.as_deref(), false)?;
    let file = args.output.as_deref().map(|path| terminal.output(path)).transpose()?;
    if let (None, count @ 2..) = (args.instance, job.instances()) {
        console::tell_note(&format!(
            "this is the first of {count} instances; --instance N draws another"
        ));
    }
    let name = args.spec.display().to_string();
    let title = driver.spec().title().unwrap_or(&name);
    let (drawing, stopped) = job.show(args.instance.unwrap_or(1), title, medium)?;
    match file {
        Some(file) => file.write(&drawing)?,
        None => console::print(&drawing)?,
    }
    stopped.map_or(Ok(Exit::OK), |stopped| Err(Error::Stopped(Box::new(stopped))))
}

fn medium_of(path: &Path) -> Result<Medium, Error> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Ok(Medium::Html),
        Some("svg") => Ok(Medium::Svg),
        _ => Err(Error::input(format!(
            "cannot tell what to draw in {}: expected a name that ends in .html or .svg",
            plain(&path.display().to_string()),
        ))),
    }
}
