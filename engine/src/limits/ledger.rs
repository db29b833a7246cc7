//! The memory of one piece of work, in a process that holds more.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

/// A thread gathers so many bytes before it posts them, so that threads seldom meet.
const BATCH: usize = 32 << 10;

thread_local! {
    static OPEN: RefCell<Option<Ledger>> = const { RefCell::new(None) };
    static UNPOSTED: Cell<isize> = const { Cell::new(0) };
}

/// Counts what some work has allocated, so that its memory limit leaves out the rest of the process:
/// other searches, and the program that embeds them.
///
/// The program's global allocator must [`record`](Self::record) every change. The engine adds what it
/// maps for itself, and carries the ledger over to the threads of a search.
#[derive(Clone, Debug)]
pub struct Ledger(Arc<AtomicIsize>);

/// Puts back the ledger that was open before.
#[must_use]
pub(crate) struct Opened(Option<Ledger>);

impl Ledger {
    /// Does `work` on a new ledger. The memory limit of each search in it goes by that ledger, in
    /// place of the resident size.
    pub fn keep<T>(work: impl FnOnce() -> T) -> T {
        let _opened = Self::open(Some(Self(Arc::default())));
        work()
    }

    /// Notes that this thread has allocated so many bytes, or freed them if negative. It allocates
    /// nothing itself.
    #[inline]
    pub fn record(bytes: isize) {
        let unposted = UNPOSTED.get().wrapping_add(bytes);
        UNPOSTED.set(unposted);
        if unposted.unsigned_abs() >= BATCH {
            Self::post();
        }
    }

    /// The one that is open on this thread.
    pub(crate) fn current() -> Option<Self> {
        OPEN.with_borrow(Clone::clone)
    }

    pub(crate) fn open(ledger: Option<Self>) -> Opened {
        Self::post();
        Opened(OPEN.replace(ledger))
    }

    /// The bytes on the ledger that is open on this thread.
    pub(crate) fn balance() -> Option<u64> {
        OPEN.with_borrow(|open| Some(open.as_ref()?.0.load(Relaxed).max(0) as u64))
    }

    #[cold]
    fn post() {
        let bytes = UNPOSTED.take();
        // A thread still frees memory after its locals are gone.
        _ = OPEN.try_with(|open| open.borrow().as_ref().map(|it| it.0.fetch_add(bytes, Relaxed)));
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        Ledger::post();
        drop(OPEN.replace(self.0.take()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limit;
    use crate::limits::Budget;
    use crate::pool::Pool;

    #[test]
    fn a_limit_counts_all_the_threads_of_its_search_and_no_others() {
        const MIB: isize = 1 << 20;
        let budget = Arc::new(Budget::new(None, Some(10 << 20), None));
        Ledger::record(100 * MIB);
        Ledger::keep(|| {
            std::thread::spawn(|| Ledger::keep(|| Ledger::record(100 * MIB))).join().unwrap();
            Pool::new(3).broadcast(&budget, &|_| Ledger::record(2 * MIB));
            assert_eq!(budget.room(), 4 << 20);
            assert_eq!(budget.afford(5 << 20), Err(Limit::Memory));
            Ledger::record(-6 * MIB);
            assert_eq!(budget.afford(5 << 20), Ok(()));
        });
        assert_eq!(Ledger::balance(), None);
    }
}
