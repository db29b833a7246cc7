//! Holding evaluation to the user's limits.

use statewave::Search;

use crate::fault::{Fault, Result};

/// The steps between two looks at the clock.
const STRIDE: u64 = 1 << 14;
/// The most members of one value, those of nested values included.
const MOST_MEMBERS: u64 = 1 << 27;

/// Counts the steps of an evaluation.
pub(crate) struct Meter<'a> {
    search: Option<&'a Search>,
    /// The steps left before the next look.
    left: u64,
    /// All the steps that were allowed, those that are left included.
    allowed: u64,
}

impl<'a> Meter<'a> {
    /// For work under the limits of a search.
    pub fn new(search: &'a Search) -> Self {
        Self { search: Some(search), left: STRIDE, allowed: STRIDE }
    }

    /// For reading the input, which comes before any search and has a fixed allowance instead.
    pub fn allowing(steps: u64) -> Self {
        Self { search: None, left: steps, allowed: steps }
    }

    /// What is left of a fixed allowance.
    pub fn allowance(&self) -> Meter<'static> {
        Meter::allowing(self.left)
    }

    /// The steps so far.
    pub fn spent(&self) -> u64 {
        self.allowed - self.left
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        match self.left.checked_sub(steps) {
            Some(left) => {
                self.left = left;
                Ok(())
            }
            None => self.look(steps),
        }
    }

    #[cold]
    fn look(&mut self, steps: u64) -> Result<()> {
        let Some(search) = self.search else {
            return Err(Fault::new("`input` computes too much; move that work to `[let]`"));
        };
        (self.allowed, self.left) =
            (self.spent().saturating_add(steps).saturating_add(STRIDE), STRIDE);
        Ok(search.check_limits()?)
    }

    /// Refuses a value that has too many members.
    pub fn hold(&self, members: u64) -> Result<()> {
        if members > MOST_MEMBERS {
            return Err(Fault::new(format!("too large: a value of over {MOST_MEMBERS} members")));
        }
        Ok(())
    }

    /// Accounts for a new value of so many members, before it is made.
    pub fn allocate<Member>(&mut self, members: u64) -> Result<()> {
        self.hold(members)?;
        if let Some(search) = self.search {
            search.check_room(members * size_of::<Member>() as u64)?;
        }
        self.spend(members)
    }

    /// Appends to a list whose length is not known beforehand.
    pub fn push<Member>(&mut self, list: &mut Vec<Member>, member: Member) -> Result<()> {
        if list.len() == list.capacity() {
            self.allocate::<Member>(list.len() as u64 * 2)?;
        }
        list.push(member);
        Ok(())
    }
}
