//! Any space as a graph, with its states stored as they are, or in their canonical form.

use super::Reversed;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Edge, Graph, Parents, Reversible};
use crate::engine::interface::sweep::RankMoves;
use crate::space::symmetry::into_canonical;
use crate::space::{checked_rank, covered_rank, expect_round_trip, if_present};
use crate::{Path, Predecessors, Ranking, SearchSpace};
use std::ops::Deref;

/// A user's ranking with at most this many ranks is tested on every state of a batch. That adds a
/// few milliseconds at most.
const FEW_RANKS: u64 = 1 << 18;
/// A larger ranking is tested on one state in this many.
const RANK_TEST_STEP: usize = 61;

#[derive(Clone, Copy)]
pub(crate) struct Unpacked<S>(pub(crate) S);

impl<S: SearchSpace> Unpacked<S> {
    fn ranking(&self) -> impl Ranking<S::State> {
        self.0.ranking().expect("`SearchSpace::ranking` returned a ranking once, and then none")
    }
}

impl<S: SearchSpace> Graph for Unpacked<S> {
    type State = S::State;
    type Move = S::Move;
    type Node = S::State;
    type Label = S::Move;

    const CAN_EXPAND_AHEAD: bool = false;

    fn nodes<'s>(&self, states: &'s [S::State]) -> impl Deref<Target = [S::State]> + use<'s, S> {
        states
    }

    #[inline]
    fn with_state<R>(&self, node: &S::State, read: impl FnOnce(&S::State) -> R) -> R {
        read(node)
    }

    fn with_states<R>(&self, nodes: &[S::State], read: impl FnOnce(&[S::State]) -> R) -> R {
        read(nodes)
    }

    #[inline]
    fn heap_bytes(&self, node: &S::State) -> usize {
        self.0.heap_bytes(node)
    }

    #[inline]
    fn expand(&self, parents: Parents<'_, S::State>, batch: &mut Batch<S::State>) {
        // A user's moves may be slow, and the limits are checked only between batches.
        const MAX_PARENTS: usize = 64;
        // Children that own this much heap have filled the first-level cache.
        const MAX_HEAP_BYTES: usize = 32 << 10;
        // Most children are dropped at once, so siblings share a figure. Those that stay get their own.
        const HEAP_SAMPLE_STEP: u32 = 8;
        let enough = batch.nodes.len() + Batch::<S::State>::TARGET;
        let enough_heap = batch.heap_bytes.saturating_add(MAX_HEAP_BYTES);
        for (parent, id) in parents.nodes.iter().take(MAX_PARENTS).zip(batch.next_parent()..) {
            let (mut children, mut heap_bytes) = (0u32, 0);
            self.0.successors(
                parent,
                #[inline(always)]
                |_, child| {
                    let child = into_canonical(&self.0, child);
                    if children % HEAP_SAMPLE_STEP == 0 {
                        heap_bytes = self.0.heap_bytes(&child);
                    }
                    children = children.wrapping_add(1);
                    batch.push_node(child, heap_bytes);
                },
            );
            batch.assign_parent(id);
            batch.close_parent();
            if batch.nodes.len() >= enough || batch.heap_bytes >= enough_heap {
                break;
            }
        }
    }

    #[inline]
    fn expand_where(
        &self,
        parent: &S::State,
        mut keep: impl FnMut(&S::Move) -> bool,
        batch: &mut Batch<S::State>,
    ) {
        let mut left_out = 0;
        let counted = |step: &S::Move| {
            let is_kept = keep(step);
            left_out += u64::from(!is_kept);
            is_kept
        };
        self.0.successors_where(parent, counted, |_, child| {
            let child = into_canonical(&self.0, child);
            let heap_bytes = self.0.heap_bytes(&child);
            batch.push_node(child, heap_bytes);
        });
        batch.dropped += left_out;
        batch.assign_parent(batch.next_parent());
        batch.close_parent();
    }

    #[inline(always)]
    fn edges(
        &self,
        node: &S::State,
        _: Option<&S::State>,
        mut emit: impl FnMut(Edge<S::Move, S::State>),
    ) -> usize {
        self.0.successors(
            node,
            #[inline(always)]
            |step, child| {
                let cost = self.0.cost(node, &step, &child);
                emit(Edge { label: step, to: into_canonical(&self.0, child), cost });
            },
        );
        0
    }

    #[inline]
    fn successors(&self, node: &S::State, mut emit: impl FnMut(S::State)) {
        self.0.successors(
            node,
            #[inline(always)]
            |_, child| emit(into_canonical(&self.0, child)),
        );
    }

    fn step(&self, label: S::Move) -> S::Move {
        label
    }

    #[inline]
    fn path(&self, states: Vec<S::State>) -> Option<Path<S::State, S::Move>> {
        Path::through(&self.0, states).ok()
    }

    #[inline(always)]
    fn if_ranked<R>(&self, work: impl FnOnce() -> Option<R>) -> Option<R> {
        if_present(
            self.0.ranking(),
            #[inline(always)]
            |_| work(),
        )
    }

    fn rank_count(&self, roots: &[S::State]) -> Option<u64> {
        if_present(self.0.ranking(), |ranking| {
            roots.iter().all(|root| covered_rank(&ranking, root).is_some()).then(|| ranking.count())
        })
    }

    #[inline]
    fn rank_all(&self, nodes: &[S::State], ranks: &mut Vec<u64>) {
        let ranking = self.ranking();
        ranks.extend(nodes.iter().map(|node| checked_rank(&ranking, node)));
    }

    fn check_ranks(&self, nodes: &[S::State], ranks: &[u64]) {
        if self.0.encoding().is_none() {
            let ranking = self.ranking();
            let step = if ranking.count() <= FEW_RANKS { 1 } else { RANK_TEST_STEP };
            for (node, &rank) in nodes.iter().zip(ranks).step_by(step) {
                expect_round_trip(&ranking, node, rank);
            }
        }
    }

    #[inline]
    fn rank(&self, node: &S::State) -> u64 {
        checked_rank(&self.ranking(), node)
    }

    #[inline]
    fn unrank(&self, rank: u64) -> S::State {
        self.ranking().unrank(rank)
    }

    fn rank_moves(&self, budget: &mut Budget<'_>) -> Option<Box<dyn RankMoves + '_>> {
        self.0.encoding()?.family.rank_moves(budget)
    }

    fn prepare_ranks(&self) {
        if let Some(encoding) = self.0.encoding() {
            encoding.family.prepare_ranks();
        }
    }
}

impl<S: Predecessors + Copy> Reversible for Unpacked<S> {
    type Reversed = Unpacked<Reversed<S>>;

    fn reversed(&self) -> Self::Reversed {
        Unpacked(Reversed(self.0))
    }
}
