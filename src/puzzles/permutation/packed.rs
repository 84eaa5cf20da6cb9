//! Rows in a `u64`. Up to 16 signs fit as nibbles, where a move is a byte shuffle and ranks come many
//! at a time. Signs of at most eight kinds, some repeated, take fewer bits, so that more of them fit
//! and their ranks are look-ups.

use super::generators::Generators;
use super::packing::Packing;
use super::word_moves::{MAX_LEN, NIBBLE, WordMoves};
use crate::engine::interface::packed::{Batch, Edge, PackedMoves, Parents, StateId};
use crate::engine::interface::{Bytes, SearchDirection};
use crate::rank::nibbles;
use fearless_simd::Level;

/// The most rows that `rank_children` takes at a time, so that they stay in the first-level cache.
const RUN_ROWS: usize = 128;
/// The most children that `rank_children` ranks at a time, for the same cache.
const RUN_CHILDREN: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct PackedRows<'a> {
    generators: &'a Generators,
    packing: &'a Packing,
    direction: SearchDirection,
    level: Level,
}

impl<'a> PackedRows<'a> {
    pub(super) fn new(generators: &'a Generators) -> Option<Self> {
        let packing = generators.packing.as_deref()?;
        Some(Self { generators, packing, direction: SearchDirection::Forward, level: Level::new() })
    }

    #[inline]
    fn moves(&self) -> &WordMoves {
        &self.packing.moves[self.direction as usize]
    }

    /// Returns the signs of a row, and zeros after them.
    fn signs(&self, mut row: u64) -> [u8; MAX_LEN] {
        let sign_bits = self.packing.sign_bits;
        let mut signs = [0; MAX_LEN];
        for sign in &mut signs[..self.generators.len()] {
            *sign = row as u8 & ((1 << sign_bits) - 1);
            row >>= sign_bits;
        }
        signs
    }

    fn unrank_sign_by_sign(&self, rank: u64) -> u64 {
        let row = &mut [0; MAX_LEN][..self.generators.len()];
        self.generators.unrank(rank, row);
        self.pack(row)
    }
}

impl PackedMoves for PackedRows<'_> {
    #[inline]
    fn pack(&self, cells: &[u8]) -> u64 {
        cells.iter().rev().fold(0, |row, &sign| row << self.packing.sign_bits | u64::from(sign))
    }

    #[inline]
    fn unpack(&self, row: u64) -> Bytes {
        match self.packing.sign_bits {
            NIBBLE => Bytes::inline(nibbles::unpack(row), self.generators.len()),
            _ => Bytes::new(&self.signs(row)[..self.generators.len()]),
        }
    }

    fn reversed(self) -> Self {
        Self { direction: self.direction.reversed(), ..self }
    }

    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        let first = batch.next_parent();
        let before = batch.dropped + batch.nodes.len() as u64;
        let moves = self.generators.moves(self.direction).len();
        let parents = parents.first(Batch::<u64>::TARGET.div_ceil(moves.max(1))).nodes;
        // Moves are made in whole vectors of four, so up to three rows spill over.
        if batch.reserve(parents.len() * moves + 3) {
            self.moves().apply_all(self.level, parents, &mut batch.nodes);
            for id in first..first + parents.len() as StateId {
                batch.parents.extend(std::iter::repeat_n(id, moves));
            }
        }
        batch.generated.extend((1..parents.len() + 1).map(|count| before + (count * moves) as u64));
    }

    #[inline]
    fn edges(&self, row: u64, _: Option<u64>, mut emit: impl FnMut(Edge<u32, u64>)) -> usize {
        let moves = self.generators.moves(self.direction).len();
        let mut children = [0; 32];
        for first in (0..moves).step_by(children.len()) {
            self.moves().apply_some(self.level, row, first, &mut children);
            for (label, &to) in (first as u32..moves as u32).zip(&children) {
                emit(Edge { label, to, cost: 1 });
            }
        }
        0
    }

    fn nth_children(
        &self,
        rows: &[u64],
        first: StateId,
        index: usize,
        batch: &mut Batch<u64>,
    ) -> usize {
        let (moves, len) = (self.generators.moves(self.direction).len(), batch.nodes.len());
        if index < moves {
            batch.nodes.resize(len + rows.len(), 0);
            self.moves().apply_one(self.level, index, rows, &mut batch.nodes[len..]);
            batch.parents.extend(first..first + rows.len() as StateId);
        }
        if index + 1 < moves { rows.len() } else { 0 }
    }

    fn rank_count(&self) -> Option<u64> {
        self.generators.rank_count()
    }

    fn rank_into(&self, rows: &[u64], ranks: &mut [u64]) {
        let Some(multiset) = &self.generators.multiset else {
            return nibbles::rank_all(self.level, self.generators.len(), rows, ranks);
        };
        if let Some(word_ranks) = self.packing.word_ranks() {
            return word_ranks.rank_all(self.level, rows, ranks);
        }
        for (rank, &row) in ranks.iter_mut().zip(rows) {
            *rank = multiset.rank_arrangement(&self.signs(row)[..self.generators.len()]);
        }
    }

    #[inline]
    fn unrank_into(&self, ranks: &[u64], rows: &mut [u64]) {
        if self.generators.multiset.is_none() {
            return nibbles::unrank_all(self.level, self.generators.len(), ranks, rows);
        }
        for (row, &rank) in rows.iter_mut().zip(ranks) {
            *row = match self.packing.word_ranks() {
                Some(word_ranks) => word_ranks.unrank(rank),
                None => self.unrank_sign_by_sign(rank),
            };
        }
    }

    /// Makes one move at a time, on a run of rows. That fills every lane of a vector, and rows that
    /// are near in rank have children that are too.
    fn rank_children(&self, parents: &[u64], children: &mut Vec<u64>) -> usize {
        let word_ranks = self.packing.word_ranks().filter(|_| self.packing.sign_bits < NIBBLE);
        let Some(word_ranks) = word_ranks else { return 0 };
        let moves = self.generators.moves(self.direction).len();
        let count = parents.len().min(RUN_ROWS).min(RUN_CHILDREN / moves.max(1));
        let room = (count * moves).saturating_sub(children.len());
        if count == 0 || children.try_reserve(room).is_err() {
            return 0;
        }
        children.resize(count * moves, 0);
        let [rows, moved] = &mut [[0; RUN_ROWS]; 2];
        word_ranks.unrank_all(self.level, &parents[..count], &mut rows[..count]);
        for (index, ranks) in children.chunks_mut(count).enumerate() {
            self.moves().apply_one(self.level, index, &rows[..count], &mut moved[..count]);
            word_ranks.rank_all(self.level, &moved[..count], ranks);
        }
        count
    }
}
