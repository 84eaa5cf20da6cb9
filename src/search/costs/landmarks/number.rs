//! The costs that landmarks can subtract.

use crate::search::costs::Cost;
use std::time::Duration;

/// A cost that is one number. No other crate can name this trait.
#[diagnostic::on_unimplemented(
    message = "landmarks need costs that are integers, floats or `Duration`s, not `{Self}`"
)]
pub trait Number: Cost {
    /// Twice the share of a sum that rounding may change, in this type or as an `f64`.
    const ROUNDING: f64 = f64::EPSILON;

    fn to_f64(self) -> f64;
    /// Converts an estimate. One that is too large for the type does not become a dead end.
    fn from_f64(value: f64) -> Self;
}

macro_rules! numbers {
    ($($number:ty $(: $rounding:expr)?),*) => {$(
        impl Number for $number {
            $(const ROUNDING: f64 = $rounding as f64;)?

            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline]
            fn from_f64(value: f64) -> Self {
                let (estimate, one) = (value as Self, 1u8 as Self);
                // This lowers the greatest integer by one, and infinity to the greatest float.
                if estimate >= Self::MAX { Self::MAX - one } else { estimate }
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32: f32::EPSILON, f64);

impl Number for Duration {
    #[inline]
    fn to_f64(self) -> f64 {
        self.as_nanos() as f64
    }
    #[inline]
    fn from_f64(nanoseconds: f64) -> Self {
        Self::from_nanos(nanoseconds as u64)
    }
}
