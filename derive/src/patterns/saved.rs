//! Finding a pattern's table in a file under another name.
//!
//! An identity follows from the form of the summaries, and an earlier release may have cut the same
//! moves into other rules. Its table serves all the same, once it is proved to be a lower bound.

use statewave::{Error, Reversible, Search, Store};

use super::Database;
use super::pattern::Pattern;
use crate::work::{Derived, Work};

impl Database {
    /// The first table of the search's file that has the pattern's shape, and never says too much.
    pub(super) fn by_shape(
        mut pattern: Pattern,
        search: &Search,
        work: &mut Work<'_>,
    ) -> Derived<Option<Self>> {
        let entries = pattern.entries();
        for (identity, _) in search.saved_tables().into_iter().filter(|own| own.1 == entries) {
            pattern.identity = identity;
            let table = match search.auxiliary().store(Store::Dense).table(&pattern) {
                Ok(table) => table,
                Err(Error::File(_) | Error::NotCovered(_)) => continue,
                Err(error) => return Err(error.into()),
            };
            let database = Self { pattern, table };
            if database.is_consistent(work)? {
                return Ok(Some(database));
            }
            pattern = database.pattern;
        }
        Ok(None)
    }

    /// Whether it is 0 at every goal, and no move lowers it by more than its cost.
    fn is_consistent(&self, work: &mut Work<'_>) -> Derived<bool> {
        if self.pattern.goals().into_iter().any(|goal| self.get(goal) != Some(0)) {
            return Ok(false);
        }
        for index in 0..self.pattern.entries() as u32 {
            work.spend(4)?;
            let Some(rest) = self.get(index) else { continue };
            let mut holds = true;
            self.pattern.each_predecessor(index, |cost, earlier| {
                holds &= self.get(earlier).is_some_and(|own| own <= rest.saturating_add(cost));
            });
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
