//! The packed moves of any puzzle as one type, so that a search on them is compiled once.

use super::Bytes;
use super::SearchDirection::{self, Forward};
use super::packed::{Batch, Edge, PackedMoves, Parents};

/// [`PackedMoves`] in a form that `dyn` allows. A breadth-first search makes one virtual call for a
/// whole batch of states.
pub(crate) trait DynPackedMoves: Sync {
    fn pack_cells(&self, cells: &[u8]) -> u64;
    fn unpack_word(&self, word: u64) -> Bytes;
    fn expand_words(&self, way: SearchDirection, parents: Parents<'_, u64>, batch: &mut Batch<u64>);
    fn word_edges(
        &self,
        way: SearchDirection,
        word: u64,
        origin: Option<u64>,
        emit: &mut dyn FnMut(Edge<u32, u64>),
    ) -> usize;
    fn word_count(&self) -> Option<u64>;
    fn rank_words(&self, words: &[u64], ranks: &mut [u64]);
    fn unrank_words(&self, ranks: &[u64], words: &mut [u64]);
    fn child_ranks(&self, way: SearchDirection, parents: &[u64], ranks: &mut Vec<u64>) -> usize;
}

fn facing<M: PackedMoves>(&moves: &M, way: SearchDirection) -> M {
    if way == Forward { moves } else { moves.reversed() }
}

impl<M: PackedMoves> DynPackedMoves for M {
    fn pack_cells(&self, cells: &[u8]) -> u64 {
        self.pack(cells)
    }
    fn unpack_word(&self, word: u64) -> Bytes {
        self.unpack(word)
    }
    fn expand_words(
        &self,
        way: SearchDirection,
        parents: Parents<'_, u64>,
        batch: &mut Batch<u64>,
    ) {
        facing(self, way).expand(parents, batch);
    }
    fn word_edges(
        &self,
        way: SearchDirection,
        word: u64,
        origin: Option<u64>,
        emit: &mut dyn FnMut(Edge<u32, u64>),
    ) -> usize {
        facing(self, way).edges(word, origin, emit)
    }
    fn word_count(&self) -> Option<u64> {
        self.rank_count()
    }
    fn rank_words(&self, words: &[u64], ranks: &mut [u64]) {
        self.rank_into(words, ranks);
    }
    fn unrank_words(&self, ranks: &[u64], words: &mut [u64]) {
        self.unrank_into(ranks, words);
    }
    fn child_ranks(&self, way: SearchDirection, parents: &[u64], ranks: &mut Vec<u64>) -> usize {
        facing(self, way).rank_children(parents, ranks)
    }
}

impl dyn DynPackedMoves + '_ {
    /// Returns these moves in the form that the searches take.
    pub(crate) fn forward(&self) -> impl PackedMoves {
        AnyPacked(self, Forward)
    }
}

#[derive(Clone, Copy)]
struct AnyPacked<'a>(&'a dyn DynPackedMoves, SearchDirection);

impl PackedMoves for AnyPacked<'_> {
    fn pack(&self, cells: &[u8]) -> u64 {
        self.0.pack_cells(cells)
    }
    fn unpack(&self, word: u64) -> Bytes {
        self.0.unpack_word(word)
    }
    fn reversed(self) -> Self {
        Self(self.0, self.1.reversed())
    }
    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        self.0.expand_words(self.1, parents, batch);
    }
    fn edges(&self, word: u64, origin: Option<u64>, mut emit: impl FnMut(Edge<u32, u64>)) -> usize {
        self.0.word_edges(self.1, word, origin, &mut emit)
    }
    fn rank_count(&self) -> Option<u64> {
        self.0.word_count()
    }
    fn rank_into(&self, words: &[u64], ranks: &mut [u64]) {
        self.0.rank_words(words, ranks);
    }
    fn unrank_into(&self, ranks: &[u64], words: &mut [u64]) {
        self.0.unrank_words(ranks, words);
    }
    fn rank_children(&self, parents: &[u64], children: &mut Vec<u64>) -> usize {
        self.0.child_ranks(self.1, parents, children)
    }
}
