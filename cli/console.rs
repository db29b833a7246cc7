//! Standard output carries results alone. Everything else goes to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;

use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Value, json};
use statewave::{Cost, Error, Limit, Log, Progress, Score, Stats, Stopped};

use crate::exit::Exit;
use crate::units;

static PROGRESS: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Prints a result. If the reader has gone, as `head` does, the process ends quietly.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    clear_progress();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Exit::OK.now(),
        result => result.map_err(|error| Error::File(format!("cannot write the output: {error}"))),
    }
}

pub(crate) fn print_line(line: impl Display) -> Result<(), Error> {
    print(&format!("{line}\n"))
}

/// Tells the user something. There is nowhere to report a failure to do so.
pub(crate) fn tell(message: impl Display) {
    clear_progress();
    _ = writeln!(io::stderr(), "{message}");
}

/// Reports what ended a command.
pub(crate) fn failure(error: &Error) -> Exit {
    match error {
        Error::Stopped(stopped) => {
            tell(format!("{}\n{}", limit_line(stopped), stats_line(&stopped.stats)))
        }
        _ => tell(format!("error: {}", error.clone().for_users())),
    }
    Exit::of(error)
}

pub(crate) fn limit_line(stopped: &Stopped) -> String {
    format!("{stopped}: {}", bound(stopped.lower_bound, stopped.upper_bound))
}

/// The upper bound on a score if there is one, and otherwise the lower bound on a cost.
pub(crate) fn bound(lower: Cost, upper: Option<Score>) -> String {
    match upper {
        None => format!("lower bound {lower}"),
        Some(Score::Unbounded) => "no upper bound".to_owned(),
        Some(upper) => format!("upper bound {upper}"),
    }
}

/// Adds to a JSON object the limit that was reached, and the bound that [`bound`] would give.
pub(crate) fn add_bounds(object: &mut Value, limit: Option<Limit>, bounds: (Cost, Option<Score>)) {
    if let Some(limit) = limit {
        object["limit"] = json!(limit.name());
    }
    match bounds {
        (lower, None) => object["lower_bound"] = json!(lower),
        (_, Some(upper)) => object["upper_bound"] = json!(upper.finite()),
    }
}

pub(crate) fn store_name(stats: &Stats) -> &'static str {
    stats.store.map_or("none", statewave::Store::name)
}

pub(crate) fn stats_line(stats: &Stats) -> String {
    let Stats { solver, expanded, generated, stored, .. } = stats;
    let (store, time, peak) =
        (store_name(stats), units::time(stats.time), units::bytes(stats.peak_bytes));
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

pub(crate) fn stats_json(stats: &Stats) -> Value {
    json!({
        "solver": stats.solver.name(),
        "store": store_name(stats),
        "expanded": stats.expanded,
        "generated": stats.generated,
        "stored": stats.stored,
        "seconds": stats.time.as_secs_f64(),
        "peak_bytes": stats.peak_bytes,
    })
}

/// One line of JSON: the fields of `object`, and then those of `lists`. As a [`Value`], a long list
/// would take many times the memory.
pub(crate) fn json_line(object: &Value, lists: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Line<'a, T> {
        #[serde(flatten)]
        object: &'a Value,
        #[serde(flatten)]
        lists: T,
    }
    serde_json::to_string(&Line { object, lists }).unwrap_or_default()
}

pub(crate) fn tell_notes(notes: &[String]) {
    notes.iter().for_each(|note| tell(format!("note: {note}")));
}

/// Text from a file, made safe for a terminal.
pub(crate) fn plain(text: &str) -> String {
    text.replace(|ch: char| ch.is_control() && ch != '\n', "\u{fffd}")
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
