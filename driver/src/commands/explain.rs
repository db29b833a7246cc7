use std::time::Duration;

use serde::Serialize;
use statewave::puzzle::Explanation;
use statewave::{Error, Search};

use crate::answer::{Answer, Detail};
use crate::job::Job;
use crate::lanes::Take;

/// How long the search may take to show what it chooses, unless there is a time limit.
const TRIAL_TIME: Duration = Duration::from_secs(10);

/// The record of `explain`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Account {
    /// What holds of the rules, and makes the search smaller.
    pub found: Vec<String>,
    /// What would have, with the line that stands in its way.
    pub missed: Vec<String>,
    /// What the search says of its own choices.
    pub chosen: Vec<String>,
    /// Why there is no solution, if there is none and that is known.
    pub obstruction: Option<String>,
    /// How the search ended.
    pub result: Answer,
}

impl Job {
    /// Says of each instance what can be found in its rules, and what a search then chooses.
    ///
    /// # Errors
    /// As [`run`](Self::run), and if a limit is reached before the search begins.
    pub fn explain(&self, take: Take<'_, Account>) -> Result<(), Error> {
        let time = self.driver.options.time_limit.unwrap_or(TRIAL_TIME);
        let explain = |index: usize, search: Search| {
            let log = self.log(index);
            let search = search.logged_to(&log);
            let prepared = self.instances[index].prepare(&search)?;
            let Explanation { found, missed, obstruction, .. } = prepared.explain(&search)?;
            let answer = prepared.solve(&search.time_limit(time).started(), Detail::Text);
            let result =
                answer.or_else(|error| Answer::at_limit(error, self.driver.puzzle.places()))?;
            let mut chosen = log.notes();
            chosen.retain(|note| !found.contains(note) && !missed.contains(note));
            Ok(Account { found, missed, chosen, obstruction, result })
        };
        self.each(None, &explain, take)
    }
}
