//! Standard output carries results alone. Everything else goes to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;

use indicatif::ProgressBar;
use serde::Serialize;
use statewave::{Error, Limit, Log, Progress, Stats, Store};
use statewave_driver::Bound;
use statewave_driver::units::{self, plain};

use crate::exit::Exit;

static PROGRESS: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Prints a result. If the reader has gone, as `head` does, the process ends quietly.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    clear_progress();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        result => result.map_err(|error| Error::File(format!("cannot write the output: {error}"))),
    }
}

pub(crate) fn print_line(line: impl Display) -> Result<(), Error> {
    print(&format!("{line}\n"))
}

/// A record as one line of JSON, with no line end.
pub(crate) fn json(record: &impl Serialize) -> String {
    serde_json::to_string(record).unwrap_or_default()
}

/// Tells the user something. There is nowhere to report a failure to do so.
pub(crate) fn tell(message: impl Display) {
    clear_progress();
    _ = writeln!(io::stderr(), "{message}");
}

/// Reports what ended a command.
pub(crate) fn failure(error: &Error) -> Exit {
    failure_in_places(error, 0)
}

/// As [`failure`], after a search whose costs have so many decimal places.
pub(crate) fn failure_in_places(error: &Error, places: u32) -> Exit {
    match error {
        Error::Stopped(stopped) => {
            let bound = Bound::new(stopped.lower_bound, stopped.upper_bound).in_places(places);
            tell(format!("{stopped}: {bound}\n{}", stats_line(&stopped.stats)));
        }
        _ => tell(format!("error: {}", error.clone().for_users())),
    }
    Exit::of(error)
}

/// Such as `time limit reached`.
pub(crate) fn reached(limit: Limit) -> String {
    Error::from(limit).to_string()
}

pub(crate) fn stats_line(stats: &Stats) -> String {
    let Stats { solver, expanded, generated, stored, .. } = stats;
    let (store, time, peak) = (
        stats.store.map_or("none", Store::name),
        units::time(stats.time),
        units::bytes(stats.peak_bytes),
    );
    format!(
        "solver {solver}, store {store}: expanded {expanded}, generated {generated}, stored {stored}, \
         time {time}, memory {peak}"
    )
}

/// The time of each stage, and the notes.
pub(crate) fn tell_log(log: &Log) {
    let stage = |(name, time)| format!("{name} {}", units::time(time));
    let stages: Vec<_> = log.stages().into_iter().map(stage).collect();
    if !stages.is_empty() {
        tell(format!("stages: {}", stages.join(", ")));
    }
    log.notes().iter().for_each(|note| tell(plain(note)));
}

pub(crate) fn tell_note(note: &str) {
    tell(format!("note: {}", plain(note)));
}

/// Shows a running search on a line of its own, if standard error is a terminal.
pub(crate) fn show_progress(progress: &Progress) {
    if !io::stderr().is_terminal() {
        return;
    }
    let stats = &progress.stats;
    let rate = stats.expanded as f64 / stats.time.as_secs_f64().max(1e-6);
    let message = format!(
        "{}: depth {}, {} states, {} expanded a second, memory {}",
        stats.solver,
        progress.depth,
        units::count(stats.stored),
        units::count(rate as u64),
        units::bytes(progress.resident_bytes),
    );
    if let Ok(mut bar) = PROGRESS.lock() {
        let bar = bar.get_or_insert_with(ProgressBar::new_spinner);
        bar.set_message(message);
        bar.tick();
    }
}

fn clear_progress() {
    if let Some(bar) = PROGRESS.lock().ok().and_then(|mut bar| bar.take()) {
        bar.finish_and_clear();
    }
}
