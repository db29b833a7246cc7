//! What a search and the loop that steps it tell each other.
//!
//! Solvers are `async` functions only so that the compiler turns their loops into values that can
//! be put down and taken up again. Nothing waits for anything, and there is no runtime: a
//! [`Run`](crate::Run) polls its future, which returns at the first pause after its step is spent.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::task::Poll;

use super::{Instant, Limit, Progress};
use crate::{Cost, Error};

/// Work behind a pointer. An `async fn` is compiled again in each crate that awaits it, so code
/// that is generic over a problem reaches the solvers only through one of these.
pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, Error>> + 'a>>;

/// What is left of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub expansions: u64,
    pub deadline: Option<Instant>,
    /// Whether the search is to end at its next pause.
    pub is_last: bool,
}

impl Slice {
    pub const ENDLESS: Self = Self { expansions: u64::MAX, deadline: None, is_last: false };
}

/// The link between work that is made with [`Run::new`](crate::Run::new) and the loop that steps
/// it. Each `await` of one of its methods is a place where a step can end.
#[derive(Debug)]
pub struct Pace {
    pub(crate) slice: Cell<Slice>,
    pub(crate) work: Cell<u64>,
    pub(crate) progress: RefCell<Progress>,
}

impl Pace {
    pub(crate) fn new() -> Self {
        Self { slice: Cell::new(Slice::ENDLESS), work: Cell::new(0), progress: RefCell::default() }
    }

    /// Ends the step here if it is spent. Call it between pieces of work that are no search.
    ///
    /// # Errors
    /// [`Error::Stopped`], as cancelled, if the run is being [stopped](crate::Run::stop).
    pub async fn pause(&self) -> Result<(), Error> {
        if self.is_spent(Instant::now()) { Ok(self.suspend().await?) } else { Ok(()) }
    }

    /// Tells the run's [`Progress`] that no solution costs less than `bound`.
    pub fn prove(&self, bound: Cost) {
        let known = &mut self.progress.borrow_mut().lower_bound;
        *known = bound.max(*known);
    }

    /// Brings the run's [`Progress`] up to date with a search that is not the engine's.
    pub fn tell(&self, update: impl FnOnce(&mut Progress)) {
        update(&mut self.progress.borrow_mut());
    }

    /// Counts the work of such a search against the step, as so many expansions.
    #[inline]
    pub fn count(&self, expansions: u64) {
        self.work.update(|work| work + expansions);
        self.slice
            .update(|it| Slice { expansions: it.expansions.saturating_sub(expansions), ..it });
    }

    #[inline]
    pub(crate) fn is_spent(&self, now: Instant) -> bool {
        let Slice { expansions, deadline, is_last } = self.slice.get();
        expansions == 0 || is_last || deadline.is_some_and(|deadline| now >= deadline)
    }

    /// Returns to the caller of the step, and goes on at the next.
    pub(crate) async fn suspend(&self) -> Result<(), Limit> {
        let mut has_returned = false;
        std::future::poll_fn(|_| match self.slice.get().is_last {
            true => Poll::Ready(Err(Limit::Cancelled)),
            false if std::mem::replace(&mut has_returned, true) => Poll::Ready(Ok(())),
            false => Poll::Pending,
        })
        .await
    }
}
