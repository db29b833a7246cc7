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
    if !is_ignored(SIGTERM) {
        _ = flag::register_conditional_default(SIGTERM, may_terminate.clone());
        _ = flag::register(SIGTERM, terminated.clone());
    }
    if !is_ignored(SIGINT) {
        _ = flag::register(SIGINT, interrupted.clone());
        _ = flag::register_conditional_default(SIGINT, is_urgent.clone());
        _ = flag::register(SIGINT, is_urgent.clone());
    }
    // A write past `ulimit -f` then fails as on a full disk, and is cleaned up.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    Flags { interrupted: interrupted.into(), is_urgent, may_terminate, terminated }
});

/// Whether the parent asked for a signal to be ignored, as a script does for a background job.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call reads a signal's action without changing it")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: i32) -> bool {
    false
}

/// If Ctrl-C ended the command, dies of it, since only then does a shell stop its loop too.
pub(crate) fn pass_on(exit: Exit) {
    if cfg!(unix) && exit == Exit::INTERRUPTED && FLAGS.is_urgent.load(SeqCst) {
        _ = low_level::emulate_default_handler(SIGINT);
    }
}

/// The flag that Ctrl-C raises. A second Ctrl-C ends the process at once.
pub(crate) fn interruption() -> &'static Cancel {
    &FLAGS.interrupted
}

/// Does work that may wait for ever and tests no flag, so that the first Ctrl-C must end it.
pub(crate) fn interruptible<T>(work: impl FnOnce() -> T) -> T {
    if FLAGS.is_urgent.swap(true, SeqCst) {
        pass_on(Exit::INTERRUPTED);
        std::process::exit(Exit::INTERRUPTED.code().into());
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
