//! Search by pattern databases, which grow as the search shows that they would pay.

use std::sync::Arc;

use statewave::{Cost, Error, Limit, Solver, Stats};

use crate::analysis::Analysis;
use crate::counting::Counter;
use crate::equipped::Equipped;
use crate::estimate::Estimator;
use crate::patterns::{Plan, SMALLEST};
use crate::pruning::{Pruned, Pruning};
use crate::trials::{Answer, Trials, Watcher, stop_of};
use crate::work::{Derived, Halt, Work};

/// Tables grow by this factor, up to so many entries.
const GROWTH: u64 = 16;
const LARGEST: u64 = 1 << 28;
/// The entries of the tables that are saved, and of the largest that instances share the price of.
pub(crate) const SAVED: u64 = 1 << 24;
/// The least work that is worth starting a search for.
const LEAST_SEARCH: u64 = 1 << 15;
/// The states of the search by which A* and IDA* are compared.
const PROBE: u64 = 1 << 13;
/// IDA* is taken unless it expands this many times the states that A* does.
const MOST_REPEATS: u64 = 4;

/// Tables of one size, and the choices that they came from.
pub(crate) struct Guide {
    analysis: Arc<Analysis>,
    plan: Plan,
    pub estimator: Estimator,
    entries: u64,
    /// The entries that the tables really have together, and the work that they took.
    size: u64,
    work: u64,
}

impl Guide {
    /// Tables of so many entries at most. The smallest are chosen in haste, since they only have to
    /// show whether larger ones may pay.
    pub fn new(analysis: &Arc<Analysis>, entries: u64, work: &mut Work<'_>) -> Derived<Self> {
        let plan = Plan::new(analysis, entries > SMALLEST, work)?;
        let (estimator, size, spent) = tables(analysis, &plan, entries, work)?;
        let analysis = Arc::clone(analysis);
        let mut this = Self { analysis, plan, estimator, entries, size, work: spent };
        let known = this.first_estimate().unwrap_or(Cost::MAX);
        this.estimator.counter = Counter::best(&this.analysis, known, work)?.map(Arc::new);
        Ok(this)
    }

    /// The tables to begin with, which are the saved ones if there is a file.
    pub fn first(analysis: &Arc<Analysis>, work: &mut Work<'_>) -> Derived<Self> {
        Self::new(analysis, if work.search.saves_tables() { SAVED } else { SMALLEST }, work)
    }

    /// The least estimate of a start.
    fn first_estimate(&self) -> Option<Cost> {
        let starts = self.analysis.starts.iter().map(|start| self.analysis.cells.state(start));
        starts.filter_map(|start| self.estimator.estimate(|word| start.word(word))).min()
    }

    /// The entries of the next larger tables and the work that they should take, if there are any.
    fn next(&self) -> Option<(u64, u64)> {
        let size_of = |entries| {
            self.plan.groups(entries).iter().map(|group| self.plan.entries(group)).sum::<u64>()
        };
        let (entries, size) = std::iter::successors(Some(self.entries), |own| Some(own * GROWTH))
            .take_while(|&entries| entries <= LARGEST)
            .map(|entries| (entries, size_of(entries)))
            .find(|&(_, size)| size > self.size)?;
        let choosing = if self.entries == SMALLEST { GROWTH * self.work } else { 0 };
        Some((entries, (choosing + self.work.saturating_mul(size) / self.size).max(LEAST_SEARCH)))
    }

    /// Replaces the tables with larger ones.
    fn grow(&mut self, entries: u64, work: &mut Work<'_>) -> Derived<()> {
        if self.entries == SMALLEST {
            return Self::new(&self.analysis, entries, work).map(|larger| *self = larger);
        }
        let counter = self.estimator.counter.clone();
        (self.estimator, self.size, self.work) = tables(&self.analysis, &self.plan, entries, work)?;
        (self.estimator.counter, self.entries) = (counter, entries);
        Ok(())
    }

    pub fn describe(&self) -> String {
        let databases = &self.estimator.databases;
        let sizes = databases.all.iter().map(|own| own.pattern.tokens.len().to_string());
        let joined = match databases.all.len() {
            1 => "",
            _ if databases.is_additive => ", added",
            _ => ", of which the greatest counts",
        };
        let counted = self.estimator.counter.as_ref().map(|counter| {
            format!("; a count in `{}`", self.analysis.cells.names[counter.variable])
        });
        let start = match self.first_estimate() {
            Some(estimate) => format!("estimated at {estimate}"),
            None => "a dead end".to_owned(),
        };
        format!(
            "derived: pattern databases of {} pieces ({} entries){joined}{}; the start is {start}",
            sizes.collect::<Vec<_>>().join(", "),
            self.size,
            counted.unwrap_or_default(),
        )
    }
}

