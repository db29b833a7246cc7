use std::sync::Arc;

use super::{Budget, Instant, Limit, Memory, Pace, Pacer, Progress, Running, Slice, Watch};
use crate::{Cost, Error, Score, Stats};

/// The most moves that a batch should have.
const MOST_MOVES: u64 = 1 << 22;

/// What one search has done and proved so far, held against its limits. While it lives and is not
/// paused, its search is the one [`Running`] on this thread.
pub(crate) struct Meter<'a> {
    pub memory: Memory,
    pub stats: Stats,
    /// No solution costs less.
    pub lower_bound: Cost,
    /// No solution scores more.
    pub upper_bound: Option<Score>,
    /// Those of the best solution so far.
    pub best_cost: Option<Cost>,
    pub best_score: Option<Score>,
    /// The depth or cost reached, for progress reports.
    pub depth: Cost,
    pub state_limit: u64,
    pub cost_limit: Cost,
    /// The most states that a depth-first solver may remember.
    pub cache_limit: Option<usize>,
    pacer: Pacer,
    started: Instant,
    /// `None` for work that never pauses.
    pace: Option<&'a Pace>,
    /// The expansions that the pace has been told of.
    counted: u64,
    running: Option<Running>,
}

impl<'a> Meter<'a> {
    /// One with no limits but the budget's.
    pub fn new(budget: Arc<Budget>, pace: Option<&'a Pace>) -> Self {
        let pacer = Pacer::new();
        Self {
            running: Some(Running::enter(&budget)),
            memory: Memory::new(budget),
            stats: Stats::default(),
            lower_bound: 0,
            upper_bound: None,
            best_cost: None,
            best_score: None,
            depth: 0,
            state_limit: u64::MAX,
            cost_limit: Cost::MAX,
            cache_limit: None,
            started: pacer.last,
            pace,
            counted: 0,
            pacer,
        }
    }

    /// For writing out a solution that a search holds at its limit.
    pub fn unlimited() -> Self {
        Self::new(Memory::unlimited().budget, None)
    }

    /// Does `work`, unless it needs more than so many states or passes this cost. It is then forgotten, but for the time
    /// that it took.
    pub async fn attempt<T>(
        &mut self,
        states: u64,
        cost: Cost,
        work: impl AsyncFnOnce(&mut Self) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        let (limits, solver) = ((self.state_limit, self.cost_limit), self.stats.solver);
        (self.state_limit, self.cost_limit) = (states.min(limits.0), cost.min(limits.1));
        let result = work(self).await;
        (self.state_limit, self.cost_limit) = limits;
        let is_at = |limit| result.as_ref().is_err_and(|error| error.is_at(limit));
        if states < limits.0 && is_at(Limit::States) || cost < limits.1 && is_at(Limit::Cost) {
            self.restart();
            self.stats.solver = solver;
            return None;
        }
        Some(result)
    }

    /// Forgets all that has been counted and proved, for another solver or store to begin.
    pub fn restart(&mut self) {
        self.count();
        self.memory = Memory::new(Arc::clone(&self.memory.budget));
        (self.stats, self.counted, self.lower_bound, self.depth) = Default::default();
        (self.best_cost, self.best_score) = (None, None);
        self.upper_bound = self.upper_bound.and(Some(Score::Unbounded));
    }

    /// Ends the step here if it is spent. Every solver awaits this before each batch.
    #[inline]
    pub async fn pause(&mut self) -> Result<(), Limit> {
        if self.is_due() { self.suspend().await } else { Ok(()) }
    }

    /// As [`pause`](Self::pause), after a pass over so many recorded states and moves.
    pub async fn sweep(&mut self, states: u64, moves: u64) -> Result<(), Limit> {
        self.pace.inspect(|pace| pace.count(states));
        if moves > 256 { self.look() } else { self.tick() }?;
        self.pause().await
    }

