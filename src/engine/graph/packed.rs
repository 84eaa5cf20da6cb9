//! A built-in puzzle with each state in one `u64`.
//!
//! A family implements [`PackedMoves`], which knows nothing of the puzzle's public types.
//! [`Packed`] makes a [`Graph`] of it.

use super::{Batch, Edge, Graph, Parents, Reversible, StateId};
use crate::Path;
use crate::engine::interface::packed::PackedMoves;
use crate::engine::interface::{Codec, Encoding, Family};
use smallvec::SmallVec;
use std::hash::Hash;
use std::ops::Deref;

pub(crate) struct Packed<'a, M, State, Move> {
    moves: M,
    family: &'a dyn Family,
    codec: &'a dyn Codec<State, Move>,
}

impl<'a, M: PackedMoves, State, Move> Packed<'a, M, State, Move> {
    pub(crate) fn new(moves: M, Encoding { family, codec, .. }: Encoding<'a, State, Move>) -> Self {
        Self { moves, family, codec }
    }

    /// Runs `work` on this graph. Go through here, so that it is compiled only where it can run.
    #[inline]
    pub(crate) fn enter<R>(&self, work: impl FnOnce(&Self) -> R) -> R {
        self.moves.enter(|| work(self))
    }
}

/// Returns the first of the cheapest moves between each two consecutive words.
fn move_indexes(moves: &impl PackedMoves, words: &[u64]) -> Option<SmallVec<[u32; 32]>> {
    let cheapest = |pair: &[u64]| {
        // The cost in the high half and the index in the low, so that no branch is needed.
        let mut least = u64::MAX;
        moves.edges(pair[0], None, |edge| {
            let key = edge.cost << 32 | u64::from(edge.label);
            least = least.min(if edge.to == pair[1] { key } else { u64::MAX });
        });
        (least != u64::MAX).then_some(least as u32)
    };
    words.windows(2).map(cheapest).collect()
}

impl<'a, M: PackedMoves, State: Clone + Eq + Hash, Move: Clone> Graph
    for Packed<'a, M, State, Move>
{
    type State = State;
    type Move = Move;
    type Node = u64;
    type Label = u32;

    const CAN_EXPAND_AHEAD: bool = true;

    fn nodes<'s>(
        &self,
        states: &'s [State],
    ) -> impl Deref<Target = [u64]> + use<'s, 'a, M, State, Move> {
        let cells = |state| self.codec.cells(state).expect("`packed` has checked the state");
        states.iter().map(|state| self.moves.pack(cells(state))).collect::<SmallVec<[u64; 2]>>()
    }

    #[inline]
    fn with_state<R>(&self, &node: &u64, read: impl FnOnce(&State) -> R) -> R {
        read(&self.codec.state(self.moves.unpack(node)))
    }

    #[inline]
    fn heap_bytes(&self, _: &u64) -> usize {
        0
    }

    #[inline]
    fn words<'n>(&self, nodes: &'n [u64]) -> Option<&'n [u64]> {
        Some(nodes)
    }

    #[inline]
    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        self.moves.expand(parents, batch);
    }

    #[inline(always)]
    fn edges(&self, &node: &u64, origin: Option<&u64>, emit: impl FnMut(Edge<u32, u64>)) -> usize {
        self.moves.edges(node, origin.copied(), emit)
    }

    #[inline]
    fn nth_children(
        &self,
        nodes: &[u64],
        first: StateId,
        index: usize,
        batch: &mut Batch<u64>,
    ) -> usize {
        if batch.reserve(nodes.len()) {
            self.moves.nth_children(nodes, first, index, batch)
        } else {
            0
        }
    }

    fn step(&self, label: u32) -> Move {
        self.codec.step(label)
    }

    fn path(&self, nodes: Vec<u64>) -> Option<Path<State, Move>> {
        let indexes = move_indexes(&self.moves, &nodes)?;
        Some(Encoding::new(self.family, self.codec).path(self.state(&nodes[0]), &indexes))
    }

    fn rank_count(&self, _: &[u64]) -> Option<u64> {
        self.moves.rank_count()
    }

    #[inline]
    fn rank_all(&self, nodes: &[u64], ranks: &mut Vec<u64>) {
        let start = ranks.len();
        ranks.resize(start + nodes.len(), 0);
        self.moves.rank_into(nodes, &mut ranks[start..]);
    }

    #[inline]
    fn rank(&self, &node: &u64) -> u64 {
        let mut rank = [0];
        self.moves.rank_into(&[node], &mut rank);
        rank[0]
    }

    #[inline]
    fn unrank(&self, rank: u64) -> u64 {
        let mut node = [0];
        self.moves.unrank_into(&[rank], &mut node);
        node[0]
    }

    #[inline]
    fn unrank_all(&self, ranks: &[u64], nodes: &mut Vec<u64>) {
        let start = nodes.len();
        nodes.resize(start + ranks.len(), 0);
        self.moves.unrank_into(ranks, &mut nodes[start..]);
    }

    fn rank_children(&self, parents: &[u64], children: &mut Vec<u64>) -> usize {
        self.moves.rank_children(parents, children)
    }

    fn prepare_ranks(&self) {
        self.family.prepare_ranks();
    }
}

impl<M: PackedMoves, State: Clone + Eq + Hash, Move: Clone> Reversible
    for Packed<'_, M, State, Move>
{
    type Reversed = Self;

    fn reversed(&self) -> Self {
        Self { moves: self.moves.reversed(), ..*self }
    }
}
