//! Holding a drawing to the limits.

use std::cell::{Cell, OnceCell};

use crate::{Error, Search};

/// The work, in cells looked at or bytes written, between two tests of the limits. A small picture
/// is thus never tested, and can show a search that has itself reached a limit.
const STRIDE: u64 = 1 << 22;
/// About how many copies of a part exist at once, while the parts are put together.
const COPIES: u64 = 3;

/// Counts the work of one drawing. After a limit the loops end early, and what they made is dropped.
pub(super) struct Effort<'a> {
    search: Option<&'a Search>,
    untested: Cell<u64>,
    bytes: Cell<u64>,
    stop: OnceCell<Error>,
}

impl<'a> Effort<'a> {
    pub fn new(search: Option<&'a Search>) -> Self {
        Self { search, untested: Cell::new(0), bytes: Cell::new(0), stop: OnceCell::new() }
    }

    /// Counts so many cells and bytes, and tells whether to go on.
    pub fn allows(&self, cells: usize, bytes: usize) -> bool {
        self.bytes.update(|all| all + bytes as u64);
        self.untested.update(|work| work + cells as u64 + bytes as u64);
        if let Some(search) = self.search.filter(|_| self.untested.get() >= STRIDE) {
            self.untested.set(0);
            let room = || search.check_room(COPIES * self.bytes.get());
            if let Err(stop) = search.check_limits().and_then(|()| room()) {
                _ = self.stop.set(stop);
            }
        }
        self.stop.get().is_none()
    }

    /// Joins the parts of a drawing, each of which has looked at so many cells.
    pub fn join(&self, cells: usize, parts: impl Iterator<Item = String>) -> String {
        parts.take_while(|part| self.allows(cells, part.len())).collect()
    }

    /// What was made, unless a limit cut it short.
    pub fn finish<T>(self, made: T) -> Result<T, Error> {
        self.stop.into_inner().map_or(Ok(made), Err)
    }
}
