//! Real costs as the integers that a `SearchSpace` takes.

use super::SearchError;
use crate::engine::best_first::cost::valid;
use crate::space::heuristic::DEAD_END;

/// A fixed-point scale, which turns real costs into the `u64` of a
/// [`SearchSpace`](crate::SearchSpace), and back.
///
/// It rounds costs up and estimates down, so an estimate that is admissible, or consistent, stays
/// so. The path found then costs less than one unit a move more than the cheapest.
///
/// ```
/// use searchspace::costs::FixedPoint;
/// use searchspace::heuristic::Admissible;
/// use searchspace::{AStar, Problem, Searcher, from_weighted_fn};
///
/// let scale = FixedPoint::new(20);
/// let (walk, jump) = (scale.cost(0.7)?, scale.cost(1.9)?);
/// let track = from_weighted_fn(|&n: &i32| [(n + 1, walk), (n + 3, jump)]);
/// let estimate = Admissible(|&n: &i32| scale.estimate(0.6 * f64::from(10 - n)));
/// let path = AStar::new(estimate).search(&Problem::new(&track, 0, 10)).into_path().unwrap();
/// assert!((scale.real(path.cost().unwrap()) - 6.4).abs() < 1e-5);
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedPoint {
    /// A power of two, so that multiplying by it rounds nothing.
    units_in_one: f64,
}

impl FixedPoint {
    /// Creates a scale whose unit is 2 to the power of minus `fraction_bits`. With 20 bits that is
    /// about a millionth, and a path may cost up to 2⁴⁴.
    #[inline]
    pub const fn new(fraction_bits: u8) -> Self {
        let exponent = (f64::MAX_EXP - 1) as u64 + fraction_bits as u64;
        Self { units_in_one: f64::from_bits(exponent << (f64::MANTISSA_DIGITS - 1)) }
    }

    /// Returns the cost of a move in units, rounded up.
    ///
    /// # Errors
    /// If `real` is negative or NaN, or its units do not fit a `u64`.
    #[inline]
    pub fn cost(self, real: f64) -> Result<u64, SearchError> {
        let units = valid(real)? * self.units_in_one;
        // The bound rounds up to 2⁶⁴.
        if units < u64::MAX as f64 { Ok(units.ceil() as u64) } else { Err(SearchError::Overflow) }
    }

    /// Returns an estimate in units, rounded down. Only infinity gives [`DEAD_END`]. An estimate
    /// that is negative or NaN gives 0, which is always admissible.
    #[inline]
    pub fn estimate(self, real: f64) -> u64 {
        ((real * self.units_in_one) as u64).min(DEAD_END - u64::from(real.is_finite()))
    }

    /// Returns the real value of this number of units.
    #[inline]
    pub fn real(self, units: u64) -> f64 {
        units as f64 / self.units_in_one
    }
}
