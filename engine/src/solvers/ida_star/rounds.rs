//! The rounds of IDA*, and the threads that share them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Goal, Walk, Walked, Walker, Weight};
use crate::limits::{Instant, Meter, Pacer, Watch};
use crate::pool::Pool;
use crate::space::Watcher;
use crate::{Cost, Error, Limit};

/// Rounds smaller than this are cheap however slowly they grow.
const SMALL_ROUND: u64 = 64;
/// The round after one of this size is cut into subtrees,
const LARGE_ROUND: u64 = 1 << 15;
/// about so many, unless their paths would hold more states than this.
const SUBTREES: usize = 1 << 10;
const MOST_COPIES: usize = 1 << 16;
/// Where cycles are rare, only one subtree in so many looks for them.
const SAMPLE: usize = 16;

/// Makes a walker for each thread.
pub(crate) type Fork<'a> = &'a (dyn Fn() -> Option<Box<dyn Walker + 'a>> + Sync);

/// The rounds of one search.
pub(crate) struct Rounds<'a> {
    fork: Fork<'a>,
    /// Walkers that are not in the middle of a walk.
    spare: Mutex<Vec<Box<dyn Walker + 'a>>>,
    watcher: Option<Watcher<'a>>,
    pool: &'a Pool,
    /// The best solution so far, which outlasts a limit.
    pub best: Option<Goal>,
    /// The depth at which the last round was cut.
    cut: usize,
    has_free_moves: bool,
    /// Whether looking for cycles saved next to nothing in the last round.
    has_few_cycles: bool,
}

/// One of the walks of a round.
struct RoundWalk<'w, 'a> {
    walk: Walk<'w>,
    walked: Walked,
    /// Its walker, while it is broken off.
    walker: Option<Box<dyn Walker + 'a>>,
    end: Option<Result<(), Error>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Rounds<'a> {
    pub fn new(
        fork: Fork<'a>,
        watcher: Option<Watcher<'a>>,
        has_free_moves: bool,
        pool: &'a Pool,
    ) -> Self {
        let spare = Mutex::default();
        Self {
            fork,
            spare,
            watcher,
            pool,
            best: None,
            cut: 1,
            has_free_moves,
            has_few_cycles: false,
        }
    }

    /// Finds a solution within the weight, and leaves it in `best`. It starts again without the
    /// weight if that takes it past the cost limit, or past what a cost can hold.
    pub async fn solve(&mut self, weight: Weight, meter: &mut Meter<'_>) -> Result<(), Error> {
        let mut result = self.deepen(weight, meter).await;
        let is_too_dear = |best: &mut Goal| best.cost > meter.cost_limit;
        let has_missed = self.best.take_if(is_too_dear).is_some() && result.is_ok();
        if weight != Weight::ONE && (has_missed || matches!(result, Err(Error::Overflow))) {
            (meter.lower_bound, meter.best_cost) = (0, None);
            result = self.deepen(Weight::ONE, meter).await;
        }
        result
    }

    async fn deepen(&mut self, weight: Weight, meter: &mut Meter<'_>) -> Result<(), Error> {
        // Both are totals of a cost and a weighted estimate.
        let (mut proved, limit): (Cost, _) = (0, weight.inflate(meter.cost_limit));
        let (mut leap, mut last_size): (Cost, u64) = (0, 0);
        // Watching and counting expansions one by one take a single thread.
        let may_cut = self.watcher.is_none() && meter.state_limit == u64::MAX;
        loop {
            // The state limit counts expansions here, since next to nothing is stored.
            let allowed = meter.state_limit.saturating_sub(meter.stats.expanded);
            let walk = Walk {
                root: None,
                bound: proved.saturating_add(leap).min(limit).min(Cost::MAX - 1),
                proved,
                weight,
                cut: usize::MAX,
                avoids_cycles: true,
                most_expanded: if leap == 0 {
                    allowed
                } else {
                    allowed.min(last_size.saturating_mul(8))
                },
                goes_on: &|| true,
            };
            let mut walked = Walked::default();
            let result = match may_cut && leap == 0 && last_size >= LARGE_ROUND {
                true => self.in_parts(walk, &mut walked, meter).await,
                false => self.walk_all(&[walk], &mut |_, part| walked = part, meter).await,
            };
            meter.stats.stored = meter.stats.stored.max(walked.held as u64);
            self.best = walked.goal;
            result?;
            if walked.waiting > 0 {
                if walk.most_expanded == allowed {
                    return Err(Limit::States.into());
                }
                (leap, self.best) = (leap / 4, None);
                continue;
            }
            let next = match (&self.best, walked.beyond) {
                (Some(best), _) => {
                    meter.lower_bound = meter.lower_bound.max(weight.deflate(best.cost));
                    return Ok(());
                }
                (None, None) => return Ok(()),
                (None, Some(Cost::MAX)) => return Err(Error::Overflow),
                (None, Some(next)) => next,
            };
            meter.prove(weight.deflate(next))?;
            let size = walked.expanded;
            let is_slow = size > SMALL_ROUND && size < last_size.saturating_mul(2);
            leap = if is_slow { (next - proved).saturating_mul(2) } else { 0 };
            (proved, last_size) = (next, size);
        }
    }

