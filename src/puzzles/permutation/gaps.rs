//! The gap heuristic for pancake sorting.

use super::{PermutationPuzzle, Row};
use crate::Error;
use crate::engine::interface::SearchDirection::Forward;
use crate::engine::interface::impl_debug;
use crate::heuristic::Heuristic;
use crate::puzzles::group::places_of;
use crate::puzzles::upper_rooms::forward_heuristic;
use crate::rank::MAX_SIGNS;

/// Counts the neighbours in a stack of pancakes that are not neighbours in a goal, with the plate
/// as one more pancake (Helmert, "Landmark heuristics for the pancake problem", 2010).
///
/// A flip parts only one pair, so the count is admissible for its goal.
///
/// ```
/// use searchspace::{heuristic::Heuristic, puzzles::PermutationPuzzle};
///
/// let pancakes = PermutationPuzzle::pancakes(5)?;
/// let gaps = pancakes.gaps(&pancakes.start())?;
/// assert_eq!(gaps.estimate(&pancakes.parse_row("21534")?), 3);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[doc(alias = "gap heuristic")]
#[derive(Clone)]
pub struct Gaps {
    goal: Row,
    /// Each sign's place in the goal.
    homes: [u8; MAX_SIGNS],
    /// How many pancakes each move flips.
    flips: Vec<usize>,
}

/// Returns how many signs each move of `puzzle` reverses at the front, if that is all that they do.
fn flips(puzzle: &PermutationPuzzle) -> Option<Vec<usize>> {
    let flip = |places: &[u8]| {
        let count = usize::from(places[0]) + 1;
        let expected = (0..count).rev().chain(count..places.len());
        places.iter().map(|&place| usize::from(place)).eq(expected).then_some(count)
    };
    puzzle.places.moves(Forward).iter().map(|places| flip(places)).collect()
}

impl PermutationPuzzle {
    /// Returns the gap heuristic towards `goal`.
    ///
    /// # Errors
    /// If `goal` is not a row of this puzzle, signs repeat, or a move does anything but reverse the
    /// first few signs, as those of [`pancakes`](Self::pancakes) do.
    pub fn gaps(&self, goal: &Row) -> Result<Gaps, Error> {
        let goal = self.row(goal.signs())?;
        let flips =
            flips(self).filter(|_| self.places.has_distinct_signs).ok_or(Error::setting(
                "a puzzle for the gap heuristic",
                "of distinct signs, with moves that reverse the first few",
            ))?;
        Ok(Gaps { homes: places_of(goal.signs()), goal, flips })
    }
}

impl Gaps {
    /// Returns 1 if `sign` would leave a gap on top of whatever is at `place`: a pancake, or the
    /// plate.
    #[inline]
    fn gap(&self, sign: u8, signs: &[u8], place: usize) -> u64 {
        let home = |sign: u8| usize::from(self.homes[usize::from(sign)]);
        let below = signs.get(place).map_or(signs.len(), |&sign| home(sign));
        u64::from(home(sign).abs_diff(below) != 1)
    }
}

impl Heuristic<PermutationPuzzle> for Gaps {
    #[inline]
    fn estimate(&self, row: &Row) -> u64 {
        let signs = row.signs();
        (1..).zip(signs).map(|(below, &sign)| self.gap(sign, signs, below)).sum()
    }

    fn is_admissible(&self, puzzle: &PermutationPuzzle, goals: Option<&[Row]>) -> bool {
        flips(puzzle).is_some_and(|flips| flips == self.flips)
            && puzzle.places.len() == self.goal.signs().len()
            && goals.is_some_and(|goals| goals.iter().all(|goal| *goal == self.goal))
    }

    #[inline]
    fn estimate_after(&self, row: &Row, estimate: u64, &index: &usize) -> Option<u64> {
        let signs = row.signs();
        let count = *self.flips.get(index)?;
        let parted = self.gap(*signs.get(count - 1)?, signs, count);
        Some((estimate + self.gap(signs[0], signs, count)).saturating_sub(parted))
    }
}

forward_heuristic!([] PermutationPuzzle: &Gaps);

impl_debug!(Gaps: goal);
