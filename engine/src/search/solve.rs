use super::improve::{Unproved, deliver};
use crate::limits::{Meter, Pause};
use crate::solvers::{self, Wanted, Weight};
use crate::space::{Space, View, Watcher};
use crate::store::{Batch, Selection};
use crate::{Cost, Error, Limit, Problem, Report, Score, Search, Solution, Solver, Stats};

pub(super) type Solved<P> = Option<Solution<<P as Problem>::State, <P as Problem>::Move>>;

impl Search {
    /// Finds an optimal solution, or the value of a game and a best line.
    ///
    /// # Errors
    /// If the solver or the store does not fit the problem, the problem breaks a law or the cost
    /// overflows. A limit is a [`Status`](crate::Status), not an error.
    pub fn solve<P: Problem>(&self, problem: &P) -> Result<Report<P::State, P::Move>, Error> {
        self.solve_deriving(problem, None)
    }

    /// As [`solve`](Self::solve), calling `watch` with each state that is expanded.
    pub fn solve_watching<P: Problem>(
        &self,
        problem: &P,
        watch: impl FnMut(&P::State),
    ) -> Result<Report<P::State, P::Move>, Error> {
        let watch = std::cell::RefCell::new(watch);
        self.solve_deriving(problem, Some(&|state| watch.borrow_mut()(state)))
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
        if count == 0 {
            return Ok(Vec::new());
        }
        let (view, wanted) = (View::new(problem, false), Wanted { goals: count, path: false });
        let abilities = view.abilities();
        let solver =
            if abilities.uniform_cost().is_some() { Solver::Bfs } else { Solver::Dijkstra };
        let (goals, _) = self.metered(problem, solver, |meter| {
            self.on_store(view, meter, &mut |space, meter| {
                let found = forward(space, solver, wanted, meter)?;
                Ok(found
                    .iter()
                    .map(|(cost, goal)| (view.state(&goal.keys, goal.ids[0]), *cost))
                    .collect())
            })
        })?;
        Ok(goals)
    }

    pub(super) fn report<'a, P: Problem>(
        &'a self,
        problem: &P,
        watcher: Option<Watcher<'_, P::State>>,
        pause: Option<Pause<'a>>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let view = View::new(problem, self.symmetry);
        let abilities = view.abilities();
        #[cfg(feature = "files")]
        if self.disk.is_some() {
            self.check_packed("a search on disk", &abilities, true)?;
            let solve = |meter: &mut Meter<'_>| self.solve_packed(view, None, meter);
            return Report::of(self.metered(problem, Solver::Bfs, solve), None, false);
        }
        let solver = self.solver.resolve(&abilities)?;
        let is_weighted = self.weight_for(solver)? != Weight::ONE;
        if abilities.scored && self.cost.is_some() {
            let reason = "a cost limit means nothing to a problem with scores; leave it out";
            return Err(Error::Unsupported(reason.to_owned()));
        }
        let mut unproved = None;
        let is_shared =
            self.tables.is_some() && problem.identity().is_some() || self.saves_tables();
        let mut result = self.metered(problem, solver, |meter| {
            let is_plain = watcher.is_none() && pause.is_none() && !is_weighted;
            if let Some(small) = is_plain.then(|| self.try_small(view, &abilities, meter)).flatten()
            {
                return small;
            }
            meter.pause = pause;
            let run = &mut |patience, meter: &mut Meter<'_>| {
                self.run(view, watcher, patience, &mut unproved, meter)
            };
            if self.solver.may_prune(&abilities) && !is_shared {
                return analyse_or_prune(run, meter);
            }
            let a_star = |meter: &mut Meter<'_>| {
                meter.stats.solver = Solver::AStar;
                run(u64::MAX, meter)
            };
            let trial = self.solver.trial(&abilities, &meter.memory.budget);
            let tried = trial.and_then(|states| meter.attempt(states, a_star));
            tried.unwrap_or_else(|| run(u64::MAX, meter))
        });
        if let (Err(Error::Stopped(stopped)), true) = (&mut result, abilities.scored) {
            stopped.upper_bound.get_or_insert(Score::Unbounded);
        }
        // What a problem says after a fault of its own cannot be trusted.
        let unproved =
            unproved.filter(|_| self.solver != Solver::Auto && problem.fault().is_none());
        // Programs count on a limit being a `Stopped` for these.
        let stops = !is_weighted && matches!(solver, Solver::Bidirectional | Solver::IdaStar);
        Report::of(result, unproved, stops)
    }

    fn run<'p, P: Problem>(
        &'p self,
        view: View<'p, P>,
        watcher: Option<Watcher<'p, P::State>>,
        patience: u64,
        unproved: &mut Unproved<P>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        let (problem, solver) = (view.problem, meter.stats.solver);
        let is_plain = problem.as_scoring().is_none() && self.weight_for(solver)? == Weight::ONE;
        if solver.takes_scores() && !(solver == Solver::AStar && is_plain) {
            return self.on_store(view, meter, &mut |space, meter| {
                space.watch(view, watcher);
                *unproved = None;
                self.improve(view, space, patience, unproved, meter)
            });
        }
        if solver == Solver::IdaStar {
            return self.deepen(problem, || problem.as_heuristic(), watcher, unproved, meter);
        }
        let is_hopeless = view.is_hopeless();
        if solver == Solver::Retrograde && !is_hopeless {
            return self.fetch(view, watcher, meter)?.solve(problem, self.path, meter);
        }
        self.on_store(view, meter, &mut |space, meter| {
            space.watch(view, watcher);
            let wanted = Wanted { goals: 1, path: self.path };
            let (found, result) = match solver {
                _ if is_hopeless => (None, Ok(())),
                Solver::Bidirectional => {
                    let mut held = None;
                    let result = solvers::bidirectional(space, self.path, &mut held, meter);
                    let result = result.map(|found| held = found);
                    (held.map(|found| found.select(space, &meter.memory)).transpose()?, result)
                }
                _ => (forward(space, solver, wanted, meter)?.pop(), Ok(())),
            };
            let Some((cost, path)) = found else { return result.map(|()| None) };
            let solution = self.along(view, cost, path.batch(), result.is_err(), meter)?;
            let gap = result.is_err().then_some((meter.lower_bound, None));
            deliver(solution, gap, unproved, result)
        })
    }

    /// The solution along a path of stored states: see [`complete`](Self::complete).
    pub(super) fn along<P: Problem>(
        &self,
        view: View<'_, P>,
        cost: Cost,
        path: Batch<'_>,
        is_stopped: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Solution<P::State, P::Move>, Error> {
        let (mut state, summary) =
            (view.states(path.keys), (Solution::of_cost(cost), path.ids.len()));
        self.complete(view, summary, &mut |at| state(path.ids[at]), is_stopped, meter)
    }
}

