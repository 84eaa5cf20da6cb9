//! The portable path. Unless a function says otherwise, callers have checked the input.

use super::{FACTORIALS, MAX_LEN, MAX_SIGNS};

/// `ceil(2^128 / n!)`, modulo 2^128.
const RECIPROCALS: [u128; MAX_LEN + 1] = {
    let mut table = [0; MAX_LEN + 1];
    let mut n = 0;
    while n <= MAX_LEN {
        table[n] = (u128::MAX / FACTORIALS[n] as u128).wrapping_add(1);
        n += 1;
    }
    table
};

/// Returns the Lehmer digits of distinct signs below 64.
#[inline(always)]
pub(crate) fn digits(signs: &[u8]) -> impl Iterator<Item = u8> {
    let mut seen = 0u64;
    signs.iter().map(move |&sign| {
        let bit = 1 << sign;
        seen |= bit;
        sign - (seen & (bit - 1)).count_ones() as u8
    })
}

#[inline]
pub(crate) fn rank(permutation: &[u8]) -> u64 {
    super::rank_distinct(permutation.len(), permutation)
}

/// Ranks a partial permutation whose count fits, for a `bound` of up to 64. `None` if a sign repeats
/// or is not below `bound`.
#[inline(always)]
pub(super) fn rank_checked(bound: usize, signs: &[u8]) -> Option<u64> {
    let (mut seen, mut all_bits, mut rank) = (0u64, 0, 0u64);
    for (place, &sign) in signs.iter().enumerate() {
        let (sign, bit) = (u64::from(sign), 1 << (sign % 64));
        let digit = sign - u64::from((seen & (bit - 1)).count_ones());
        rank = rank.wrapping_mul((bound - place) as u64).wrapping_add(digit);
        seen |= bit;
        all_bits |= sign;
    }
    let is_in_range = all_bits < 64 && 64 - seen.leading_zeros() as usize <= bound;
    (is_in_range && seen.count_ones() as usize == signs.len()).then_some(rank)
}

/// Returns how many of the signs below the one at `place` come no earlier in the row.
#[inline(always)]
pub(super) fn digit_at(signs: &[u8], place: usize) -> u8 {
    signs[place] - signs[..place].iter().filter(|&&sign| sign < signs[place]).count() as u8
}

/// Puts the sign with this digit first in `row`, and lifts the later signs that it displaces.
#[inline(always)]
pub(super) fn prepend_digit(digit: u8, row: &mut [u8]) {
    row[0] = digit;
    for later in &mut row[1..] {
        *later += u8::from(*later >= digit);
    }
}

/// Returns `rank / len!` as a 64-bit fraction, rounded up.
///
/// Multiplying it by `len`, `len - 1`, ... pushes out one digit each time, with no division. The
/// rounding error is under 2, and consecutive ranks are at least `2^64 / 20!` > 7 apart.
#[inline(always)]
pub(super) fn fraction(rank: u64, len: usize) -> u64 {
    (u128::from(rank).wrapping_mul(RECIPROCALS[len]) >> 64) as u64 + 1
}

pub(crate) fn unrank(rank: u64, permutation: &mut [u8]) {
    const FIELD: usize = 5;
    let len = permutation.len();
    let mut fraction = fraction(rank, len);
    let mut unused = (0..MAX_LEN).fold(0u128, |all, sign| all | (sign as u128) << (FIELD * sign));
    for (place, slot) in permutation.iter_mut().enumerate() {
        let product = u128::from(fraction) * (len - place) as u128;
        fraction = product as u64;
        let shift = FIELD * (product >> 64) as usize;
        *slot = (unused >> shift) as u8 % (1 << FIELD);
        let below = (1 << shift) - 1;
        unused = (unused & below) | ((unused >> FIELD) & !below);
    }
}

/// Returns whether distinct signs, not necessarily `0..n`, have an odd number of inversions.
#[inline]
pub(crate) fn is_odd(signs: &[u8]) -> bool {
    let mut seen = [0u64; MAX_SIGNS / 64];
    // Only the parity of the number of larger earlier signs matters, so their sets can be XORed.
    let mut larger = 0;
    for &sign in signs {
        let word = usize::from(sign / 64);
        let bit = sign % 64;
        larger ^= seen[word + 1..].iter().fold(seen[word] >> bit, |all, next| all ^ next);
        seen[word] |= 1 << bit;
    }
    larger.count_ones() % 2 == 1
}

/// Returns the permutation that undoes `permutation`.
#[cfg(feature = "puzzles")]
pub(crate) fn inverse(permutation: &[u8]) -> Vec<u8> {
    let mut inverse = vec![0; permutation.len()];
    for (place, &sign) in permutation.iter().enumerate() {
        inverse[usize::from(sign)] = place as u8;
    }
    inverse
}
