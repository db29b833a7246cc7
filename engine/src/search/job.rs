//! Solving a problem whose types are hidden: from a solver's name to the draft of a solution.

use super::auto;
use crate::limits::{Memory, Meter, Pending};
use crate::solvers::{self, Found, Question, Rounds, Standing, Verdict, Walker, Wanted, Weight};
use crate::space::{Abilities, Draft, Space, Subject};
use crate::store::Selection;
use crate::table::Tabled;
use crate::{Cost, Error, Limit, Measure, Score, Search, Solution, Solver, Store};

/// A solution, or `None` if it is proved that there is none.
pub(super) type Solved = Result<Option<Draft>, Error>;

/// What solving compiles for each problem, beside its expander.
pub(super) trait Solvable: Tabled {
    /// The estimate of the first start that has one, or `None` if the heuristic knows that none can reach a goal.
    fn first_estimate(&self) -> Option<Cost>;

    /// Fails if a solution refutes the estimate of one of its states. Otherwise it describes them, if
    /// that `is_wanted`.
    fn check_estimates(
        &self,
        draft: &Draft,
        is_wanted: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<String>, Error>;

    /// The [search with no store](super::small).
    fn small<'a>(&'a self, solver: Solver, meter: &'a mut Meter<'_>) -> Pending<'a, Option<Draft>>;

    /// A thread's share of IDA*, if there is a heuristic.
    fn walker(&self) -> Option<Box<dyn Walker + '_>>;
}

/// One problem to solve, and how.
pub(super) struct Job<'a> {
    pub search: &'a Search,
    pub subject: Subject<'a>,
    pub problem: &'a dyn Solvable,
}

