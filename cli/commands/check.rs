use std::path::{Path, PathBuf};

use statewave::Error;
use statewave::puzzle::Rejection;
use statewave::text::Source;
use statewave_driver::Ruling;

use crate::console;
use crate::exit::Exit;
use crate::flags::SearchArgs;
use crate::judges::{self, Convention, TestlibArgs};
use crate::output::Output;
use crate::terminal::{STDIN, Terminal};

/// Judge someone's output, accepting any optimal answer
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "engine check [OPTIONS] <SPEC> <INPUT> <OUTPUT> [ANSWER] [REPORT [-appes]]
       engine check --kattis [OPTIONS] <SPEC> <INPUT> <ANSWER> <FEEDBACK_DIR> < OUTPUT",
    after_help = "\
Exit codes are testlib's: 0 accepted, 1 wrong answer, 2 malformed output, 3 the judge's failure.
With --kattis: 42 accepted, 43 rejected, and anything else the judge's failure.
With --ejudge: 0 accepted, 5 wrong answer, 4 malformed output, 6 the judge's failure.

Examples:
  engine check knight INPUT.TXT OUTPUT.TXT
  engine check --kattis knight 1.in 1.ans feedback < OUTPUT.TXT"
)]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input
    input: PathBuf,
    /// The output to judge; with --kattis, the jury's answer
    output: PathBuf,
    /// The jury's answer, which is judged too; with --kattis, the folder for judgemessage.txt
    #[arg(required_if_eq("kattis", "true"))]
    answer: Option<PathBuf>,
    /// A file for the verdict, as testlib takes; with --kattis or --ejudge, the rest is ignored
    rest: Vec<PathBuf>,
    /// Follow the convention of Kattis, with the output on standard input
    #[arg(long)]
    kattis: bool,
    /// Exit with the codes of ejudge
    #[arg(long, conflicts_with = "kattis")]
    ejudge: bool,
    /// Write the verdict's file as XML; testlib spells it -appes
    #[arg(long, requires = "rest")]
    appes: bool,
    #[command(flatten)]
    testlib: TestlibArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Exit {
    let (convention, report) = match (args.kattis, args.ejudge) {
        (true, _) => {
            (Convention::Kattis, args.answer.as_ref().map(|folder| folder.join("judgemessage.txt")))
        }
        // What ejudge passes after the answer is a file of the test's, not one to write.
        (_, true) => (Convention::Ejudge, args.rest.first().filter(|_| args.appes).cloned()),
        _ => (Convention::Testlib, args.rest.first().cloned()),
    };
    let failure = |error: Error| match Exit::of(&error) {
        Exit::INTERRUPTED => Err(error),
        _ => Ok(Ruling(Err(Rejection::Failure(error.for_users().to_string())))),
    };
    let judged = || {
        let inputs = [&args.spec, &args.input, &args.output].into_iter().chain(&args.answer);
        let inputs = Vec::from_iter(inputs.cloned());
        let report = report.as_ref().map(|path| Output::new(path, &inputs)).transpose()?;
        let ruling = ruling(terminal, args).or_else(failure)?;
        let text = if args.appes { judges::xml_report(&ruling) } else { format!("{ruling}\n") };
        report.map_or(Ok(()), |report| report.write(&text)).map(|()| ruling)
    };
    // The verdict must be the first thing on standard error.
    terminal.holding_notes(|| match judged().or_else(failure) {
        Ok(ruling) => {
            console::tell(&ruling);
            convention.exit(&ruling)
        }
        Err(interruption) => console::failure(&interruption),
    })
}

fn ruling(terminal: &Terminal, args: &Args) -> Result<Ruling, Error> {
    let (output, answer): (&Path, Option<&Path>) = match args.kattis {
        true => (STDIN.as_ref(), Some(&args.output)),
        false => (&args.output, args.answer.as_deref()),
    };
    let driver = terminal.driver(&args.spec, &args.search)?;
    let (job, _) = terminal.read(&driver, Some(&args.input), false)?;
    // A Kattis problem with a validator of its own may leave its answer files empty.
    let answer = answer.map(Source::open).transpose()?;
    let answer = answer.filter(|answer| !args.kattis || answer.reader().peek().is_some());
    match terminal.open(output) {
        Ok(output) => job.check(&output, answer.as_ref()),
        // The judge's own failure comes before the contestant's.
        Err(unreadable) => Ok(match job.check(&Source::new("", ""), answer.as_ref())? {
            failure @ Ruling(Err(Rejection::Failure(_))) => failure,
            _ => Ruling(Err(Rejection::Malformed(unreadable.to_string()))),
        }),
    }
}
