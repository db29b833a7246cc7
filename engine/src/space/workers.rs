//! Sharing a search's work between threads.
//!
//! Work is cut into tasks that write to nothing in common, and their results are put together in
//! the tasks' order. So it never matters which thread did which, or how many there were.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{Direction, Edge, Expander};
use crate::Error;
use crate::limits::{Instant, Meter, Pacer, Watch};
use crate::pool::Pool;
use crate::store::{Batch, Candidates, Id, Keys};

/// Fewer states are not worth timing.
pub(super) const FEWEST_STATES: usize = 8;
/// Less work than this does not repay waking a thread.
const LEAST_NANOSECONDS: f64 = 100_000.0;

/// What one thread keeps from task to task.
#[repr(align(128))]
pub(crate) struct Worker<'p> {
    pub expander: Box<dyn Expander<'p> + 'p>,
    /// Buffers, for any task to overwrite.
    pub edges: Vec<Edge>,
    pub ranks: Vec<Id>,
    pub found: Candidates,
}

impl<'p> Worker<'p> {
    fn new(expander: Box<dyn Expander<'p> + 'p>, found: Candidates) -> Self {
        Self { expander, edges: Vec::new(), ranks: Vec::new(), found }
    }

    /// Calls `found` with the place of each goal in a batch.
    pub fn goals(
        &mut self,
        batch: Batch<'_>,
        watch: &mut Watch<'_>,
        found: &mut dyn FnMut(usize),
    ) -> Result<(), Error> {
        let mut first = 0;
        while first < batch.ids.len() {
            let end = first + watch.grant(batch.ids.len() - first)?;
            let goal = self.expander.find_goal(batch.part(first..end)).map(|at| first + at);
            goal.into_iter().for_each(&mut *found);
            first = goal.map_or(end, |goal| goal + 1);
        }
        Ok(())
    }

    /// Replaces the buffers with the moves out of a batch, and the states that they lead to.
    pub fn successors(&mut self, batch: Batch<'_>, watch: &mut Watch<'_>) -> Result<(), Error> {
        let Self { expander, edges, found, .. } = self;
        found.clear();
        expander.expand(
            Direction::Forward,
            batch,
            0..batch.ids.len(),
            edges,
            &mut found.keys,
            watch,
        )
    }

    /// Lists the [successors](Self::successors) of a rank, and fails if `disagreement` says how they
    /// differ from those of an ability that stands in for them.
    pub fn check(
        &mut self,
        (rank, ability): (Id, &str),
        watch: &mut Watch<'_>,
        disagreement: &dyn Fn(&[u64]) -> Option<String>,
    ) -> Result<(), Error> {
        self.successors(Batch { keys: &Keys::Ranks, ids: &[rank] }, watch)?;
        let moves = Vec::from_iter(self.edges.iter().map(|edge| u64::from(edge.to)));
        let Some(how) = disagreement(&moves) else { return Ok(()) };
        let state = self.expander.describe(&Keys::Ranks, rank);
        Err(Error::Model(format!(
            "`Problem::{ability}` disagrees with the moves from {state}: {how}"
        )))
    }
}

pub(crate) struct Workers<'p> {
    /// The calling thread's.
    pub first: Worker<'p>,
    others: Vec<Worker<'p>>,
    pool: &'p Pool,
    /// How long the latest expansion took for each state, in nanoseconds of one thread.
    pace: f64,
}

type DoTask<'a, 'p, T> =
    &'a (dyn Fn(T, &mut Worker<'p>, &mut Watch<'_>) -> Result<(), Error> + Sync);

impl<'p> Workers<'p> {
    /// `found` is empty, and in the form of the store.
    pub fn new(expander: Box<dyn Expander<'p> + 'p>, found: Candidates, pool: &'p Pool) -> Self {
        Self { first: Worker::new(expander, found), others: Vec::new(), pool, pace: 0.0 }
    }

    #[cfg(feature = "files")]
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Into how many slices to cut the expansion of so many states: one, unless threads would gain.
    #[inline]
    pub fn slices(&self, states: usize) -> usize {
        let is_large = states >= FEWEST_STATES && self.pace * states as f64 >= LEAST_NANOSECONDS;
        // More slices than threads, so that one that is late or slow merely takes fewer.
        match if is_large { self.pool.threads() } else { 1 } {
            1 => 1,
            threads => (threads * 8).min(states),
        }
    }