    /// Walks the top of the tree, deep enough to leave many subtrees, and then those.
    async fn in_parts(
        &mut self,
        walk: Walk<'_>,
        walked: &mut Walked,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        loop {
            let top = [Walk { cut: self.cut, ..walk }];
            self.walk_all(&top, &mut |_, part| *walked = part, meter).await?;
            let count = walked.subtrees.len();
            if walked.goal.is_some() {
                return Ok(());
            } else if !(1..SUBTREES.min(MOST_COPIES / self.cut)).contains(&count) {
                break;
            }
            self.cut += if count < 16 { 1 + self.cut / 4 } else { 1 };
        }
        let subtrees = std::mem::take(&mut walked.subtrees);
        let sample = if self.has_few_cycles { SAMPLE } else { 1 };
        let below = |(at, root)| Walk { root: Some(root), avoids_cycles: at % sample == 0, ..walk };
        let walks = Vec::from_iter(subtrees.iter().enumerate().map(below));
        let (mut sampled, mut goes_on) = (0, false);
        let take = &mut |walk: &Walk<'_>, part: Walked| {
            if walk.avoids_cycles {
                (sampled, goes_on) = (sampled + part.expanded, goes_on || part.beyond.is_some());
            }
            walked.absorb(part);
        };
        self.walk_all(&walks, take, meter).await?;
        // Without free moves the bound ends every walk. And once the space is exhausted, no sample
        // goes on, so the next round looks for every cycle and proves it.
        self.has_few_cycles = !self.has_free_moves && goes_on && walked.cycles < sampled / 256;
        Ok(())
    }

    /// Gives `take` the result of each walk in order, up to the first that fails or finds a goal.
    async fn walk_all(
        &self,
        walks: &[Walk<'_>],
        take: &mut dyn FnMut(&Walk<'_>, Walked),
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let part = |&walk| RoundWalk { walk, walked: Walked::default(), walker: None, end: None };
        let mut parts = Vec::from_iter(walks.iter().map(part).map(Mutex::new));
        for at in 0..parts.len() {
            let mut counted = 0;
            let end = loop {
                if let Err(limit) = meter.pause().await {
                    break Err(limit.into());
                }
                let part = parts[at].get_mut().unwrap_or_else(PoisonError::into_inner);
                let uncounted = part.walked.expanded - counted;
                if let Some(end) = part.end.take_if(|_| uncounted == 0) {
                    break end;
                }
                let due = uncounted.min(meter.slice().expansions.max(1));
                (counted, meter.stats.expanded) = (counted + due, meter.stats.expanded + due);
                if uncounted == 0 {
                    self.advance(&parts[at..], meter);
                }
            };
            let walked = std::mem::take(&mut lock(&parts[at]).walked);
            meter.stats.expanded += walked.expanded - counted;
            meter.stats.generated += walked.generated;
            let is_last = end.is_err() || walked.goal.is_some();
            take(&walks[at], walked);
            if is_last {
                return end;
            }
        }
        Ok(())
    }

    /// Has each thread walk the earliest parts that are not over, for what is left of the step.
    fn advance(&self, parts: &[Mutex<RoundWalk<'_, 'a>>], meter: &mut Meter<'_>) {
        let (slice, Self { fork, spare, .. }) = (meter.slice(), self);
        let (next, last, memory) =
            (AtomicUsize::new(0), AtomicUsize::new(usize::MAX), &meter.memory);
        let work = |watcher: Option<Watcher<'_>>| {
            let (mut left, pacer) = (slice.expansions.max(1), &mut Pacer::new());
            while left > 0
                && let at = next.fetch_add(1, Relaxed)
                && let Some(part) = parts.get(at).filter(|_| at < last.load(Relaxed))
            {
                let RoundWalk { walk, walked, walker, end } = &mut *lock(part);
                if end.is_none()
                    && let Some(mut own) = walker.take().or_else(|| lock(spare).pop()).or_else(fork)
                {
                    // However late it is, the first grant is given, so that every step advances.
                    let (before, asked) = (walked.expanded, AtomicUsize::new(0));
                    let is_late = || slice.deadline.is_some_and(|end| Instant::now() >= end);
                    let goes_on = &|| {
                        asked.fetch_add(1, Relaxed) == 0 || at < last.load(Relaxed) && !is_late()
                    };
                    let most_expanded = walk.most_expanded.min(before.saturating_add(left));
                    let piece = Walk { most_expanded, goes_on, ..*walk };
                    let result = own.walk(piece, walked, watcher, &mut Watch { pacer, memory });
                    left -= walked.expanded - before;
                    if result.is_ok() && walked.waiting > 0 && walked.expanded < walk.most_expanded
                    {
                        *walker = Some(own);
                        return;
                    }
                    lock(spare).push(own);
                    *end = Some(result);
                }
                if walked.goal.is_some() || matches!(end, Some(Err(_))) {
                    last.fetch_min(at, Relaxed);
                }
            }
        };
        match parts.len() {
            1 => work(self.watcher),
            _ => self.pool.broadcast(&memory.budget, &|_| work(None)),
        }
        // The walkers test the limits. This only sets the meter's clock.
        _ = meter.look();
    }
}
