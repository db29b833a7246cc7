//! What each kind of search derives.

use std::sync::Arc;

use statewave::{Audit, Derivation, Error, Exploration, Limit, Search, Solver, Table};
use statewave_task::{Move, State};

use crate::analysis::Analysis;
use crate::backward::Backward;
use crate::equipped::Equipped;
use crate::informed::{Guide, Informed, Progress};
use crate::model::Model;
use crate::race::Race;
use crate::trials::{Answer, Trials, Watcher, stop_of};
use crate::work::{Derived, Work};

/// The most goals that are listed when the user asks for bidirectional search, and for a table.
const MOST_GOALS: usize = 1 << 20;
pub(crate) const MOST_GOALS_OF_A_TABLE: usize = 1 << 10;
/// Where moves cannot be undone, most of a full table may be unreachable. It is made only up to
/// this many ranks.
const MOST_RANKS_OF_A_TABLE: u64 = 1 << 24;
/// Beyond both of these, `table build` saves pattern databases and not the puzzle's own table.
const MOST_RANKS_OF_A_SAVED_TABLE: u64 = 1 << 28;
const MOST_STATES_OF_A_SAVED_TABLE: u64 = 1 << 22;
/// The most work for an analysis that a table, an audit or a solver can do without.
pub(crate) const UNASKED_WORK: u64 = 1 << 24;
/// The most work for finding out whether an exploration may forget its old layers.
const EXPLORING_WORK: u64 = 1 << 21;
/// The states for which the author's heuristic is tried alone.
const AUTHORS_TRIAL: u64 = 1 << 16;
/// The entries of tables that do not grow: those of an audit, and of the solvers that improve a
/// solution, which starting again would lose.
pub(crate) const MODEST: u64 = 1 << 16;

impl Derivation<State, Move> for Model<'_> {
    fn solve(
        &self,
        search: &Search,
        solver: Solver,
        watcher: Watcher<'_>,
    ) -> Result<Answer, Error> {
        let mut trials = Trials::new(self, search, false);
        let result = match solver {
            Solver::Auto => {
                let search = &search.clone().weight(1.0);
                return Race::run(Trials::new(self, search, true), watcher);
            }
            Solver::AStar | Solver::IdaStar => self.guided(&mut trials, solver, watcher),
            Solver::DepthFirst | Solver::Beam => {
                let fixed = |analysis: &_, work: &mut Work<'_>| Guide::new(analysis, MODEST, work);
                match self.derive(search, "pattern databases", UNASKED_WORK, fixed)? {
                    Ok(guide) => {
                        search.note(guide.describe());
                        trials.run(search, &Equipped::informed(self, &guide.estimator), watcher)
                    }
                    Err(_) => trials.run(search, &Equipped::bare(self), watcher),
                }
            }
            Solver::Bidirectional => {
                let backward =
                    self.derive(search, "backward moves", Work::MOST, |analysis, work| {
                        Backward::new(self, analysis, MOST_GOALS, work)
                    })?;
                let backward =
                    backward.map_err(|reason| refusal(solver, "backward moves", &reason))?;
                search.note(&backward);
                trials.run(search, &Equipped::reversible(self, &backward), watcher)
            }
            Solver::Retrograde if let Some(backward) = self.backward_for_a_table(search)? => {
                trials.run(search, &Equipped::reversible(self, &backward), watcher)
            }
            _ => return self.solve_as_stated(search, watcher, None),
        };
        trials.conclude(result)
    }

    fn table(&self, search: &Search) -> Result<Table<State>, Error> {
        match self.backward_for_a_table(search)? {
            Some(backward) => search.table(&Equipped::reversible(self, &backward)),
            None => self.table_as_stated(search),
        }
    }

    fn explore(&self, search: &Search) -> Result<Exploration<State>, Error> {
        let proof = |work: &mut Work<'_>| {
            let analysis = self.analyse(work)?;
            analysis.ensure_exact()?;
            analysis.is_undoable(work)
        };
        let is_undoable = !self.has_ranks(MOST_RANKS_OF_A_TABLE)
            && proof(&mut Work::new(search, EXPLORING_WORK)).unwrap_or(false);
        match is_undoable {
            true => search.explore(&Equipped { is_undoable, ..Equipped::bare(self) }),
            false => self.explore_as_stated(search),
        }
    }

    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        crate::audit::audit(self, search, states)
    }
}

