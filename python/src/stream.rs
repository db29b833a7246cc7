//! A call on a thread of its own, which never touches the interpreter.
//!
//! The thread has the stack that the driver needs, whatever Python's threads have, and contains any
//! panic. The caller only waits, without the GIL, and so can look for Ctrl-C at a steady rate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use serde::Serialize;
use statewave::{Cancel, Error, Ledger, Limit};
use statewave_driver::{Host, STACK};

use crate::failure::Failure;
use crate::spec::Spec;
use crate::walk::Walk;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(IntoPyObject)]
pub enum Payload {
    Json(String),
    Spec(Spec),
    Walk(Walk),
}

/// A payload with its kind, or `None` for the end. The channel's closing cannot mark that, since a
/// walk keeps the host of its last call.
type Message = Option<(&'static str, Payload)>;

/// The working end of a stream, and the driver's host.
pub struct Caller {
    messages: SyncSender<Message>,
    cancel: Cancel,
}

impl Caller {
    /// Hands over a record. It fails as an interruption once nobody listens.
    pub fn record(&self, record: &impl Serialize) -> Result<(), Error> {
        self.json("record", record)
    }

    pub fn handle(&self, handle: Payload) -> Result<(), Error> {
        self.send(Some(("handle", handle)))
    }

    fn json(&self, kind: &'static str, value: &impl Serialize) -> Result<(), Error> {
        let json = serde_json::to_string(value).map_err(|error| Error::Model(error.to_string()))?;
        // Python's thread will free it, and that is on no ledger.
        Ledger::record(-(json.capacity() as isize));
        self.send(Some((kind, Payload::Json(json))))
    }

    fn send(&self, message: Message) -> Result<(), Error> {
        self.messages.send(message).map_err(|_| Limit::Cancelled.into())
    }
}

impl Host for Caller {
    fn interruption(&self) -> Cancel {
        self.cancel.clone()
    }

    fn note(&self, note: &str) {
        _ = self.json("note", &note);
    }
}

/// An iterator over what a call hands over. The call works at most two messages ahead.
#[pyclass(frozen, module = "statewave_search._native")]
pub struct Stream {
    messages: Mutex<Option<Receiver<Message>>>,
    cancel: Cancel,
}

impl Stream {
    pub fn of(
        work: impl FnOnce(&Arc<Caller>) -> Result<(), Failure> + Send + 'static,
    ) -> PyResult<Self> {
        let ((sender, receiver), cancel) = (sync_channel(1), Cancel::new());
        let caller = Arc::new(Caller { messages: sender, cancel: cancel.clone() });
        thread::Builder::new().name("statewave".into()).stack_size(STACK).spawn(move || {
            let ended = catch_unwind(AssertUnwindSafe(|| Ledger::keep(|| work(&caller))));
            if let Err(failure) = ended.unwrap_or_else(|panic| Err(Failure::of_panic(&*panic))) {
                _ = caller.json("failure", &failure);
            }
            _ = caller.send(None);
        })?;
        Ok(Self { messages: Mutex::new(Some(receiver)), cancel })
    }

    fn wait(&self) -> Result<Message, RecvTimeoutError> {
        let messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
        messages.as_ref().map_or(Ok(None), |messages| messages.recv_timeout(SIGNAL_INTERVAL))
    }
}

#[pymethods]
impl Stream {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Message> {
        loop {
            match py.detach(|| self.wait()) {
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                message => return Ok(message.ok().flatten()),
            }
        }
    }

    /// Stops the call, without waiting for it to free its memory.
    fn close(&self) {
        self.cancel.cancel();
        self.messages.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close();
    }
}
