//! The entry point: options, the choice of solver and store, and what turns ids back into results.

mod auto;
mod claims;
mod field;
mod fit;
mod job;
mod log;
mod metered;
#[cfg(any(feature = "cluster", feature = "files"))]
mod packed;
mod pattern;
mod small;
mod solutions;
mod solve;
mod strategy;
mod table;

pub use field::Field;
pub use log::Log;
pub use pattern::{Abstraction, PatternDatabase};
pub use solutions::Solutions;
pub use strategy::Strategy;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::limits::{Budget, Instant, Running};
use crate::pool::Pool;
use crate::{Cancel, Cost, Error, Limit, Progress, Solver, Store, Tables};

type Reporter = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How to search: the solver, the store, the limits and the threads. It holds no problem, so one
/// value serves any number of searches, and it is cheap to clone.
///
/// Whatever the limits, a search stops before it exhausts the memory of the machine or of its
/// control group.
#[derive(Clone)]
#[must_use]
pub struct Search {
    pub(crate) solver: Solver,
    pub(crate) store: Store,
    pub(crate) symmetry: bool,
    pub(crate) path: bool,
    pub(crate) plies: bool,
    pub(crate) weight: f64,
    pub(crate) remembered: Option<usize>,
    pub(crate) pool: Arc<Pool>,
    pub(crate) states: Option<u64>,
    pub(crate) cost: Option<Cost>,
    pub(crate) progress: Option<Reporter>,
    pub(crate) tables: Option<Tables>,
    pub(crate) identity: Option<Arc<str>>,
    pub(crate) is_auxiliary: bool,
    #[cfg(feature = "files")]
    pub(crate) disk: Option<crate::Disk>,
    time: Option<Duration>,
    memory: Option<u64>,
    cancel: Option<Cancel>,
    log: Option<Log>,
    clock: Option<Arc<Budget>>,
    inherits: bool,
    derives: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            solver: Solver::Auto,
            store: Store::Auto,
            symmetry: true,
            path: true,
            plies: true,
            weight: 1.0,
            remembered: None,
            pool: Arc::default(),
            states: None,
            cost: None,
            progress: None,
            tables: None,
            identity: None,
            is_auxiliary: false,
            #[cfg(feature = "files")]
            disk: None,
            time: None,
            memory: None,
            cancel: None,
            log: None,
            clock: None,
            inherits: false,
            derives: true,
        }
    }
}

impl Search {
    /// Automatic choices, every core and no limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the solver.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Chooses the store.
    pub fn store(self, store: Store) -> Self {
        Self { store, ..self }
    }

    /// Whether to use the problem's [`Symmetry`](crate::Symmetry). The default is to use it.
    pub fn symmetry(self, symmetry: bool) -> Self {
        Self { symmetry, ..self }
    }

    /// Whether solutions have their moves and states, as by default, or only their cost.
    pub fn keep_path(self, path: bool) -> Self {
        Self { path, ..self }
    }

    /// Whether a game's [`Outcome`](crate::Outcome) must have its plies, as by default. Alpha-beta
    /// search saves much by leaving them out, but a path or a cost limit needs them.
    pub fn keep_plies(self, plies: bool) -> Self {
        Self { plies, ..self }
    }

    /// Lets A* and IDA*, if chosen by name, settle for a solution within `weight` times the optimum:
    /// a cost of at most that, or a positive score of at least the optimum over `weight`. It comes
    /// as [`Bounded`](crate::Status::Bounded) unless it is proved optimal all the same. Other solvers take no notice.
    /// A weight below 1 is an error when the search runs.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// About the most states that depth-first and alpha-beta search remember, unless the store is
    /// dense. By default that is 2²⁵, or as many as the memory allows. With fewer they repeat work.
    pub fn remembering(self, states: usize) -> Self {
        Self { remembered: Some(states), ..self }
    }

    /// The most threads to use, or 0 for one on each core. Results do not depend on it, and a
    /// small search starts none.
    pub fn threads(self, threads: usize) -> Self {
        Self { pool: Arc::new(Pool::new(threads)), ..self }
    }

