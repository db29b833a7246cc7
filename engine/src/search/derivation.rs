//! The door through which a problem that can study its own rules takes part in a search.
//!
//! Only `statewave-rules` goes through it, so nothing here is a promise to other programs.

use crate::{Audit, Cost, Error, Exploration, Problem, Report, Search, Solver, Stats, Table};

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

type Pause<'a> = &'a (dyn Fn(&Stats, Cost) -> bool + Sync);
type Deriving<'p, P> = (&'p dyn Derivation<<P as Problem>::State, <P as Problem>::Move>, Search);

impl Search {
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

    /// Solves with the problem's own abilities. Between batches, `pause` is given the work done and
    /// the bound proved, and tells whether to go on.
    #[doc(hidden)]
    pub fn solve_pausing<P: Problem>(
        &self,
        problem: &P,
        watcher: Option<&dyn Fn(&P::State)>,
        pause: Option<Pause<'_>>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let mut run = self.clone().derive(false).start_watching(problem, watcher);
        let Some(pause) = pause else { return self.wait(run) };
        while !run.step(1 << 12) {
            let progress = run.progress();
            if !pause(&progress.stats, progress.lower_bound) {
                return run.stop();
            }
        }
        run.finish()
    }

    /// Turns the report on another problem, whose states stand for this one's, into its own.
    #[doc(hidden)]
    pub fn replay<P: Problem, S, M>(
        problem: &P,
        report: Report<S, M>,
        state: &dyn Fn(&S) -> P::State,
    ) -> Result<Report<P::State, P::Move>, Error> {
        report.replay(problem, |solution| solution.states().iter().map(state).collect())
    }
}
