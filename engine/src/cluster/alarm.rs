use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::{Cancel, Error, Limit};

/// Why a [`Cluster`](crate::Cluster) gave up.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// This process failed, reached a limit or was cancelled.
    #[error(transparent)]
    Local(#[from] Error),
    /// Another process reached a limit or was cancelled.
    #[error("process {process}: {}", Error::from(*.limit))]
    #[non_exhaustive]
    Stopped {
        /// Its number.
        process: usize,
        /// The limit.
        limit: Limit,
    },
    /// Another process failed, never started, was lost, or was given other work than this one.
    #[error("{0}")]
    Peer(String),
}

/// How this process's part ends, as all its threads see it.
#[derive(Debug)]
pub(super) struct Alarm {
    pub process: usize,
    cancel: Cancel,
    cause: OnceLock<ClusterError>,
    is_finished: AtomicBool,
}

impl Alarm {
    pub fn new(process: usize, cancel: Cancel) -> Self {
        Self { process, cancel, cause: OnceLock::new(), is_finished: AtomicBool::new(false) }
    }

    /// Gives up, and returns the first cause: later ones are only its consequences.
    pub fn raise(&self, cause: impl Into<ClusterError>) -> ClusterError {
        let first = self.cause.get_or_init(|| cause.into());
        self.cancel.cancel();
        first.clone()
    }

    pub fn raise_panic(&self) {
        self.raise(Error::Model("a bug in the program stopped it".to_owned()));
    }

    pub fn raise_loss(&self, peer: usize, how: &str) {
        self.raise(ClusterError::Peer(format!("lost process {peer}: {how}")));
    }

    pub fn cause(&self) -> Option<&ClusterError> {
        if self.cancel.is_cancelled() {
            self.cause.get_or_init(|| Error::from(Limit::Cancelled).into());
        }
        self.cause.get()
    }

    /// Fails once the alarm is raised.
    #[inline]
    pub fn check(&self) -> Result<(), Limit> {
        if self.cancel.is_cancelled() { Err(Limit::Cancelled) } else { Ok(()) }
    }

    /// Notes that this process has done all its work.
    pub fn finish(&self) {
        self.is_finished.store(true, SeqCst);
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished.load(SeqCst)
    }
}
