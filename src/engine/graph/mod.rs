//! `Graph`: the internal interface between a space and the algorithms.
//!
//! Every method is written once, against [`Graph`]. A space has two forms: `Unpacked`, which
//! stores its states as they are, and for the smaller built-in puzzles [`Packed`], which stores each
//! in a word.

mod children;
mod packed;

pub(crate) use crate::engine::buffers::{Batch, Edge, NO_PARENT, Parents, StateId};
pub(crate) use children::Children;
pub(crate) use packed::Packed;

use crate::Path;
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::RankMoves;
use std::hash::Hash;
use std::ops::Deref;

/// A space whose states may be stored in a smaller form, as nodes.
pub(crate) trait Graph {
    type State: Clone + Eq + Hash;
    type Move: Clone;
    type Node: Clone + Eq + Hash;
    /// A move in the form that is quickest to hand on. `step` gives the move itself.
    type Label: Clone;

    /// Whether expanding runs no user code, and so may run ahead of what the search needs.
    const CAN_EXPAND_AHEAD: bool;

    /// Returns the nodes for states that the graph is known to cover.
    fn nodes<'s>(
        &self,
        states: &'s [Self::State],
    ) -> impl Deref<Target = [Self::Node]> + use<'s, Self>;
    fn with_state<R>(&self, node: &Self::Node, read: impl FnOnce(&Self::State) -> R) -> R;
    /// Calls `read` with the states of all of `nodes`.
    fn with_states<R>(&self, nodes: &[Self::Node], read: impl FnOnce(&[Self::State]) -> R) -> R {
        read(&nodes.iter().map(|node| self.state(node)).collect::<Vec<_>>())
    }
    fn heap_bytes(&self, node: &Self::Node) -> usize;
    /// Returns the nodes as packed words, if that is how they are stored.
    fn words<'n>(&self, _: &'n [Self::Node]) -> Option<&'n [u64]> {
        None
    }

    /// Expands one or more of `parents` into `batch`, until that has grown by its target.
    fn expand(&self, parents: Parents<'_, Self::Node>, batch: &mut Batch<Self::Node>);
    /// Expands one state into `batch`. It may leave out the children whose moves fail `keep`, but
    /// counts them as generated.
    fn expand_where(
        &self,
        parent: &Self::Node,
        _keep: impl FnMut(&Self::Move) -> bool,
        batch: &mut Batch<Self::Node>,
    ) {
        self.expand(Parents::new(std::slice::from_ref(parent)), batch);
    }

    /// Emits each move, with its true cost. Moves back to `origin`, the state that
    /// `node` was reached from, may be left out; returns how many were.
    fn edges(
        &self,
        node: &Self::Node,
        origin: Option<&Self::Node>,
        emit: impl FnMut(Edge<Self::Label, Self::Node>),
    ) -> usize;
    /// Emits each successor.
    #[inline]
    fn successors(&self, node: &Self::Node, mut emit: impl FnMut(Self::Node)) {
        self.edges(node, None, |edge| emit(edge.to));
    }
    /// Adds to `batch` the child that the move with this index makes of each of `nodes`, whose ids
    /// begin at `first`. Returns how many nodes have a further move. It is only for a graph that
    /// `CAN_EXPAND_AHEAD`, because a user's moves need not keep their order.
    fn nth_children(
        &self,
        _nodes: &[Self::Node],
        _first: StateId,
        _index: usize,
        _: &mut Batch<Self::Node>,
    ) -> usize {
        unreachable!("only packed states know a move by its index")
    }
    /// Returns the first of the cheapest moves between two nodes. Counts them in `tried`.
    fn cheapest_edge(
        &self,
        from: &Self::Node,
        to: &Self::Node,
        tried: &mut usize,
    ) -> Option<(Self::Label, u64)> {
        let mut cheapest: Option<(Self::Label, u64)> = None;
        self.edges(from, None, |edge| {
            *tried += 1;
            if edge.to == *to && cheapest.as_ref().is_none_or(|&(_, least)| edge.cost < least) {
                cheapest = Some((edge.label, edge.cost));
            }
        });
        cheapest
    }
    fn step(&self, label: Self::Label) -> Self::Move;
    /// Finds the moves between consecutive nodes. `None` if the space no longer emits one.
    fn path(&self, nodes: Vec<Self::Node>) -> Option<Path<Self::State, Self::Move>>;

    /// Runs `work`, which uses ranks. For a space that has no ranking it is not even compiled.
    #[inline(always)]
    fn if_ranked<R>(&self, work: impl FnOnce() -> Option<R>) -> Option<R> {
        work()
    }
    /// Returns the number of ranks, if there is a ranking and it covers `roots`.
    fn rank_count(&self, roots: &[Self::Node]) -> Option<u64>;
    /// Appends the rank of each node.
    fn rank_all(&self, nodes: &[Self::Node], ranks: &mut Vec<u64>);
    /// Panics if a user's ranking loses something of these nodes, or of a sample of them.
    fn check_ranks(&self, _nodes: &[Self::Node], _ranks: &[u64]) {}
    fn rank(&self, node: &Self::Node) -> u64;
    fn unrank(&self, rank: u64) -> Self::Node;
    /// Appends the node of each rank.
    fn unrank_all(&self, ranks: &[u64], nodes: &mut Vec<Self::Node>) {
        nodes.extend(ranks.iter().map(|&rank| self.unrank(rank)));
    }
    /// Replaces `children` with the ranks of the children of the first few of `parents`, in any
    /// order, if that is quicker than expanding them. Returns how many parents that was, or 0.
    fn rank_children(&self, _parents: &[u64], _children: &mut Vec<u64>) -> usize {
        0
    }
    /// Returns the moves as they act on ranks, if the puzzle's family has those.
    fn rank_moves(&self, _: &mut Budget<'_>) -> Option<Box<dyn RankMoves + '_>> {
        None
    }
    /// Gets ready to compute very many ranks.
    fn prepare_ranks(&self) {}

    fn state(&self, node: &Self::Node) -> Self::State {
        self.with_state(node, Clone::clone)
    }
}

/// A graph that can be walked against its moves.
pub(crate) trait Reversible: Graph {
    type Reversed: Graph<State = Self::State, Move = Self::Move, Node = Self::Node>;

    fn reversed(&self) -> Self::Reversed;
}
