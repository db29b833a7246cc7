//! Puts this module's allocations on the [`Ledger`] of the call that makes them. Python's own do not
//! come this way.
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

use statewave::Ledger;

struct Recording;

#[global_allocator]
static ALLOCATOR: Recording = Recording;

#[inline]
fn recorded(block: *mut u8, growth: isize) -> *mut u8 {
    if !block.is_null() {
        Ledger::record(growth);
    }
    block
}

// SAFETY: every call goes to `System` with the same arguments, and its result comes back unchanged.
// `Ledger::record` does not allocate.
unsafe impl GlobalAlloc for Recording {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        recorded(unsafe { System.alloc(layout) }, layout.size() as isize)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        recorded(unsafe { System.alloc_zeroed(layout) }, layout.size() as isize)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        let moved = unsafe { System.realloc(block, layout, size) };
        recorded(moved, size as isize - layout.size() as isize)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        Ledger::record(-(layout.size() as isize));
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