impl Job<'_> {
    pub fn solve<'a>(&'a self, meter: &'a mut Meter<'_>) -> Pending<'a, Option<Draft>> {
        Box::pin(async move {
            let (search, abilities) = (self.search, &self.subject.abilities);
            check_question(abilities)?;
            #[cfg(feature = "files")]
            if search.disk.is_some() {
                search.check_packed("a search on disk", abilities, true)?;
                return Box::pin(self.packed(None, meter)).await;
            }
            meter.stats.solver = match search.solver {
                Solver::Auto => auto::solver(abilities),
                solver => solver.check(abilities, auto::uninformed(abilities)).map(|()| solver)?,
            };
            self.weight()?;
            if (abilities.scored || abilities.has_chance()) && search.cost.is_some() {
                let kind = if abilities.scored { "scores" } else { "chance" };
                let reason =
                    format!("a cost limit means nothing to a problem with {kind}; leave it out");
                return Err(Error::Unsupported(reason));
            }
            meter.upper_bound = abilities.scored.then_some(Score::Unbounded);
            let found = self.try_in_turn(meter).await?;
            if self.is_in_doubt(found.as_ref(), meter) {
                self.check_claims(found.as_ref(), meter).await?;
            }
            Ok(found)
        })
    }

    pub async fn small(&self, solver: Solver, meter: &mut Meter<'_>) -> Solved {
        (meter.stats.solver, meter.stats.store) = (solver, Some(Store::Hashed));
        if self.is_hopeless() { Ok(None) } else { self.problem.small(solver, meter).await }
    }

    /// Runs a solver. Alpha-beta search gives up on a game with cycles after `patience` expansions.
    pub fn run<'a>(
        &'a self,
        solver: Solver,
        patience: u64,
        meter: &'a mut Meter<'_>,
    ) -> Pending<'a, Option<Draft>> {
        meter.stats.solver = solver;
        // Boxed, so that a search that ends before it gets here has no large future to set up.
        Box::pin(async move {
            let Self { search, subject, problem } = self;
            let is_plain =
                solver == Solver::AStar && !subject.abilities.scored && !self.is_weighted();
            let improves = solver.takes_scores() && !is_plain;
            if solver == Solver::IdaStar {
                return self.deepen(meter).await;
            }
            let is_hopeless = !improves && self.is_hopeless();
            if solver == Solver::Retrograde && !is_hopeless {
                let table = search.fetch(*problem, subject.watcher, meter).await?;
                return table.solve(*problem, subject.abilities.game, search.path, meter);
            }
            let work = async |space: &mut Space<'_>, meter: &mut Meter<'_>| match solver {
                _ if is_hopeless => Ok(None),
                Solver::AlphaBeta => self.play(space, patience, meter).await,
                Solver::ValueIteration => {
                    let expectation = solvers::expectation(space, meter).await?;
                    let summary = Solution { expectation, ..Solution::of_cost(0) };
                    Ok(expectation.map(|_| Draft::new(summary, Selection::default())))
                }
                Solver::Bidirectional => self.meet(space, meter).await,
                _ if improves => self.improve(space, meter).await,
                _ => {
                    let wanted = Wanted { goals: 1, path: search.path };
                    let found = forward(space, wanted, meter).await?.pop();
                    Ok(found.map(|(cost, path)| Draft::new(Solution::of_cost(cost), path)))
                }
            };
            search.on_store(subject, meter, work).await
        })
    }

    pub fn is_hopeless(&self) -> bool {
        self.subject.abilities.heuristic && self.problem.first_estimate().is_none()
    }

    /// The weight in force, which only a solver that is chosen by name heeds.
    fn weight(&self) -> Result<Weight, Error> {
        let weight = Weight::new(self.search.weight)?;
        Ok(if self.search.solver.takes_weight() { weight } else { Weight::ONE })
    }

    pub fn is_weighted(&self) -> bool {
        self.weight().is_ok_and(|weight| weight != Weight::ONE)
    }

    async fn deepen(&self, meter: &mut Meter<'_>) -> Solved {
        let (problem, Subject { abilities, watcher, .. }) = (self.problem, &self.subject);
        let fork = || problem.walker();
        let mut rounds = Rounds::new(&fork, *watcher, abilities.least_cost == 0, &self.search.pool);
        let result = rounds.solve(self.weight()?, meter).await;
        let draft = rounds.best.map(|goal| Draft {
            is_proved: goal.cost <= meter.lower_bound,
            ..Draft::real(Solution::of_cost(goal.cost), goal.states)
        });
        self.deliver(draft, result, meter)
    }

    async fn meet(&self, space: &mut Space<'_>, meter: &mut Meter<'_>) -> Solved {
        let mut best = None;
        let result = solvers::bidirectional(space, self.search.path, &mut best, meter).await;
        let Some(Found { cost, path }) = best else { return result.map(|()| None) };
        let draft = Draft::new(Solution::of_cost(cost), space.select(&path, &Memory::unlimited())?);
        self.deliver(Some(Draft { is_proved: cost <= meter.lower_bound, ..draft }), result, meter)
    }

    async fn play(&self, space: &mut Space<'_>, patience: u64, meter: &mut Meter<'_>) -> Solved {
        let Search { plies, path: line, cost, .. } = *self.search;
        let images = self.search.uses_images();
        let question = Question { plies: plies || cost.is_some(), line, images, patience };
        let (summary, path) = match solvers::alpha_beta(space, question, meter).await? {
            Verdict::NoStart => return Ok(None),
            Verdict::GaveUp => return Err(Limit::States.into()),
            Verdict::Score(score, line) => (Solution::of_score(Score::Finite(score)), line),
            Verdict::Outcome(outcome, line) => (Solution::of_outcome(outcome), line),
        };
        meter.prove(summary.cost)?;
        Ok(Some(Draft::new(summary, space.select(&path, &meter.memory)?)))
    }

    /// Runs a solver whose first solution need not be its best.
    async fn improve(&self, space: &mut Space<'_>, meter: &mut Meter<'_>) -> Solved {
        let mut standing = Standing::new(space, self.weight()?, self.search.path, meter.cost_limit);
        standing.settles_for_less = self.search.solver != Solver::Auto;
        let result = match meter.stats.solver {
            Solver::Dynamic => solvers::dynamic(space, &mut standing, meter).await,
            Solver::DepthFirst => solvers::depth_first(space, &mut standing, meter).await,
            Solver::Beam => solvers::beam(space, &mut standing, meter).await,
            _ => solvers::anytime(space, &mut standing, meter).await,
        };
        standing.tell(meter);
        let summary = match (meter.best_cost, meter.best_score) {
            (Some(cost), _) => Solution::of_cost(cost),
            (_, Some(score)) => Solution::of_score(score),
            _ => {
                return result.and(match standing.proved {
                    Some(_) => Err(Limit::Cost.into()),
                    None if standing.overflowed => Err(Error::Overflow),
                    None => Ok(None),
                });
            }
        };
        let draft = Draft::new(summary, space.select(&standing.path, &Memory::unlimited())?);
        let is_proved = standing.proved >= standing.best;
        self.deliver(Some(Draft { is_proved, ..draft }), result, meter)
    }

    /// What comes of a search that may hold a solution at a limit. One that is not proved is kept
    /// only for a solver that was chosen by name, and not if the limit was that of an attempt.
    fn deliver(
        &self,
        draft: Option<Draft>,
        result: Result<(), Error>,
        meter: &Meter<'_>,
    ) -> Solved {
        let Err(error) = result else { return Ok(draft) };
        let is_attempt = meter.state_limit < self.search.states.unwrap_or(u64::MAX);
        let settles =
            self.search.solver != Solver::Auto && !(is_attempt && error.is_at(Limit::States));
        match (draft, &error) {
            (Some(draft), Error::Stopped(stopped)) if draft.is_proved || settles => {
                Ok(Some(Draft { limit: Some(stopped.limit), ..draft }))
            }
            _ => Err(error),
        }
    }
}

/// Refuses abilities that mean nothing together.
fn check_question(abilities: &Abilities) -> Result<(), Error> {
    let reason = match (abilities.measure, abilities.has_chance()) {
        (_, true) if abilities.game => "a game between two opponents cannot have chance",
        (Measure::Probability, false) => "`Measure::Probability` needs `Problem::as_chance`",
        (Measure::GreatestStep, has_chance) if has_chance || abilities.game || abilities.scored => {
            "`Measure::GreatestStep` does not go with games, scores or chance"
        }
        _ => return Ok(()),
    };
    Err(Error::Unsupported(reason.to_owned()))
}

/// The nearest goals, by the meter's solver: the cost of each, and the path to it or the goal alone.
pub(super) async fn forward(
    space: &mut Space<'_>,
    wanted: Wanted,
    meter: &mut Meter<'_>,
) -> Result<Vec<(Cost, Selection)>, Error> {
    let is_uniform = space.abilities().uniform_cost().is_some();
    let found = match meter.stats.solver {
        // With equal costs, the field as far as the nearest goal is the layers from all starts.
        Solver::Bfs | Solver::MultiSource if is_uniform => {
            return solvers::breadth_first(space, wanted, meter).await;
        }
        Solver::MultiSource => {
            Vec::from_iter(solvers::multi_source(space, 1, true, meter).await?.1)
        }
        solver => solvers::best_first(space, solver == Solver::AStar, wanted, meter).await?,
    };
    let select = |Found { cost, path }| Ok((cost, space.select(&path, &meter.memory)?));
    found.into_iter().map(select).collect()
}
