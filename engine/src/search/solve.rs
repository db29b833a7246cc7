//! Solving a problem: the part that knows its types.

use std::cell::RefCell;

use super::job::{Job, Solvable, Solved, forward};
use super::{small, strategy};
use crate::limits::{Meter, Pending};
use crate::run::at_once;
use crate::solvers::{self, Walker, Wanted};
use crate::space::{
    AnyView, Draft, FALSE_HEURISTIC, Space, Subject, View, Watcher, false_claim, misestimate,
};
use crate::store::{Batch, Selection};
use crate::{
    Bounded, Cost, Error, Heuristic, Pace, Problem, Report, Run, Search, Solution, Solver, Status,
};

type ReportOn<P> = Report<<P as Problem>::State, <P as Problem>::Move>;

type MaybeWatcher<'a, S> = Option<&'a dyn Fn(&S)>;

/// Plays a draft again, keeps the solution, and gives its summary.
type PlayAgain<'a> = &'a mut dyn FnMut(&Draft, &mut Meter<'_>) -> Result<Solution<(), ()>, Error>;

impl Search {
    /// Finds an optimal solution, or the value of a game and a best line.
    ///
    /// # Errors
    /// If the solver or the store does not fit the problem, the problem breaks a law or the cost
    /// overflows. A limit is a [`Status`], not an error.
    pub fn solve<P: Problem>(&self, problem: &P) -> Result<Report<P::State, P::Move>, Error> {
        let has_own_way = self.strategy(problem).is_some();
        if has_own_way || self.progress.is_some() {
            return self.wait(self.start(problem));
        }
        // With nobody to pause for, a search of a microsecond is spared the making of a run.
        at_once(self.solve_plainly(problem, None, None))
    }

    /// As [`solve`](Self::solve), calling `watch` with each state that is expanded.
    pub fn solve_watching<P: Problem>(
        &self,
        problem: &P,
        watch: impl FnMut(&P::State),
    ) -> Result<Report<P::State, P::Move>, Error> {
        let watch = RefCell::new(watch);
        self.wait(self.start_watching(problem, Some(&|state| watch.borrow_mut()(state))))
    }

    /// As [`solve`](Self::solve), a step at a time.
    pub fn start<'p, P: Problem>(&self, problem: &'p P) -> Run<'p, Report<P::State, P::Move>> {
        self.start_watching(problem, None)
    }

    /// As [`start`](Self::start), calling `watch`, if there is one, with each state that is expanded.
    #[expect(clippy::type_complexity, reason = "the documentation should show the closure")]
    pub fn start_watching<'p, P: Problem>(
        &self,
        problem: &'p P,
        watch: Option<&'p dyn Fn(&P::State)>,
    ) -> Run<'p, Report<P::State, P::Move>> {
        if let Some((own, search)) = self.strategy(problem).filter(|_| !self.is_on_disk()) {
            let view = View::new(problem, self.symmetry);
            if watch.is_some() || !view.lattice().is_some_and(|lattice| self.sweeps(lattice)) {
                return strategy::timed(own.start(search, self.solver, watch));
            }
            self.note("not derived: a walk on a map is searched by blocks of cells");
        }
        let search = self.clone();
        Run::new(async move |pace| search.solve_plainly(problem, watch, Some(pace)).await)
    }

    async fn solve_plainly<P: Problem>(
        &self,
        problem: &P,
        watch: MaybeWatcher<'_, P::State>,
        pace: Option<&Pace>,
    ) -> Result<ReportOn<P>, Error> {
        let (view, mut meter) = (View::new(problem, self.symmetry), self.meter(pace));
        let watcher = watch.map(|watch| {
            move |batch: Batch<'_>| {
                let states = batch.ids.iter().copied().map(view.states(batch.keys));
                states.for_each(|state| watch(&state));
            }
        });
        let watcher = watcher.as_ref().map(|watcher| watcher as Watcher<'_>);
        let subject = Subject { watcher, ..view.subject() };
        let solved = Job { search: self, subject, problem: &view }.solve(&mut meter).await;
        self.report(view, solved, &mut meter).or_else(Report::of_stop)
    }

    /// The `count` nearest goals and their costs, nearest first; fewer if there are no more. Paths
    /// may pass through goals. Symmetry is not used.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), and [`Error::Stopped`] at a limit.
    pub fn nearest_goals<P: Problem>(
        &self,
        problem: &P,
        count: usize,
    ) -> Result<Vec<(P::State, Cost)>, Error> {
        let view = View::new(problem, false);
        let goals = self.nearest(&view.subject(), count)?;
        Ok(goals.iter().map(|(cost, goal)| (view.state(&goal.keys, goal.ids[0]), *cost)).collect())
    }

    fn nearest(
        &self,
        subject: &Subject<'_>,
        goals: usize,
    ) -> Result<Vec<(Cost, Selection)>, Error> {
        let solver = match subject.abilities.uniform_cost() {
            _ if goals == 0 => return Ok(Vec::new()),
            Some(_) if subject.abilities.check_sums().is_ok() => Solver::Bfs,
            _ => Solver::Dijkstra,
        };
        let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| {
            forward(space, Wanted { goals, path: false }, meter).await
        };
        Ok(self.analyse(subject, solver, work)?.0)
    }

    /// Ends a search, and gives its solution states and moves. A limit with none is an error.
    pub(super) fn report<P: Problem>(
        &self,
        view: View<'_, P>,
        solved: Solved,
        meter: &mut Meter<'_>,
    ) -> Result<ReportOn<P>, Error> {
        let mut line = None;
        let replay = &mut |draft: &Draft, meter: &mut Meter<'_>| {
            Ok(line.insert(draft.replay(view, meter)?).retyped())
        };
        let report = self.summarise(&view, solved, replay, meter)?;
        Ok(report.map(|summary| line.unwrap_or_else(|| summary.retyped())))
    }

    fn summarise(
        &self,
        view: &dyn AnyView,
        solved: Solved,
        replay: PlayAgain<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Report<(), ()>, Error> {
        let status = solved.and_then(|draft| {
            let Some(draft) = draft else { return Ok(Status::Unsolvable) };
            let solution = match draft.limit {
                _ if !self.path || draft.summary.expectation.is_some() => draft.summary.retyped(),
                None => replay(&draft, meter)?,
                Some(_) => replay(&draft, &mut Meter::unlimited())?,
            };
            Ok(status(solution, &draft, meter))
        });
        self.conclude(status, view.fault(), meter).map(|(status, stats)| Report { status, stats })
    }
}

