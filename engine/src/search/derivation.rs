//! The door through which a problem that can study its own rules takes part in a search.
//!
//! Only `statewave-rules` goes through it, so nothing here is a promise to other programs.

use crate::limits::{Instant, Pause};
use crate::space::{View, Watcher, follow};
use crate::{
    Audit, Bounded, Error, Exploration, Problem, Report, Search, Solution, Solver, Status, Table,
};

/// Does the work of the [`Search`] methods of the same names, with whatever abilities it can
/// derive. The search that it is given has its clock running, and derives nothing more.
#[doc(hidden)]
pub trait Derivation<S, M> {
    fn solve(
        &self,
        search: &Search,
        solver: Solver,
        watcher: Option<&dyn Fn(&S)>,
    ) -> Result<Report<S, M>, Error>;
    fn table(&self, search: &Search) -> Result<Table<S>, Error>;
    fn explore(&self, search: &Search) -> Result<Exploration<S>, Error>;
    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error>;
}

type Deriving<'p, P> = (&'p dyn Derivation<<P as Problem>::State, <P as Problem>::Move>, Search);

impl Search {
    /// Whether a problem stated as rules may work out backward moves, pattern databases and move
    /// pruning for itself. The default is that it may.
    pub fn derive(self, derives: bool) -> Self {
        Self { derives, ..self }
    }

    /// Whether the tables that it builds will be saved to a file.
    #[doc(hidden)]
    pub fn fills_a_file(&self) -> bool {
        self.derives && self.tables.as_ref().is_some_and(|own| own.is_saved() && !own.is_opened())
    }

    /// The problem's derivation if it is wanted, and the search to give it.
    #[inline]
    pub(crate) fn derivation<'p, P: Problem>(&self, problem: &'p P) -> Option<Deriving<'p, P>> {
        let derivation = problem.as_derivation().filter(|_| self.derives)?;
        Some((derivation, Self { derives: false, clock: Some(self.budget()), ..self.clone() }))
    }

    pub(super) fn solve_deriving<P: Problem>(
        &self,
        problem: &P,
        watcher: Option<Watcher<'_, P::State>>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        #[cfg(feature = "files")]
        if self.disk.is_some() {
            return self.solve_pausing(problem, watcher, None);
        }
        let Some((derivation, search)) = self.derivation(problem) else {
            return self.solve_pausing(problem, watcher, None);
        };
        let started = Instant::now();
        let mut report = derivation
            .solve(&search, self.solver, watcher)
            .or_else(|error| Report::of(Err(error), None, false))?;
        report.stats.time = started.elapsed();
        if let Status::Stopped(stop) = &mut report.status {
            stop.stats.time = report.stats.time;
        }
        Ok(report)
    }

    /// Solves with the problem's own abilities. Between batches, `pause` is given the work done and
    /// the bound proved, and tells whether to go on.
    #[doc(hidden)]
    pub fn solve_pausing<P: Problem>(
        &self,
        problem: &P,
        watcher: Option<Watcher<'_, P::State>>,
        pause: Option<Pause<'_>>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        self.report(problem, watcher, pause)
    }

    /// Turns the report on another problem, whose states stand for this one's, into its own.
    #[doc(hidden)]
    pub fn replay<P: Problem, S, M>(
        problem: &P,
        report: Report<S, M>,
        state: &dyn Fn(&S) -> P::State,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let own = |Solution { cost, states, .. }: Solution<S, M>| {
            if states.is_empty() {
                return Ok(Solution::of_cost(cost));
            }
            // A solution that is held at a limit must be replayed all the same.
            let (view, unlimited) = (View::new(problem, false), Self::new());
            let followed = unlimited.metered(problem, Solver::Auto, |meter| {
                follow(view, (cost, states.len()), |at| state(&states[at]), meter)
            });
            followed.map(|(solution, _)| solution)
        };
        let status = match report.status {
            Status::Solved(solution) => Status::Solved(own(solution)?),
            Status::Unsolvable => Status::Unsolvable,
            Status::Stopped(stop) => Status::Stopped(stop),
            Status::Bounded(Bounded { solution, lower_bound, upper_bound, limit }) => {
                Status::Bounded(Bounded {
                    solution: own(solution)?,
                    lower_bound,
                    upper_bound,
                    limit,
                })
            }
        };
        Ok(Report { status, stats: report.stats, unproved: report.unproved.map(own).transpose()? })
    }
}
