//! A stable sort for set-up code, which is compiled once.
//!
//! The standard sorts are compiled again for each type and each comparison, at 5 kB or more apiece.

use std::cmp::Ordering;

pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in sorting_swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Returns the swaps that sort `len` items, which `compare` knows by their indexes.
#[inline(never)]
fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<_> = (0..len).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    let mut swaps = Vec::new();
    for first in 0..len {
        let mut at = first;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == first {
                break;
            }
            swaps.push((at, source));
            at = source;
        }
    }
    swaps
}

#[test]
fn the_order_is_that_of_the_standard_stable_sort() {
    let mut random = crate::engine::random::Random::new(3);
    for len in 0..60 {
        let mut items: Vec<_> = (0..len).map(|index| (random.below(9), index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by_key(&mut items, |item| item.0);
        assert_eq!(items, expected);
    }
}
