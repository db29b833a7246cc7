use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Instant, Ledger, machine, resident};
use crate::{Limit, sys};

/// Stops searches from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Raises the flag, for good.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Shares a flag that something else raises, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// The limits that any thread can test: time, memory and cancellation.
#[derive(Debug)]
pub(crate) struct Budget {
    started: Instant,
    time: Option<Duration>,
    memory: Option<u64>,
    cancel: Option<Cancel>,
    /// Microseconds after the start at which memory is next observed.
    next_look: AtomicU64,
    /// A limit that the problem ran into, after which its answers cannot be trusted.
    spent: OnceLock<Limit>,
}

impl Budget {
    pub fn new(time: Option<Duration>, memory: Option<u64>, cancel: Option<Cancel>) -> Self {
        // A search that ends within a millisecond, and has no limit of its own, never looks.
        let next_look = AtomicU64::new(if memory.is_some() { 0 } else { 1000 });
        Self { started: Instant::now(), time, memory, cancel, next_look, spent: OnceLock::new() }
    }

    /// Makes every later check fail, even if memory has been freed since.
    pub fn spend(&self, limit: Limit) {
        _ = self.spent.set(limit);
    }

    pub fn check(&self, now: Instant) -> Result<(), Limit> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Err(Limit::Cancelled);
        }
        if let Some(&limit) = self.spent.get() {
            return Err(limit);
        }
        let elapsed = now.saturating_duration_since(self.started);
        if self.time.is_some_and(|time| elapsed >= time) {
            return Err(Limit::Time);
        }
        let micros = elapsed.as_micros() as u64;
        if micros >= self.next_look.load(Relaxed) {
            self.afford(0)?;
            self.next_look.store(micros + 1000, Relaxed);
        }
        Ok(())
    }

    /// Whether no more than a twentieth of the time is left.
    pub fn is_nearly_over(&self) -> bool {
        self.time.is_some_and(|time| self.started.elapsed() >= time - time / 20)
    }

    /// The bytes that the process may still take.
    pub fn room(&self) -> u64 {
        let (ceiling, resident) = (machine::ceiling(), resident());
        let own =
            self.memory.map(|most| most.saturating_sub(Ledger::balance().unwrap_or(resident)));
        own.unwrap_or(u64::MAX).min(ceiling.saturating_sub(resident))
    }

    /// Checks that the process may take so many bytes more.
    pub fn afford(&self, bytes: u64) -> Result<(), Limit> {
        if bytes >= self.room() {
            sys::release_freed_memory();
            // The margin keeps a search at the very limit from trimming every millisecond.
            if bytes.saturating_add(1 << 20) >= self.room() {
                return Err(Limit::Memory);
            }
        }
        Ok(())
    }
}
