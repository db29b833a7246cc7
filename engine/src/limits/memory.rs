use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Budget, Instant, Limit};
use crate::sys;

/// Smaller allocations are left to the regular look at the resident size.
const LARGE: usize = 1 << 20;
/// Up to this size an allocator may grow a block by copying it; beyond, it remaps the pages.
const COPIED: usize = 32 << 20;

/// Allocates whatever grows with the number of states, within the memory limit, and counts it.
/// All the threads of a search share one.
#[derive(Debug)]
pub(crate) struct Memory {
    pub budget: Arc<Budget>,
    held: AtomicU64,
    peak: AtomicU64,
}

impl Memory {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, held: AtomicU64::new(0), peak: AtomicU64::new(0) }
    }

    /// For writing out a solution that a search holds at its limit.
    pub fn unlimited() -> Self {
        Self::new(Arc::new(Budget::new(None, None, None)))
    }

    /// The bytes accounted for.
    pub fn held(&self) -> usize {
        self.held.load(Relaxed) as usize
    }

    /// The most bytes held at once.
    pub fn peak(&self) -> u64 {
        self.peak.load(Relaxed)
    }

    /// Accounts for an allocation, or refuses it.
    pub fn take(&self, bytes: usize) -> Result<(), Limit> {
        self.grow(bytes, bytes)
    }

    pub fn release(&self, bytes: usize) {
        self.held.update(Relaxed, Relaxed, |held| held.saturating_sub(bytes as u64));
    }

    /// Makes room for `more` items.
    #[inline(always)]
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if items.capacity() - items.len() < more { self.enlarge(items, more) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<(), Limit> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Lengthens `items` to at least `len`.
    #[inline]
    pub fn cover<T: Clone>(&self, items: &mut Vec<T>, len: usize, fill: T) -> Result<(), Limit> {
        if items.len() < len {
            self.reserve(items, len - items.len())?;
            // Filling gigabytes takes seconds, during which the limits must hold.
            while len - items.len() > LARGE {
                items.resize(items.len() + LARGE, fill.clone());
                self.budget.check(Instant::now())?;
            }
            items.resize(len, fill);
        }
        Ok(())
    }

    pub fn free<T>(&self, items: Vec<T>) {
        self.release(items.capacity() * size_of::<T>());
    }

    /// Large pages make memory resident in leaps, so they are used only while there is room for all
    /// that is allocated.
    pub fn prefer_large_pages(&self, start: *const u8, len: usize) {
        if len >= 2 << 20 && self.budget.room() > self.held.load(Relaxed) {
            sys::prefer_large_pages(start, len);
        }
    }

    #[cold]
    fn enlarge<T>(&self, items: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        let needed = items.len().saturating_add(more);
        let wanted = self.approve(items.capacity(), needed, size_of::<T>())?;
        items.try_reserve_exact(wanted - items.len()).map_err(|_| Limit::Memory)?;
        // The unused end of the last large page is resident too, which only a list that is long, or
        // has no room to spare, can ignore.
        if wanted == needed || wanted * size_of::<T>() >= 20 << 20 {
            self.prefer_large_pages(items.as_ptr().cast(), wanted * size_of::<T>());
        }
        Ok(())
    }

    /// The capacity to which a list may grow that needs room for `len` items of `size` bytes.
    fn approve(&self, capacity: usize, len: usize, size: usize) -> Result<usize, Limit> {
        let old = capacity * size;
        let step = if old < LARGE { capacity.max(8) } else { capacity / 4 };
        let wanted = (capacity + step).max(len);
        let added = (wanted - capacity).saturating_mul(size);
        self.grow(added, if old <= COPIED { added.max(old) } else { added }).map(|()| wanted)
    }

    fn grow(&self, kept: usize, transient: usize) -> Result<(), Limit> {
        if transient >= LARGE {
            self.budget.afford(transient as u64)?;
        }
        let held = self.held.fetch_add(kept as u64, Relaxed) + kept as u64;
        self.peak.fetch_max(held, Relaxed);
        Ok(())
    }
}
