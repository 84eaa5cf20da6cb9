//! Why the functions of this module refuse their input.

use std::fmt;

/// Why a row or a rank was refused. Places count from 0.
///
/// ```
/// use searchspace::rank::{self, RankError};
///
/// let error = rank::rank(&[0, 1, 1]).unwrap_err();
/// assert!(matches!(error, RankError::RepeatedSign { sign: 1, place: 2, .. }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum RankError {
    /// The row has `len` signs, and at most `max` are supported.
    #[non_exhaustive]
    TooLong { len: usize, max: usize },
    /// The `sign` at `place` is not below `bound`.
    #[non_exhaustive]
    SignOutOfRange { sign: u8, place: usize, bound: usize },
    /// The `sign` at `place` has already occurred as often as it may.
    #[non_exhaustive]
    RepeatedSign { sign: u8, place: usize },
    /// The `rank` is not below `count`.
    #[non_exhaustive]
    RankOutOfRange { rank: u64, count: u64 },
    /// The `rank` is not below `count`, in [`unrank_u128`](super::unrank_u128).
    #[non_exhaustive]
    RankOutOfRangeU128 { rank: u128, count: u128 },
    /// The `digit` at `place` of a Lehmer code is not below `bound`.
    #[non_exhaustive]
    DigitOutOfRange { digit: u8, place: usize, bound: usize },
    /// The `sign` at `place` is below the one before it, in a combination that must rise.
    #[non_exhaustive]
    NotRising { sign: u8, place: usize },
    /// A slice has `found` elements in place of `expected`.
    #[non_exhaustive]
    WrongLength { expected: usize, found: usize },
    /// The number of rows does not fit a `u64`.
    TooManyRows,
}

impl fmt::Display for RankError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong { len, max } => write!(f, "{len} signs are too many: the limit is {max}"),
            Self::SignOutOfRange { sign, place, bound } => {
                write!(f, "sign {sign} at place {place} is not below {bound}")
            }
            Self::RepeatedSign { sign, place } => {
                write!(f, "sign {sign} occurs once too often, at place {place}")
            }
            Self::RankOutOfRange { rank, count } => write!(f, "rank {rank} is not below {count}"),
            Self::RankOutOfRangeU128 { rank, count } => {
                write!(f, "rank {rank} is not below {count}")
            }
            Self::DigitOutOfRange { digit, place, bound } => {
                write!(f, "digit {digit} at place {place} is not below {bound}")
            }
            Self::NotRising { sign, place } => {
                write!(f, "sign {sign} at place {place} is below the one before it")
            }
            Self::WrongLength { expected, found } => {
                write!(f, "expected a slice of {expected} elements, found {found}")
            }
            Self::TooManyRows => f.write_str("the number of rows does not fit 64 bits"),
        }
    }
}

impl std::error::Error for RankError {}
