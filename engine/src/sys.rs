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

/// A bit for each of 16 bytes that equals `value`.
#[inline(always)]
pub(crate) fn matching(bytes: &[u8; 16], value: u8) -> u16 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the load is of the 16 bytes of `bytes` and needs no alignment, and every x86-64 has
    // SSE2.
    unsafe {
        use std::arch::x86_64::*;
        let equal =
            _mm_cmpeq_epi8(_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(value as i8));
        _mm_movemask_epi8(equal) as u16
    }
    #[cfg(not(target_arch = "x86_64"))]
    matching_portably(bytes, value)
}

/// A word at a time: the top bit of each equal byte is set, and a multiplication gathers those bits.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn matching_portably(bytes: &[u8; 16], value: u8) -> u16 {
    const LOW: u64 = u64::from_ne_bytes([0x7f; 8]);
    u16::from_le_bytes([0, 1].map(|half| {
        let unequal =
            u64::from_le_bytes(bytes.as_chunks().0[half]) ^ u64::from_ne_bytes([value; 8]);
        let tops = !(((unequal & LOW) + LOW) | unequal | LOW);
        (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
    }))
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
    // SAFETY: the call takes any number, and fails if it is not that of an open descriptor.
    match unsafe { libc::fcntl(descriptor.into(), libc::F_DUPFD_CLOEXEC, 3) } {
        -1 => Err(std::io::Error::last_os_error()),
        // SAFETY: the copy has just been opened, and nothing else owns it.
        copy => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(copy) }),
    }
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
        let (bytes, value) = (std::array::from_fn(|_| rng.u8(..) & 0x81), rng.u8(..) & 0x81);
        assert_eq!(matching(&bytes, value), matching_portably(&bytes, value));
    }
}
