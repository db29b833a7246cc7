use std::path::{Path, PathBuf};

use statewave::puzzle::{Expected, Rejection, Summary};
use statewave::text::Source;
use statewave::{Error, Tables};

use crate::args::SearchArgs;
use crate::erased::{Detail, Instances};
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::judges::{self, Convention, TestlibArgs, Verdict};
use crate::output::Output;
use crate::{App, console};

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

pub(super) fn main(app: &App, args: &Args) -> Exit {
    let (convention, report) = match (args.kattis, args.ejudge) {
        (true, _) => {
            (Convention::Kattis, args.answer.as_ref().map(|folder| folder.join("judgemessage.txt")))
        }
        // What ejudge passes after the answer is a file of the test's, not one to write.
        (_, true) => (Convention::Ejudge, args.rest.first().filter(|_| args.appes).cloned()),
        _ => (Convention::Testlib, args.rest.first().cloned()),
    };
    let failure = |error: Error| Err(Rejection::Failure(error.for_users().to_string()));
    let mut notes = Vec::new();
    let mut judged = || {
        let inputs = [&args.spec, &args.input, &args.output].into_iter().chain(&args.answer);
        let inputs = Vec::from_iter(inputs.cloned());
        let report = report.as_ref().map(|path| Output::new(path, &inputs)).transpose()?;
        let verdict = match verdict(app, args, &mut notes) {
            Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return Err(error),
            result => result.unwrap_or_else(failure),
        };
        let text = if args.appes {
            judges::xml_report(&verdict)
        } else {
            judges::message(&verdict) + "\n"
        };
        report.map_or(Ok(()), |report| report.write(&text)).map(|()| verdict)
    };
    let verdict = match judged() {
        Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return console::failure(&error),
        result => result.unwrap_or_else(failure),
    };
    // The verdict must be the first thing on standard error.
    console::tell(judges::message(&verdict));
    console::tell_notes(&notes);
    convention.exit(&verdict)
}

fn verdict(app: &App, args: &Args, notes: &mut Vec<String>) -> Result<Verdict, Error> {
    let (output, answer): (_, Option<&Path>) = match args.kattis {
        true => (None, Some(&args.output)),
        false => (Some(args.output.as_path()), args.answer.as_deref()),
    };
    let job = Job::load(app, &args.spec, &args.search)?;
    let reading = job.read_quietly(&job::open(Some(&args.input))?, false)?;
    notes.extend(reading.notes);
    let (answer, output) = (answer.map(Source::open).transpose()?, job::open(output));
    // A Kattis problem with a validator of its own may leave its answer files empty.
    let answer = answer.filter(|answer| !args.kattis || answer.reader().peek().is_some());
    let sources: Vec<_> = answer.iter().chain(&output).collect();
    notes.extend(sources.iter().filter_map(|source| source.note()));
    let mut verdicts = judge(&reading.instances, job.puzzle.summary(), &job.options, &sources)?
        .verdicts
        .into_iter();
    if let Some(Err(rejection)) = answer.as_ref().and_then(|_| verdicts.next()) {
        return Ok(Err(Rejection::Failure(format!(
            "the jury's answer is not accepted: {rejection}"
        ))));
    }
    Ok(match output {
        Ok(_) => verdicts.next().unwrap_or(Ok(())),
        Err(unreadable) => Err(Rejection::Malformed(unreadable.to_string())),
    })
}

pub(super) struct Judged {
    /// One for each output.
    pub verdicts: Vec<Verdict>,
    /// The engine's own output.
    pub answer: String,
}

/// Solves each instance, and judges its part of each output.
pub(super) fn judge(
    instances: &Instances<'_>,
    summary: Option<&dyn Summary>,
    options: &Options,
    outputs: &[&Source],
) -> Result<Judged, Error> {
    let options = &options.exact();
    let mut readings: Vec<_> = outputs.iter().map(|output| (output.reader(), Ok(()))).collect();
    let (tables, mut answers, mut solved) = (Tables::new(), Vec::new(), Vec::new());
    for (instance, number) in instances.iter().zip(1..) {
        let search = options.start_with(&tables);
        let prepared = instance.prepare(&search)?;
        let mut best = prepared.solve(&search, Detail::Text)?;
        if let Some(stopped) = best.gap.take().and_then(|gap| gap.stopped) {
            return Err(Error::Stopped(stopped));
        }
        if let Some(summary) = summary {
            solved.extend(best.cost.map(|_| best.text.clone()));
            if summary.replaces_answers() {
                continue;
            }
        }
        let numbered = |mut rejection| {
            if let Rejection::Wrong(why) | Rejection::Malformed(why) | Rejection::Failure(why) =
                &mut rejection
                && instances.len() > 1
            {
                why.insert_str(0, &format!("instance {number}: "));
            }
            rejection
        };
        for (reader, verdict) in readings.iter_mut().filter(|(_, verdict)| verdict.is_ok()) {
            *verdict = prepared.check(reader, &best).map_err(numbered);
        }
        answers.push(best.text);
    }
    let last = summary.map(|summary| summary.write(&solved, &options.start())).transpose()?;
    let finish = |(mut reader, verdict): (statewave::text::Reader<'_>, Verdict)| {
        verdict?;
        Expected::new(last.as_deref().unwrap_or_default(), None).tokens(&mut reader)?;
        Ok(reader.end()?)
    };
    let verdicts = readings.into_iter().map(finish).collect();
    answers.extend(last);
    Ok(Judged { verdicts, answer: answers.join("\n") })
}
