//! The `Cost` trait, and its implementations.

use super::SearchError;
use std::cmp::Ordering;
use std::time::Duration;

/// The cost of a move or of a path.
///
/// The integers, `f32`, `f64` and `Duration` are costs. So are pairs and triples of costs, which
/// add part by part and compare by their first part first. Floats and integers of up to 64 bits are
/// the fastest, since other costs need a binary heap.
///
/// A type of your own must add and compare as numbers do: the order of a sum's terms does not
/// matter, any two costs compare, and adding one cost to two others keeps their order.
///
/// ```
/// use searchspace::costs::Cost;
///
/// #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
/// struct Cents(u32);
///
/// impl Cost for Cents {
///     const ZERO: Self = Cents(0);
///     fn checked_add(self, other: Self) -> Option<Self> {
///         self.0.checked_add(other.0).map(Cents)
///     }
/// }
///
/// let fares = |&stop: &u32| [(stop + 1, Cents(150)), (stop + 3, Cents(400))];
/// let found = searchspace::dijkstra(&0, fares, |&stop| stop == 6)?;
/// assert_eq!(found, Some((vec![0, 3, 6], Cents(800))));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "integers, `f32`, `f64`, `Duration` and tuples of them are costs; a float needs no wrapper"
)]
pub trait Cost: Copy + PartialOrd {
    /// The cost of a path with no moves. No move may cost less.
    const ZERO: Self;

    /// Returns the sum, or `None` if it is too large for the type.
    fn checked_add(self, other: Self) -> Option<Self>;

    /// Not part of the public API.
    #[doc(hidden)]
    const QUEUE: Queue = Queue::Binary;

    /// The least and the greatest value, if the type is one number. Not part of the public API.
    #[doc(hidden)]
    const RANGE: Option<(Self, Self)> = None;

    /// Returns a number that orders as costs from zero up do. Not part of the public API.
    #[doc(hidden)]
    fn radix_key(self) -> u64 {
        0
    }

    /// Approximates a float, to break ties by. Not part of the public API.
    #[doc(hidden)]
    fn rough_value(self) -> f32 {
        0.0
    }

    /// Whether sums are rounded. Not part of the public API.
    #[doc(hidden)]
    const IS_ROUNDED: bool = false;

    /// Returns what the sum of the two loses to rounding. Not part of the public API.
    #[doc(hidden)]
    fn rounding_error(self, _: Self) -> Self {
        Self::ZERO
    }

    /// Returns how far rounding may have moved it from the value meant. Not part of the public API.
    #[doc(hidden)]
    fn rounding_uncertainty(self) -> Self {
        Self::ZERO
    }

    /// Subtracts what the rounding of a long sum may have added. Not part of the public API.
    #[doc(hidden)]
    fn below_rounding(self) -> Self {
        self
    }

    /// Compares sums, each with its error and its uncertainty. Not part of the public API.
    #[doc(hidden)]
    fn compare_sums(left: [Self; 3], right: [Self; 3]) -> Option<Ordering> {
        left[0].partial_cmp(&right[0])
    }
}

/// The heap that a type of cost goes on. No other crate can name this type, so none can choose.
#[derive(Clone, Copy, Debug)]
pub enum Queue {
    Binary,
    Radix,
}

#[inline(always)]
pub(crate) const fn has_radix_key<C: Cost>() -> bool {
    matches!(C::QUEUE, Queue::Radix)
}

macro_rules! integer_costs {
    ($($integer:ty),*) => {$(
        impl Cost for $integer {
            const ZERO: Self = 0;
            const QUEUE: Queue = if Self::BITS <= u64::BITS { Queue::Radix } else { Queue::Binary };
            const RANGE: Option<(Self, Self)> = Some((Self::MIN, Self::MAX));

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                <$integer>::checked_add(self, other)
            }
            #[inline]
            fn radix_key(self) -> u64 {
                self as u64
            }
        }
    )*};
}