/// The estimator of tables of so many entries at most, their real size, and the work that they took.
fn tables(
    analysis: &Analysis,
    plan: &Plan,
    entries: u64,
    work: &mut Work<'_>,
) -> Derived<(Estimator, u64, u64)> {
    let (groups, before, search) = (plan.groups(entries), work.spent, work.search);
    let size = groups.iter().map(|group| plan.entries(group)).sum::<u64>();
    // The search that the tables serve needs room too.
    search.check_room(size * 4)?;
    let databases = plan.build(&groups, search, work)?;
    Ok((Estimator::new(analysis, &plan.family, databases), size, work.spent - before))
}

/// A* or IDA*, in ever longer trials on ever larger tables.
pub(crate) struct Informed {
    pub guide: Guide,
    /// `None` until the two have been compared.
    solver: Option<Solver>,
    pruning: Option<Derived<Pruning>>,
    /// The next tables, with the share of their work that falls to this instance.
    next: Option<(u64, u64)>,
    /// The work of the searches on the present tables, and that of the last.
    searched: u64,
    last: u64,
    /// The work for each state that a search counts against its limit.
    rate: u64,
    /// No solution costs less.
    pub bound: Cost,
    /// A guess at the number of states.
    pub states: f64,
}

/// What came of a step.
pub(crate) enum Progress {
    /// It needs more credit.
    Waiting,
    /// It did so much work.
    Worked(u64),
    /// A limit of the user's stops this search, though maybe not another.
    Stopped(Answer),
    Done(Answer),
}

impl Informed {
    pub fn new(guide: Guide, solver: Option<Solver>, trials: &Trials<'_>) -> Self {
        let states = guide.plan.family.guess_states(&guide.analysis);
        let bound = guide.first_estimate().unwrap_or(0);
        let (pruning, next, searched, last) = Default::default();
        let mut this =
            Self { guide, solver, pruning, next, searched, last, rate: 32, bound, states };
        this.plan_growth(trials);
        this
    }

    fn plan_growth(&mut self, trials: &Trials<'_>) {
        let next = self.guide.next().filter(|_| !trials.search.saves_tables());
        let share = |entries, work| if entries <= SAVED { trials.share(work) } else { work };
        self.next = next.map(|(entries, work)| (entries, share(entries, work)));
        (self.searched, self.last) = (0, 0);
    }

    /// Gives up on the present tables, once they have been tried, if there can be larger ones.
    pub fn fall_behind(&mut self) {
        if let Some((_, work)) = self.next.filter(|_| self.searched > 0) {
            self.searched = self.searched.max(work);
        }
    }

    /// Grows the tables if the search has spent half of what that takes, and else searches.
    pub fn step(
        &mut self,
        trials: &mut Trials<'_>,
        credit: u64,
        watcher: Watcher<'_>,
    ) -> Result<Progress, Error> {
        let wanted = match self.next {
            Some((_, work)) if 2 * self.searched >= work && work > credit => {
                return Ok(Progress::Waiting);
            }
            Some((entries, work)) if 2 * self.searched >= work => {
                return self.grow(entries, trials).map(|()| Progress::Worked(work));
            }
            Some((_, work)) => (work / 2 - self.searched).max(2 * self.last),
            None => self.last.saturating_mul(8).max(self.guide.work),
        };
        let budget = wanted.max(LEAST_SEARCH).min(credit);
        if budget < LEAST_SEARCH.max(2 * self.last) {
            return Ok(Progress::Waiting);
        }
        self.search(trials, budget, watcher)
    }

    fn grow(&mut self, entries: u64, trials: &Trials<'_>) -> Result<(), Error> {
        let work = &mut Work::new(trials.search, u64::MAX);
        match trials.search.stage("deriving", || self.guide.grow(entries, work)) {
            Ok(()) => self.plan_growth(trials),
            Err(Halt::Error(Error::Stopped(stop))) if Trials::is_of_one_search(stop.limit) => {
                trials.search.note(format_args!("not derived: larger tables, for the {stop}"));
                self.next = None;
            }
            Err(Halt::Error(error)) => return Err(error),
            Err(_) => self.next = None,
        }
        self.bound = self.bound.max(self.guide.first_estimate().unwrap_or(0));
        Ok(())
    }

