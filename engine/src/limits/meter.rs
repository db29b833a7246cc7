use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Budget, Limit, Pacer, Progress, Watch, machine};
use crate::{Cost, Error, Search, Stats, sys};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// Smaller allocations are left to the regular look at the resident size.
const LARGE: usize = 1 << 20;
/// Up to this size an allocator may grow a block by copying it; beyond, it remaps the pages.
const COPIED: usize = 32 << 20;

/// One search's statistics, and its door to the limits. Whatever grows with the number of states
/// is allocated through it.
pub(crate) struct Meter<'a> {
    pub search: &'a Search,
    pub budget: Arc<Budget>,
    pub stats: Stats,
    /// No solution costs less.
    pub lower_bound: Cost,
    /// The depth or cost reached, for progress reports.
    pub depth: Cost,
    pub state_limit: u64,
    pub cost_limit: Cost,
    held: u64,
    pacer: Pacer,
    started: Instant,
    /// When progress was last reported, and when that was last considered.
    reported: Instant,
    considered: Instant,
}

impl<'a> Meter<'a> {
    pub fn new(search: &'a Search) -> Self {
        let pacer = Pacer::new();
        Self {
            search,
            budget: search.budget(),
            stats: Stats::default(),
            lower_bound: 0,
            depth: 0,
            state_limit: search.states.unwrap_or(u64::MAX),
            cost_limit: search.cost.unwrap_or(Cost::MAX),
            held: 0,
            started: pacer.last,
            reported: pacer.last,
            considered: pacer.last,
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
                (self.held, self.lower_bound, self.depth) = (0, 0, 0);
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
        self.pacer.look(&self.budget).map(|()| self.report())
    }

    /// A means to test the limits that borrows less than the whole meter.
    #[inline(always)]
    pub fn watch(&mut self) -> Watch<'_> {
        if self.pacer.last != self.considered {
            self.report();
        }
        Watch { pacer: &mut self.pacer, budget: &self.budget }
    }

    #[cold]
    fn report(&mut self) {
        self.considered = self.pacer.last;
        if let Some(report) = &self.search.progress
            && self.pacer.last - self.reported >= PROGRESS_INTERVAL
        {
            self.reported = self.pacer.last;
            let resident_bytes = machine::resident();
            report(&Progress { depth: self.depth, resident_bytes, stats: self.stats() });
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
    pub fn batch(&self, most: usize) -> Result<usize, Limit> {
        let Stats { expanded, generated, stored, .. } = self.stats;
        let room = self.state_limit.checked_sub(stored).ok_or(Limit::States)?;
        let states = (expanded / 16).min(most as u64);
        if states <= 1 {
            return Ok(1);
        }
        let moves = room.min(1 << 18);
        Ok(states.min(moves / (generated / expanded + 1)).max(1) as usize)
    }

    /// Accounts for an allocation, or refuses it.
    pub fn take(&mut self, bytes: usize) -> Result<(), Limit> {
        self.grow(bytes, bytes)
    }

    /// The bytes accounted for.
    pub fn held(&self) -> usize {
        self.held as usize
    }

    pub fn release(&mut self, bytes: usize) {
        self.held = self.held.saturating_sub(bytes as u64);
    }

    /// Makes room for `more` items.
    #[inline(always)]
    pub fn reserve<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if items.capacity() - items.len() < more { self.enlarge(items, more) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<(), Limit> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Lengthens `items` to at least `len`.
    #[inline]
    pub fn cover<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        len: usize,
        fill: T,
    ) -> Result<(), Limit> {
        if items.len() < len {
            self.reserve(items, len - items.len())?;
            // Filling gigabytes takes seconds, during which the limits must hold.
            while len - items.len() > LARGE {
                items.resize(items.len() + LARGE, fill.clone());
                self.look()?;
            }
            items.resize(len, fill);
        }
        Ok(())
    }

    pub fn free<T>(&mut self, items: Vec<T>) {
        self.release(items.capacity() * size_of::<T>());
    }

    /// Large pages make memory resident in leaps, so they are used only while there is room for all
    /// that is allocated.
    pub fn prefer_large_pages(&self, start: *const u8, len: usize) {
        if len >= 2 << 20 && self.budget.room() > self.held {
            sys::prefer_large_pages(start, len);
        }
    }

    pub fn stats(&self) -> Stats {
        Stats { time: self.started.elapsed(), ..self.stats.clone() }
    }

    /// Completes an error with what only the meter knows.
    pub fn explain(&self, mut error: Error) -> Error {
        if let Error::Stopped(stopped) = &mut error {
            (stopped.lower_bound, stopped.stats) = (self.lower_bound, self.stats());
        }
        error
    }

    #[cold]
    fn enlarge<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        let (capacity, size) = (items.capacity(), size_of::<T>());
        let old = capacity * size;
        let step = if old < LARGE { capacity.max(8) } else { capacity / 4 };
        let wanted = (capacity + step).max(items.len().saturating_add(more));
        let added = (wanted - capacity).saturating_mul(size);
        self.grow(added, if old <= COPIED { added.max(old) } else { added })?;
        items.try_reserve_exact(wanted - items.len()).map_err(|_| Limit::Memory)?;
        // The unused end of the last large page is resident too, which only a long list can ignore.
        if old >= 16 << 20 {
            self.prefer_large_pages(items.as_ptr().cast(), items.capacity() * size);
        }
        Ok(())
    }

    fn grow(&mut self, kept: usize, transient: usize) -> Result<(), Limit> {
        if transient >= LARGE {
            self.budget.afford(transient as u64)?;
        }
        self.held += kept as u64;
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.held);
        Ok(())
    }
}
