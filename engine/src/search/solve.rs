use super::follow;
use crate::limits::{Meter, Running};
use crate::model::can_exist;
use crate::solvers::{self, Found, Wanted};
use crate::space::{Abilities, Space, Stored, View, Watcher};
use crate::{
    Cost, Error, Heuristic, Problem, Report, Search, Solution, Solver, Stats, Status, Store,
};

type Solved<P> = Option<Solution<<P as Problem>::State, <P as Problem>::Move>>;
type Work<'a, 'p, P, T> = &'a mut dyn FnMut(&mut Stored<'p, P>, &mut Meter<'_>) -> Result<T, Error>;

impl Search {
    /// Finds an optimal solution, or the value of a game and a best line.
    ///
    /// # Errors
    /// If the solver or the store does not fit the problem, the problem breaks a law or the cost
    /// overflows. A limit is a [`Status`], not an error.
    pub fn solve<P: Problem>(&self, problem: &P) -> Result<Report<P::State, P::Move>, Error> {
        self.report(problem, None)
    }

    /// As [`solve`](Self::solve), calling `watch` with each state that is expanded.
    pub fn solve_watching<P: Problem>(
        &self,
        problem: &P,
        watch: impl FnMut(&P::State),
    ) -> Result<Report<P::State, P::Move>, Error> {
        let watch = std::cell::RefCell::new(watch);
        self.report(problem, Some(&|state| watch.borrow_mut()(state)))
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
                    .map(|goal| (space.state(goal.path[0]).clone(), goal.cost))
                    .collect())
            })
        })?;
        Ok(goals)
    }

    /// Runs one piece of work under the limits, and lets the problem's fault override its result.
    pub(crate) fn metered<P: Problem, T>(
        &self,
        problem: &P,
        solver: Solver,
        work: impl FnOnce(&mut Meter<'_>) -> Result<T, Error>,
    ) -> Result<(T, Stats), Error> {
        let mut meter = Meter::new(self);
        let _running = Running::enter(&meter.budget);
        meter.stats.solver = solver;
        let result = work(&mut meter);
        match problem.fault().map_or(result, Err) {
            Ok(value) => Ok((value, meter.stats())),
            Err(error) => Err(meter.explain(error)),
        }
    }

    /// Runs `work` on the store that was chosen. It may be run twice: see [`Store::plan`].
    pub(crate) fn on_store<'p, P: Problem, T>(
        &self,
        view: View<'p, P>,
        meter: &mut Meter<'_>,
        work: Work<'_, 'p, P, T>,
    ) -> Result<T, Error> {
        let abilities = view.abilities();
        let bits = bits_per_rank(meter.stats.solver, &abilities);
        let portable = self.saves_tables() && meter.stats.solver == Solver::Retrograde;
        let plan = self.store.plan(&abilities, bits, portable, &meter.budget)?;
        let mut attempt = |store: Store, meter: &mut Meter<'_>| {
            meter.stats.store = Some(store);
            work(&mut Stored::new(view, store), meter)
        };
        let first = plan
            .first
            .and_then(|(store, states)| meter.attempt(states, |meter| attempt(store, meter)));
        first.unwrap_or_else(|| attempt(plan.store, meter))
    }

    fn report<P: Problem>(
        &self,
        problem: &P,
        watcher: Option<Watcher<'_, P::State>>,
    ) -> Result<Report<P::State, P::Move>, Error> {
        let view = View::new(problem, self.symmetry);
        let abilities = view.abilities();
        let solver = self.solver.resolve(&abilities)?;
        let run = |meter: &mut Meter<'_>| {
            let a_star = |meter: &mut Meter<'_>| {
                meter.stats.solver = Solver::AStar;
                self.run(view, watcher, meter)
            };
            let trial = self.solver.trial(&abilities, &meter.budget);
            let tried = trial.and_then(|states| meter.attempt(states, a_star));
            tried.unwrap_or_else(|| self.run(view, watcher, meter))
        };
        Ok(match self.metered(problem, solver, run) {
            Ok((Some(solution), stats)) => Report { status: Status::Solved(solution), stats },
            Ok((None, stats)) => Report { status: Status::Unsolvable, stats },
            Err(Error::Stopped(stop)) => {
                Report { stats: stop.stats.clone(), status: Status::Stopped(*stop) }
            }
            Err(error) => return Err(error),
        })
    }

    fn run<'p, P: Problem>(
        &self,
        view: View<'p, P>,
        watcher: Option<Watcher<'p, P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        let (problem, solver) = (view.problem, meter.stats.solver);
        if solver == Solver::IdaStar {
            return self.deepen(problem, problem.as_heuristic(), watcher, meter);
        }
        // A start that the heuristic knows to be hopeless spares every solver its search.
        let is_hopeless = problem.as_heuristic().is_some_and(|heuristic| {
            problem.starts().into_iter().all(|start| heuristic.estimate(&start).is_none())
        });
        if solver == Solver::Retrograde && !is_hopeless {
            return self.fetch(view, watcher, meter)?.solve(problem, self.path, meter);
        }
        self.on_store(view, meter, &mut |space, meter| {
            space.watcher = watcher;
            let wanted = Wanted { goals: 1, path: self.path };
            let found =
                if is_hopeless { None } else { forward(space, solver, wanted, meter)?.pop() };
            let Some(Found { cost, path }) = found else { return Ok(None) };
            if !self.path {
                return Ok(Some(Solution::of_cost(cost)));
            }
            follow(view, (cost, path.len()), |at| space.state(path[at]).clone(), meter).map(Some)
        })
    }

    fn deepen<P: Problem, H: Heuristic<P::State>>(
        &self,
        problem: &P,
        heuristic: Option<H>,
        watcher: Option<Watcher<'_, P::State>>,
        meter: &mut Meter<'_>,
    ) -> Result<Solved<P>, Error> {
        if const { !can_exist::<H>() } {
            return Ok(None);
        }
        let best = heuristic.map(|guide| solvers::ida_star(problem, guide, watcher, meter));
        let Some((cost, states)) = best.transpose()?.flatten() else { return Ok(None) };
        if !self.path {
            return Ok(Some(Solution::of_cost(cost)));
        }
        let view = View::new(problem, false);
        follow(view, (cost, states.len()), |at| states[at].clone(), meter).map(Some)
    }
}

fn forward(
    space: &mut dyn Space,
    solver: Solver,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<Found>, Error> {
    match solver {
        Solver::Bfs => solvers::breadth_first(space, wanted, meter),
        Solver::MultiSource => Ok(Vec::from_iter(solvers::multi_source(space, 1, true, meter)?.1)),
        Solver::Bidirectional => {
            solvers::bidirectional(space, wanted.path, meter).map(Vec::from_iter)
        }
        _ => solvers::best_first(space, solver == Solver::AStar, wanted, meter),
    }
}

/// About what a solver's columns take on the dense store.
fn bits_per_rank(solver: Solver, abilities: &Abilities) -> u64 {
    match solver {
        Solver::Bfs => 3,
        Solver::Retrograde if abilities.reversible => 18,
        Solver::MultiSource | Solver::Bidirectional => 98,
        _ => 49,
    }
}
