//! Ranks for rows whose signs repeat.

use super::order::permutations_from;
use super::{MAX_SIGNS, RankError, Signs, check_buffer, check_len, check_rank};
use std::sync::OnceLock;

/// The most entries that a table of offsets may have: 1 MiB of them.
#[cfg(any(test, feature = "puzzles"))]
const MAX_TABLE: usize = 1 << 17;

/// Lexicographic ranks for the arrangements of a row whose signs may repeat.
///
/// ```
/// use searchspace::rank::Multiset;
///
/// let rows = Multiset::new(&[0, 0, 1, 1])?;
/// assert_eq!(rows.count(), 6);
/// assert_eq!(rows.rank(&[1, 0, 0, 1])?, 3); // 0011 0101 0110 1001
/// # Ok::<(), searchspace::rank::RankError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "multinomial")]
pub struct Multiset {
    /// How often each sign occurs.
    counts: Vec<u16>,
    len: usize,
    count: u64,
    table: OnceLock<Option<Offsets>>,
}

/// For every multiset of signs still to be placed, and each sign, the number of arrangements
/// that begin with a smaller one. It replaces two divisions a place by one look-up.
#[derive(Clone, Debug)]
pub(super) struct Offsets {
    /// How far one occurrence of each sign moves the index into `below`.
    pub(super) strides: Vec<usize>,
    pub(super) below: Vec<u64>,
}

/// Returns `value * numerator / denominator`, where that is a whole number that fits.
#[inline]
fn scale(value: u64, numerator: usize, denominator: usize) -> u64 {
    match value.checked_mul(numerator as u64) {
        Some(product) => product / denominator as u64,
        None => (u128::from(value) * numerator as u128 / denominator as u128) as u64,
    }
}

fn arrangements(counts: &[u16]) -> Option<u64> {
    let occurrences = counts.iter().flat_map(|&count| 1..=u128::from(count));
    occurrences.zip(1u128..).try_fold(1u64, |total, (occurrence, len)| {
        u64::try_from(u128::from(total) * len / occurrence).ok()
    })
}

impl Multiset {
    /// Creates the arrangements of the signs of `row`.
    ///
    /// # Errors
    /// If the row has more than 256 signs, or its arrangements cannot be counted in a `u64`.
    pub fn new(row: &[u8]) -> Result<Self, RankError> {
        check_len(row.len(), MAX_SIGNS)?;
        let mut counts = vec![0; row.iter().max().map_or(0, |&sign| usize::from(sign) + 1)];
        for &sign in row {
            counts[usize::from(sign)] += 1;
        }
        let count = arrangements(&counts).ok_or(RankError::TooManyRows)?;
        Ok(Self { counts, len: row.len(), count, table: OnceLock::new() })
    }

    /// Returns the number of arrangements.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Returns the rank of an arrangement.
    ///
    /// # Errors
    /// If `row` is not an arrangement of this multiset.
    pub fn rank(&self, row: &[u8]) -> Result<u64, RankError> {
        check_buffer(self.len, row.len())?;
        let mut left = self.all_left();
        for (place, &sign) in row.iter().enumerate() {
            let bound = self.counts.len();
            if usize::from(sign) >= bound {
                return Err(RankError::SignOutOfRange { sign, place, bound });
            }
            let count = &mut left[usize::from(sign)];
            *count = count.checked_sub(1).ok_or(RankError::RepeatedSign { sign, place })?;
        }
        Ok(self.rank_arrangement(row))
    }

    /// Fills `row` with the arrangement of this rank.
    ///
    /// # Errors
    /// If the rank is out of range, or `row` has the wrong length.
    pub fn unrank(&self, mut rank: u64, row: &mut [u8]) -> Result<(), RankError> {
        check_buffer(self.len, row.len())?;
        check_rank(rank, self.count)?;
        if let Some(offsets) = self.table.get().and_then(Option::as_ref) {
            let mut left = offsets.all_signs();
            row.fill_with(|| offsets.take_sign(&mut left, &mut rank) as u8);
            return Ok(());
        }
        let mut left = self.all_left();
        let mut total = self.count;
        for (place, slot) in row.iter_mut().enumerate() {
            let mut sign = 0;
            total = loop {
                let with_sign = scale(total, left[sign].into(), self.len - place);
                if rank < with_sign {
                    break with_sign;
                }
                rank -= with_sign;
                sign += 1;
            };
            left[sign] -= 1;
            *slot = sign as u8;
        }
        Ok(())
    }

