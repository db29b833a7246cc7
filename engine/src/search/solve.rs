use super::improve::{Unproved, deliver};
use crate::limits::{Meter, Pause, Running};
use crate::model::can_exist;
use crate::solvers::{self, Wanted, Weight};
use crate::space::{Abilities, Space, View, Watcher};
use crate::store::{Batch, Selection};
use crate::{
    Cost, Error, Heuristic, Limit, Problem, Report, Score, Search, Solution, Solver, Stats, Store,
};

pub(super) type Solved<P> = Option<Solution<<P as Problem>::State, <P as Problem>::Move>>;
type Work<'a, 'p, T> = &'a mut dyn FnMut(&mut Space<'p>, &mut Meter<'_>) -> Result<T, Error>;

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

    /// Runs one piece of work under the limits, and lets the problem's fault override its result.
    pub(crate) fn metered<'a, P: Problem, T>(
        &'a self,
        problem: &P,
        solver: Solver,
        work: impl FnOnce(&mut Meter<'a>) -> Result<T, Error>,
    ) -> Result<(T, Stats), Error> {
        if problem.as_scoring().is_some() {
            refuse_scores(solver)?;
        }
        let mut meter = self.meter();
        let _running = Running::enter(&meter.memory.budget);
        meter.stats.solver = solver;
        let result = work(&mut meter);
        self.log_work(&meter);
        match problem.fault().map_or(result, Err) {
            Ok(value) => Ok((value, meter.stats())),
            Err(error) => Err(meter.explain(error)),
        }
    }

    /// Runs `work` on the store that was chosen. It may be run twice: see [`Store::plan`].
    pub(crate) fn on_store<'p, P: Problem, T>(
        &'p self,
        view: View<'p, P>,
        meter: &mut Meter<'_>,
        work: Work<'_, 'p, T>,
    ) -> Result<T, Error> {
        let abilities = view.abilities();
        let bits = bits_per_rank(meter.stats.solver, &abilities);
        let portable = self.saves_tables() && meter.stats.solver == Solver::Retrograde;
        let plan = self.store.plan(&abilities, bits, portable, &meter.memory.budget)?;
        let mut attempt = |store: Store, meter: &mut Meter<'_>| {
            meter.stats.store = Some(store);
            work(&mut Space::new(view, store, &self.pool), meter)
        };
        let first = plan
            .first
            .and_then(|(store, states)| meter.attempt(states, |meter| attempt(store, meter)));
        first.unwrap_or_else(|| attempt(plan.store, meter))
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

    fn deepen<P: Problem, H: Heuristic<P::State>>(
        &self,
        problem: &P,
        heuristic: impl Fn() -> Option<H>,
        watcher: Option<Watcher<'_, P::State>>,
        unproved: &mut Unproved<P>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        if const { !can_exist::<H>() } {
            return Ok(None);
        }
        let mut best = None;
        let result = weighted(self.weight_for(Solver::IdaStar)?, meter, &mut |weight, meter| {
            best = None;
            let Some(guide) = heuristic() else { return Ok(None) };
            solvers::ida_star(problem, (guide, weight), &mut best, watcher, &self.pool, meter)?;
            Ok(best.as_ref().map(|&(cost, _)| cost))
        });
        let best = best.filter(|&(cost, _)| cost <= meter.cost_limit);
        let Some((cost, states)) = best else { return result.map(|()| None) };
        let (view, summary) = (View::new(problem, false), (Solution::of_cost(cost), states.len()));
        let state_at = &mut |at: usize| states[at].clone();
        let solution = self.complete(view, summary, state_at, result.is_err(), meter)?;
        let gap = (meter.lower_bound < cost).then_some((meter.lower_bound, None));
        deliver(solution, gap, unproved, result)
    }
}

/// Runs IDA* with a weight, and gives the cost of its solution.
type Deepen<'a> = &'a mut dyn FnMut(Weight, &mut Meter<'_>) -> Result<Option<Cost>, Error>;

/// Runs IDA*, and turns what it proves of weighted estimates into a true lower bound. It runs again
/// without the weight if that takes it past the cost limit, or past what a cost can hold.
fn weighted(weight: Weight, meter: &mut Meter<'_>, deepen: Deepen<'_>) -> Result<(), Error> {
    let limit = meter.cost_limit;
    meter.cost_limit = weight.inflate(limit);
    let result = deepen(weight, meter);
    let cost = result.as_ref().ok().copied().flatten();
    meter.cost_limit = limit;
    meter.lower_bound = weight.deflate(meter.lower_bound.max(cost.unwrap_or(0)));
    if weight != Weight::ONE && (cost > Some(limit) || matches!(result, Err(Error::Overflow))) {
        meter.lower_bound = 0;
        return weighted(Weight::ONE, meter, deepen);
    }
    result.map(drop)
}

/// Keeps the analyses that add up costs from a problem whose moves carry gains instead.
fn refuse_scores(solver: Solver) -> Result<(), Error> {
    let reason = "tables, distances and counts of best solutions are about least costs, but this \
                  problem has scores";
    let is_fit = solver.takes_scores() || matches!(solver, Solver::Auto | Solver::Bfs);
    if is_fit { Ok(()) } else { Err(Error::Unsupported(reason.to_owned())) }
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

/// About what a solver's columns take on the dense store.
fn bits_per_rank(solver: Solver, abilities: &Abilities) -> u64 {
    match solver {
        Solver::Bfs => 3,
        Solver::Retrograde if abilities.reversible => 18,
        Solver::MultiSource | Solver::Bidirectional => 98,
        Solver::Pareto | Solver::Dynamic | Solver::Beam | Solver::DepthFirst => 98,
        _ if abilities.scored => 98,
        _ => 49,
    }
}