/// Runs the meter's solver with so much patience for cycles.
type Run<'a, T> = &'a mut dyn FnMut(u64, &mut Meter<'_>) -> Result<T, Error>;

/// What `auto` does with a game of unknown size. It analyses a small one whole, and searches a large
/// one by alpha-beta. Cycles can make that slow, so with those it goes back to the analysis, for as
/// long as the memory lasts.
fn analyse_or_prune<T>(run: Run<'_, T>, meter: &mut Meter<'_>) -> Result<T, Error> {
    const SMALL: u64 = 1 << 20;
    let (whole, limit) = (meter.stats.solver, meter.state_limit);
    let met = |result: &Result<T, Error>, limit| matches!(result, Err(Error::Stopped(stop)) if stop.limit == limit);
    let mut restart = |solver, patience, states: u64, meter: &mut Meter<'_>| {
        meter.memory.release(meter.memory.held());
        meter.stats = Stats { solver, ..Stats::default() };
        (meter.state_limit, meter.lower_bound) = (states.min(limit), 0);
        run(patience, meter)
    };
    let mut result = restart(whole, u64::MAX, SMALL, meter);
    if met(&result, Limit::States) && SMALL < limit {
        result = restart(Solver::AlphaBeta, SMALL, limit, meter);
        if met(&result, Limit::States) {
            result = restart(whole, u64::MAX, limit, meter);
        }
    }
    if met(&result, Limit::Memory) && meter.stats.solver == whole {
        result = restart(Solver::AlphaBeta, u64::MAX, limit, meter);
    }
    result
}

fn forward(
    space: &mut Space<'_>,
    solver: Solver,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<(Cost, Selection)>, Error> {
    let is_uniform = space.abilities().uniform_cost().is_some();
    let found = match solver {
        // With equal costs, the field as far as the nearest goal is the layers from all starts.
        Solver::Bfs | Solver::MultiSource if is_uniform => {
            return solvers::breadth_first(space, wanted, meter);
        }
        Solver::MultiSource => Vec::from_iter(solvers::multi_source(space, 1, true, meter)?.1),
        _ => solvers::best_first(space, solver == Solver::AStar, wanted, meter)?,
    };
    found.into_iter().map(|found| Ok(found.select(space, &meter.memory)?)).collect()
}