impl Model<'_> {
    pub(crate) fn analyse(&self, work: &mut Work<'_>) -> Derived<Arc<Analysis>> {
        let (cells, summaries) = self.summarise(work)?;
        Analysis::new(cells, summaries, &self.starts, self.renamings(), work).map(Arc::new)
    }

    /// Derives something at once, or tells what stands in its way. `allowed` is for the analysis.
    pub(crate) fn derive<T>(
        &self,
        search: &Search,
        what: &str,
        allowed: u64,
        derive: impl FnOnce(&Arc<Analysis>, &mut Work<'_>) -> Derived<T>,
    ) -> Result<Result<T, String>, Error> {
        let derived = search.stage("deriving", || {
            let analysis = self.analyse(&mut Work::new(search, allowed))?;
            derive(&analysis, &mut Work::new(search, 8 * allowed))
        });
        let reason = match derived {
            Ok(derived) => return Ok(Ok(derived)),
            Err(halt) => halt.reason()?,
        };
        search.note(format_args!("not derived: {what}, because {reason}"));
        Ok(Err(reason))
    }

    /// Builds the pattern databases for a file, unless the puzzle is small enough for its own table.
    pub fn save_patterns(&self, search: &Search) -> Result<(), Error> {
        let is_small = || {
            let explored =
                self.explore_as_stated(&search.clone().state_limit(MOST_STATES_OF_A_SAVED_TABLE));
            !explored.is_ok_and(|explored| explored.stopped.is_some())
        };
        if !search.fills_a_file() || self.has_ranks(MOST_RANKS_OF_A_SAVED_TABLE) || is_small() {
            return Ok(());
        }
        self.derive(search, "pattern databases", Work::MOST, Guide::first).map(drop)
    }

    fn has_ranks(&self, most: u64) -> bool {
        self.ranks.is_some_and(|ranks| ranks <= most)
    }

    fn backward_for_a_table(&self, search: &Search) -> Result<Option<Backward>, Error> {
        let is_small = self.has_ranks(MOST_RANKS_OF_A_TABLE);
        let backward = self.derive(search, "backward moves", UNASKED_WORK, |analysis, work| {
            Backward::new(self, analysis, MOST_GOALS_OF_A_TABLE, work)
        })?;
        let is_worthwhile = |own: &Backward| own.is_undoable || (is_small && own.is_exact());
        Ok(backward.ok().filter(is_worthwhile).inspect(|backward| search.note(backward)))
    }

    /// A solver that takes estimates, with tables that grow until it succeeds.
    fn guided(
        &self,
        trials: &mut Trials<'_>,
        solver: Solver,
        watcher: Watcher<'_>,
    ) -> Result<Answer, Error> {
        let (search, has_heuristic) = (trials.search, self.has_estimate);
        if has_heuristic {
            let answer = trials.run(
                &search.clone().state_limit(AUTHORS_TRIAL),
                &Equipped::bare(self),
                watcher,
            )?;
            if !matches!(stop_of(&answer), Some((Limit::States, _))) {
                return Ok(answer);
            }
        }
        let mut informed =
            match self.derive(search, "pattern databases", Work::MOST, Guide::first)? {
                Ok(guide) => Informed::new(guide, Some(solver), trials),
                Err(_) if has_heuristic => {
                    return trials.run(search, &Equipped::bare(self), watcher);
                }
                // There is nothing to estimate, which says nothing against the spec.
                Err(_) if self.starts.iter().all(|start| self.is_stuck(start)) => {
                    let search = search.clone().solver(Solver::Auto);
                    return trials.run(&search, &Equipped::bare(self), watcher);
                }
                Err(reason) => {
                    return Err(refusal(solver, "a `heuristic` under `[goal]`", &reason));
                }
            };
        let result = loop {
            match informed.step(trials, u64::MAX, watcher) {
                Ok(Progress::Waiting | Progress::Worked(_)) => {}
                Ok(Progress::Stopped(answer) | Progress::Done(answer)) => break Ok(answer),
                Err(error) => break Err(error),
            }
        };
        informed.report(trials);
        trials.prove(informed.bound);
        result
    }
}

fn refusal(solver: Solver, needed: &str, reason: &str) -> Error {
    Error::Unsupported(format!(
        "solver `{solver}` needs {needed}, and none can be derived because {reason}; use `auto`"
    ))
}