fn status(solution: Solution<(), ()>, draft: &Draft, meter: &mut Meter<'_>) -> Status<(), ()> {
    let Solution { cost, score, .. } = solution;
    (meter.best_cost, meter.best_score) = (score.is_none().then_some(cost), score);
    // The path may have got better since it was valued.
    if draft.is_proved || (cost <= meter.lower_bound && score >= meter.upper_bound) {
        (meter.lower_bound, meter.upper_bound) = (cost, score);
        return Status::Solved(solution);
    }
    let (lower_bound, upper_bound) = (meter.lower_bound, meter.upper_bound);
    Status::Bounded(Bounded { solution, lower_bound, upper_bound, limit: draft.limit })
}

impl<P: Problem> Solvable for View<'_, P> {
    fn first_estimate(&self) -> Option<Cost> {
        let Some(heuristic) = self.problem.as_heuristic() else { return Some(0) };
        self.problem.starts().into_iter().find_map(|start| heuristic.estimate(&start))
    }

    fn check_estimates(
        &self,
        draft: &Draft,
        is_wanted: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<String>, Error> {
        let (problem, solution) = (self.problem, draft.replay(*self, meter)?);
        match problem.as_heuristic().and_then(|it| misestimate(problem, &it, &solution)) {
            Some((state, how)) => Err(false_claim(FALSE_HEURISTIC, &problem.describe(state), &how)),
            None => Ok(solution
                .states
                .iter()
                .filter(|_| is_wanted)
                .map(|it| problem.describe(it))
                .collect()),
        }
    }

    fn small<'a>(&'a self, solver: Solver, meter: &'a mut Meter<'_>) -> Pending<'a, Option<Draft>> {
        Box::pin(small::solve(*self, solver, meter))
    }

    fn walker(&self) -> Option<Box<dyn Walker + '_>> {
        solvers::walker(self.problem, self.problem.as_heuristic())
    }
}