    fn search(
        &mut self,
        trials: &mut Trials<'_>,
        budget: u64,
        watcher: Watcher<'_>,
    ) -> Result<Progress, Error> {
        let solver = self.solver.unwrap_or(Solver::AStar);
        let is_probe = self.solver.is_none() && self.searched == 0;
        let states = (budget / self.rate).clamp(1, if is_probe { PROBE } else { u64::MAX });
        let (answer, mut work) = self.run(trials, solver, states, None, watcher)?;
        let Some((limit, proved)) = stop_of(&answer) else { return Ok(Progress::Done(answer)) };
        let Stats { stored, expanded, .. } = answer.stats;
        work = work.max(stored);
        let counted = if solver == Solver::AStar { stored } else { expanded };
        (self.bound, self.rate) = (self.bound.max(proved), (work / counted.max(1)).max(1));
        (self.searched, self.last) = (self.searched.saturating_add(budget.min(2 * work)), work);
        match limit {
            Limit::States if counted >= states && solver != Solver::DepthFirst => {}
            // With states that repeat, a search that forgets them gets one try of twice the work.
            Limit::Memory if solver == Solver::AStar && trials.is_auto => {
                (self.solver, self.next, self.last) = (Some(Solver::DepthFirst), None, work / 4);
            }
            _ if Trials::is_of_one_search(limit) => return Ok(Progress::Stopped(answer)),
            _ => return Ok(Progress::Done(answer)),
        }
        if is_probe && counted >= PROBE {
            work += self.compare(trials, proved)?;
        }
        Ok(Progress::Worked(work))
    }

    /// Chooses between A* and IDA* by the states that each expands to prove one bound.
    fn compare(&mut self, trials: &mut Trials<'_>, bound: Cost) -> Result<u64, Error> {
        let Some(most) = bound.checked_sub(1) else { return Ok(0) };
        let (once, work) = self.run(trials, Solver::AStar, 2 * PROBE, Some(most), None)?;
        if once.stats.expanded < PROBE / 64 {
            return Ok(work);
        }
        let allowed = once.stats.expanded * MOST_REPEATS;
        let (again, more) = self.run(trials, Solver::IdaStar, allowed, Some(most), None)?;
        let is_tree = matches!(stop_of(&again), Some((Limit::Cost, _)));
        self.solver = Some(if is_tree { Solver::IdaStar } else { Solver::AStar });
        self.rate = if is_tree { (more / again.stats.expanded.max(1)).max(1) } else { self.rate };
        Ok(work + more)
    }

    /// One search, and the work that it took.
    fn run(
        &mut self,
        trials: &mut Trials<'_>,
        solver: Solver,
        states: u64,
        most_cost: Option<Cost>,
        watcher: Watcher<'_>,
    ) -> Result<(Answer, u64), Error> {
        let (model, estimator) = (trials.model, &self.guide.estimator);
        let search = trials.search.clone().solver(solver).state_limit(states);
        let search = most_cost.into_iter().fold(search, statewave::Search::cost_limit);
        let mut work = Work::new(trials.search, u64::MAX);
        let mut prune = || Pruning::new(&self.guide.analysis, &mut work);
        let pruning = (solver == Solver::IdaStar).then(|| {
            &*self.pruning.get_or_insert_with(|| trials.search.stage("deriving", &mut prune))
        });
        let (answer, effort) = match pruning {
            Some(Err(Halt::Error(error))) => return Err(error.clone()),
            Some(Ok(pruning)) => {
                let pruned = Pruned { model, pruning, estimator };
                (trials.run_as(&search, &pruned, watcher, &|node| pruned.state(node))?, 1)
            }
            _ => (
                trials.run(&search, &Equipped::informed(model, estimator), watcher)?,
                trials.effort + 12,
            ),
        };
        let Stats { generated, .. } = answer.stats;
        let authors = if model.has_estimate { 8 } else { 0 };
        Ok((answer, work.spent + generated * (effort + estimator.effort() + authors)))
    }

    /// Tells what was derived.
    pub fn report(&self, trials: &Trials<'_>) {
        let search = trials.search;
        search.note(self.guide.describe());
        if let Err(Halt::Obstacle(reason)) = self.guide.analysis.ensure_exact() {
            search.note(format_args!("estimates are weaker than they might be: {reason}"));
        }
        match self.pruning.as_ref().filter(|_| self.solver == Some(Solver::IdaStar)) {
            Some(Ok(Pruning { pairs, .. })) => {
                search.note(format_args!("derived: {pairs} needless pairs of moves, for ida-star"));
            }
            Some(Err(Halt::Obstacle(reason))) => {
                search.note(format_args!("not derived: move pruning, because {reason}"));
            }
            _ => {}
        }
    }
}
