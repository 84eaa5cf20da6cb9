//! Choosing the lowest values of a layer in linear time, and keeping them in their order.

use std::cmp::Ordering;

/// A top-k filter, which tells of each value in turn whether it is among the lowest.
pub(super) struct Selection<T> {
    /// The highest value that is kept.
    pub(super) worst: T,
    /// How many more values that equal `worst` are kept.
    places: usize,
}

impl<T: Clone + PartialOrd> Selection<T> {
    /// Finds the `width` lowest of any ordered values, which it shuffles. `None` if there are fewer.
    pub(super) fn by_comparison(values: &mut [T], width: usize) -> Option<Self> {
        if values.len() < width {
            return None;
        }
        let order = |a: &T, b: &T| a.partial_cmp(b).unwrap_or(Ordering::Equal);
        let (lower, worst, _) = values.select_nth_unstable_by(width - 1, order);
        let places = lower.iter().filter(|&value| value == worst).count() + 1;
        Some(Self { worst: worst.clone(), places })
    }

    /// Returns whether the next value is kept. Ties go to the first.
    #[inline]
    pub(super) fn keeps(&mut self, value: T) -> bool {
        if value != self.worst {
            return value < self.worst;
        }
        let is_kept = self.places > 0;
        self.places -= usize::from(is_kept);
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_a_stable_sort_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..300 {
            let values = Vec::from_iter((0..30).map(|_| random.u8(..9)));
            let width = 1 + case % 30;
            let mut best = Vec::from_iter(0..values.len());
            best.sort_by_key(|&at| values[at]);
            best.truncate(width);
            best.sort_unstable();
            let mut selection = Selection::by_comparison(&mut values.clone(), width).unwrap();
            assert!((0..values.len()).filter(|&at| selection.keeps(values[at])).eq(best));
        }
    }
}
