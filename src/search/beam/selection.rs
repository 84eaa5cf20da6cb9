//! Choosing the lowest values of a layer in linear time, and keeping them in their order.

use crate::Limit;
use crate::engine::budget::Budget;
use std::cmp::Ordering;

/// Selecting among this many values takes a few milliseconds at most, so it need not read the clock.
const MAX_UNTIMED: usize = 1 << 16;
/// A pivot is chosen from every value in this many.
const SAMPLE_STEP: usize = 251;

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

    /// Does the same for any number of values, and heeds the limits meanwhile. It empties `values`
    /// of those that it has no more use for.
    pub(super) fn within_limits(
        values: &mut Vec<T>,
        mut width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Limit> {
        // These are steps of quickselect. The pivot lies a little past the wanted value, as seen from
        // the nearer end, so that the smaller side is likely to be the one that stays.
        while values.len() > MAX_UNTIMED && values.len() >= width {
            let mut sample = Vec::from_iter(values.iter().step_by(SAMPLE_STEP).cloned());
            let (wanted, margin) = (width.div_ceil(SAMPLE_STEP), 2 * sample.len().isqrt());
            let rank = if 2 * width < values.len() { wanted + margin } else { wanted - margin };
            let pivot = Self::by_comparison(&mut sample, rank).expect("the sample is longer").worst;
            let (mut lower, mut equal) = (0, 0);
            budget.for_each_chunk(values, |chunk| {
                lower += chunk.iter().filter(|&value| *value < pivot).count();
                equal += chunk.iter().filter(|&value| *value == pivot).count();
            })?;
            if width <= lower {
                budget.retain(values, |value| *value < pivot)?;
            } else if width <= lower + equal {
                return Ok(Some(Self { worst: pivot, places: width - lower }));
            } else {
                budget.retain(values, |value| {
                    value.partial_cmp(&pivot).is_none_or(Ordering::is_gt)
                })?;
                width -= lower + equal;
            }
        }
        Ok(Self::by_comparison(values, width))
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

    #[test]
    fn a_huge_layer_gets_the_same_selection_and_can_be_stopped() {
        let mut random = fastrand::Rng::with_seed(2);
        let len = 3 * MAX_UNTIMED;
        for (spread, width) in [(3, 9), (500, len / 2), (1 << 30, 1), (1 << 30, len / 3), (99, len)]
        {
            let values = Vec::from_iter((0..len).map(|_| random.u32(..spread)));
            let plain = Selection::by_comparison(&mut values.clone(), width).unwrap();
            let select =
                |budget| Selection::within_limits(&mut values.clone(), width, &mut { budget });
            let timed = select(Budget::unlimited()).unwrap().unwrap();
            assert_eq!((timed.worst, timed.places), (plain.worst, plain.places));
            let is_late = Budget::silent(&crate::Limits::new().time(std::time::Duration::ZERO));
            assert_eq!(select(is_late).err(), Some(Limit::Time));
        }
    }
}
