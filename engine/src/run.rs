//! A search as a value that works when it is asked to.

use std::fmt;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::limits::{Instant, Pending, Slice, resident};
use crate::{Error, Pace, Progress};

/// A search that is under way. It does nothing between calls, and needs no thread of its own.
/// [`Search::start`](crate::Search::start) makes one; dropping it frees all that it holds.
///
/// ```
/// use std::time::Duration;
///
/// use statewave::{Search, closures};
///
/// let problem = closures::problem_by_steps([1], |&n: &u32| [n + 1, n * 2], |&n| n == 50_000);
/// let mut run = Search::new().start(&problem);
/// while !run.step_for(Duration::from_millis(5)) {
///     println!("at least {} moves", run.progress().lower_bound); // Draw a frame here.
/// }
/// assert_eq!(run.finish()?.into_solution()?.map(|found| found.cost()), Some(20));
/// # Ok::<(), statewave::Error>(())
/// ```
///
/// The result does not depend on how the work is cut into steps. A step ends between two batches
/// of states, so it runs over by up to one batch, which in a breadth-first search of millions of
/// states can be a part of a layer. Passes that expand nothing, such as replaying the solution,
/// are not cut. The time limit counts from the first step, pauses included.
#[must_use = "a run does nothing until it is stepped"]
pub struct Run<'a, T> {
    pace: Rc<Pace>,
    stage: RunState<'a, T>,
}

enum RunState<'a, T> {
    Working(Pending<'a, T>),
    Done(Result<T, Error>),
}

impl<'a, T> Run<'a, T> {
    /// A run made of others: a race, a search after its preparation, or one that owns its problem.
    /// `work` must await nothing but the methods of its [`Pace`].
    ///
    /// ```
    /// use statewave::{Run, Search, Solver, closures};
    ///
    /// // Two solvers take turns, and the first to finish gives the answer.
    /// let race: Run<'static, _> = Run::new(async |pace| {
    ///     let problem = closures::problem_by_steps([1], |&n: &u32| [n + 1, n * 2], |&n| n == 999);
    ///     let start = |solver| Search::new().solver(solver).start(&problem);
    ///     let (mut one, mut other) = (start(Solver::Bfs), start(Solver::Beam));
    ///     while !pace.step(&mut one, 100).await {
    ///         pace.prove(one.progress().lower_bound);
    ///         std::mem::swap(&mut one, &mut other);
    ///     }
    ///     one.finish()
    /// });
    /// assert_eq!(race.finish()?.into_solution()?.map(|found| found.cost()), Some(16));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn new(work: impl AsyncFnOnce(&Pace) -> Result<T, Error> + 'a) -> Self {
        let pace = Rc::new(Pace::new());
        let lent = Rc::clone(&pace);
        Self { pace, stage: RunState::Working(Box::pin(async move { work(&lent).await })) }
    }

    /// Expands about so many states, and tells whether the search is over. Where it pauses depends
    /// neither on the clock nor on the number of threads.
    pub fn step(&mut self, expansions: u64) -> bool {
        self.resume(Slice { expansions, ..Slice::ENDLESS })
    }

    /// Works for about so long, and tells whether the search is over.
    pub fn step_for(&mut self, time: Duration) -> bool {
        self.resume(Slice { deadline: Instant::now().checked_add(time), ..Slice::ENDLESS })
    }

    /// The work and the bounds at the end of the last step.
    pub fn progress(&self) -> Progress {
        let (work, resident_bytes) = (self.pace.work.get(), resident());
        Progress { work, resident_bytes, ..self.pace.progress.borrow().clone() }
    }

    /// Does whatever work is left, and gives the result.
    ///
    /// # Errors
    /// Those of the call that waits for the same work, such as [`Search::solve`](crate::Search::solve).
    pub fn finish(self) -> Result<T, Error> {
        self.end(Slice::ENDLESS)
    }

    /// Ends the search now, as a [`Cancel`](crate::Cancel) would: with its bounds, and with the
    /// best solution if it holds one. A search that is over gives its result.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn stop(self) -> Result<T, Error> {
        self.end(Slice { is_last: true, ..Slice::ENDLESS })
    }

    fn end(mut self, slice: Slice) -> Result<T, Error> {
        loop {
            match self.stage {
                RunState::Working(_) => self.resume(slice),
                RunState::Done(result) => return result,
            };
        }
    }

    fn resume(&mut self, slice: Slice) -> bool {
        if let RunState::Working(work) = &mut self.stage {
            self.pace.slice.set(slice);
            match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => self.stage = RunState::Done(result),
                Poll::Pending => return false,
            }
        }
        true
    }
}

/// Does work that has no [`Pace`], and so never pauses.
#[inline]
pub(crate) fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

impl Pace {
    /// As [`Run::step`], within the steps of this run, to whose work it counts. If this run is
    /// stopped, so is that one. Its bounds are not passed on, since they may be another problem's.
    pub async fn step<T>(&self, run: &mut Run<'_, T>, expansions: u64) -> bool {
        self.lend(run, expansions, false).await
    }

    /// As [`Run::finish`], in the same way.
    ///
    /// # Errors
    /// That run's.
    pub async fn finish<T>(&self, mut run: Run<'_, T>) -> Result<T, Error> {
        self.lend(&mut run, u64::MAX, false).await;
        run.finish()
    }

    /// As [`finish`](Self::finish), for a search of this run's own problem, whose bounds are passed
    /// on.
    ///
    /// # Errors
    /// That run's.
    pub async fn adopt<T>(&self, mut run: Run<'_, T>) -> Result<T, Error> {
        self.lend(&mut run, u64::MAX, true).await;
        run.finish()
    }

    async fn lend<T>(&self, run: &mut Run<'_, T>, expansions: u64, shares_bounds: bool) -> bool {
        let end = run.pace.work.get().saturating_add(expansions);
        loop {
            let (before, slice) = (run.pace.work.get(), self.slice.get());
            let expansions = slice.expansions.min(end.saturating_sub(before));
            let is_over = run.resume(Slice { expansions, ..slice });
            self.count(run.pace.work.get() - before);
            self.follow(&run.pace.progress.borrow(), shares_bounds);
            // Once this run is being stopped, the next turn ends that one.
            if is_over || (self.pause().await.is_ok() && run.pace.work.get() >= end) {
                return is_over;
            }
        }
    }

    fn follow(&self, inner: &Progress, shares_bounds: bool) {
        let own = &mut *self.progress.borrow_mut();
        *own = match shares_bounds {
            true => {
                Progress { lower_bound: own.lower_bound.max(inner.lower_bound), ..inner.clone() }
            }
            false => Progress { depth: inner.depth, stats: inner.stats.clone(), ..*own },
        };
    }
}

impl<T> fmt::Debug for Run<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("progress", &self.progress()).finish_non_exhaustive()
    }
}
