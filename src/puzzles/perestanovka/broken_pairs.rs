//! The heuristics of Perestanovka.

use super::Perestanovka;
use crate::Error;
use crate::engine::interface::impl_debug;
use crate::heuristic::Heuristic;
use crate::puzzles::Row;
use crate::space::heuristic::forward_heuristic;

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
        Ok(BrokenPairs { target, next, is_lower_bound: false })
    }

    /// Returns a third of the broken pairs, rounded up. Admissible for `target`, under every rule.
    ///
    /// # Errors
    /// If `target` is not a row of this game.
    pub fn lower_bound(&self, target: &Row) -> Result<BrokenPairs, Error> {
        Ok(BrokenPairs { is_lower_bound: true, ..self.broken_pairs(target)? })
    }
}

impl Heuristic<Perestanovka> for BrokenPairs {
    #[inline]
    fn estimate(&self, row: &Row) -> u64 {
        let is_broken = |pair: &&[u8]| self.next[usize::from(pair[0])] != pair[1];
        let broken = row.signs().windows(2).filter(is_broken).count() as u64;
        if self.is_lower_bound { broken.div_ceil(MENDED_PER_MOVE) } else { broken }
    }

    fn is_admissible(&self, _: &Perestanovka, goals: Option<&[Row]>) -> bool {
        self.is_lower_bound
            && goals.is_some_and(|goals| goals.iter().all(|goal| *goal == self.target))
    }
}

forward_heuristic!([] Perestanovka: &BrokenPairs);

impl_debug!(BrokenPairs: target, is_lower_bound);
