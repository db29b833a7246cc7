//! Instances side by side.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;

use statewave::{Cancel, Error};

/// The stack that a thread needs to run a command, which is what the main thread has on Linux. Deep
/// rules and long searches by recursion count on it.
pub const STACK: usize = 8 << 20;

/// Receives a command's records, in order. Its error ends the command.
pub type Take<'a, T> = &'a mut (dyn FnMut(T) -> Result<(), Error> + Send);

/// The work that is left, and the results that wait for their turn.
struct Queue<'a, T> {
    unclaimed: Range<usize>,
    due: usize,
    early: BTreeMap<usize, T>,
    take: Take<'a, T>,
    end: Result<(), Error>,
}

/// Does `work` for each index, with the number of its lane, on so many threads, the caller's among
/// them. The results go to `take` in order, until it fails, which raises `cancel`.
pub(crate) fn run<T: Send>(
    indices: Range<usize>,
    lanes: usize,
    cancel: &Cancel,
    work: &(dyn Fn(usize, usize) -> T + Sync),
    take: Take<'_, T>,
) -> Result<(), Error> {
    let (due, early) = (indices.start, BTreeMap::new());
    let queue = Mutex::new(Queue { unclaimed: indices, due, early, take, end: Ok(()) });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let serve = &|lane| {
        for index in std::iter::from_fn(|| lock().unclaimed.next()) {
            let result = work(index, lane);
            lock().hand_in(index, result, cancel);
        }
    };
    thread::scope(|scope| {
        for lane in 1..lanes {
            // The others do the work of a thread that the system refuses.
            _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || serve(lane));
        }
        serve(0);
    });
    lock().end.clone()
}

impl<T> Queue<'_, T> {
    fn hand_in(&mut self, index: usize, result: T, cancel: &Cancel) {
        self.early.insert(index, result);
        while self.end.is_ok()
            && let Some(result) = self.early.remove(&self.due)
        {
            (self.end, self.due) = ((self.take)(result), self.due + 1);
        }
        if self.end.is_err() {
            self.unclaimed = 0..0;
            cancel.cancel();
        }
    }
}
