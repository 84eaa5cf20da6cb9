//! Lehmer codes: permutations and combinations to dense integers and back.
//!
//! A permutation of length `n` is a slice that holds each of `0..n` once. Its *rank* is its
//! position in the lexicographic list of all `n!` of them. The work is done in vector registers,
//! with the instruction set picked at run time.
//!
//! | rows | count | rank | unrank | in order |
//! |---|---|---|---|---|
//! | permutations | [`count`] | [`rank`], [`rank_batch`] | [`unrank`], [`unrank_batch`] | [`permutations`], [`next_permutation`] |
//! | of up to 34 signs | [`count_u128`] | [`rank_u128`] | [`unrank_u128`] | the same |
//! | with repeated signs | [`Multiset::count`] | [`Multiset::rank`] | [`Multiset::unrank`] | [`Multiset::permutations`], [`next_permutation`] |
//! | of any ordered items | [`items_count`] | [`rank_items`] | [`unrank_items`] | [`next_permutation`] |
//! | some of the signs, in any order | [`partial_count`] | [`rank_partial`] | [`unrank_partial`] | |
//! | sets of signs | [`combination_count`] | [`rank_combination`] | [`unrank_combination`] | [`combinations`], [`next_combination`] |
//!
//! ```
//! use searchspace::rank;
//!
//! assert_eq!(rank::rank(&[2, 0, 1])?, 4);
//! let mut permutation = [0; 3];
//! rank::unrank(4, &mut permutation)?;
//! assert_eq!(permutation, [2, 0, 1]);
//! # Ok::<(), rank::RankError>(())
//! ```

mod batch;
mod columns;
mod combination;
mod digits;
mod error;
mod items;
pub(crate) mod lanes;
mod multiset;
#[cfg(any(test, feature = "puzzles"))]
pub(crate) mod nibbles;
mod order;
mod partial;
pub(crate) mod scalar;
#[cfg(test)]
pub(crate) mod tests;
mod vector;
mod width;
#[cfg(feature = "puzzles")]
mod words;

pub use combination::{combination_count, rank_combination, unrank_combination};
pub use digits::{
    MAX_LEN_U128, count_u128, from_lehmer_digits, lehmer_digits, rank_u128, unrank_u128,
};
pub use error::RankError;
pub use items::{items_count, rank_items, unrank_items};
pub use multiset::Multiset;
pub use order::{Signs, combinations, next_combination, next_permutation, permutations};
pub(crate) use partial::rank_distinct;
pub use partial::{partial_count, rank_partial, unrank_partial};
#[cfg(feature = "puzzles")]
pub(crate) use words::WordRanks;

use batch::{RankRows, UnrankRows};
use fearless_simd::Level;
use width::GroupKernel;

/// The longest permutation whose rank fits a `u64`.
pub const MAX_LEN: usize = 20;

/// The longest row whose signs fit a byte each.
pub(crate) const MAX_SIGNS: usize = 256;

pub(crate) const FACTORIALS: [u64; MAX_LEN + 1] = {
    let mut table = [1; MAX_LEN + 1];
    let mut n = 1;
    while n <= MAX_LEN {
        table[n] = table[n - 1] * n as u64;
        n += 1;
    }
    table
};

/// Returns `len!`, the number of permutations of that length.
///
/// # Errors
/// If `len` exceeds [`MAX_LEN`].
#[inline]
pub fn count(len: usize) -> Result<u64, RankError> {
    check_len(len, MAX_LEN)?;
    Ok(FACTORIALS[len])
}

/// Returns the lexicographic rank of a permutation.
///
/// # Errors
/// If the slice is no permutation, or is longer than [`MAX_LEN`].
#[inline]
pub fn rank(permutation: &[u8] /* convert with `u8::try_from` */) -> Result<u64, RankError> {
    rank_at(Level::new(), permutation)
}

/// Fills `permutation` with the one of that length and rank.
///
/// # Errors
/// If the rank is out of range, or the slice is longer than [`MAX_LEN`].
pub fn unrank(rank: u64, permutation: &mut [u8]) -> Result<(), RankError> {
    unrank_at(Level::new(), rank, permutation)
}

/// Ranks permutations of length `len` that lie end to end, up to 64 of them at a time.
///
/// ```
/// let mut ranks = [0; 2];
/// searchspace::rank::rank_batch(3, &[0, 2, 1, 2, 1, 0], &mut ranks).unwrap();
/// assert_eq!(ranks, [1, 5]);
/// ```
///
/// # Errors
/// As [`rank`], and if the lengths of the slices disagree. The ranks before a bad row are written.
pub fn rank_batch(len: usize, permutations: &[u8], ranks: &mut [u64]) -> Result<(), RankError> {
    rank_batch_at(Level::new(), len, permutations, ranks)
}

/// Writes the permutations of length `len` with these ranks end to end.
///
/// # Errors
/// As [`unrank`], and if the lengths of the slices disagree. The rows before a bad rank are written.
pub fn unrank_batch(len: usize, ranks: &[u64], permutations: &mut [u8]) -> Result<(), RankError> {
    unrank_batch_at(Level::new(), len, ranks, permutations)
}

/// Returns the parity of a permutation of up to 256 signs: whether it is an odd number of swaps.
///
/// # Errors
/// If the slice is no permutation.
pub fn is_odd(permutation: &[u8]) -> Result<bool, RankError> {
    check_len(permutation.len(), MAX_SIGNS)?;
    check_distinct(permutation, permutation.len())?;
    Ok(scalar::is_odd(permutation))
}

