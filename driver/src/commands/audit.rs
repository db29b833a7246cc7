use serde::{Serialize, Serializer};
use serde_json::json;
use statewave::{Audit, Error, Limit, Search, Stopped};

use crate::job::Job;
use crate::lanes::Take;
use crate::verdict::Verdict;

/// The record of `audit`.
#[derive(Debug)]
pub enum Review {
    /// What was examined and found, and the likely mistakes that break no law.
    Examined(Audit, Vec<String>),
    /// A limit was reached.
    Stopped(Stopped),
}

impl Job {
    /// Tests each instance's abilities against their laws, on so many states near the starts.
    ///
    /// # Errors
    /// If the model fails.
    pub fn audit(&self, sample: usize, take: Take<'_, Review>) -> Result<(), Error> {
        let audit = |index: usize, search: Search| {
            let review = self.instances[index].prepare(&search).and_then(|prepared| {
                Ok(Review::Examined(prepared.audit(&search, sample)?, prepared.hints(&search)))
            });
            review.or_else(|error| match error {
                Error::Stopped(stop) if stop.limit != Limit::Cancelled => {
                    Ok(Review::Stopped(*stop))
                }
                error => Err(error),
            })
        };
        self.each(None, &audit, take)
    }
}

impl Serialize for Review {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = match self {
            Self::Stopped(stopped) => json!(Verdict::from(stopped)),
            Self::Examined(audit, hints) => json!({
                "status": if audit.violation.is_some() { "failed" } else { "passed" },
                "violation": audit.violation.as_ref().map(ToString::to_string),
                "laws": Vec::from_iter(audit.laws.iter().map(ToString::to_string)),
                "complete": audit.is_complete,
                "states": audit.states,
                "moves": audit.moves,
                "hints": hints,
            }),
        };
        record.serialize(serializer)
    }
}
