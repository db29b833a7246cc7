//! What each kind of search derives. The public methods are those of a [`Strategy`].
//!
//! [`Strategy`]: statewave::Strategy

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;

use statewave::{
    Audit, Error, Exploration, Pace, Report, Run, Search, Solver, Stats, Table, Tables,
};
use statewave_task::{Move, State};

use crate::analysis::Analysis;
use crate::auto::{self, auto};
use crate::backward::{Backward, MOST_GOALS_OF_A_TABLE};
use crate::equipped::Equipped;
use crate::informed;
use crate::model::{Erased, Setting};
use crate::patterns::{Guide, MODEST};
use crate::race::{Answer, Race, is_of_one_search};
use crate::work::{Derived, Halt, UNASKED_WORK, Work};

/// The most goals that are listed when the user asks for bidirectional search.
const MOST_GOALS: usize = 1 << 20;
/// Where moves cannot be undone, most of a full table may be unreachable. It is made only up to
/// this many ranks.
const MOST_RANKS_OF_A_TABLE: u64 = 1 << 24;
/// Beyond both of these, `table build` saves pattern databases and not the puzzle's own table.
const MOST_RANKS_OF_A_SAVED_TABLE: u64 = 1 << 28;
const MOST_STATES_OF_A_SAVED_TABLE: u64 = 1 << 22;
/// The most work for finding out whether an exploration may forget its old layers.
const EXPLORING_WORK: u64 = 1 << 21;

impl<'a> Erased<'a> {
    /// Solves the problem, with whatever serves `solver` and can be derived.
    pub fn start(
        self,
        search: Search,
        solver: Solver,
        watcher: Option<&'a dyn Fn(&State)>,
    ) -> Run<'a, Report<State, Move>> {
        let search = if solver == Solver::Auto { search.weight(1.0) } else { search };
        Run::new(async move |pace| {
            let setting = Setting { model: &self, search: &search, watcher };
            match solve(setting, solver, pace).await {
                // Pattern databases only save time, so an answer does not need those of a file.
                Err(Error::NotCovered(_)) if solver != Solver::Retrograde => {
                    search.warn("the file has no pattern databases that fit, so they are derived");
                    let search = &search.clone().tables(&Tables::new());
                    solve(Setting { search, ..setting }, solver, pace).await
                }
                result => result,
            }
        })
    }

    /// Builds the problem's table, backwards from the goals where that covers more states.
    pub fn start_table(self, search: Search) -> Run<'a, Table<State>> {
        Run::new(async move |pace| match self.backward_for_a_table(&search)? {
            Some(moves) => {
                pace.adopt(search.start_table(&Equipped::reversible(&self, &moves))).await
            }
            None => pace.adopt(self.table_as_stated(&search)).await,
        })
    }

    /// Explores the problem, and forgets old layers if every move can be undone.
    pub fn start_exploring(self, search: Search) -> Run<'a, Exploration<State>> {
        Run::new(async move |pace| {
            let proof = |work: &mut Work<'_>| {
                let analysis = self.analyse(work)?;
                analysis.ensure_exact()?;
                analysis.is_undoable(work)
            };
            let is_undoable = self.is_plain
                && !self.has_ranks(MOST_RANKS_OF_A_TABLE)
                && proof(&mut Work::new(&search, EXPLORING_WORK)).unwrap_or(false);
            let problem = Equipped { is_undoable, ..Equipped::bare(&self) };
            match is_undoable {
                true => pace.adopt(search.start_exploring(&problem)).await,
                false => pace.adopt(self.explore_as_stated(&search)).await,
            }
        })
    }

    /// Tests the problem's laws on so many states, and those of all that can be derived from it.
    ///
    /// # Errors
    /// As [`Search::audit`].
    pub fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        crate::audit::audit(self, search, states)
    }

    /// Builds the pattern databases for a file that `search` fills, unless the problem is small
    /// enough for its own table.
    ///
    /// # Errors
    /// [`Error::Stopped`] at a limit.
    pub fn save_patterns(&self, search: &Search) -> Result<(), Error> {
        let is_small = || {
            let search = search.clone().derive(false).state_limit(MOST_STATES_OF_A_SAVED_TABLE);
            let explored = search.wait(self.explore_as_stated(&search));
            !explored.is_ok_and(|explored| explored.stopped.is_some())
        };
        if !self.is_plain || self.has_ranks(MOST_RANKS_OF_A_SAVED_TABLE) || is_small() {
            return Ok(());
        }
        search.wait(Run::new(async |pace| {
            let analysis = self.analyse(&mut Work::new(search, Work::MOST));
            let work = &mut Work::new(search, 8 * Work::MOST);
            let built = async { Guide::first(&analysis?, work, pace).await }.await;
            explained(search, "pattern databases", built).map(drop)
        }))
    }

    pub(crate) fn analyse(&self, work: &mut Work<'_>) -> Derived<Arc<Analysis>> {
        let renamings = self.group().map_or(&[][..], |group| &group.generators);
        Analysis::new(&*self.task(work)?, renamings, work).map(Arc::new)
    }

    /// Derives something that a search can do without. `allowed` is for the analysis.
    pub(crate) async fn derive<T>(
        &self,
        (search, pace): (&Search, &Pace),
        what: &str,
        allowed: u64,
        derive: impl AsyncFnOnce(&Arc<Analysis>, &mut Work<'_>, &Pace) -> Derived<T>,
    ) -> Result<Option<T>, Error> {
        let mut derived = pin!(async {
            let analysis = self.analyse(&mut Work::new(search, allowed))?;
            derive(&analysis, &mut Work::new(search, 8 * allowed), pace).await
        });
        let derived =
            poll_fn(|context| search.stage("deriving", || derived.as_mut().poll(context)));
        let derived = match derived.await {
            Err(Halt::Error(Error::Stopped(stop))) if is_of_one_search(stop.limit) => {
                Err(Halt::Obstacle(format!("of the {} limit", stop.limit.name())))
            }
            derived => derived,
        };
        explained(search, what, derived).map(Result::ok)
    }

    fn has_ranks(&self, most: u64) -> bool {
        self.ranks.is_some_and(|ranks| ranks <= most)
    }

    /// The backward moves from at most so many goals, or what stands in their way.
    fn backward(
        &self,
        search: &Search,
        goals: usize,
        allowed: u64,
    ) -> Result<Result<Backward, String>, Error> {
        let backward = search.stage("deriving", || {
            let analysis = self.analyse(&mut Work::new(search, allowed))?;
            Backward::new(self, &analysis, goals, &mut Work::new(search, 8 * allowed))
        });
        explained(search, "backward moves", backward)
    }

    fn backward_for_a_table(&self, search: &Search) -> Result<Option<Backward>, Error> {
        if !self.is_plain {
            return Ok(None);
        }
        let is_small = self.has_ranks(MOST_RANKS_OF_A_TABLE);
        let backward = self.backward(search, MOST_GOALS_OF_A_TABLE, UNASKED_WORK)?;
        let is_worthwhile = |own: &Backward| own.is_undoable || (is_small && own.is_exact());
        Ok(backward.ok().filter(is_worthwhile).inspect(|backward| search.note(backward)))
    }
}