    /// Yields every arrangement, in the order of their ranks.
    ///
    /// ```
    /// let rows = searchspace::rank::Multiset::new(&[1, 0, 0]).unwrap();
    /// let rows: Vec<_> = rows.permutations().map(|row| row.to_vec()).collect();
    /// assert_eq!(rows, [[0, 0, 1], [0, 1, 0], [1, 0, 0]]);
    /// ```
    #[inline]
    pub fn permutations(&self) -> impl Iterator<Item = Signs> + Clone + use<> {
        let repeated =
            |(sign, &count): (usize, &u16)| std::iter::repeat_n(sign as u8, count.into());
        permutations_from(self.counts.iter().enumerate().flat_map(repeated).collect())
    }

    /// Builds the table of offsets, if it is small. It pays from some thousands of ranks on.
    #[cfg(any(test, feature = "puzzles"))]
    pub(crate) fn prepare(&self) {
        self.table.get_or_init(|| Offsets::new(&self.counts));
    }

    /// Ranks a row that is known to be good.
    pub(crate) fn rank_arrangement(&self, row: &[u8]) -> u64 {
        let mut rank = 0;
        if let Some(offsets) = self.table.get().and_then(Option::as_ref) {
            let mut left = offsets.all_signs();
            for &sign in row {
                rank += offsets.below[left + usize::from(sign)];
                left -= offsets.strides[usize::from(sign)];
            }
            return rank;
        }
        let mut left = self.all_left();
        let mut total = self.count;
        for (place, &sign) in row.iter().enumerate() {
            let sign = usize::from(sign);
            let smaller: u16 = left[..sign].iter().sum();
            rank += scale(total, smaller.into(), self.len - place);
            total = scale(total, left[sign].into(), self.len - place);
            left[sign] -= 1;
        }
        rank
    }

    #[cfg(feature = "puzzles")]
    pub(super) fn counts(&self) -> &[u16] {
        &self.counts
    }

    fn all_left(&self) -> [u16; MAX_SIGNS] {
        let mut left = [0; MAX_SIGNS];
        left[..self.counts.len()].copy_from_slice(&self.counts);
        left
    }
}

impl Offsets {
    #[cfg(any(test, feature = "puzzles"))]
    pub(super) fn new(counts: &[u16]) -> Option<Self> {
        let kinds = counts.len();
        let mut strides = Vec::new();
        let mut size = kinds;
        for &count in counts {
            strides.push(size);
            size = Some(size * (usize::from(count) + 1)).filter(|&size| size <= MAX_TABLE)?;
        }
        let mut below = vec![0; size];
        let mut totals = vec![1; size.checked_div(kinds)?];
        for at in (kinds..size).step_by(kinds) {
            let mut total = 0;
            for (sign, (&stride, &count)) in strides.iter().zip(counts).enumerate() {
                below[at + sign] = total;
                if at / stride % (usize::from(count) + 1) > 0 {
                    total += totals[(at - stride) / kinds];
                }
            }
            totals[at / kinds] = total;
        }
        Some(Self { strides, below })
    }

    /// Returns the index of the whole multiset.
    #[inline]
    pub(super) fn all_signs(&self) -> usize {
        self.below.len() - self.strides.len()
    }

    /// Returns the first sign in the arrangement of the signs `left` with this `rank`. Both then
    /// become those of the rest of the row.
    #[inline(always)]
    pub(super) fn take_sign(&self, left: &mut usize, rank: &mut u64) -> usize {
        let offsets = &self.below[*left..][..self.strides.len()];
        let sign = offsets[1..].iter().filter(|&&offset| offset <= *rank).count();
        *rank -= offsets[sign];
        *left -= self.strides[sign];
        sign
    }
}
