//! The threads of a search.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::limits::{Budget, Ledger, Running};

/// As much as a main thread has, so that a problem that runs there runs on every thread.
const STACK: usize = 8 << 20;
/// How often the caller yields to threads that are nearly done before it sleeps, since waking it
/// would take longer than they do.
const YIELDS: usize = 2000;

/// The threads of a [`Search`](crate::Search), started when some work first deserves them.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    /// The threads wanted, the caller's included, or 0 for one on each core.
    wanted: usize,
    helpers: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, helpers: OnceLock::new() }
    }

    /// Whether one thread was asked for.
    pub fn is_single(&self) -> bool {
        self.wanted == 1
    }

    /// Starts the threads, and counts them. If the system refuses them, the caller works alone.
    pub fn threads(&self) -> usize {
        1 + self.helpers().map_or(0, ThreadPool::current_num_threads)
    }

    /// Calls `work` on every thread at once, with the thread's number. The caller's is 0.
    pub fn broadcast(&self, budget: &Arc<Budget>, work: &(dyn Fn(usize) + Sync)) {
        let Some(helpers) = self.helpers() else { return work(0) };
        let busy = &AtomicUsize::new(helpers.current_num_threads());
        let ledger = &Ledger::current();
        helpers.in_place_scope(|scope| {
            for number in 1..=helpers.current_num_threads() {
                scope.spawn(move |_| {
                    let _opened = Ledger::open(ledger.clone());
                    let _running = Running::enter(budget);
                    work(number);
                    busy.fetch_sub(1, Relaxed);
                });
            }
            work(0);
            (0..YIELDS)
                .take_while(|_| busy.load(Relaxed) > 0)
                .for_each(|_| std::thread::yield_now());
        });
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || {
            let helpers = NonZero::new(or_every_core(self.wanted) - 1)?;
            ThreadPoolBuilder::new().num_threads(helpers.get()).stack_size(STACK).build().ok()
        };
        self.helpers.get_or_init(start).as_ref()
    }
}

/// A number of threads, where 0 stands for one on each core.
pub(crate) fn or_every_core(threads: usize) -> usize {
    match threads {
        0 => std::thread::available_parallelism().map_or(1, NonZero::get),
        threads => threads,
    }
}
