//! The heuristics of Perestanovka.

use super::{PairMove, Perestanovka, Rule};
use crate::Error;
use crate::engine::interface::impl_debug;
use crate::engine::interface::packed::PackedHeuristic;
use crate::heuristic::Heuristic;
use crate::puzzles::Row;
use crate::puzzles::upper_rooms::forward_heuristic;
use crate::rank::lanes::CastLe;
use crate::rank::nibbles::{self, LOW_NIBBLES};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u64x4};

/// A move makes three new pairs: at the front, at the end, and across the gap.
const MENDED_PER_MOVE: u64 = 3;

/// Counts the adjacent pairs of a row that are not adjacent, in that order, in a target.
///
/// ```
/// use searchspace::heuristic::Heuristic;
/// use searchspace::puzzles::{Perestanovka, Rule};
///
/// let game = Perestanovka::parse("123456", Rule::Forward)?;
/// let target = game.parse_row("645321")?;
/// assert_eq!(game.broken_pairs(&target)?.estimate(&game.start()), 4);
/// assert_eq!(game.lower_bound(&target)?.estimate(&game.start()), 2);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone)]
pub struct BrokenPairs {
    target: Row,
    /// The sign after each in the target. The last is followed by itself, which matches no pair.
    next: [u8; 256],
    is_lower_bound: bool,
    /// For a packed row, the lowest bit of each place that begins a pair.
    pair_flags: u64,
    level: Level,
}

impl Perestanovka {
    /// Returns the number of broken pairs. It overestimates the distance, but guides a beam or a
    /// ray well.
    ///
    /// # Errors
    /// If `target` is not a row of this game.
    pub fn broken_pairs(&self, target: &Row) -> Result<BrokenPairs, Error> {
        let target = self.row(target.signs())?;
        let mut next = std::array::from_fn(|sign| sign as u8);
        target.signs().windows(2).for_each(|pair| next[usize::from(pair[0])] = pair[1]);
        let pair_flags =
            nibbles::pack(&[1; nibbles::MAX_LEN][..target.signs().len().min(nibbles::MAX_LEN) - 1]);
        Ok(BrokenPairs { target, next, is_lower_bound: false, pair_flags, level: Level::new() })
    }

    /// Returns a third of the broken pairs, rounded up. Admissible for `target`, under every rule.
    ///
    /// # Errors
    /// If `target` is not a row of this game.
    pub fn lower_bound(&self, target: &Row) -> Result<BrokenPairs, Error> {
        Ok(BrokenPairs { is_lower_bound: true, ..self.broken_pairs(target)? })
    }
}

impl BrokenPairs {
    /// Turns a number of broken pairs into the estimate.
    #[inline(always)]
    fn scaled(&self, broken: u64) -> u64 {
        if self.is_lower_bound { broken.div_ceil(MENDED_PER_MOVE) } else { broken }
    }

    /// Counts the broken pairs of four packed rows.
    #[inline(always)]
    fn count_four<S: Simd>(&self, simd: S, rows: [u64; 4]) -> [u64; 4] {
        let next = u8x32::block_splat(u8x16::from_slice(simd, &self.next[..16]));
        let rows = u64x4::simd_from(simd, rows);
        let even: u8x32<S> = (rows & LOW_NIBBLES).cast_le();
        let odd: u8x32<S> = ((rows >> 4) & LOW_NIBBLES).cast_le();
        let even: u64x4<S> = next.swizzle_dyn_within_blocks(even).cast_le();
        let odd: u64x4<S> = next.swizzle_dyn_within_blocks(odd).cast_le();
        // A nibble is not 0 where the next place lacks the sign that should follow this one.
        let wrong = (even | (odd << 4)) ^ (rows >> 4);
        let wrong = wrong | (wrong >> 2);
        let flags = (wrong | (wrong >> 1)) & self.pair_flags;
        // There are at most 15 flags, so their sum fits the lowest nibble.
        let sums = flags + (flags >> 32);
        let sums = sums + (sums >> 16);
        let sums = sums + (sums >> 8);
        ((sums + (sums >> 4)) & 15).to_array()
    }

