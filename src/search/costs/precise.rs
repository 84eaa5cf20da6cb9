//! Sums of floats that tie when they differ only by rounding.
//!
//! Two things round: each addition, and each term when it was written down, as 0.1 is. The first is
//! undone by keeping what each addition loses (compensated summation). The second is a fixed share
//! of the sum. So the tolerance is a few units in the last place, however long the path.

use super::Cost;
use crate::engine::best_first::cost::{Queue, has_radix_key};
use std::cmp::Ordering;

/// Returns whether `C` is a tuple with a float, whose rounding could overrule a later part.
pub(super) const fn needs_precise_sums<C: Cost>() -> bool {
    C::IS_ROUNDED && !has_radix_key::<C>()
}

/// A sum of costs, which equals another unless they differ by more than their uncertainties.
#[derive(Clone, Copy)]
pub(super) struct Precise<C> {
    pub(super) sum: C,
    /// What `sum` lacks of the exact sum of the terms.
    error: C,
    uncertainty: C,
}

impl<C: Cost> Precise<C> {
    #[inline]
    pub(super) fn new(cost: C) -> Self {
        Self { sum: cost, error: C::ZERO, uncertainty: cost.rounding_uncertainty() }
    }

    #[inline]
    pub(super) fn moves<S>(
        moves: impl IntoIterator<Item = (S, C)>,
    ) -> impl Iterator<Item = (S, Self)> {
        moves.into_iter().map(|(to, step)| (to, Self::new(step)))
    }

    /// An estimate that is too high by rounding would end the search before a tie.
    #[inline]
    pub(super) fn estimate(estimate: C) -> Self {
        Self::new(estimate.below_rounding())
    }

    #[inline]
    fn parts(self) -> [C; 3] {
        [self.sum, self.error, self.uncertainty]
    }
}

impl<C: Cost> Cost for Precise<C> {
    const ZERO: Self = Self { sum: C::ZERO, error: C::ZERO, uncertainty: C::ZERO };
    const QUEUE: Queue = C::QUEUE;

    #[inline]
    fn checked_add(self, other: Self) -> Option<Self> {
        let sum = self.sum.checked_add(other.sum)?;
        let error = self.sum.rounding_error(other.sum);
        let error = error.checked_add(self.error)?.checked_add(other.error)?;
        Some(Self {
            sum: sum.checked_add(error)?,
            error: sum.rounding_error(error),
            uncertainty: self.uncertainty.checked_add(other.uncertainty)?,
        })
    }
    #[inline]
    fn radix_key(self) -> u64 {
        self.sum.radix_key()
    }
    #[inline]
    fn rough_value(self) -> f32 {
        self.sum.rough_value()
    }
}

impl<C: Cost> PartialOrd for Precise<C> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        C::compare_sums(self.parts(), other.parts())
    }
}

impl<C: Cost> PartialEq for Precise<C> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}
