use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::machine;
use crate::{Cost, Stats};

const INTERVAL_MILLISECONDS: u64 = 100;

/// A running search, as [`Search::on_progress`](crate::Search::on_progress) sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The depth or cost reached.
    pub depth: Cost,
    /// The resident size of the process.
    pub resident_bytes: u64,
    /// The work so far.
    pub stats: Stats,
}

pub(crate) type Listener<'a> = &'a (dyn Fn(&Progress) + Send + Sync + 'static);

/// Passes on a search's progress about ten times a second.
pub(super) struct Reporter<'a> {
    listener: Option<Listener<'a>>,
    /// The milliseconds after the start at which the next report is due.
    due: AtomicU64,
}

impl<'a> Reporter<'a> {
    pub fn new(listener: Option<Listener<'a>>) -> Self {
        Self { listener, due: AtomicU64::new(INTERVAL_MILLISECONDS) }
    }

    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.listener.is_some()
    }

    pub fn offer(&self, elapsed: Duration, depth: Cost, stats: &dyn Fn() -> Stats) {
        let now = elapsed.as_millis() as u64;
        if let (Some(listener), true) = (self.listener, now >= self.due.load(Relaxed)) {
            self.due.store(now + INTERVAL_MILLISECONDS, Relaxed);
            listener(&Progress { depth, resident_bytes: machine::resident(), stats: stats() });
        }
    }
}