    /// Expands so many states, in slices that each fill one of `outputs`.
    #[inline]
    pub fn expand<T: Send>(
        &mut self,
        states: usize,
        outputs: impl ExactSizeIterator<Item = T>,
        meter: &mut Meter<'_>,
        work: DoTask<'_, 'p, (Range<usize>, T)>,
    ) -> Result<(), Error> {
        let (count, is_shared) = (outputs.len(), outputs.len() > 1 && self.slices(states) > 1);
        let each = if count == 1 { states } else { states.div_ceil(count) };
        let border = |slice: usize| states.min(each * slice);
        let tasks = (0..).zip(outputs).map(|(slice, it)| (border(slice)..border(slice + 1), it));
        let started = (states >= FEWEST_STATES && !self.pool.is_single()).then(Instant::now);
        let own = self.each(is_shared, tasks, meter, work)?;
        if let (Some(started), 1..) = (started, own) {
            let own_states = states as f64 * own as f64 / count as f64;
            self.pace = started.elapsed().as_nanos() as f64 / own_states;
        }
        Ok(())
    }

    /// Does some tasks, on all threads or on this one. Returns how many this one did, or the error
    /// of the first that failed.
    pub fn each<T: Send>(
        &mut self,
        is_shared: bool,
        mut tasks: impl Iterator<Item = T>,
        meter: &mut Meter<'_>,
        work: DoTask<'_, 'p, T>,
    ) -> Result<usize, Error> {
        if !is_shared || self.pool.threads() == 1 {
            let mut watch = meter.watch();
            return tasks
                .try_fold(0, |own, it| work(it, &mut self.first, &mut watch).map(|()| own + 1));
        }
        let tasks = Vec::from_iter(tasks.map(|task| Mutex::new(Some(task))));
        self.share(tasks.len(), meter, &|number, worker, watch| {
            let task = tasks[number].lock().ok()?.take()?;
            Some(work(task, worker, watch))
        })
    }

    /// Has every thread try each of so many tasks. Each begins with a share of its own, so that from
    /// one call to the next, the same slices and shards tend to stay in the same cache.
    fn share(
        &mut self,
        tasks: usize,
        meter: &mut Meter<'_>,
        attempt: Attempt<'_, 'p>,
    ) -> Result<usize, Error> {
        meter.look()?;
        let Self { first, others, pool, .. } = self;
        let fork = || Worker::new(first.expander.fork(), Candidates::like(&first.found.keys));
        others.resize_with(pool.threads() - 1, fork);
        let all = [first].into_iter().chain(others).map(|worker| Mutex::new((worker, 0)));
        let (all, failures, memory) = (Vec::from_iter(all), Mutex::new(Vec::new()), &meter.memory);
        pool.broadcast(&memory.budget, &|thread| {
            let (worker, done) = &mut *all[thread].lock().unwrap_or_else(PoisonError::into_inner);
            let mut watch = Watch { pacer: &mut Pacer::new(), memory };
            let (own, mut end) = (tasks * thread / all.len(), tasks);
            for number in (own..tasks).chain(0..own) {
                // After a failure, only an earlier one can matter.
                let Some(result) =
                    (number < end).then(|| attempt(number, worker, &mut watch)).flatten()
                else {
                    continue;
                };
                *done += 1;
                if let Err(error) = result {
                    end = number;
                    failures.lock().unwrap_or_else(PoisonError::into_inner).push((number, error));
                }
            }
        });
        let failures = failures.into_inner().unwrap_or_else(PoisonError::into_inner);
        match failures.into_iter().min_by_key(|&(number, _)| number) {
            Some((_, error)) => Err(error),
            None => Ok(all[0].lock().map_or(0, |own| own.1)),
        }
    }
}

/// Does the task of some number, unless another thread has taken it.
type Attempt<'a, 'p> =
    &'a (dyn Fn(usize, &mut Worker<'p>, &mut Watch<'_>) -> Option<Result<(), Error>> + Sync);
