//! The last resort under `ulimit -v`. Searches ask before they grow, but reading an input or making
//! one state cannot, and Rust aborts when such an allocation fails. That abort becomes the exit of a
//! memory limit.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

const LIMIT_REACHED: i32 = 3;

static HAS_FAILED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// The system's allocator, noting a failure. It cannot end the process itself, since a search
/// recovers from the failures that it expects.
struct Noting;

#[global_allocator]
static ALLOCATOR: Noting = Noting;

pub fn exit_when_exhausted() {
    let has_failed = Arc::clone(HAS_FAILED.get_or_init(Arc::default));
    let abort = signal_hook::consts::SIGABRT;
    _ = signal_hook::flag::register_conditional_shutdown(abort, LIMIT_REACHED, has_failed);
}

#[inline]
fn noted(block: *mut u8) -> *mut u8 {
    if block.is_null()
        && let Some(has_failed) = HAS_FAILED.get()
    {
        has_failed.store(true, SeqCst);
    }
    block
}

// SAFETY: every call goes to `System` with the same arguments, and its result comes back unchanged.
unsafe impl GlobalAlloc for Noting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        noted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        noted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        noted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
