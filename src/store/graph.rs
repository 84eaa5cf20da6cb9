use super::{Batch, Parents};
use crate::space::{Reversed, checked_rank, covered_rank};
use crate::{Path, Predecessors, Ranking, SearchSpace};
use smallvec::SmallVec;
use std::hash::Hash;
use std::ops::Deref;

/// A space as the algorithms see it: its states may be stored in a smaller form, as nodes.
pub(crate) trait Graph {
    type State: Clone + Eq + Hash;
    type Move: Clone;
    type Node: Clone + Eq + Hash;

    /// Whether expanding a few states too many costs next to nothing, and nobody can tell.
    const IS_CHEAP: bool;

    /// The nodes for states that the graph is known to cover.
    fn nodes<'s>(&self, states: &'s [Self::State]) -> Nodes<'s, Self::Node>;
    fn with_state<R>(&self, node: &Self::Node, read: impl FnOnce(&Self::State) -> R) -> R;
    fn heap_bytes(&self, node: &Self::Node) -> usize;
    /// The node as a row of nibbles, if that is how it is stored.
    fn nibbles(&self, _: &Self::Node) -> Option<u64> {
        None
    }

    /// Expands one or more of `parents` into `batch`, until that has grown by its target.
    fn expand(&self, parents: Parents<'_, Self::Node>, batch: &mut Batch<Self::Node>);
    /// Emits each successor with the cost of the move. Moves back to `origin`, the state that
    /// `node` was reached from, may be left out; returns how many were.
    fn edges(
        &self,
        node: &Self::Node,
        origin: Option<&Self::Node>,
        emit: impl FnMut(Self::Node, u64),
    ) -> usize;
    /// Emits each successor.
    #[inline]
    fn successors(&self, node: &Self::Node, mut emit: impl FnMut(Self::Node)) {
        self.edges(node, None, |child, _| emit(child));
    }
    /// Finds the moves between consecutive nodes.
    fn path(&self, nodes: Vec<Self::Node>) -> Path<Self::State, Self::Move>;

    /// The number of ranks, if there is a ranking and it covers `roots`.
    fn rank_count(&self, roots: &[Self::Node]) -> Option<u64>;
    /// Appends the rank of each node.
    fn rank_all(&self, nodes: &[Self::Node], ranks: &mut Vec<u64>);
    fn rank(&self, node: &Self::Node) -> u64;
    fn unrank(&self, rank: u64) -> Self::Node;
    /// Gets ready to compute very many ranks.
    fn prepare_ranks(&self) {}

    fn state(&self, node: &Self::Node) -> Self::State {
        self.with_state(node, Clone::clone)
    }
}

pub(crate) enum Nodes<'a, N> {
    Borrowed(&'a [N]),
    Owned(SmallVec<[N; 2]>),
}

impl<N> Deref for Nodes<'_, N> {
    type Target = [N];

    fn deref(&self) -> &[N] {
        match self {
            Self::Borrowed(nodes) => nodes,
            Self::Owned(nodes) => nodes,
        }
    }
}

/// A graph that can be walked against its moves.
pub(crate) trait TwoWay: Graph {
    fn reversed(
        &self,
    ) -> impl Graph<State = Self::State, Move = Self::Move, Node = Self::Node> + use<Self>;
}

/// Any space, with its states stored as they are.
#[derive(Clone, Copy)]
pub(crate) struct Plain<S>(pub(crate) S);

impl<S: SearchSpace> Plain<S> {
    fn ranking(&self) -> impl Ranking<S::State> {
        self.0.ranking().expect("`SearchSpace::ranking` returned a ranking once, and then none")
    }
}

impl<S: SearchSpace> Graph for Plain<S> {
    type State = S::State;
    type Move = S::Move;
    type Node = S::State;

    const IS_CHEAP: bool = false;

    fn nodes<'s>(&self, states: &'s [S::State]) -> Nodes<'s, S::State> {
        Nodes::Borrowed(states)
    }

    #[inline]
    fn with_state<R>(&self, node: &S::State, read: impl FnOnce(&S::State) -> R) -> R {
        read(node)
    }

    #[inline]
    fn heap_bytes(&self, node: &S::State) -> usize {
        self.0.heap_bytes(node)
    }

    #[inline]
    fn expand(&self, parents: Parents<'_, S::State>, batch: &mut Batch<S::State>) {
        const MAX_PARENTS: usize = 64;
        const MAX_HEAP_BYTES: usize = 32 << 10;
        let enough = batch.nodes.len() + Batch::<S::State>::TARGET;
        for (parent, id) in parents.nodes.iter().take(MAX_PARENTS).zip(batch.next_parent()..) {
            self.0.successors(
                parent,
                #[inline(always)]
                |_, child| {
                    let heap_bytes = self.0.heap_bytes(&child);
                    batch.push(child, id, heap_bytes);
                },
            );
            batch.close_parent();
            if batch.nodes.len() >= enough || batch.heap_bytes >= MAX_HEAP_BYTES {
                break;
            }
        }
    }

    #[inline]
    fn edges(
        &self,
        node: &S::State,
        _: Option<&S::State>,
        mut emit: impl FnMut(S::State, u64),
    ) -> usize {
        self.0.successors(
            node,
            #[inline(always)]
            |step, child| {
                let cost = self.0.cost(node, &step, &child);
                emit(child, cost);
            },
        );
        0
    }

    #[inline]
    fn successors(&self, node: &S::State, mut emit: impl FnMut(S::State)) {
        self.0.successors(
            node,
            #[inline(always)]
            |_, child| emit(child),
        );
    }

    fn path(&self, states: Vec<S::State>) -> Path<S::State, S::Move> {
        let mut total = Some(0u64);
        let label = |pair: &[S::State]| {
            let mut cheapest: Option<(S::Move, u64)> = None;
            self.0.successors(&pair[0], |step, child| {
                if child == pair[1] {
                    let cost = self.0.cost(&pair[0], &step, &child);
                    if cheapest.as_ref().is_none_or(|&(_, least)| cost < least) {
                        cheapest = Some((step, cost));
                    }
                }
            });
            let (step, cost) = cheapest.expect(
                "a move on the path is gone: `successors` must not change between calls, \
                 and `predecessors` must mirror it",
            );
            total = total.and_then(|total| total.checked_add(cost));
            step
        };
        let moves = states.windows(2).map(label).collect();
        Path::new(states, moves, total)
    }

    fn rank_count(&self, roots: &[S::State]) -> Option<u64> {
        let ranking = self.0.ranking()?;
        roots.iter().all(|root| covered_rank(&ranking, root).is_some()).then(|| ranking.count())
    }

    #[inline]
    fn rank_all(&self, nodes: &[S::State], ranks: &mut Vec<u64>) {
        let ranking = self.ranking();
        ranks.extend(nodes.iter().map(|node| checked_rank(&ranking, node)));
    }

    #[inline]
    fn rank(&self, node: &S::State) -> u64 {
        checked_rank(&self.ranking(), node)
    }

    #[inline]
    fn unrank(&self, rank: u64) -> S::State {
        self.ranking().unrank(rank)
    }

    fn prepare_ranks(&self) {
        if let Some(layout) = self.0.layout() {
            layout.shape.prepare_ranks();
        }
    }
}

impl<S: Predecessors + Copy> TwoWay for Plain<S> {
    fn reversed(&self) -> impl Graph<State = S::State, Move = S::Move, Node = S::State> + use<S> {
        Plain(Reversed(self.0))
    }
}
