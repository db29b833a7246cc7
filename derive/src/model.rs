//! The problem that a task was grounded from, with its type erased.
//!
//! The searches here are compiled once, in this crate, and pay an indirect call for each move. A
//! search that derives nothing would feel that, so it runs on the problem's own type.

use std::ops::{Deref, RangeInclusive};
use std::sync::{Arc, OnceLock};

use statewave::{
    Amount, Audit, Cost, Dense, Error, Exploration, Heuristic, Packed, Problem, Run, Search,
    Symmetry, Table, visit_moves,
};
use statewave_task::{Move, State, Task};

use crate::race::{Answer, Effort};
use crate::restate::Found;
use crate::symmetry::Group;
use crate::work::{Derived, Work};

/// What every rival is given.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub model: &'a Erased<'a>,
    /// The user's options.
    pub search: &'a Search,
    pub watcher: Watcher<'a>,
}

/// A problem that can show its rules.
pub trait Grounded: Problem<State = State, Move = Move> {
    /// Its variables and operators.
    fn task(&self, work: &mut Work<'_>) -> Derived<Task>;

    /// Its [symmetry](Problem::as_symmetry), which is a group that has been [proved](crate::Claims).
    fn group(&self) -> Option<&Group> {
        None
    }

    /// About the [`Work`] that its moves take.
    fn effort(&self) -> Effort {
        Effort { generated: 2, ..Effort::default() }
    }

    /// How many problems, with this one, differ only in their starts and share their tables.
    fn sharers(&self) -> u64 {
        1
    }
}

/// Is shown the states that a search expands.
pub(crate) type Watcher<'a> = Option<&'a dyn Fn(&State)>;

/// The methods of a [`Grounded`] problem and of its abilities, as an object.
pub trait Oracle: Send + Sync {
    fn task(&self, work: &mut Work<'_>) -> Derived<Task>;
    fn group(&self) -> Option<&Group>;
    fn effort(&self) -> Effort;
    fn sharers(&self) -> u64;

    fn starts(&self) -> Vec<State>;
    fn is_goal(&self, state: &State) -> bool;
    fn each_move(
        &self,
        state: &State,
        visit: &mut dyn FnMut(Move, Cost, &State),
    ) -> Result<(), Error>;
    fn label(&self, from: &State, mv: &Move) -> String;
    fn describe(&self, state: &State) -> String;
    fn fault(&self) -> Option<Error>;
    /// The author's.
    fn estimate(&self, state: &State) -> Option<Cost>;

    fn rank(&self, state: &State) -> u64;
    fn unrank(&self, rank: u64) -> State;
    fn pack(&self, state: &State, bytes: &mut [u8]);
    fn unpack(&self, bytes: &[u8], state: &mut State);
    fn canonicalize(&self, state: &mut State);

    /// The answer to the problem, from that to a restatement of its task.
    fn report(&self, search: &Search, found: Found) -> Result<Answer, Error>;

    // These take a search that asks for no strategy.
    fn start_as_stated<'a>(&'a self, search: &Search, watcher: Watcher<'a>) -> Run<'a, Answer>;
    fn table_as_stated(&self, search: &Search) -> Run<'_, Table<State>>;
    fn explore_as_stated(&self, search: &Search) -> Run<'_, Exploration<State>>;
    fn audit_as_stated(&self, search: &Search, states: usize) -> Result<Audit, Error>;
}

impl<P: Grounded> Oracle for P {
    fn task(&self, work: &mut Work<'_>) -> Derived<Task> {
        Grounded::task(self, work)
    }

    fn group(&self) -> Option<&Group> {
        Grounded::group(self)
    }

    fn effort(&self) -> Effort {
        Grounded::effort(self)
    }

    fn sharers(&self) -> u64 {
        Grounded::sharers(self)
    }

    fn starts(&self) -> Vec<State> {
        Problem::starts(self).into_iter().collect()
    }

    fn is_goal(&self, state: &State) -> bool {
        Problem::is_goal(self, state)
    }

    fn each_move(
        &self,
        state: &State,
        visit: &mut dyn FnMut(Move, Cost, &State),
    ) -> Result<(), Error> {
        visit_moves(self, state, visit)
    }

    fn label(&self, from: &State, mv: &Move) -> String {
        Problem::label(self, from, mv)
    }

    fn describe(&self, state: &State) -> String {
        Problem::describe(self, state)
    }

    fn fault(&self) -> Option<Error> {
        Problem::fault(self)
    }

    fn estimate(&self, state: &State) -> Option<Cost> {
        self.as_heuristic().map_or(Some(0), |heuristic| heuristic.estimate(state))
    }