    #[inline(always)]
    fn count_all<S: Simd>(&self, simd: S, rows: &[u64], counts: &mut [u64]) {
        let ((fours, rest), (slots, last_slots)) = (rows.as_chunks(), counts.as_chunks_mut());
        for (&four, slot) in fours.iter().zip(slots) {
            *slot = self.count_four(simd, four);
        }
        for (&row, slot) in rest.iter().zip(last_slots) {
            *slot = self.count_four(simd, [row; 4])[0];
        }
    }
}

impl PackedHeuristic for BrokenPairs {
    fn estimate_word(&self, row: u64) -> u64 {
        self.scaled(dispatch!(self.level, simd => self.count_four(simd, [row; 4])[0]))
    }

    fn estimate_words(&self, rows: &[u64], estimates: &mut [u64]) {
        dispatch!(self.level, simd => self.count_all(simd, rows, estimates));
        estimates.iter_mut().for_each(|estimate| *estimate = self.scaled(*estimate));
    }
}

impl Heuristic<Perestanovka> for BrokenPairs {
    #[inline]
    fn estimate(&self, row: &Row) -> u64 {
        let is_broken = |pair: &&[u8]| self.next[usize::from(pair[0])] != pair[1];
        self.scaled(row.signs().windows(2).filter(is_broken).count() as u64)
    }

    #[inline]
    fn estimate_after(&self, row: &Row, broken: u64, step: &PairMove) -> Option<u64> {
        let (signs, at) = (row.signs(), step.place() - 1);
        // A third of the count, rounded up, does not tell the count.
        let &[first, second] = signs.get(at..at + 2).filter(|_| !self.is_lower_bound)? else {
            return None;
        };
        let (front, end) =
            if step.rule() == Rule::Reverse { (second, first) } else { (first, second) };
        let count = |left: u8, right: u8| u64::from(self.next[usize::from(left)] != right);
        let (head, tail) = (signs[0], signs[signs.len() - 1]);
        let (parted, joined) = match (signs[..at].last(), signs.get(at + 2)) {
            (Some(&before), Some(&after)) => (
                count(before, first) + count(second, after),
                count(front, head) + count(before, after) + count(tail, end),
            ),
            (None, Some(&after)) => (count(second, after), count(front, after) + count(tail, end)),
            (Some(&before), None) => {
                (count(before, first), count(front, head) + count(before, end))
            }
            (None, None) => (0, count(front, end)),
        };
        (broken + joined).checked_sub(parted + count(first, second))
    }

    fn packed(&self, game: &Perestanovka) -> Option<&dyn PackedHeuristic> {
        (game.puzzle.places.len() == self.target.signs().len()).then_some(self)
    }

    fn is_admissible(&self, _: &Perestanovka, goals: Option<&[Row]>) -> bool {
        self.is_lower_bound
            && goals.is_some_and(|goals| goals.iter().all(|goal| *goal == self.target))
    }
}

forward_heuristic!([] Perestanovka: &BrokenPairs);

impl_debug!(BrokenPairs: target, is_lower_bound);

#[test]
fn a_packed_row_has_the_same_estimate_on_every_back_end() {
    for len in 1..=nibbles::MAX_LEN {
        let game = Perestanovka::new(len, Rule::Both).unwrap();
        let rows = Vec::from_iter(game.random_rows(3).take(23));
        let words = Vec::from_iter(rows.iter().map(|row| nibbles::pack(row.signs())));
        for level in crate::rank::tests::levels() {
            for pairs in [game.broken_pairs(&rows[0]), game.lower_bound(&rows[1])] {
                let (pairs, mut estimates) = (BrokenPairs { level, ..pairs.unwrap() }, [0; 23]);
                pairs.estimate_words(&words, &mut estimates);
                assert!(
                    rows.iter().map(|row| pairs.estimate(row)).eq(estimates),
                    "{len} {level:?}"
                );
                assert_eq!(pairs.estimate_word(words[5]), estimates[5]);
            }
        }
    }
}
