use std::sync::Arc;

use super::{Budget, Instant, Limit, Listener, Memory, Pacer, Reporter, Watch};
use crate::{Cost, Error, Stats};

/// The most moves that a batch should have.
const MOST_MOVES: u64 = 1 << 22;

/// Is told the work done and the bound proved between batches, and tells whether to go on.
pub(crate) type Pause<'a> = &'a (dyn Fn(&Stats, Cost) -> bool + Sync);

/// What one search has done and proved so far, held against its limits.
pub(crate) struct Meter<'a> {
    pub memory: Memory,
    pub stats: Stats,
    /// No solution costs less.
    pub lower_bound: Cost,
    /// The depth or cost reached, for progress reports.
    pub depth: Cost,
    pub state_limit: u64,
    pub cost_limit: Cost,
    /// The most states that a depth-first solver may remember.
    pub cache_limit: Option<usize>,
    pub pause: Option<Pause<'a>>,
    pacer: Pacer,
    started: Instant,
    reporter: Reporter<'a>,
}

impl<'a> Meter<'a> {
    /// One with no limits but the budget's.
    pub fn new(budget: Arc<Budget>, listener: Option<Listener<'a>>) -> Self {
        let pacer = Pacer::new();
        Self {
            memory: Memory::new(budget),
            stats: Stats::default(),
            lower_bound: 0,
            depth: 0,
            state_limit: u64::MAX,
            cost_limit: Cost::MAX,
            cache_limit: None,
            pause: None,
            started: pacer.last,
            reporter: Reporter::new(listener),
            pacer,
        }
    }

    /// Does `work`, unless it needs more than so many states. It is then forgotten, but for the time
    /// that it took.
    pub fn attempt<T>(
        &mut self,
        states: u64,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        let (limit, solver) = (self.state_limit, self.stats.solver);
        self.state_limit = states.min(limit);
        let result = work(self);
        self.state_limit = limit;
        match result {
            Err(Error::Stopped(stop)) if stop.limit == Limit::States && states < limit => {
                self.stats = Stats { solver, ..Stats::default() };
                self.memory = Memory::new(Arc::<Budget>::clone(&self.memory.budget));
                (self.lower_bound, self.depth) = (0, 0);
                None
            }
            result => Some(result),
        }
    }

    /// Counts one unit of work, and now and then tests the limits.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<(), Limit> {
        if self.pacer.is_due() { self.look() } else { Ok(()) }
    }

    /// Tests the limits now.
    #[cold]
    pub fn look(&mut self) -> Result<(), Limit> {
        self.pacer.look(&self.memory.budget).map(|()| self.report(self.pacer.last, 0))
    }

    /// A means to test the limits and to allocate that borrows less than the whole meter.
    #[inline(always)]
    pub fn watch(&mut self) -> Watch<'_> {
        self.report(self.pacer.last, 0);
        Watch { pacer: &mut self.pacer, memory: &self.memory }
    }

    /// Reports progress if that is due, with so many expansions that are not counted yet.
    #[inline(always)]
    pub fn report(&self, now: Instant, uncounted: u64) {
        if self.reporter.is_wanted() {
            let stats = || Stats { expanded: self.stats.expanded + uncounted, ..self.stats() };
            self.reporter.offer(now.saturating_duration_since(self.started), self.depth, &stats);
        }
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
        if self.pause.is_some_and(|pause| !pause(&self.stats, self.lower_bound)) {
            return Err(Limit::Cancelled);
        }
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
        }
        error
    }
}
