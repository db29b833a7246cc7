//! Search by pattern databases, which grow as the search shows that they would pay.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use statewave::{Error, Limit, Pace, Run, Solver};
use statewave_task::Task;

use crate::analysis::Analysis;
use crate::equipped::Equipped;
use crate::model::Setting;
use crate::patterns::{Guide, SAVED, SMALLEST};
use crate::pruning::{Pruned, PrunedState, Pruning};
use crate::race::{Answer, Attempt, Effort, Method, Next, Pending, Rival, is_of_one_search};
use crate::restate::Renamings;
use crate::work::{Derived, Halt, Work};

/// The most instances that are counted on to share tables.
const MOST_SHARING: u64 = 128;
/// The least work that is worth starting a search for.
const LEAST_SEARCH: u64 = 1 << 15;
/// A* and IDA* are compared on this many expansions, or on one for so many units of the tables'
/// work if that is more: states that repeat show the more, the deeper a search goes.
const LEAST_PROBE: u64 = 1 << 13;
const WORK_A_PROBED_STATE: u64 = 1 << 9;
/// IDA* is taken unless it expands this many times the states that A* does.
const MOST_REPEATS: u64 = 4;
/// The most work for finding symmetries of the goal.
const FOR_RENAMINGS: u64 = 1 << 21;

/// `solver` is A* or IDA*, or `Auto` to choose between them.
pub(crate) fn rival<'a>(
    setting: Setting<'a>,
    analysis: &Arc<Analysis>,
    solver: Solver,
) -> Rival<'a> {
    let (analysis, is_auto) = (Arc::clone(analysis), solver == Solver::Auto);
    let (solver, guide, pruning, next) = (Rc::new(Cell::new(solver)), None, None, None);
    let method =
        Growing { setting, analysis, is_auto, solver, guide, pruning, renamings: None, next };
    // What it has proved with small tables says little of what larger ones would.
    Rival::of("pattern databases", method).at_most_behind(8)
}

struct Growing<'a> {
    setting: Setting<'a>,
    analysis: Arc<Analysis>,
    is_auto: bool,
    /// `Auto` until A* has beaten IDA*, which is then final.
    solver: Rc<Cell<Solver>>,
    guide: Option<Rc<Guide>>,
    /// Once it has been tried for: the pruning, or why there is none.
    pruning: Option<Result<Rc<Pruning>, String>>,
    /// Once they have been looked for.
    renamings: Option<Vec<Vec<usize>>>,
    /// The entries of the next tables, and this instance's part of their work.
    next: Option<(u64, u64)>,
}

impl<'a> Method<'a> for Growing<'a> {
    fn prepare<'t>(
        &'t mut self,
        work: &'t mut Work<'_>,
        pace: &'t Pace,
    ) -> Pending<'t, Derived<Next<'a>>>
    where
        'a: 't,
    {
        Box::pin(async move {
            let guide = self.tables(work, pace).await?;
            // The smallest tables are soon outgrown, or else they hold the whole problem.
            let solver = match self.solver.get() {
                Solver::Auto if guide.entries == SMALLEST => Solver::AStar,
                solver => solver,
            };
            let probe = LEAST_PROBE.max(work.charged() / WORK_A_PROBED_STATE);
            if matches!(solver, Solver::Auto | Solver::IdaStar) && self.pruning.is_none() {
                self.pruning = Some(match Pruning::new(&self.analysis, work) {
                    Ok(pruning) => Ok(Rc::new(pruning)),
                    Err(halt) => Err(halt.reason()?),
                });
            }
            Ok(Next::Search(self.attempt(guide, solver, probe)))
        })
    }

    fn price(&mut self, limit: Option<Limit>) -> Option<u64> {
        match limit {
            None => self.next.map(|(_, work)| work),
            // With states that repeat, a search that forgets them may still succeed.
            Some(Limit::Memory) if self.is_auto && self.solver.get() != Solver::DepthFirst => {
                self.solver.set(Solver::DepthFirst);
                self.next.take();
                Some(0)
            }
            Some(_) => None,
        }
    }
}

impl<'a> Growing<'a> {
    /// How many instances pay for tables of some size. Those of a file cost nothing.
    fn sharers(&self, entries: u64) -> u64 {
        match self.setting.search.saves_tables() {
            true => u64::MAX,
            false if entries <= SAVED => self.setting.model.sharers().clamp(1, MOST_SHARING),
            false => 1,
        }
    }

    /// The first tables, or else the next if there is room for them.
    async fn tables(&mut self, work: &mut Work<'_>, pace: &Pace) -> Derived<Rc<Guide>> {
        let (search, next) = (self.setting.search, self.next.take());
        work.share(self.sharers(next.map_or(SMALLEST, |(entries, _)| entries)));
        let mut guide = match (&self.guide, next) {
            (None, _) => Guide::first(&self.analysis, work, pace).await?,
            (Some(guide), None) => return Ok(Rc::clone(guide)),
            (Some(guide), Some((entries, _))) => match guide.grown(entries, work, pace).await {
                Ok(larger) => larger,
                Err(Halt::Error(Error::Stopped(stop))) if is_of_one_search(stop.limit) => {
                    search.note(format_args!("not derived: larger tables, for the {stop}"));
                    return Ok(Rc::clone(guide));
                }
                Err(Halt::Error(error)) => return Err(error.into()),
                Err(_) => return Ok(Rc::clone(guide)),
            },
        };
        if guide.entries > SMALLEST {
            match self.renamings(work) {
                // The tables serve without them, and the next ones may have them.
                Err(Halt::Exhausted) => {}
                renamings => guide.reflect(renamings?),
            }
        }
        let next = guide.next().filter(|_| !search.saves_tables());
        self.next = next.map(|(entries, work)| (entries, work / self.sharers(entries)));
        Ok(Rc::clone(self.guide.insert(Rc::new(guide))))
    }

