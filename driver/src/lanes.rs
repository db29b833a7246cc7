//! Instances side by side.

use std::collections::VecDeque;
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
    /// From the one that is due on.
    early: VecDeque<Option<T>>,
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
    let (due, early) = (indices.start, VecDeque::new());
    let queue = Mutex::new(Queue { unclaimed: indices, due, early, take, end: Ok(()) });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    side_by_side(lanes, &|lane| {
        for index in std::iter::from_fn(|| lock().unclaimed.next()) {
            let result = work(index, lane);
            lock().hand_in(index, result, cancel);
        }
    });
    lock().end.clone()
}

fn side_by_side(lanes: usize, serve: &(dyn Fn(usize) + Sync)) {
    thread::scope(|scope| {
        for lane in 1..lanes {
            // The others do the work of a thread that the system refuses.
            _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || serve(lane));
        }
        serve(0);
    });
}

impl<T> Queue<'_, T> {
    fn hand_in(&mut self, index: usize, result: T, cancel: &Cancel) {
        let place = index - self.due;
        self.early.resize_with(self.early.len().max(place + 1), || None);
        self.early[place] = Some(result);
        while self.end.is_ok()
            && let Some(result) = self.early.front_mut().and_then(Option::take)
        {
            self.early.pop_front();
            (self.end, self.due) = ((self.take)(result), self.due + 1);
        }
        if self.end.is_err() {
            self.unclaimed = 0..0;
            cancel.cancel();
        }
    }
}
