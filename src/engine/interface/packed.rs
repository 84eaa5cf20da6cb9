//! [`PackedMoves`]: a puzzle's moves on states that each fit one `u64`.
//!
//! This is the inner loop of a search, so it is the one part of the interface that stays generic.

use super::Bytes;
pub(crate) use crate::engine::buffers::{Batch, Edge, Parents, StateId};

/// The moves and ranks of a family's packed states.
pub trait PackedMoves: Copy + Send + Sync {
    fn pack(&self, cells: &[u8]) -> u64;
    fn unpack(&self, word: u64) -> Bytes;

    /// Returns the same puzzle with every move turned round.
    fn reversed(self) -> Self;

    /// Expands one or more of `parents` into `batch`, until that has grown by its target.
    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>);
    /// Emits each move, labelled with the index of the forward move. Moves back to `origin` may be
    /// left out. Returns how many were.
    fn edges(&self, word: u64, origin: Option<u64>, emit: impl FnMut(Edge<u32, u64>)) -> usize;
    /// Adds to `batch`, which has the room, the child that the move with this index makes of each of
    /// `words`. Their ids begin at `first`. Returns how many have a further move.
    fn nth_children(
        &self,
        words: &[u64],
        first: StateId,
        index: usize,
        batch: &mut Batch<u64>,
    ) -> usize {
        let has_more = |&(&word, id): &(&u64, StateId)| {
            let mut moves = 0;
            self.edges(word, None, |edge| {
                if moves == index {
                    batch.push(edge.to, id, 0);
                }
                moves += 1;
            });
            moves > index + 1
        };
        words.iter().zip(first..).filter(has_more).count()
    }

    fn rank_count(&self) -> Option<u64>;
    fn rank_into(&self, words: &[u64], ranks: &mut [u64]);
    fn unrank_into(&self, ranks: &[u64], words: &mut [u64]);
    /// Replaces `children` with the ranks of the children of the first few of `parents`, if that is
    /// quicker than expanding them. Returns how many parents that was, or 0.
    fn rank_children(&self, _parents: &[u64], _children: &mut Vec<u64>) -> usize {
        0
    }

    /// Calls `work`. [`NeverPacked`] does not, so a user's space compiles no packed search.
    #[inline]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// The packed moves of a space that has none.
#[derive(Clone, Copy)]
pub(crate) enum NeverPacked {}

impl PackedMoves for NeverPacked {
    fn pack(&self, _: &[u8]) -> u64 {
        match *self {}
    }
    fn unpack(&self, _: u64) -> Bytes {
        match *self {}
    }
    fn reversed(self) -> Self {
        self
    }
    fn expand(&self, _: Parents<'_, u64>, _: &mut Batch<u64>) {
        match *self {}
    }
    fn edges(&self, _: u64, _: Option<u64>, _: impl FnMut(Edge<u32, u64>)) -> usize {
        match *self {}
    }
    fn rank_count(&self) -> Option<u64> {
        match *self {}
    }
    fn rank_into(&self, _: &[u64], _: &mut [u64]) {
        match *self {}
    }
    fn unrank_into(&self, _: &[u64], _: &mut [u64]) {
        match *self {}
    }
    fn enter<R>(self, _: impl FnOnce() -> R) -> R {
        match self {}
    }
}

/// A built-in heuristic, as it reads the packed states of its puzzle.
pub trait PackedHeuristic: Sync {
    fn estimate_word(&self, word: u64) -> u64;

    /// Writes the estimate for each of `words` into `estimates`, which is as long.
    fn estimate_words(&self, words: &[u64], estimates: &mut [u64]) {
        for (estimate, &word) in estimates.iter_mut().zip(words) {
            *estimate = self.estimate_word(word);
        }
    }
}