    fn rank(&self, state: &State) -> u64 {
        self.as_dense().map_or(0, |dense| dense.rank(state))
    }

    fn unrank(&self, rank: u64) -> State {
        self.as_dense().map(|dense| dense.unrank(rank)).unwrap_or_default()
    }

    fn pack(&self, state: &State, bytes: &mut [u8]) {
        self.as_packed().inspect(|packed| packed.pack(state, bytes));
    }

    fn unpack(&self, bytes: &[u8], state: &mut State) {
        self.as_packed().inspect(|packed| packed.unpack(bytes, state));
    }

    fn canonicalize(&self, state: &mut State) {
        self.as_symmetry().inspect(|symmetry| symmetry.canonicalize(state));
    }

    fn report(&self, search: &Search, found: Found) -> Result<Answer, Error> {
        let sign = if self.as_scoring().is_some() { -1 } else { 1 };
        let best = found.path.map(|path| (path.cost * sign, path.states));
        search.report_on(self, best, found.stopped, found.stats)
    }

    fn start_as_stated<'a>(&'a self, search: &Search, watcher: Watcher<'a>) -> Run<'a, Answer> {
        search.start_watching(self, watcher)
    }

    fn table_as_stated(&self, search: &Search) -> Run<'_, Table<State>> {
        search.start_table(self)
    }

    fn explore_as_stated(&self, search: &Search) -> Run<'_, Exploration<State>> {
        search.start_exploring(self)
    }

    fn audit_as_stated(&self, search: &Search, states: usize) -> Result<Audit, Error> {
        search.audit(self, states)
    }
}

/// A [`Grounded`] problem, as the searches that derive see it.
pub struct Erased<'a> {
    oracle: &'a dyn Oracle,
    task: OnceLock<Arc<Task>>,
    pub(crate) costs: RangeInclusive<Cost>,
    /// The bound of its ranks and the bytes of a packed state, if it has those abilities.
    pub(crate) ranks: Option<u64>,
    pub(crate) width: Option<usize>,
    /// The decimal places of its costs.
    places: u32,
    pub(crate) is_symmetric: bool,
    pub(crate) has_estimate: bool,
    /// Whether it asks for a cheapest path, with no scores and no dominance.
    pub(crate) is_plain: bool,
}

impl<'a> Erased<'a> {
    /// Erases the type of a problem.
    pub fn new(problem: &'a impl Grounded) -> Self {
        Self {
            oracle: problem,
            task: OnceLock::new(),
            costs: problem.costs(),
            ranks: problem.as_dense().map(|dense| dense.bound()),
            width: problem.as_packed().map(|packed| packed.width()),
            places: problem.places(),
            is_symmetric: problem.as_symmetry().is_some(),
            has_estimate: problem.as_heuristic().is_some(),
            is_plain: problem.as_scoring().is_none() && problem.as_dominance().is_none(),
        }
    }

    /// The task, which is grounded for whoever asks first.
    pub(crate) fn task(&self, work: &mut Work<'_>) -> Derived<Arc<Task>> {
        if let Some(task) = self.task.get() {
            return Ok(Arc::clone(task));
        }
        let task = Arc::new(self.oracle.task(work)?);
        Ok(Arc::clone(self.task.get_or_init(|| task)))
    }

    /// A cost as the user sees it.
    pub(crate) fn amount(&self, cost: Cost) -> Amount {
        Amount { units: cost.into(), places: self.places }
    }

    pub(crate) fn is_stuck(&self, state: &State) -> bool {
        let mut is_stuck = true;
        self.each_move(state, &mut |_, _, _| is_stuck = false).is_ok() && is_stuck
    }
}

impl<'a> Deref for Erased<'a> {
    type Target = dyn Oracle + 'a;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.oracle
    }
}

impl Dense<State> for Erased<'_> {
    fn bound(&self) -> u64 {
        self.ranks.unwrap_or(0)
    }

    #[inline(always)]
    fn rank(&self, state: &State) -> u64 {
        self.oracle.rank(state)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> State {
        self.oracle.unrank(rank)
    }
}

impl Packed<State> for Erased<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.width.unwrap_or(0)
    }

    #[inline(always)]
    fn pack(&self, state: &State, bytes: &mut [u8]) {
        self.oracle.pack(state, bytes);
    }

    #[inline(always)]
    fn unpack(&self, bytes: &[u8], state: &mut State) {
        self.oracle.unpack(bytes, state);
    }
}

impl Symmetry<State> for Erased<'_> {
    #[inline(always)]
    fn canonicalize(&self, state: &mut State) {
        self.oracle.canonicalize(state);
    }
}
