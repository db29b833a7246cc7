//! What is known of a solution that is not proved optimal.

use std::time::Duration;

use statewave::{
    Bounded, Cancel, Cost, Error, Report, Score, Search, Solution, Stats, Status, Stopped,
};

/// The time for writing out a solution after a limit has been reached.
const WRITING_TIME: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Gap {
    pub lower_bound: Cost,
    pub upper_bound: Option<Score>,
    pub stopped: Option<Box<Stopped>>,
    /// Whether the result is the limit, and the solution only goes beside it.
    pub is_aside: bool,
}

type Found<S, M> = (Option<Solution<S, M>>, Option<Gap>);

impl Gap {
    /// A report's solution, with its gap unless it is optimal. A limit with none is an error.
    pub fn split<S, M>(report: Report<S, M>) -> Result<Found<S, M>, Error> {
        let stats = &report.stats;
        match (report.status, report.unproved) {
            (Status::Solved(solution), _) => Ok((Some(solution), None)),
            (Status::Bounded(found), _) => {
                let gap = Self::of(&found, stats);
                Ok((Some(found.solution), Some(gap)))
            }
            (Status::Stopped(stopped), None) => Err(Error::Stopped(Box::new(stopped))),
            (Status::Stopped(stopped), held) => {
                let Stopped { lower_bound, upper_bound, .. } = stopped;
                let stopped = Some(Box::new(stopped));
                Ok((held, Some(Self { lower_bound, upper_bound, stopped, is_aside: true })))
            }
            _ => Ok((None, None)),
        }
    }

    fn of<S, M>(found: &Bounded<S, M>, stats: &Stats) -> Self {
        let Bounded { lower_bound, upper_bound, .. } = *found;
        let stopped = found.stopped(stats).map(Box::new);
        Self { lower_bound, upper_bound, stopped, is_aside: false }
    }

    /// The options for writing the solution out.
    pub fn writing(gap: Option<&Self>, search: &Search) -> Search {
        match gap.and_then(|gap| gap.stopped.as_ref()) {
            None => search.auxiliary(),
            Some(_) => {
                search.auxiliary().time_limit(WRITING_TIME).cancelled_by(&Cancel::new()).started()
            }
        }
    }
}
