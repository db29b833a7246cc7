//! Problems that know better than the engine how to search themselves.

use crate::limits::{Instant, Meter};
use crate::space::{Draft, View};
use crate::store::Selection;
use crate::{
    Audit, Bounded, Error, Exploration, Limit, Problem, Report, Run, Score, Search, Solution,
    Solver, Stats, Status, Stopped, Table,
};

/// A problem's own way to do the work of [`Search`]: by other problems, made on the way, that stand
/// for it. A rules spec has one, which derives estimates and backward moves as far as that pays.
///
/// Each method takes the place of the one of the same name. The search that it is given has the
/// user's options, has its clock [started](Search::started), and asks no problem for its strategy.
/// Build the run with [`Run::new`].
pub trait Strategy<S, M> {
    /// `solver` is the user's choice, and `watch` is to be shown the states that are expanded. An
    /// [`Error::Stopped`] reaches the user as a [`Status::Stopped`].
    fn start<'a>(
        &'a self,
        search: Search,
        solver: Solver,
        watch: Option<&'a dyn Fn(&S)>,
    ) -> Run<'a, Report<S, M>>;

    /// The table, which must answer for the problem itself.
    fn start_table(&self, search: Search) -> Run<'_, Table<S>>;

    /// The layers of the problem itself.
    fn start_exploring(&self, search: Search) -> Run<'_, Exploration<S>>;

    /// The audit of the problem, and of whatever the other methods would derive from it.
    ///
    /// # Errors
    /// As [`Search::audit`].
    fn audit(&self, search: &Search, states: usize) -> Result<Audit, Error>;
}

type Own<'p, P> = (&'p dyn Strategy<<P as Problem>::State, <P as Problem>::Move>, Search);

impl Search {
    /// Whether to use a problem's [`Strategy`], by which one that is stated as rules works out
    /// backward moves, pattern databases and move pruning for itself. The default is to use it.
    pub fn derive(self, derives: bool) -> Self {
        Self { derives, ..self }
    }

    /// The report on a search that was not the engine's. `best` is its best solution: the cost or the
    /// score, and the states from a start to a goal. Unless it was `stopped`, that is the optimum.
    ///
    /// # Errors
    /// [`Error::Model`] if they are no solution of `problem`, or a worse one, and [`Error::Stopped`] if
    /// a limit is reached while an optimum is played again.
    pub fn report_on<P: Problem>(
        &self,
        problem: &P,
        best: Option<(i64, Vec<P::State>)>,
        mut stopped: Option<Stopped>,
        stats: Stats,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let (total, mut states) = best.unzip();
        let mut summary = total.map(|total| match problem.as_scoring() {
            Some(_) => Solution::<(), ()>::of_score(Score::Finite(total)),
            None => Solution::of_cost(total.unsigned_abs()),
        });
        if let Some(dear) = summary.take_if(|it| self.cost.is_some_and(|most| it.cost > most)) {
            let (limit, lower_bound, stats) = (Limit::Cost, dear.cost, stats.clone());
            stopped.get_or_insert(Stopped {
                limit,
                lower_bound,
                upper_bound: None,
                stats,
                is_vouched: false,
            });
        }
        // One state says that there is a path to be given.
        summary.iter_mut().for_each(|summary| summary.states.extend(self.path.then_some(())));
        let proved = summary.as_ref().map_or(0, |summary| summary.cost);
        let status = match (summary, stopped) {
            (Some(solution), None) => Status::Solved(solution),
            (Some(solution), Some(Stopped { limit, lower_bound, upper_bound, .. })) => {
                Status::Bounded(Bounded { solution, lower_bound, upper_bound, limit: Some(limit) })
            }
            (None, stopped) => stopped.map_or(Status::Unsolvable, Status::Stopped),
        };
        // What is held at a limit must still be given. Any other replay is part of the search.
        let mut meter = if matches!(status, Status::Bounded(_)) {
            Meter::unlimited()
        } else {
            self.meter(None)
        };
        (meter.stats, meter.lower_bound) = (stats.clone(), proved);
        let states = |_: &_| states.take().unwrap_or_default();
        Report { status, stats }
            .replay_within(problem, states, &mut meter)
            .map_err(|error| meter.explain(error))
    }

    /// Whether the tables that a strategy builds would be saved to a file.
    pub fn fills_a_file(&self) -> bool {
        self.derives && self.tables.as_ref().is_some_and(|own| own.is_saved() && !own.is_opened())
    }

    /// Whether to ask a game for its [images](crate::Game::images), which rules derive.
    pub(crate) fn uses_images(&self) -> bool {
        self.symmetry && self.derives
    }

    /// The problem's strategy if it is wanted, and the search to give it.
    #[inline]
    pub(crate) fn strategy<'p, P: Problem>(&self, problem: &'p P) -> Option<Own<'p, P>> {
        let strategy = problem.as_strategy().filter(|_| self.derives)?;
        Some((strategy, Self { derives: false, clock: Some(self.budget()), ..self.clone() }))
    }
}

/// A strategy's run, whose report has the time of all of it.
pub(super) fn timed<'p, S: 'p, M: 'p>(run: Run<'p, Report<S, M>>) -> Run<'p, Report<S, M>> {
    Run::new(async |pace| {
        let started = Instant::now();
        let mut report = pace.adopt(run).await.or_else(Report::of_stop)?;
        report.stats.time = started.elapsed();
        if let Status::Stopped(stop) = &mut report.status {
            stop.stats.time = report.stats.time;
        }
        Ok(report)
    })
}

impl<S, M> Report<S, M> {
    /// Turns the report on a problem that stands for `problem` into its own. `states` gives the
    /// states of `problem`, one move apart, for a solution that has its path. It heeds no limit.
    ///
    /// # Errors
    /// [`Error::Model`] if they are no solution of `problem`, or a worse one.
    pub fn replay<P: Problem>(
        self,
        problem: &P,
        states: impl FnOnce(&Solution<S, M>) -> Vec<P::State>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        self.replay_within(problem, states, &mut Meter::unlimited())
    }

    fn replay_within<P: Problem>(
        self,
        problem: &P,
        states: impl FnOnce(&Solution<S, M>) -> Vec<P::State>,
        meter: &mut Meter<'_>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let mut own = None;
        if let Some(solution) = self.solution() {
            let replayed = (!solution.states.is_empty()).then(|| {
                let draft = Draft::real(solution.retyped(), Selection::of(states(solution)));
                draft.replay(View::new(problem, false), meter)
            });
            own = problem.fault().map_or(replayed.transpose(), Err)?;
        }
        Ok(self.map(|solution| own.unwrap_or_else(|| solution.retyped())))
    }
}
