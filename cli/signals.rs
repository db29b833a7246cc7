//! Ctrl-C and SIGTERM. The handlers only raise flags, so they need no thread.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use statewave::Cancel;

use crate::exit::Exit;

struct Flags {
    interrupted: Cancel,
    /// Whether Ctrl-C ends the process at once.
    is_urgent: Arc<AtomicBool>,
    /// Whether SIGTERM does.
    may_terminate: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
}

/// Until this is first used, as while reading the keyboard, both signals end the process at once.
static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let [interrupted, is_urgent, may_terminate, terminated] =
        [false, false, true, false].map(|value| Arc::new(AtomicBool::new(value)));
    // Where a handler is refused, the signal keeps its usual effect.
    _ = flag::register_conditional_default(SIGTERM, may_terminate.clone());
    _ = flag::register(SIGTERM, terminated.clone());
    _ = flag::register(SIGINT, interrupted.clone());
    _ = flag::register_conditional_shutdown(SIGINT, Exit::INTERRUPTED.code(), is_urgent.clone());
    _ = flag::register(SIGINT, is_urgent.clone());
    Flags { interrupted: interrupted.into(), is_urgent, may_terminate, terminated }
});

/// The flag that Ctrl-C raises. A second Ctrl-C ends the process at once.
pub(crate) fn interruption() -> &'static Cancel {
    &FLAGS.interrupted
}

/// Does work that may wait for ever and tests no flag, so that the first Ctrl-C must end it.
pub(crate) fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    if FLAGS.is_urgent.swap(true, SeqCst) {
        Exit::INTERRUPTED.now();
    }
    let result = work();
    FLAGS.is_urgent.store(false, SeqCst);
    result
}

/// Does work that must not be left half done. A SIGTERM takes effect after it.
pub(crate) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    FLAGS.may_terminate.store(false, SeqCst);
    let result = work();
    FLAGS.may_terminate.store(true, SeqCst);
    if FLAGS.terminated.load(SeqCst) {
        _ = low_level::emulate_default_handler(SIGTERM);
    }
    result
}