/// Runs a kernel of 16-byte vectors, or gives `None` if the processor has no byte shuffle, where
/// the scalar code is faster. Unlike `dispatch!`, it compiles no copy for SSE2 or AVX-512.
macro_rules! with_shuffles {
    ($level:expr, $simd:ident => $kernel:expr) => {{
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let result = match ($level.as_avx2(), $level.as_sse4_2()) {
            (Some($simd), _) => Some(fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel)),
            (_, Some($simd)) => Some(fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel)),
            _ => None,
        };
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let result =
            (!$level.is_fallback()).then(|| fearless_simd::dispatch!($level, $simd => $kernel));
        result
    }};
}
use with_shuffles;

#[inline(always)]
fn rank_at(level: Level, row: &[u8]) -> Result<u64, RankError> {
    let rank = match row.len() {
        1..=vector::MAX_LEN => with_shuffles!(level, simd => vector::rank_row(simd, row)),
        ..=MAX_LEN => with_shuffles!(level, simd => vector::rank_long_row(simd, row)),
        _ => None,
    };
    rank.flatten().map_or_else(|| checked_scalar_rank(row), Ok)
}

/// Ranks without vectors. It also names the cause when a kernel refuses a row.
fn checked_scalar_rank(row: &[u8]) -> Result<u64, RankError> {
    check_len(row.len(), MAX_LEN)?;
    check_distinct(row, row.len())?;
    Ok(scalar::rank(row))
}

#[inline(always)]
fn rank_batch_at(
    level: Level,
    len: usize,
    rows: &[u8],
    ranks: &mut [u64],
) -> Result<(), RankError> {
    check_len(len, MAX_LEN)?;
    check_buffer(len.saturating_mul(ranks.len()), rows.len())?;
    let mut done = RankRows { len, rows, ranks }.run(level);
    if (1..=vector::MAX_LEN).contains(&len) {
        // Too few rows for a group, or those before a bad one.
        done = with_shuffles!(level, simd => {
            let (rows, ranks, mut done) = (rows, &mut *ranks, done);
            while let Some(slot) = ranks.get_mut(done)
                && let Some(rank) = vector::rank_row(simd, &rows[done * len..][..len])
            {
                (*slot, done) = (rank, done + 1);
            }
            done
        })
        .unwrap_or(done);
    }
    for (index, rank) in ranks.iter_mut().enumerate().skip(done) {
        *rank = rank_at(level, &rows[index * len..][..len])?;
    }
    Ok(())
}

#[inline(always)]
fn unrank_at(level: Level, rank: u64, row: &mut [u8]) -> Result<(), RankError> {
    match with_shuffles!(level, simd => vector::unrank_row(simd, rank, row)) {
        Some(Some(())) => Ok(()),
        _ => checked_scalar_unrank(rank, row),
    }
}

#[inline(never)]
fn checked_scalar_unrank(rank: u64, row: &mut [u8]) -> Result<(), RankError> {
    check_rank(rank, count(row.len())?)?;
    scalar::unrank(rank, row);
    Ok(())
}

#[inline(always)]
fn unrank_batch_at(
    level: Level,
    len: usize,
    ranks: &[u64],
    rows: &mut [u8],
) -> Result<(), RankError> {
    let count = count(len)?;
    check_buffer(len.saturating_mul(ranks.len()), rows.len())?;
    // The top bit tells of a rank that is out of range. With no branch, this runs in vectors.
    let faults = with_shuffles!(level, _simd => {
        ranks.iter().fold(0, |all, &rank| all | rank | (count - 1).wrapping_sub(rank)) >> 63
    });
    let mut done = if faults == Some(0) { UnrankRows { len, ranks, rows }.run(level) } else { 0 };
    done = with_shuffles!(level, simd => {
        let (ranks, rows, mut done) = (ranks, &mut *rows, done);
        while let Some(&rank) = ranks.get(done)
            && vector::unrank_row(simd, rank, &mut rows[done * len..][..len]).is_some()
        {
            done += 1;
        }
        done
    })
    .unwrap_or(done);
    for (index, &rank) in ranks.iter().enumerate().skip(done) {
        checked_scalar_unrank(rank, &mut rows[index * len..][..len])?;
    }
    Ok(())
}

#[inline]
fn check_len(len: usize, max: usize) -> Result<(), RankError> {
    if len > max {
        return Err(RankError::TooLong { len, max });
    }
    Ok(())
}

#[inline]
fn check_buffer(expected: usize, found: usize) -> Result<(), RankError> {
    if expected != found {
        return Err(RankError::WrongLength { expected, found });
    }
    Ok(())
}

#[inline]
fn check_rank(rank: u64, count: u64) -> Result<(), RankError> {
    if rank >= count {
        return Err(RankError::RankOutOfRange { rank, count });
    }
    Ok(())
}

/// Checks that `signs` are distinct and below `bound`.
pub(crate) fn check_distinct(signs: &[u8], bound: usize) -> Result<(), RankError> {
    let mut seen = [false; MAX_SIGNS];
    for (place, &sign) in signs.iter().enumerate() {
        if usize::from(sign) >= bound {
            return Err(RankError::SignOutOfRange { sign, place, bound });
        }
        if std::mem::replace(&mut seen[usize::from(sign)], true) {
            return Err(RankError::RepeatedSign { sign, place });
        }
    }
    Ok(())
}

/// Returns the first sign of `row` that occurs more often than in `model`. Rows of one length have
/// none exactly if they are arrangements of each other.
#[cfg(feature = "puzzles")]
pub(crate) fn surplus_sign(row: &[u8], model: &[u8]) -> Option<u8> {
    let mut left = [0i16; MAX_SIGNS];
    model.iter().for_each(|&sign| left[usize::from(sign)] += 1);
    row.iter().copied().find(|&sign| {
        left[usize::from(sign)] -= 1;
        left[usize::from(sign)] < 0
    })
}
