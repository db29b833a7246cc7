//! Where a test is as good as random, a branch on it is mispredicted half the time. Gathering 64
//! results in a word first avoids that, and lets the tests' cache misses overlap.

/// A bit for each of at most 64 items that passes `test`.
#[inline(always)]
pub(super) fn flags<T>(items: &[T], mut test: impl FnMut(usize, &T) -> bool) -> u64 {
    items.iter().enumerate().rfold(0, |flags, (at, item)| flags * 2 + u64::from(test(at, item)))
}

/// Calls `visit` with the place of each item that passes `test`, in order.
#[inline(always)]
pub(crate) fn sift<T>(
    items: &[T],
    mut test: impl FnMut(usize, &T) -> bool,
    mut visit: impl FnMut(usize),
) {
    for (first, group) in (0..).step_by(64).zip(items.chunks(64)) {
        let mut passed = flags(group, |at, item| test(first + at, item));
        while passed != 0 {
            visit(first + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
    }
}