integer_costs!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! float_costs {
    ($($float:ty),*) => {$(
        impl Cost for $float {
            const ZERO: Self = 0.0;
            const QUEUE: Queue = Queue::Radix;
            const RANGE: Option<(Self, Self)> = Some((Self::NEG_INFINITY, Self::INFINITY));

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|&sum| sum < Self::INFINITY)
            }
            #[inline]
            fn radix_key(self) -> u64 {
                // Keys are sums that began at +0, so none is -0, and they order as their bits.
                self.to_bits().into()
            }
            #[inline]
            fn rough_value(self) -> f32 {
                self.abs() as f32
            }

            const IS_ROUNDED: bool = true;

            #[inline]
            fn rounding_error(self, other: Self) -> Self {
                // Knuth's two-sum.
                let sum = self + other;
                let other_part = sum - self;
                (self - (sum - other_part)) + (other - other_part)
            }
            #[inline]
            fn rounding_uncertainty(self) -> Self {
                // A whole number is taken as meant, and any other as the result of a few operations.
                let is_whole = self.abs() <= 2.0 / Self::EPSILON && self as i64 as Self == self;
                if is_whole || self.is_infinite() { 0.0 } else { self.abs() * (2.0 * Self::EPSILON) }
            }
            #[inline]
            fn below_rounding(self) -> Self {
                self * (1.0 - Self::EPSILON.sqrt().copysign(self))
            }
            #[inline]
            fn compare_sums(left: [Self; 3], right: [Self; 3]) -> Option<Ordering> {
                let lead = if left[0] == right[0] { 0.0 } else { left[0] - right[0] };
                let difference = lead + (left[1] - right[1]);
                let is_tie = difference.abs() <= left[2] + right[2];
                if is_tie { Some(Ordering::Equal) } else { difference.partial_cmp(&0.0) }
            }
        }
    )*};
}

float_costs!(f32, f64);

impl Cost for Duration {
    const ZERO: Self = Duration::ZERO;
    const RANGE: Option<(Self, Self)> = Some((Duration::ZERO, Duration::MAX));

    #[inline]
    fn checked_add(self, other: Self) -> Option<Self> {
        Duration::checked_add(self, other)
    }
}

macro_rules! tuple_cost {
    ($($part:ident $index:tt),*) => {
        impl<$($part: Cost),*> Cost for ($($part),*) {
            const ZERO: Self = ($($part::ZERO),*);
            const IS_ROUNDED: bool = $($part::IS_ROUNDED)||*;

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                Some(($(self.$index.checked_add(other.$index)?),*))
            }
            #[inline]
            fn rounding_error(self, other: Self) -> Self {
                ($(self.$index.rounding_error(other.$index)),*)
            }
            #[inline]
            fn rounding_uncertainty(self) -> Self {
                ($(self.$index.rounding_uncertainty()),*)
            }
            #[inline]
            fn below_rounding(self) -> Self {
                ($(self.$index.below_rounding()),*)
            }
            #[inline]
            fn compare_sums(left: [Self; 3], right: [Self; 3]) -> Option<Ordering> {
                $(match $part::compare_sums(left.map(|all| all.$index), right.map(|all| all.$index)) {
                    Some(Ordering::Equal) => {}
                    order => return order,
                })*
                Some(Ordering::Equal)
            }
        }
    };
}

tuple_cost!(A 0, B 1);
tuple_cost!(A 0, B 1, C 2);

/// Passes on a cost or an estimate that a search can use.
#[inline(always)]
pub(crate) fn valid<C: Cost, E>(cost: C) -> Result<C, SearchError<E>> {
    // A tuple can be above zero and yet hold a NaN, which only a comparison with itself finds.
    let is_number = || cost.partial_cmp(&cost).is_some();
    if cost >= C::ZERO && (has_radix_key::<C>() || is_number()) {
        return Ok(cost);
    }
    Err(if is_number() { SearchError::Negative } else { SearchError::NotANumber })
}

/// Returns whether a move's cost, or a part of it, is infinite. That counts as no move.
pub(crate) fn is_wall<C: Cost>(step: C) -> bool {
    C::ZERO.checked_add(step).is_none()
}

/// Returns whether an estimate marks a dead end: if it is infinite, or the greatest value of its
/// type. A real cost can well reach the greatest value of a type with fewer than 32 bits.
#[inline(always)]
pub(crate) fn is_dead_end<C: Cost>(estimate: C) -> bool {
    match C::RANGE {
        Some((_, greatest)) => size_of::<C>() >= size_of::<u32>() && estimate == greatest,
        None => is_wall(estimate),
    }
}

/// The result of adding a move to a path.
#[derive(Clone, Copy)]
pub(crate) enum Extended<C> {
    Costs(C),
    /// The sum is above every cost of its type, or above a limit.
    TooCostly,
    /// The move's cost is infinite, so it counts as no move.
    Wall,
}

/// Adds a move to the cost `g` of a path.
#[inline(always)]
pub(crate) fn extended<C: Cost, E>(g: C, step: C) -> Result<Extended<C>, SearchError<E>> {
    match g.checked_add(valid(step)?) {
        // A pair such as (1.0, -5) is above zero, but lowers a sum that rounds its first part away.
        Some(sum) if !has_radix_key::<C>() && sum < g => Err(SearchError::Negative),
        Some(sum) => Ok(Extended::Costs(sum)),
        None if is_wall(step) => Ok(Extended::Wall),
        None if has_radix_key::<C>() => Ok(Extended::TooCostly),
        // A pair whose second part overflows may still be the cheapest, so it cannot be set aside.
        None => Err(SearchError::Overflow),
    }
}
