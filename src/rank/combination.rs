//! Combinations: sets of `k` signs out of `0..n`, in the lexicographic order of their rising rows.

use super::{MAX_SIGNS, RankError, check_distinct, check_len, check_rank};
use crate::engine::bits::ones;
use std::sync::OnceLock;

/// A binomial coefficient `n` choose `k` does not fit a `u64` if both `k` and `n - k` are at least
/// this.
const MAX_TAKEN: usize = 34;

/// The first columns of Pascal's triangle, which the last ones mirror. What does not fit is `u64::MAX`.
#[derive(Clone, Copy)]
struct Binomials(&'static [[u64; MAX_TAKEN + 1]]);

impl Binomials {
    #[inline]
    fn new() -> Self {
        static ROWS: OnceLock<Vec<[u64; MAX_TAKEN + 1]>> = OnceLock::new();
        Self(ROWS.get_or_init(|| {
            let mut row = [0u64; MAX_TAKEN + 1];
            row[0] = 1;
            let mut rows = vec![row; MAX_SIGNS + 1];
            for n in 1..rows.len() {
                for k in 1..=MAX_TAKEN {
                    rows[n][k] = rows[n - 1][k].saturating_add(rows[n - 1][k - 1]);
                }
            }
            rows
        }))
    }

    #[inline]
    fn choose(self, n: usize, k: usize) -> u64 {
        match k {
            ..=MAX_TAKEN => self.0[n][k],
            _ => n.checked_sub(k).map_or(0, |left| self.0[n][left.min(MAX_TAKEN)]),
        }
    }
}

/// Returns the number of sets of `len` signs below `bound`: the binomial coefficient. It is 0 if
/// `len` exceeds `bound`.
///
/// # Errors
/// If `bound` exceeds 256, or the number does not fit a `u64`.
#[inline]
#[doc(alias = "binomial", alias = "choose")]
pub fn combination_count(bound: usize, len: usize) -> Result<u64, RankError> {
    check_len(bound, MAX_SIGNS)?;
    match Binomials::new().choose(bound, len) {
        u64::MAX => Err(RankError::TooManyRows),
        count => Ok(count),
    }
}

/// Returns the lexicographic rank of a set of signs below `bound`, among those of its size. The
/// signs may come in any order.
///
/// ```
/// use searchspace::rank::{rank_combination, unrank_combination};
///
/// assert_eq!(rank_combination(4, &[3, 1])?, 4); // 01 02 03 12 13
/// let mut signs = [0; 2];
/// unrank_combination(4, 4, &mut signs)?;
/// assert_eq!(signs, [1, 3]);
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
///
/// # Errors
/// As [`combination_count`], and if there are too many signs, or one repeats or is not below `bound`.
#[inline]
#[doc(alias = "combinadic")]
pub fn rank_combination(bound: usize, signs: &[u8]) -> Result<u64, RankError> {
    check_len(signs.len(), bound)?;
    let last = combination_count(bound, signs.len())? - 1;
    let binomials = Binomials::new();
    // Each sign is followed by the sets that have the same signs before it, and only greater ones after.
    let after = |place: usize, sign: usize| binomials.choose(bound - 1 - sign, signs.len() - place);
    if is_rising(bound, signs) {
        return Ok(signs
            .iter()
            .enumerate()
            .fold(last, |rank, (place, &sign)| rank - after(place, sign.into())));
    }
    let mut set = [0u64; MAX_SIGNS / 64];
    signs.iter().for_each(|&sign| set[usize::from(sign / 64)] |= 1 << (sign % 64));
    let (mut rank, mut place) = (last, 0);
    for (word, &bits) in set.iter().enumerate() {
        for sign in ones(bits).map(|bit| 64 * word + bit).take_while(|&sign| sign < bound) {
            // It wraps only if signs are missing, and is then not used.
            rank = rank.wrapping_sub(after(place, sign));
            place += 1;
        }
    }
    if place < signs.len() {
        check_distinct(signs, bound)?;
    }
    Ok(rank)
}

/// Fills `signs`, in rising order, with the set that [`rank_combination`] gives this rank.
///
/// # Errors
/// As [`combination_count`], and if the rank is out of range.
#[inline]
pub fn unrank_combination(bound: usize, rank: u64, signs: &mut [u8]) -> Result<(), RankError> {
    let count = combination_count(bound, signs.len())?;
    check_rank(rank, count)?;
    let binomials = Binomials::new();
    let (mut after, mut greater) = (count - 1 - rank, bound);
    for (left, slot) in (1..signs.len() + 1).rev().zip(signs) {
        greater -= 1;
        while binomials.choose(greater, left) > after {
            greater -= 1;
        }
        after -= binomials.choose(greater, left);
        *slot = (bound - 1 - greater) as u8;
    }
    Ok(())
}

/// Returns whether each sign is below the next, and the last below `bound`.
#[inline]
pub(super) fn is_rising(bound: usize, signs: &[u8]) -> bool {
    signs.is_sorted_by(|a, b| a < b) && signs.last().is_none_or(|&last| usize::from(last) < bound)
}