    /// Symmetries of the goal, as the image of each fact. There are none if they are hard to find.
    fn renamings(&mut self, work: &mut Work<'_>) -> Derived<&[Vec<usize>]> {
        if self.renamings.is_none() {
            let find = |work: &mut Work<'_>| {
                Renamings::of_goal(Task::clone(&*self.setting.model.task(work)?), work)
            };
            let found = work.optional(FOR_RENAMINGS, find).or_else(|halt| match halt {
                Halt::Obstacle(_) => Ok(None),
                halt => Err(halt),
            })?;
            self.renamings = Some(found.unwrap_or_default().of_facts(&self.analysis));
        }
        Ok(self.renamings.get_or_insert_default())
    }

    fn attempt(&self, guide: Rc<Guide>, solver: Solver, probe: u64) -> Attempt<'a> {
        let (model, mut notes) = (self.setting.model, vec![guide.describe(self.setting.model)]);
        if let Err(Halt::Obstacle(reason)) = self.analysis.ensure_exact() {
            notes.push(format!("estimates are weaker than they might be: {reason}"));
        }
        let (own, authors) = (model.effort(), if model.has_estimate { 8 } else { 0 });
        let effort =
            Effort { generated: own.generated + guide.estimator.effort() + authors, ..own };
        let (states, chosen) = (guide.states(), Rc::clone(&self.solver));
        let is_small = guide.entries == SMALLEST;
        let searches = Searches { setting: self.setting, guide, pruning: self.pruning.clone() };
        let run = Run::new(async move |pace| match solver {
            Solver::Auto => searches.better_of_two(probe, &chosen, pace).await,
            solver => searches.finish(solver, searches.start(solver), pace).await,
        });
        // The tables grow once the search has spent half of what that takes, or all of it if the
        // search is A* for good, which has more to lose by starting again.
        let part = if self.solver.get() == Solver::AStar && !is_small { 1 } else { 2 };
        let patience = self.next.map_or(u64::MAX, |(_, work)| LEAST_SEARCH.max(work / part));
        Attempt { patience, states, notes, ..Attempt::new(run, effort) }
    }
}

/// The searches on one size of tables.
struct Searches<'a> {
    setting: Setting<'a>,
    guide: Rc<Guide>,
    pruning: Option<Result<Rc<Pruning>, String>>,
}

impl Searches<'_> {
    fn start(&self, solver: Solver) -> Run<'_, Answer> {
        let (Setting { model, search, watcher }, estimator) = (self.setting, &self.guide.estimator);
        let search = search.clone().solver(solver);
        Run::new(async move |pace| {
            let (Solver::IdaStar, Some(Ok(pruning))) = (solver, &self.pruning) else {
                let problem = Equipped::informed(model, estimator);
                return pace.adopt(search.start_watching(&problem, watcher)).await;
            };
            let pruned = Pruned { model, pruning, estimator };
            let watch = watcher.map(|watch| |node: &PrunedState| watch(&pruned.state(node)));
            let run = search.start_watching(&pruned, watch.as_ref().map(|watch| watch as _));
            pace.adopt(run).await?.replay(&Equipped::bare(model), |solution| {
                solution.states().iter().map(|node| pruned.state(node)).collect()
            })
        })
    }

    async fn finish(
        &self,
        solver: Solver,
        run: Run<'_, Answer>,
        pace: &Pace,
    ) -> Result<Answer, Error> {
        let search = self.setting.search;
        match self.pruning.as_ref().filter(|_| solver == Solver::IdaStar) {
            Some(Ok(pruning)) => {
                let pairs = pruning.pairs;
                search.note(format_args!("derived: {pairs} needless pairs of moves, for ida-star"));
            }
            Some(Err(reason)) => {
                search.note(format_args!("not derived: move pruning, because {reason}"))
            }
            None => {}
        }
        pace.prove(self.guide.first_estimate().unwrap_or(0));
        pace.adopt(run).await
    }

    /// Goes on with IDA* if it proves a bound with few more expansions than A* took for it.
    async fn better_of_two(
        &self,
        probe: u64,
        chosen: &Cell<Solver>,
        pace: &Pace,
    ) -> Result<Answer, Error> {
        // Both have the start's estimate for nothing, so only a greater bound compares them.
        let mut bound = self.guide.first_estimate().unwrap_or(0);
        let (mut a_star, mut once) = (self.start(Solver::AStar), 0);
        while a_star.progress().work < probe {
            let step = 16 + a_star.progress().work / 8;
            if pace.step(&mut a_star, step).await {
                return a_star.finish();
            }
            let progress = a_star.progress();
            if progress.lower_bound > bound {
                (bound, once) = (progress.lower_bound, progress.work);
                pace.prove(bound);
            }
        }
        // So few expansions would tell nothing.
        if once < probe / 64 {
            return self.finish(Solver::AStar, a_star, pace).await;
        }
        let (mut ida_star, mut is_tree) = (self.start(Solver::IdaStar), false);
        while !is_tree && ida_star.progress().work < once * MOST_REPEATS {
            is_tree = pace.step(&mut ida_star, once / 4).await
                || ida_star.progress().lower_bound >= bound;
        }
        let (solver, winner, loser) = match is_tree {
            true => (Solver::IdaStar, ida_star, a_star),
            false => (Solver::AStar, a_star, ida_star),
        };
        chosen.set(if is_tree { Solver::Auto } else { solver });
        let lost = loser.progress().stats;
        drop(loser);
        let mut answer = self.finish(solver, winner, pace).await?;
        answer.stats.expanded += lost.expanded;
        answer.stats.generated += lost.generated;
        Ok(answer)
    }
}
