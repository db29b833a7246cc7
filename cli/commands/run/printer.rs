//! The answers of `run`, in the form of each adapter.

use std::io::IsTerminal;

use statewave::{Error, Log, Score, Solver, Stats};
use statewave_driver::units::plain;
use statewave_driver::{Adapter, Answer, Job, Verdict};

use crate::console;
use crate::exit::Exit;
use crate::output::Output;

/// Writes each result as it comes, or keeps them all for a file.
pub(super) struct Printer<'a> {
    job: &'a Job,
    adapter: Adapter,
    wants_stats: bool,
    kept: Option<(Output, String)>,
    /// The results so far, or those of the list that is being printed.
    printed: usize,
    /// The number of the instance whose solutions are being listed.
    listed: Option<usize>,
    /// What `--stats` has yet to tell. In a list, each solution's replace those of the one before.
    untold: Option<(Stats, Log)>,
    /// The answers that the summary is made from.
    solved: Vec<String>,
    exit: Exit,
}

impl<'a> Printer<'a> {
    pub fn new(job: &'a Job, adapter: Adapter, wants_stats: bool, file: Option<Output>) -> Self {
        let (kept, solved) = (file.map(|file| (file, String::new())), Vec::new());
        let (listed, untold) = (None, None);
        Self { job, adapter, wants_stats, kept, printed: 0, listed, untold, solved, exit: Exit::OK }
    }

    pub fn take(&mut self, answer: Answer) -> Result<(), Error> {
        let is_single = self.job.instances() == 1;
        if let Some(number) = answer.instance.filter(|&number| Some(number) != self.listed) {
            self.tell_stats();
            (self.listed, self.printed) = (Some(number), 0);
            if !is_single && self.adapter != Adapter::Json {
                self.write(format!("{}instance {number}:\n", if number > 1 { "\n" } else { "" }))?;
            }
        }
        let open = self.tell_of(&answer);
        if self.has_summary() && open.is_none() {
            self.solved.extend(answer.verdict.total().and(answer.text.clone()));
            if self.job.is_only_summary() {
                return Ok(());
            }
        }
        let mut text = match (self.adapter, open) {
            (Adapter::Json, _) => console::json(&answer),
            (_, Some(line)) => line,
            (Adapter::Judge, _) => answer.text.unwrap_or_default(),
            (Adapter::Moves, _) if answer.verdict == Verdict::Unsolvable => "unsolvable".to_owned(),
            (Adapter::Moves, _) => answer.moves.join("\n"),
        };
        let is_block =
            self.adapter == Adapter::Moves || (self.listed.is_some() && text.contains('\n'));
        if !text.is_empty() || !is_single {
            text.push('\n');
        }
        if is_block && self.printed > 0 {
            text.insert(0, '\n');
        }
        self.printed += 1;
        self.write(text)
    }

    /// Tells what belongs on standard error. If there is no answer, gives the line that stands for it.
    fn tell_of(&mut self, Answer { verdict, stats, log, hints, .. }: &Answer) -> Option<String> {
        self.exit = self.exit.or(verdict.limit().map_or(Exit::OK, Exit::at));
        // The statistics have them among their notes.
        for warning in log.warnings().into_iter().filter(|_| !self.wants_stats) {
            console::tell(format!("note: {}", plain(&warning)));
        }
        match verdict {
            Verdict::Stopped(bound, limit) => {
                let line = format!("{}: {bound}", console::reached(*limit));
                // On a terminal, the line of the result says it already.
                if self.kept.is_some() || !std::io::stdout().is_terminal() {
                    console::tell(&line);
                }
                self.untold = None;
                console::tell(console::stats_line(stats));
                // Where no solver ran, only the log says what took the time.
                if self.wants_stats || stats.solver == Solver::Auto {
                    console::tell_log(log);
                }
                return Some(line);
            }
            Verdict::NotCovered(reason) => {
                self.exit = self.exit.or(console::failure(&Error::NotCovered(reason.clone())));
                return Some("not covered".to_owned());
            }
            Verdict::Bounded(total, bound, limit) if self.adapter != Adapter::Json => {
                let cause = limit.map_or(String::new(), |limit| console::reached(limit) + "; ");
                console::tell(format!("{cause}{total} is not proved optimal: {bound}"));
            }
            _ => {}
        }
        self.untold = self.wants_stats.then(|| (stats.clone(), log.clone()));
        if self.listed.is_none() {
            self.tell_stats();
        }
        hints.iter().for_each(|hint| console::tell(format!("hint: {}", plain(hint))));
        if self.adapter == Adapter::Moves && verdict.score() == Some(Score::Unbounded) {
            console::tell("the score is unbounded: these moves go round a cycle that gains");
        }
        None
    }

    fn tell_stats(&mut self) {
        if let Some((stats, log)) = self.untold.take() {
            console::tell(console::stats_line(&stats));
            console::tell_log(&log);
        }
    }

    fn has_summary(&self) -> bool {
        self.job.has_summary() && self.adapter == Adapter::Judge && self.listed.is_none()
    }

    fn write(&mut self, text: String) -> Result<(), Error> {
        match &mut self.kept {
            Some((_, kept)) if kept.is_empty() => *kept = text,
            Some((_, kept)) => kept.push_str(&text),
            None => console::print(&text)?,
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Exit, Error> {
        self.tell_stats();
        if self.has_summary()
            && self.exit == Exit::OK
            && let Some(summary) = self.job.summary(&self.solved)?
        {
            self.write(summary + "\n")?;
        }
        self.kept.map_or(Ok(()), |(file, text)| file.write(&text)).map(|()| self.exit)
    }
}
