//! Sharing a batch between threads.
//!
//! Threads only read the store. Each generates the moves of one slice of the batch, and sifts out
//! what is already known; the little that is new is then committed in order. So the result is that
//! of one thread, and the store is never locked.

use std::num::NonZero;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;
use crate::limits::{Budget, Pacer, Watch};

type Work<'a, T, B> =
    &'a (dyn Fn((usize, &[T]), &mut B, &mut Watch<'_>) -> Result<u64, Error> + Sync);

/// The threads of a [`Search`](crate::Search), started when a batch first deserves them.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    /// The threads wanted, or 0 for one on each core.
    wanted: usize,
    helpers: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, helpers: OnceLock::new() }
    }

    pub fn threads(&self) -> usize {
        match self.wanted {
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            wanted => wanted,
        }
    }

    /// The threads besides the caller's. If the system refuses them, the caller works alone.
    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || {
            let helpers = NonZero::new(self.threads() - 1)?;
            ThreadPoolBuilder::new().num_threads(helpers.get()).build().ok()
        };
        self.helpers.get_or_init(start).as_ref()
    }

    /// Runs `work` on slices of `items`, each with the slice's offset and a buffer of
    /// its own. Returns the sum of the results, or the first error.
    pub(super) fn share<T: Sync, B: Default + Send>(
        &self,
        items: &[T],
        buffers: &mut Vec<B>,
        budget: &Budget,
        work: Work<'_, T, B>,
    ) -> Result<u64, Error> {
        let helpers = self.helpers().map_or(0, ThreadPool::current_num_threads);
        // More slices than threads, so that one that wakes late merely takes fewer.
        let parts = (helpers + 1) * 4;
        buffers.resize_with(parts, B::default);
        let mut results = vec![Ok(0); parts];
        let slices = Mutex::new(buffers.iter_mut().zip(&mut results).enumerate());
        let take_slices = || {
            let mut watch = Watch { pacer: &mut Pacer::new(), budget };
            while let Some((part, (buffer, result))) =
                slices.lock().ok().and_then(|mut rest| rest.next())
            {
                let (start, end) = (items.len() * part / parts, items.len() * (part + 1) / parts);
                // Working on a local copy keeps the threads' buffers out of one cache line.
                let mut own = std::mem::take(buffer);
                *result = work((start, &items[start..end]), &mut own, &mut watch);
                *buffer = own;
            }
        };
        match self.helpers() {
            Some(pool) => pool.in_place_scope(|scope| {
                (0..helpers).for_each(|_| scope.spawn(|_| take_slices()));
                take_slices();
            }),
            None => take_slices(),
        }
        results.into_iter().sum()
    }
}

/// Decides by the clock whether batches are shared. Either way gives the same result, so it simply
/// keeps to the faster, and tries the other ever more rarely while that keeps losing.
#[derive(Debug, Default)]
pub(super) struct Tuner {
    is_sharing: bool,
    /// Nanoseconds a state in the present way; 0 until measured.
    pace: f64,
    /// Batches since the other way was tried, and how many are to pass.
    waited: u32,
    patience: u32,
}

pub(super) struct Trial {
    pub shared: bool,
    started: Instant,
}

impl Tuner {
    const FEWEST_STATES: usize = 128;
    /// Less work than this does not repay waking a thread.
    const LEAST_NANOSECONDS: f64 = 150_000.0;
    const MOST_PATIENCE: u32 = 32;

    /// Decides for a batch, unless it is too small to be worth timing.
    #[inline(always)]
    pub fn begin(&mut self, pool: &Pool, states: usize) -> Option<Trial> {
        let is_timed = states >= Self::FEWEST_STATES && pool.wanted != 1;
        is_timed.then(|| Trial {
            shared: self.choose(states) && pool.helpers().is_some(),
            started: Instant::now(),
        })
    }

    pub fn end(&mut self, trial: &Trial, states: usize) {
        self.record(trial.shared, trial.started.elapsed().as_nanos() as f64 / states as f64);
    }

    fn choose(&self, states: usize) -> bool {
        let is_large = self.pace * states as f64 >= Self::LEAST_NANOSECONDS;
        is_large && self.is_sharing != (self.waited > self.patience)
    }

    fn record(&mut self, shared: bool, pace: f64) {
        if shared == self.is_sharing {
            // A batch in which a table grows is slow either way, so a rise counts for little.
            let most = if self.pace == 0.0 { pace } else { self.pace * 1.1 };
            (self.pace, self.waited) = (pace.min(most), self.waited.saturating_add(1));
        } else if pace < self.pace {
            *self = Self { is_sharing: shared, pace, ..Self::default() };
        } else {
            (self.waited, self.patience) = (0, (self.patience * 2 + 1).min(Self::MOST_PATIENCE));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tuner;

    /// How many of 1,000 batches are shared, when each way has a pace and every 50th batch stalls.
    fn shared_batches(tuner: &mut Tuner, states: usize, [alone, together]: [f64; 2]) -> usize {
        let is_shared = |batch: &u32| {
            let shared = tuner.choose(states);
            let stall = if batch.is_multiple_of(50) { 20.0 } else { 1.0 };
            tuner.record(shared, stall * if shared { together } else { alone });
            shared
        };
        (0..1000).filter(is_shared).count()
    }

    #[test]
    fn the_faster_way_gets_nearly_every_batch_even_when_it_changes() {
        let tuner = &mut Tuner::default();
        assert!(shared_batches(tuner, 30_000, [100.0, 115.0]) < 100);
        assert!(shared_batches(tuner, 30_000, [100.0, 60.0]) > 900);
        assert!(shared_batches(tuner, 30_000, [50.0, 60.0]) < 100);
    }

    #[test]
    fn little_work_is_never_shared() {
        assert_eq!(shared_batches(&mut Tuner::default(), 200, [10.0, 1.0]), 0);
    }
}
