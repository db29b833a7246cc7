//! Which search is running on this thread, so that a problem's slow methods can test its limits
//! though they are given no search.

use std::cell::RefCell;
use std::sync::Arc;

use super::Budget;

thread_local! {
    static RUNNING: RefCell<Option<Arc<Budget>>> = const { RefCell::new(None) };
}

/// Marks a search as running on this thread, until it is dropped. Every thread that calls a
/// problem's methods for a search holds one.
#[must_use]
pub(crate) struct Running {
    outer: Option<Arc<Budget>>,
}

impl Running {
    pub fn enter(budget: &Arc<Budget>) -> Self {
        Self { outer: RUNNING.replace(Some(Arc::clone(budget))) }
    }

    /// The budget of the innermost search on this thread.
    pub fn budget() -> Option<Arc<Budget>> {
        RUNNING.with_borrow(Clone::clone)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.set(self.outer.take());
    }
}
