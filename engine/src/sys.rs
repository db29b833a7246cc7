//! The few things that safe Rust cannot ask for. This is all of the crate's unsafe code.
#![allow(unsafe_code)]

/// Starts loading the cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// A bit for each of 16 little-endian words that equals `value` under `mask`.
#[inline(always)]
pub(crate) fn matching(words: &[u8; 64], mask: u32, value: u32) -> u16 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the four loads are of the 64 bytes of `words` and need no alignment, and every x86-64
    // has SSE2.
    unsafe {
        use std::arch::x86_64::*;
        let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
        let quarter = |at| {
            let four = _mm_loadu_si128(words.as_ptr().cast::<__m128i>().add(at));
            _mm_cmpeq_epi32(_mm_and_si128(four, mask), value)
        };
        let (low, high) =
            (_mm_packs_epi32(quarter(0), quarter(1)), _mm_packs_epi32(quarter(2), quarter(3)));
        _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u16
    }
    #[cfg(not(target_arch = "x86_64"))]
    matching_portably(words, mask, value)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn matching_portably(words: &[u8; 64], mask: u32, value: u32) -> u16 {
    let bit = |(at, &word)| u16::from(u32::from_le_bytes(word) & mask == value) << at;
    (0..16).zip(words.as_chunks().0).map(bit).sum()
}

/// Asks for large pages under a buffer that will be used all over. They spare page faults and
/// address translations, which cost most in a virtual machine.
pub(crate) fn prefer_large_pages(start: *const u8, len: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents or permissions, and a bad range is only refused.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE).max(1) as usize;
        libc::madvise(
            start.wrapping_sub(before).cast_mut().cast(),
            len + before,
            libc::MADV_HUGEPAGE,
        );
    }
    let _ = (start, len);
}

/// Makes room, if there is any, for bytes that are about to be written. For a large file, page
/// faults would otherwise take longer than the reading.
pub(crate) fn reserve(bytes: &mut Vec<u8>, more: usize) {
    if bytes.try_reserve_exact(more).is_ok() && more >= 4 << 20 {
        prefer_large_pages(bytes.as_ptr(), bytes.capacity());
    }
}

/// A second descriptor for one that the process was given, at the same place in its file.
#[cfg(all(unix, feature = "files"))]
pub(crate) fn duplicate(descriptor: u16) -> std::io::Result<std::fs::File> {
    // SAFETY: the number is not -1, and is only duplicated, which fails if it is not open.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor.into()) };
    borrowed.try_clone_to_owned().map(Into::into)
}

/// Hands freed memory back to the system, so that one search is not charged for the one before.
pub(crate) fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the function is thread-safe, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[test]
fn vector_and_portable_matching_agree() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let words = std::array::from_fn(|_| rng.u8(..) & 0x81);
        let (mask, value) = (rng.u32(..) & 0x8100_0001, rng.u32(..) & 0x8000_0001);
        assert_eq!(matching(&words, mask, value), matching_portably(&words, mask, value));
    }
}