    /// Stops each search after this long. On `wasm32-unknown-unknown` that takes the feature
    /// `web`, without which there is no clock.
    #[cfg_attr(
        all(target_family = "wasm", target_os = "unknown", not(feature = "web")),
        deprecated = "this target has no clock: use `state_limit`, or the feature `web`"
    )]
    pub fn time_limit(self, time: Duration) -> Self {
        Self { time: Some(time), clock: None, ..self }
    }

    /// Stops when the resident memory of the whole process would pass so many bytes.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), clock: None, ..self }
    }

    /// Stops once more states than this are stored or, by IDA*, depth-first and alpha-beta search,
    /// expanded. It only tightens an earlier limit.
    pub fn state_limit(self, states: u64) -> Self {
        Self { states: Some(self.states.map_or(states, |old| old.min(states))), ..self }
    }

    /// Whether it has a [limit on states](Self::state_limit).
    pub fn limits_states(&self) -> bool {
        self.states.is_some()
    }

    /// Stops once it is proved that no solution costs this much or less.
    pub fn cost_limit(self, cost: Cost) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// Stops when `cancel` is raised.
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), clock: None, ..self }
    }

    /// Calls `report` about ten times a second during each search that is [waited for](Self::wait).
    pub fn on_progress(self, report: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Takes retrograde tables from `tables`, and leaves new ones there.
    pub fn tables(self, tables: &Tables) -> Self {
        Self { tables: Some(tables.clone()), ..self }
    }

    /// Makes [`explore`](Self::explore) and [`solve`](Self::solve) search breadth-first with their
    /// layers in files, and so keep within the memory limit however large the space. The problem
    /// needs [`Packed`](crate::Packed) or [`Dense`](crate::Dense), and for `solve` equal costs.
    ///
    /// A search that is stopped, or whose process dies, goes on from its last finished layer when
    /// it is run again. One that ends removes its files. A folder that holds another search's
    /// layers, is damaged or is in use gives [`Error::File`].
    #[cfg(feature = "files")]
    pub fn disk(self, disk: crate::Disk) -> Self {
        Self { disk: Some(disk), ..self }
    }

    /// Names the table of a problem that has no [identity](crate::Problem::identity) of its own.
    pub fn identity(self, identity: &str) -> Self {
        Self { identity: Some(identity.into()), ..self }
    }

    /// Starts the clock now, so that all searches made with the result and its clones share one
    /// time limit. Set the limits first.
    pub fn started(self) -> Self {
        Self { clock: Some(Self { clock: None, ..self.clone() }.budget()), ..self }
    }

    /// The options for a search that serves this one, such as building a pattern database: the same
    /// resources and tables, but automatic choices and no cost limit.
    pub fn auxiliary(&self) -> Self {
        let (solver, store) = (Solver::Auto, Store::Auto);
        Self {
            solver,
            store,
            path: true,
            plies: true,
            weight: 1.0,
            cost: None,
            identity: None,
            is_auxiliary: true,
            #[cfg(feature = "files")]
            disk: None,
            ..self.clone()
        }
    }

    /// The value for a problem to keep, if its own methods do long work. While a search calls
    /// them, the limits of time, memory and cancellation are that search's; at other times they are
    /// this one's. Once [`check_limits`](Self::check_limits) or [`check_room`](Self::check_room)
    /// has failed, the search is over, and `check_limits` keeps saying so.
    pub fn inheriting(self) -> Self {
        Self { inherits: true, ..self }
    }

    /// Whether the [`Tables`] are being saved to a file or come from one. Preparation that would
    /// skip a large table for an easy instance should then ask for it all the same.
    pub fn saves_tables(&self) -> bool {
        self.tables.as_ref().is_some_and(Tables::is_saved)
    }

    /// The identity and the number of entries of each table in the file of its [`Tables`].
    pub fn saved_tables(&self) -> Vec<(String, u64)> {
        #[cfg(feature = "files")]
        if let Some(tables) = &self.tables {
            return tables.saved().into_iter().map(|info| (info.identity, info.entries)).collect();
        }
        Vec::new()
    }

    /// Tests the time and memory limits and cancellation, for long work outside the engine. It
    /// costs about as much as reading the clock. Time counts only in a search that is
    /// [`started`](Self::started), as the one given to a puzzle's preparation is.
    ///
    /// # Errors
    /// [`Error::Stopped`].
    pub fn check_limits(&self) -> Result<(), Error> {
        self.test(|budget| budget.check(Instant::now()))
    }

    /// Tests that the memory limit leaves room for so many more bytes, before a large allocation.
    ///
    /// # Errors
    /// [`Error::Stopped`].
    pub fn check_room(&self, bytes: u64) -> Result<(), Error> {
        if bytes >= 1 << 20 { self.test(|budget| budget.afford(bytes)) } else { Ok(()) }
    }

    fn test(&self, test: impl FnOnce(&Budget) -> Result<(), Limit>) -> Result<(), Error> {
        let budget = self.budget();
        let result = test(&budget);
        if let (Err(limit), true) = (result, self.inherits) {
            budget.spend(limit);
        }
        Ok(result?)
    }

    fn is_on_disk(&self) -> bool {
        #[cfg(feature = "files")]
        return self.disk.is_some();
        #[cfg(not(feature = "files"))]
        false
    }

    pub(crate) fn budget(&self) -> Arc<Budget> {
        let fresh = || Arc::new(Budget::new(self.time, self.memory, self.cancel.clone()));
        let inherited = self.inherits.then(Running::budget).flatten();
        inherited.or_else(|| self.clock.clone()).unwrap_or_else(fresh)
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("solver", &self.solver)
            .field("store", &self.store)
            .field("time_limit", &self.time)
            .field("memory_limit", &self.memory)
            .field("state_limit", &self.states)
            .field("cost_limit", &self.cost)
            .finish_non_exhaustive()
    }
}