    /// Whether the step is spent, by the clock as it was last read.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.count();
        self.pace.is_some_and(|pace| pace.is_spent(self.pacer.last))
    }

    /// Ends the step.
    pub async fn suspend(&mut self) -> Result<(), Limit> {
        let Some(pace) = self.pace else { return Ok(()) };
        self.publish();
        self.running = None;
        let result = pace.suspend().await;
        self.running = Some(Running::enter(&self.memory.budget));
        result.and_then(|()| self.look())
    }

    /// What is left of the step.
    pub fn slice(&mut self) -> Slice {
        self.count();
        self.pace.map_or(Slice::ENDLESS, |pace| pace.slice.get())
    }

    /// Takes the statistics of work that was done elsewhere.
    pub fn replace_stats(&mut self, stats: Stats) {
        self.count();
        (self.counted, self.stats) = (stats.expanded, stats);
    }

    /// Brings the run's progress up to date, and returns the statistics.
    pub fn publish(&mut self) -> Stats {
        self.count();
        let Self { lower_bound, upper_bound, best_cost, best_score, depth, .. } = *self;
        let stats = self.stats();
        if let Some(pace) = self.pace {
            let (stats, rest) = (stats.clone(), Progress::default());
            pace.progress.replace(Progress {
                lower_bound,
                upper_bound,
                best_cost,
                best_score,
                depth,
                stats,
                ..rest
            });
        }
        stats
    }

    #[inline]
    fn count(&mut self) {
        let counted = std::mem::replace(&mut self.counted, self.stats.expanded);
        self.pace.inspect(|pace| pace.count(self.counted.saturating_sub(counted)));
    }

    /// Counts one unit of work, and now and then tests the limits.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<(), Limit> {
        if self.pacer.is_due() { self.look() } else { Ok(()) }
    }

    /// Tests the limits now.
    #[cold]
    pub fn look(&mut self) -> Result<(), Limit> {
        self.pacer.look(&self.memory.budget)
    }

    /// A means to test the limits and to allocate that borrows less than the whole meter.
    #[inline(always)]
    pub fn watch(&mut self) -> Watch<'_> {
        Watch { pacer: &mut self.pacer, memory: &self.memory }
    }

    /// Notes that no solution costs less than `cost`.
    #[inline]
    pub fn prove(&mut self, cost: Cost) -> Result<(), Limit> {
        (self.lower_bound, self.depth) = (cost, cost);
        if cost > self.cost_limit { Err(Limit::Cost) } else { Ok(()) }
    }

    /// How many states to expand next, at most `most`. Batches grow with the work done, so that a
    /// search never does much more than it would state by state; they never depend on the clock or
    /// on threads, so neither do the results.
    #[inline]
    pub fn batch(&mut self, most: usize) -> Result<usize, Limit> {
        match (most as u64).min(self.stats.expanded / 16) {
            ..=1 => self.allowance(1),
            states => self.allowance(states.min(MOST_MOVES / self.branching()) as usize),
        }
    }

    /// As [`batch`](Self::batch), for states that must all be expanded anyway.
    #[inline]
    pub fn allowance(&mut self, most: usize) -> Result<usize, Limit> {
        let room = self.state_limit.checked_sub(self.stats.stored).ok_or(Limit::States)?;
        Ok(match (most as u64).min(self.stats.expanded) {
            ..=1 => 1,
            states => states.min(room / self.branching()).max(1) as usize,
        })
    }

    /// A little more than the mean number of moves from a state so far.
    #[inline]
    pub fn branching(&self) -> u64 {
        self.stats.generated / self.stats.expanded.max(1) + 1
    }

    pub fn stats(&self) -> Stats {
        let peak_bytes = self.memory.peak().max(self.stats.peak_bytes);
        Stats { time: self.started.elapsed(), peak_bytes, ..self.stats.clone() }
    }

    /// Completes an error with what only the meter knows.
    pub fn explain(&self, mut error: Error) -> Error {
        if let Error::Stopped(stopped) = &mut error {
            (stopped.lower_bound, stopped.stats) = (self.lower_bound, self.stats());
            stopped.upper_bound = self.upper_bound;
        }
        error
    }
}
