//! Choosing the lowest estimates of a step, in linear time, and keeping them in their order.

use crate::engine::random::Random;
use std::cmp::Ordering;

/// A top-k filter, which tells of each estimate in turn whether it is among the lowest.
pub(super) struct Selection<T> {
    /// The highest estimate that is kept.
    pub(super) worst: T,
    /// How many with that estimate are still to come, and how many of those are kept.
    ties: usize,
    places: usize,
}

impl<T: Clone + PartialOrd> Selection<T> {
    /// Finds the `width` lowest of any ordered values, which it shuffles. `None` if there are fewer.
    pub(super) fn by_comparison(values: &mut [T], width: usize) -> Option<Self> {
        if values.len() < width {
            return None;
        }
        let order = |a: &T, b: &T| a.partial_cmp(b).unwrap_or(Ordering::Equal);
        let (lower, worst, higher) = values.select_nth_unstable_by(width - 1, order);
        let ties = |values: &[T]| values.iter().filter(|&value| value == worst).count();
        let places = ties(lower) + 1;
        Some(Self { worst: worst.clone(), ties: places + ties(higher), places })
    }

    /// Returns whether the next estimate is kept. Ties go to the first, or by selection sampling
    /// (Knuth's Algorithm S) to a uniform sample.
    #[inline]
    pub(super) fn keeps(&mut self, estimate: T, random: &mut Option<Random>) -> bool {
        if estimate != self.worst {
            return estimate < self.worst;
        }
        let is_kept = self.places > 0
            && random.as_mut().is_none_or(|random| random.below(self.ties) < self.places);
        self.ties -= 1;
        self.places -= usize::from(is_kept);
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(estimates: &[u64], width: usize, seed: Option<u64>) -> Vec<usize> {
        let mut selection =
            Selection::by_comparison(&mut estimates.to_vec(), width.min(estimates.len())).unwrap();
        let mut random = seed.map(Random::new);
        (0..estimates.len()).filter(|&at| selection.keeps(estimates[at], &mut random)).collect()
    }

    #[test]
    fn it_keeps_what_a_stable_sort_would() {
        let mut random = Random::new(1);
        for case in 0..500 {
            let mut part = || (random.below(4) as u64).rotate_right(case % 64);
            let estimates: Vec<_> = (0..30).map(|_| part().wrapping_sub(part() >> 9)).collect();
            let width = 1 + case as usize % 32;
            let mut sorted: Vec<_> = (0..estimates.len()).collect();
            sorted.sort_by_key(|&at| estimates[at]);
            sorted.truncate(width);
            let seeded = kept(&estimates, width, Some(case.into()));
            let mut seeded: Vec<_> = seeded.into_iter().map(|at| estimates[at]).collect();
            seeded.sort_unstable();
            assert!(seeded.into_iter().eq(sorted.iter().map(|&at| estimates[at])));
            sorted.sort_unstable();
            assert_eq!(kept(&estimates, width, None), sorted, "{estimates:?}");
        }
    }

    #[test]
    fn seeds_treat_ties_alike() {
        let mut wins = [0; 6];
        for seed in 0..2000 {
            kept(&[5, 5, 1, 5, 9, 5], 2, Some(seed)).into_iter().for_each(|at| wins[at] += 1);
        }
        assert_eq!([wins[2], wins[4]], [2000, 0]);
        assert!([0, 1, 3, 5].iter().all(|&at| (420..580).contains(&wins[at])), "{wins:?}");
    }
}
