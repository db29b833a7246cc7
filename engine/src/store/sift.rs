/// Calls `visit` with the place of each item that passes `test`, in order.
///
/// Where the test is as good as random, a branch on it is mispredicted half the time. Gathering 64
/// results in a word first avoids that, and lets the tests' cache misses overlap.
#[inline(always)]
pub(crate) fn sift<T>(
    items: &[T],
    mut test: impl FnMut(usize, &T) -> bool,
    mut visit: impl FnMut(usize),
) {
    for (first, group) in (0..).step_by(64).zip(items.chunks(64)) {
        let mut passed = 0;
        for (at, item) in group.iter().enumerate().rev() {
            passed = passed * 2 + u64::from(test(first + at, item));
        }
        while passed != 0 {
            visit(first + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
    }
}