async fn solve(setting: Setting<'_>, solver: Solver, pace: &Pace) -> Result<Answer, Error> {
    use Solver::{AStar, Auto, Beam, Bidirectional, DepthFirst, IdaStar, Retrograde};
    let Setting { model, search, watcher } = setting;
    let finish =
        async |problem: Equipped<'_>| pace.adopt(search.start_watching(&problem, watcher)).await;
    match solver {
        Auto => return auto(setting, pace).await,
        _ if !model.is_plain => {}
        AStar | IdaStar => return guided(setting, solver, pace).await,
        DepthFirst | Beam => {
            let fixed = async |analysis: &_, work: &mut Work<'_>, pace: &Pace| {
                Guide::new(analysis, MODEST, work, pace).await
            };
            let what = "pattern databases";
            if let Some(guide) = model.derive((search, pace), what, UNASKED_WORK, fixed).await? {
                search.note(guide.describe(model));
                return finish(Equipped::informed(model, &guide.estimator)).await;
            }
        }
        Bidirectional => {
            let backward = model.backward(search, MOST_GOALS, Work::MOST)?;
            let backward = backward.map_err(|reason| refusal(solver, "backward moves", &reason))?;
            search.note(&backward);
            return finish(Equipped::reversible(model, &backward)).await;
        }
        Retrograde if let Some(backward) = model.backward_for_a_table(search)? => {
            return finish(Equipped::reversible(model, &backward)).await;
        }
        _ => {}
    }
    pace.adopt(model.start_as_stated(search, watcher)).await
}

/// A* or IDA* by name: a race of the estimates that there are, the author's among them.
async fn guided(setting: Setting<'_>, solver: Solver, pace: &Pace) -> Result<Answer, Error> {
    let Setting { model, search, watcher } = setting;
    let mut race = Race::new(search);
    if model.has_estimate {
        race.enter_stated(auto::stated(setting));
    }
    race.enter(auto::analysed(setting, Some(auto::ESTIMATING), move |analysis| {
        // IDA* would compute the landmarks of a state again on every visit.
        let landmarks = (solver == Solver::AStar).then(|| auto::landmarks(setting, analysis));
        [informed::rival(setting, analysis, solver)].into_iter().chain(landmarks).collect()
    }));
    match race.run(pace).await? {
        Ok(answer) => Ok(answer),
        // There is nothing to estimate, which says nothing against the spec.
        Err(_) if model.starts().iter().all(|start| model.is_stuck(start)) => {
            pace.adopt(model.start_as_stated(&search.clone().solver(Solver::Auto), watcher)).await
        }
        Err(reason) => Err(refusal(solver, "a `heuristic` under `[goal]`", &reason)),
    }
}

/// What was derived, or else what stood in its way, which is also noted.
fn explained<T>(
    search: &Search,
    what: &str,
    derived: Derived<T>,
) -> Result<Result<T, String>, Error> {
    let reason = match derived {
        Ok(derived) => return Ok(Ok(derived)),
        Err(Halt::Error(Error::Stopped(mut stop))) => {
            // Its bound and its solver are those of some table.
            (stop.lower_bound, stop.stats) = (0, Stats::default());
            return Err(Error::Stopped(stop));
        }
        Err(halt) => halt.reason()?,
    };
    search.note(format_args!("not derived: {what}, because {reason}"));
    Ok(Err(reason))
}

fn refusal(solver: Solver, needed: &str, reason: &str) -> Error {
    Error::Unsupported(format!(
        "solver `{solver}` needs {needed}, and none can be derived because {reason}; use `auto`"
    ))
}
