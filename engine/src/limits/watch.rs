use std::time::Duration;

use super::{Budget, Instant, Limit, Memory};

/// Reads the clock often enough for slow moves, and seldom enough to cost nothing with quick ones.
#[derive(Debug)]
pub(crate) struct Pacer {
    left: u32,
    stride: u32,
    pub(super) last: Instant,
}

impl Pacer {
    const LONGEST_STRIDE: u32 = 1024;
    const INTERVAL: Duration = Duration::from_micros(100);

    pub fn new() -> Self {
        Self { left: 1, stride: 1, last: Instant::now() }
    }

    #[inline(always)]
    pub(super) fn is_due(&mut self) -> bool {
        self.left = self.left.saturating_sub(1);
        self.left == 0
    }

    #[cold]
    pub(super) fn look(&mut self, budget: &Budget) -> Result<(), Limit> {
        let now = Instant::now();
        let (taken, interval) =
            ((now - self.last).as_nanos() as u64, Self::INTERVAL.as_nanos() as u64);
        // The pace may change, so the stride grows by steps.
        let fitting = u64::from(self.stride) * interval / taken.max(1);
        self.stride = fitting.clamp(1, (self.stride * 8).min(Self::LONGEST_STRIDE).into()) as u32;
        (self.left, self.last) = (self.stride, now);
        budget.check(now)
    }
}

/// One thread's door to the limits, for loops over states.
pub(crate) struct Watch<'a> {
    pub pacer: &'a mut Pacer,
    pub memory: &'a Memory,
}

impl Watch<'_> {
    /// Counts one unit of work.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<(), Limit> {
        if self.pacer.is_due() { self.pacer.look(&self.memory.budget) } else { Ok(()) }
    }

    /// Counts as many of some units as may be done before the next look, so that the loop over them
    /// need not count.
    #[inline(always)]
    pub fn grant(&mut self, units: usize) -> Result<usize, Limit> {
        if self.pacer.left == 0 {
            self.pacer.look(&self.memory.budget)?;
        }
        let granted = units.min(self.pacer.left as usize);
        self.pacer.left -= granted as u32;
        Ok(granted)
    }

    /// Takes from `items` as many as it [grants](Self::grant).
    #[inline(always)]
    pub fn split<'i, T>(&mut self, items: &mut &'i [T]) -> Result<&'i [T], Limit> {
        let now;
        (now, *items) = items.split_at(self.grant(items.len())?);
        Ok(now)
    }
}
