//! The tables with which the rows of one puzzle are moved and ranked as words.

use super::word_moves::{MAX_LEN, NIBBLE, WordMoves};
use crate::puzzles::group::Perm;
use crate::rank::{Multiset, WordRanks};
use std::sync::OnceLock;

#[derive(Debug)]
pub(super) struct Packing {
    pub(super) sign_bits: usize,
    /// The moves, then their inverses.
    pub(super) moves: [WordMoves; 2],
    /// The tables that rank rows of repeated signs. They are built only when very many ranks are
    /// wanted.
    word_ranks: OnceLock<Option<WordRanks>>,
}

impl Packing {
    /// Builds the tables. `None` if a row of these signs, which are sorted, does not fit a word.
    pub(super) fn new(signs: &[u8], moves: [&[Perm]; 2]) -> Option<Self> {
        let kinds = signs.last().map_or(0, |&sign| usize::from(sign) + 1);
        let least_bits = kinds.max(2).next_power_of_two().ilog2() as usize;
        let sign_bits = if kinds < signs.len() { least_bits } else { NIBBLE };
        if sign_bits > NIBBLE || signs.len() * sign_bits > MAX_LEN {
            return None;
        }
        Some(Self {
            sign_bits,
            moves: moves.map(|moves| WordMoves::new(moves, sign_bits)),
            word_ranks: OnceLock::new(),
        })
    }

    pub(super) fn prepare_ranks(&self, multiset: &Multiset) {
        self.word_ranks.get_or_init(|| WordRanks::new(multiset, self.sign_bits));
    }

    #[inline]
    pub(super) fn word_ranks(&self) -> Option<&WordRanks> {
        self.word_ranks.get()?.as_ref()
    }
}
