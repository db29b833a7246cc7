use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::{TableData, Tabled};
use crate::limits::Meter;
use crate::{Error, Limit};

/// A table and the type of its states, once it is built.
type Held = Option<(Arc<TableData>, TypeId)>;

/// The place of one identity's table, which is locked while that is built.
#[derive(Default)]
struct Slot {
    table: Mutex<Held>,
    /// The thread that locked it last.
    holder: Mutex<Option<ThreadId>>,
}

/// Tables by [identity](crate::Problem::identity), shared between searches and threads so that each is
/// built once. Clones share one collection. With the `files` feature it can be saved and opened.
#[derive(Clone, Default)]
pub struct Tables {
    slots: Arc<Mutex<BTreeMap<String, Arc<Slot>>>>,
    serves_preparation: Arc<AtomicBool>,
    #[cfg(feature = "files")]
    pub(super) file: Option<Arc<super::file::Contents>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tables {
    /// An empty collection.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether an [auxiliary](crate::Search::auxiliary) search has asked for a table, as one does
    /// for a pattern database. A problem that needs those is usually too large for a table of its own.
    pub fn serves_preparation(&self) -> bool {
        self.serves_preparation.load(Ordering::Relaxed)
    }

    pub(crate) fn is_opened(&self) -> bool {
        #[cfg(feature = "files")]
        return self.file.as_ref().is_some_and(|file| file.is_opened);
        #[cfg(not(feature = "files"))]
        false
    }

    pub(crate) fn is_saved(&self) -> bool {
        #[cfg(feature = "files")]
        return self.file.is_some();
        #[cfg(not(feature = "files"))]
        false
    }

    /// Notes that an auxiliary search asks for a table.
    pub(crate) fn serve_preparation(&self) {
        self.serves_preparation.store(true, Ordering::Relaxed);
    }

    fn slot(&self, identity: &str) -> Arc<Slot> {
        Arc::clone(lock(&self.slots).entry(identity.to_owned()).or_default())
    }

    pub(crate) async fn fetch(
        &self,
        identity: &str,
        problem: &dyn Tabled,
        meter: &mut Meter<'_>,
        build: impl AsyncFnOnce(&mut Meter<'_>) -> Result<TableData, Error>,
    ) -> Result<Arc<TableData>, Error> {
        let slot = self.slot(identity);
        let mut slot = slot.claim(meter).await?;
        if let Some(Some((table, state_type))) = slot.as_deref()
            && *state_type == problem.state_type()
            && table.covers(problem, meter)?
        {
            return Ok(Arc::clone(table));
        }
        let table = Arc::new(match () {
            #[cfg(feature = "files")]
            () if let Some(file) = self.file.as_ref().filter(|file| file.is_opened) => {
                file.table(identity, problem, meter)?
            }
            () => build(meter).await?,
        });
        if table.horizon.is_some() {
            return Ok(table);
        }
        #[cfg(feature = "files")]
        if let Some(file) = self.file.as_ref().filter(|file| !file.is_opened) {
            file.add(identity, &table, problem, meter)?;
        }
        if let Some(slot) = &mut slot {
            **slot = Some((Arc::clone(&table), problem.state_type()));
        }
        Ok(table)
    }
}

impl Slot {
    /// Locks it, unless a paused search of this very thread has, which waiting would never let
    /// finish. The limits hold while another thread builds its table.
    async fn claim(&self, meter: &mut Meter<'_>) -> Result<Option<MutexGuard<'_, Held>>, Limit> {
        let own = Some(thread::current().id());
        let guard = loop {
            match self.table.try_lock() {
                Ok(guard) => break guard,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if *lock(&self.holder) == own => return Ok(None),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_micros(200)),
            }
            meter.look()?;
            meter.pause().await?;
        };
        *lock(&self.holder) = own;
        Ok(Some(guard))
    }
}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tables").field(&lock(&self.slots).keys()).finish()
    }
}
