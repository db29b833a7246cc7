//! Stable sorts for code that is in no hurry.
//!
//! The standard sorts are compiled anew, at ten kilobytes or so, for each type and each closure.
//! These share one copy, which sorts places through an indirect call and is a few times slower.

use std::cmp::Ordering;

/// As [`slice::sort`].
pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// As [`slice::sort_by_key`].
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// As [`slice::sort_by`].
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// The place with which to swap each in turn.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut order = Vec::from_iter(0..len);
    order.sort_by(|&a, &b| compare(a, b));
    for place in 0..len {
        // An item whose place is already filled has been swapped away from it.
        while order[place] < place {
            order[place] = order[order[place]];
        }
    }
    order
}

#[test]
fn agrees_with_the_standard_stable_sort() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in 0..100 {
        let mut own = Vec::from_iter((0..len).map(|place| (random.u8(..10), place)));
        let mut standard = own.clone();
        sort_by_key(&mut own, |item| item.0);
        standard.sort_by_key(|item| item.0);
        assert_eq!(own, standard);
    }
}
