use std::sync::Arc;

use super::exchange::{Dataflow, connected};
use super::link::Link;
use super::{Alarm, ClusterError};
use crate::pool::Pool;
use crate::space::View;
use crate::{Error, Exploration, Limit, Problem, Report, Search};

const VENUE: &str = "a cluster";

/// The processes of a running [`Cluster`](crate::Cluster), which search together and all get the
/// result. A problem needs the [`Packed`](crate::Packed) ability or the [`Dense`](crate::Dense) one.
///
/// Of a [`Search`]'s limits, that on memory holds for each process, and that on states for their
/// sum. Statistics are sums too. The threads are the cluster's, not the search's.
#[derive(Debug)]
pub struct Peers {
    links: Vec<Option<Link>>,
    pool: Arc<Pool>,
    alarm: Arc<Alarm>,
}

impl Peers {
    pub(super) fn new(links: Vec<Option<Link>>, threads: usize, alarm: Arc<Alarm>) -> Self {
        Self { links, pool: Arc::new(Pool::new(threads)), alarm }
    }

    /// The number of this process.
    pub fn process(&self) -> usize {
        self.alarm.process
    }

    /// As [`Search::explore`], though the examples of the deepest states may be others.
    ///
    /// # Errors
    /// Also [`Error::Stopped`] at a limit, and as cancelled if another process fails.
    /// [`Cluster::run`](crate::Cluster::run) then returns the cause.
    pub fn explore<P: Problem>(
        &mut self,
        search: &Search,
        problem: &P,
    ) -> Result<Exploration<P::State>, Error> {
        let view = View::new(problem, false);
        search.check_packed(VENUE, &view.abilities(), false)?;
        self.together(search, |search, dataflow| {
            match search.explore_with_peers(view, dataflow)? {
                Exploration { stopped: Some(stopped), .. } => {
                    Err(Error::Stopped(Box::new(stopped)))
                }
                exploration => Ok(exploration),
            }
        })
    }

    /// As [`Search::solve`] with [`Solver::Bfs`](crate::Solver::Bfs). The path may be another of the same cost, but is
    /// the same on a cluster of any size.
    ///
    /// # Errors
    /// As [`explore`](Self::explore), and if the search asks for another solver, the moves differ
    /// in cost, or the problem is a game.
    pub fn solve<P: Problem>(
        &mut self,
        search: &Search,
        problem: &P,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let view = View::new(problem, search.symmetry);
        search.check_packed(VENUE, &view.abilities(), true)?;
        self.together(search, |search, dataflow| search.solve_with_peers(view, dataflow))
    }

    /// Does `work` in step with the other processes, on the cluster's threads.
    fn together<T>(
        &self,
        search: &Search,
        mut work: impl FnMut(&Search, &mut Dataflow<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut search, mut result) = (search.clone(), Err(Limit::Cancelled.into()));
        search.pool = Arc::clone(&self.pool);
        self.alarm.check()?;
        connected(&self.links, &self.alarm, &mut |dataflow| {
            result = work(&search, dataflow);
            result.as_ref().map(drop).map_err(Error::clone)
        })?;
        match self.alarm.cause() {
            None => result,
            // The search's own error goes first, since only that has the statistics.
            Some(ClusterError::Local(cause)) => result.and(Err(cause.clone())),
            _ => Err(Limit::Cancelled.into()),
        }
    }
}
