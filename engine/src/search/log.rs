//! What the counts of a search do not say: where the time went, and remarks in plain words.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::limits::Instant;
use crate::{Search, Stats};

/// Collects the [notes](Search::note) and [stages](Search::stage) of the work on one instance. The
/// command line prints them for `--stats`. Clones share one log.
///
/// ```
/// # use statewave::{Log, Search};
/// let log = Log::new();
/// let search = Search::new().logged_to(&log);
/// let primes = search.stage("sieving", || [2, 3, 5]);
/// search.note(format_args!("{} primes", primes.len()));
/// assert_eq!(log.notes(), ["3 primes"]);
/// assert_eq!(log.stages()[0].0, "sieving");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<Written>>);

#[derive(Debug, Default)]
struct Written {
    notes: Vec<String>,
    warnings: Vec<String>,
    stages: Vec<(&'static str, Duration)>,
    /// The time of all the stages together.
    total: Duration,
    work: Stats,
}

impl Log {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// The notes so far, in order, each once.
    pub fn notes(&self) -> Vec<String> {
        self.entries().notes.clone()
    }

    /// Those of the notes that are [warnings](Search::warn).
    pub fn warnings(&self) -> Vec<String> {
        self.entries().warnings.clone()
    }

    /// The name and the time of each stage, in the order in which they first began.
    pub fn stages(&self) -> Vec<(&'static str, Duration)> {
        self.entries().stages.clone()
    }

    /// The statistics of the searches that have ended, added up. The command line counts those of a
    /// puzzle's preparation with the main search's.
    pub fn work(&self) -> Stats {
        self.entries().work.clone()
    }

    fn entries(&self) -> MutexGuard<'_, Written> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Begins a stage, and returns what ends it.
    fn begin(&self, name: &'static str) -> impl FnOnce() {
        let mut entries = self.entries();
        let place = entries.stages.iter().position(|stage| stage.0 == name).unwrap_or_else(|| {
            entries.stages.push((name, Duration::ZERO));
            entries.stages.len() - 1
        });
        let (start, total) = (Instant::now(), entries.total);
        move || {
            let mut entries = self.entries();
            let own = start.elapsed().saturating_sub(entries.total - total);
            entries.stages[place].1 += own;
            entries.total += own;
        }
    }
}

impl Search {
    /// Keeps notes and stages in `log`. Without one they are dropped.
    pub fn logged_to(self, log: &Log) -> Self {
        Self { log: Some(log.clone()), ..self }
    }

    /// Counts a search that has ended.
    pub(super) fn log_work(&self, stats: &Stats) {
        if let Some(log) = &self.log {
            log.entries().work += stats;
        }
    }

    /// Adds a line to the [`Log`], unless it is there already.
    pub fn note(&self, line: impl Display) {
        let Some(log) = &self.log else { return };
        let (line, mut entries) = (line.to_string(), log.entries());
        if !entries.notes.contains(&line) {
            entries.notes.push(line);
        }
    }

    /// Adds a [note](Self::note) that the user should see without asking, such as that something
    /// they stated is not used.
    pub fn warn(&self, line: impl Display) {
        self.note(&line);
        if let Some(log) = &self.log {
            log.entries().warnings.push(line.to_string());
        }
    }

    /// Does `work`, and adds its time to a stage of the [`Log`]. Stages within it count apart.
    pub fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let end = self.log.as_ref().map(|log| log.begin(name));
        let result = work();
        end.into_iter().for_each(|end| end());
        result
    }
}
