use std::path::{Path, PathBuf};

use statewave::puzzle::Rejection;
use statewave::text::Source;
use statewave::{Error, Tables, write_whole};

use crate::args::SearchArgs;
use crate::erased::{Detail, Instances};
use crate::exit::Exit;
use crate::job::{self, Job, Options};
use crate::{App, console};

/// Judge someone's output, accepting any optimal answer
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "engine check [OPTIONS] <SPEC> <INPUT> <OUTPUT> [ANSWER] [REPORT]
       engine check --kattis [OPTIONS] <SPEC> <INPUT> <ANSWER> <FEEDBACK_DIR> < OUTPUT",
    after_help = "\
Exit codes are testlib's: 0 accepted, 1 wrong answer, 2 malformed output, 3 the judge's failure.
With --kattis: 42 accepted, 43 rejected, and anything else the judge's failure.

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
    /// A file for the verdict, as testlib takes; with --kattis, the validator's flags, which are
    /// ignored
    rest: Vec<PathBuf>,
    /// Follow the convention of Kattis, with the output on standard input
    #[arg(long)]
    kattis: bool,
    #[command(flatten)]
    search: SearchArgs,
}

type Verdict = Result<(), Rejection>;

pub(super) fn main(app: &App, args: &Args) -> Exit {
    let (output, answer) = match args.kattis {
        true => (None, Some(args.output.as_path())),
        false => (Some(args.output.as_path()), args.answer.as_deref()),
    };
    let verdict = match verdict(app, args, output, answer) {
        Err(error) if Exit::of(&error) == Exit::INTERRUPTED => return console::failure(&error),
        result => result.unwrap_or_else(|error| Err(Rejection::Failure(error.to_string()))),
    };
    let message = verdict.as_ref().map_or_else(ToString::to_string, |()| "ok: accepted".to_owned());
    let report = match args.kattis {
        true => args.answer.as_ref().map(|folder| folder.join("judgemessage.txt")),
        false => args.rest.first().cloned(),
    };
    if let Some(Err(error)) =
        report.map(|path| write_whole(path, format!("{message}\n").as_bytes()))
    {
        console::tell(Rejection::Failure(error.to_string()));
        return Exit::JUDGE_FAILED;
    }
    console::tell(message);
    match (verdict, args.kattis) {
        (Ok(()), false) => Exit::OK,
        (Ok(()), true) => Exit::KATTIS_ACCEPTED,
        (Err(Rejection::Wrong(_) | Rejection::Malformed(_)), true) => Exit::KATTIS_REJECTED,
        (Err(Rejection::Wrong(_)), false) => Exit::WRONG_ANSWER,
        (Err(Rejection::Malformed(_)), false) => Exit::MALFORMED,
        (Err(_), _) => Exit::JUDGE_FAILED,
    }
}

fn verdict(
    app: &App,
    args: &Args,
    output: Option<&Path>,
    answer: Option<&Path>,
) -> Result<Verdict, Error> {
    let job = Job::load(app, &args.spec, &args.search)?;
    // The verdict must be the first thing on standard error, so notes are dropped.
    let (instances, _) = job.puzzle.read(&job::open(Some(&args.input))?, false)?;
    let (answer, output) = (answer.map(Source::open).transpose()?, job::open(output));
    // A Kattis problem with a validator of its own may leave its answer files empty.
    let answer = answer.filter(|answer| !args.kattis || answer.reader().peek().is_some());
    let sources: Vec<_> = answer.iter().chain(&output).collect();
    let mut verdicts = judge(&instances, &job.options, &sources)?.verdicts.into_iter();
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
    options: &Options,
    outputs: &[&Source],
) -> Result<Judged, Error> {
    let mut readings: Vec<_> = outputs.iter().map(|output| (output.reader(), Ok(()))).collect();
    let (tables, mut answers) = (Tables::new(), Vec::new());
    for (instance, number) in instances.iter().zip(1..) {
        let search = options.start_with(&tables);
        let prepared = instance.prepare(&search)?;
        let best = prepared.solve(&search, Detail::Text)?;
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
    let finish = |(mut reader, verdict): (statewave::text::Reader<'_>, Verdict)| {
        verdict.and_then(|()| Ok(reader.end()?))
    };
    Ok(Judged { verdicts: readings.into_iter().map(finish).collect(), answer: answers.join("\n") })
}
