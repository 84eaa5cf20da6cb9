//! Lehmer codes digit by digit, and the ranks of 128 bits that are made of them.

use super::{MAX_SIGNS, RankError, check_buffer, check_distinct, check_len, scalar};

/// The longest permutation whose rank fits a `u128`.
pub const MAX_LEN_U128: usize = 34;

/// Writes the Lehmer code of a permutation of up to 256 signs: for each place, how many later signs
/// are smaller.
///
/// ```
/// use searchspace::rank::{from_lehmer_digits, lehmer_digits};
///
/// let (mut digits, mut permutation) = ([0; 4], [0; 4]);
/// lehmer_digits(&[1, 3, 0, 2], &mut digits)?;
/// assert_eq!(digits, [1, 2, 0, 0]);
/// from_lehmer_digits(&digits, &mut permutation)?;
/// assert_eq!(permutation, [1, 3, 0, 2]);
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
///
/// # Errors
/// If the slice is no permutation, or the lengths of the slices disagree.
#[inline]
pub fn lehmer_digits(permutation: &[u8], digits: &mut [u8]) -> Result<(), RankError> {
    check_len(permutation.len(), MAX_SIGNS)?;
    check_buffer(permutation.len(), digits.len())?;
    check_distinct(permutation, permutation.len())?;
    if permutation.len() <= 64 {
        digits.iter_mut().zip(scalar::digits(permutation)).for_each(|(slot, digit)| *slot = digit);
    } else {
        (0..digits.len()).for_each(|place| digits[place] = scalar::digit_at(permutation, place));
    }
    Ok(())
}

/// Fills `permutation` with the one that has this Lehmer code, as [`lehmer_digits`] writes it.
///
/// # Errors
/// If a digit exceeds the number of places after it, there are more than 256, or the lengths of the
/// slices disagree.
#[inline]
pub fn from_lehmer_digits(digits: &[u8], permutation: &mut [u8]) -> Result<(), RankError> {
    let len = digits.len();
    check_len(len, MAX_SIGNS)?;
    check_buffer(len, permutation.len())?;
    if let Some(place) = (0..len).find(|&place| usize::from(digits[place]) >= len - place) {
        return Err(RankError::DigitOutOfRange { digit: digits[place], place, bound: len - place });
    }
    for place in (0..len).rev() {
        scalar::prepend_digit(digits[place], &mut permutation[place..]);
    }
    Ok(())
}

/// Returns `len!`, the number of permutations of that length, for up to [`MAX_LEN_U128`] signs.
///
/// # Errors
/// If `len` exceeds that.
#[inline]
pub fn count_u128(len: usize) -> Result<u128, RankError> {
    check_len(len, MAX_LEN_U128)?;
    Ok((1..len as u128 + 1).product())
}

/// Returns the lexicographic rank of a permutation of up to [`MAX_LEN_U128`] signs.
///
/// ```
/// use searchspace::rank::{count_u128, rank_u128};
///
/// let last: Vec<u8> = (0..34).rev().collect();
/// assert_eq!(rank_u128(&last)?, count_u128(34)? - 1);
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
///
/// # Errors
/// If the slice is no permutation, or is longer than that.
#[inline]
pub fn rank_u128(permutation: &[u8]) -> Result<u128, RankError> {
    check_len(permutation.len(), MAX_LEN_U128)?;
    check_distinct(permutation, permutation.len())?;
    let digits = scalar::digits(permutation).zip((0..=permutation.len() as u64).rev());
    Ok(digits.fold(0, |rank, (digit, radix)| rank * u128::from(radix) + u128::from(digit)))
}

/// Fills `permutation`, of up to [`MAX_LEN_U128`] signs, with the one of that length and rank.
///
/// # Errors
/// If the rank is out of range, or the slice is longer than that.
#[inline]
pub fn unrank_u128(rank: u128, permutation: &mut [u8]) -> Result<(), RankError> {
    let len = permutation.len();
    let count = count_u128(len)?;
    if rank >= count {
        return Err(RankError::RankOutOfRangeU128 { rank, count });
    }
    // The end of the row is a permutation with a rank of 64 bits, and takes no division.
    let head = len.saturating_sub(super::MAX_LEN);
    let tails = u128::from(super::FACTORIALS[len - head]);
    super::unrank((rank % tails) as u64, &mut permutation[head..])?;
    let mut rest = rank / tails;
    for place in (0..head).rev() {
        let radix = (len - place) as u128;
        scalar::prepend_digit((rest % radix) as u8, &mut permutation[place..]);
        rest /= radix;
    }
    Ok(())
}
