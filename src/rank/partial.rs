//! Partial permutations: `k` distinct signs out of `0..n`, in order.

use super::{MAX_SIGNS, RankError, check_distinct, check_len, check_rank, scalar, with_shuffles};
use fearless_simd::Level;

/// For each bound up to 64, the longest row whose count fits a `u64`.
const MAX_LENS: [u8; 65] = {
    let mut lens = [0; 65];
    let mut bound = 0;
    while bound < lens.len() {
        let (mut count, mut len) = (1u64, 0);
        while len < bound
            && let Some(more) = count.checked_mul((bound - len) as u64)
        {
            (count, len) = (more, len + 1);
        }
        lens[bound] = len as u8;
        bound += 1;
    }
    lens
};

/// Returns the number of rows of `len` distinct signs below `bound`: `bound! / (bound - len)!`.
///
/// # Errors
/// If `bound` exceeds 256, `len` exceeds `bound`, or the number does not fit a `u64`.
pub fn partial_count(bound: usize, len: usize) -> Result<u64, RankError> {
    check_len(bound, MAX_SIGNS)?;
    check_len(len, bound)?;
    (0..len)
        .try_fold(1u64, |count, place| count.checked_mul((bound - place) as u64))
        .ok_or(RankError::TooManyRows)
}

/// Returns the lexicographic rank of a row of distinct signs below `bound`, among those of its
/// length.
///
/// ```
/// use searchspace::rank::{rank_partial, unrank_partial};
///
/// assert_eq!(rank_partial(4, &[1, 3])?, 5); // 01 02 03 10 12 13
/// let mut row = [0; 2];
/// unrank_partial(4, 5, &mut row)?;
/// assert_eq!(row, [1, 3]);
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
///
/// # Errors
/// As [`partial_count`], and if a sign repeats or is not below `bound`.
#[inline]
pub fn rank_partial(bound: usize, signs: &[u8]) -> Result<u64, RankError> {
    if MAX_LENS.get(bound).is_some_and(|&max| signs.len() <= max.into())
        // Dispatching lets the compiler use the instruction that counts bits.
        && let Some(Some(rank)) = with_shuffles!(Level::new(), _simd => scalar::rank_checked(bound, signs))
    {
        return Ok(rank);
    }
    check_and_rank(bound, signs)
}

/// Ranks a row for any bound, or names the cause of its refusal.
fn check_and_rank(bound: usize, signs: &[u8]) -> Result<u64, RankError> {
    partial_count(bound, signs.len())?;
    check_distinct(signs, bound)?;
    Ok(rank_distinct(bound, signs))
}

/// Fills `signs` with the row that [`rank_partial`] gives this rank.
///
/// # Errors
/// As [`partial_count`], and if the rank is out of range.
pub fn unrank_partial(bound: usize, mut rank: u64, signs: &mut [u8]) -> Result<(), RankError> {
    check_rank(rank, partial_count(bound, signs.len())?)?;
    for place in (0..signs.len()).rev() {
        let radix = (bound - place) as u64;
        scalar::prepend_digit((rank % radix) as u8, &mut signs[place..]);
        rank /= radix;
    }
    Ok(())
}

/// Computes [`rank_partial`] for input that is known to be good.
#[inline(always)]
pub(crate) fn rank_distinct(bound: usize, signs: &[u8]) -> u64 {
    let fold = |rank, (place, digit): (usize, u8)| rank * (bound - place) as u64 + u64::from(digit);
    if bound <= 64 {
        return scalar::digits(signs).enumerate().fold(0, fold);
    }
    (0..signs.len()).map(|place| (place, scalar::digit_at(signs, place))).fold(0, fold)
}
