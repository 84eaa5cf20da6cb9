//! The part of a step that threads can share: making children, estimating them and testing them.

use super::guide::Guide;
use super::order::FrontOrder;
use crate::Limit;
use crate::engine::budget::{Budget, Deadline};
use crate::engine::graph::{Batch, Graph, Parents, StateId};
use crate::engine::store::{StateList, StateRegistry};
use std::hash::Hash;
use std::ops::Range;

/// The most states in one call of `estimate_all`: a good batch for a neural network, and a few
/// milliseconds of an ordinary heuristic, between which the limits are checked.
pub(super) const CHUNK_LEN: usize = 2048;
/// Where moves are screened, chunks are this short, so that each has a recent cutoff.
const SCREENED_CHUNK_LEN: usize = 128;
/// One child in this many is looked up, to see whether many of a chunk are known.
const SAMPLE_STEP: usize = 61;
/// The limits are checked after about this many children of a user's space, whose moves may be slow.
const CHILDREN_PER_TICK: usize = 32;
/// Where states have more children than this, too few lead back to pay for comparing them all.
const MAX_COMPARED_CHILDREN: usize = 8;
/// The heap of one child in this many is measured, and its next siblings share that figure.
const HEAP_SAMPLE_STEP: u32 = 8;
/// The clock is read after this many of a user's goal tests.
const TESTS_PER_CHECK: usize = 32;

/// Expands one or more states from the start of a range of turns into the first chunks of a list, in
/// order. Returns the number of those chunks.
pub(super) type Expand<'a, N> = dyn Fn(Front<'_, N>, Range<StateId>, &mut Vec<Chunk<N>>, &mut Budget<'_>) -> Result<usize, Limit>
    + 'a;

/// When known children are dropped before they are estimated. Any that stay are refused later.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EarlyLookup {
    /// An estimate is cheaper than a look-up.
    Never,
    /// If a sample shows that a quarter of the children are known.
    IfOftenKnown,
    Always,
}

/// The states that the beam has kept, as an expansion reads them.
pub(super) struct Front<'a, N> {
    pub(super) states: &'a StateList<N>,
    pub(super) order: &'a FrontOrder,
    /// `None` if a child may be worth keeping although it equals a kept state.
    pub(super) registry: Option<&'a StateRegistry<N>>,
    pub(super) early_lookup: EarlyLookup,
    /// Children with this estimate or a higher one are of no use, unless they are goals.
    pub(super) cutoff: Option<u64>,
}

impl<N> Clone for Front<'_, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for Front<'_, N> {}

/// The children of some consecutive states of the front.
pub(super) struct Chunk<N> {
    /// Its keys are the children's estimates, and its parents are turns.
    pub(super) batch: Batch<N>,
    /// The index of the best goal among the children, if any. `None` until they have been tested.
    pub(super) goal: Option<Option<usize>>,
}

impl<N: Clone + Eq + Hash> Chunk<N> {
    pub(super) fn new() -> Self {
        Self { batch: Batch::new(), goal: None }
    }

    /// Expands one or more states from the start of `turns`, until it has nearly `len` children, and
    /// estimates those. It may take `room` more bytes. `tick` is told of the work, in states, and
    /// fails at a limit.
    pub(super) fn fill<G: Graph<Node = N>>(
        &mut self,
        (graph, guide): (&G, &impl Guide<G>),
        front: Front<'_, N>,
        turns: Range<StateId>,
        (len, room): (usize, usize),
        mut tick: impl FnMut(usize) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let batch = &mut self.batch;
        self.goal = None;
        batch.reset(turns.start, room);
        let mut added = 0;
        while batch.next_parent() < turns.end
            && (batch.nodes.len() + added).max(batch.generated.len()) <= len
            && !batch.is_overfull()
        {
            let first = batch.nodes.len();
            let parents =
                front.states.parents_slice(front.order.ids(batch.next_parent()..turns.end));
            if G::CAN_EXPAND_AHEAD {
                graph.expand(parents, batch);
            } else if let Some(cutoff) = front.cutoff.filter(|_| guide.screens()) {
                guide.expand_below(graph, &parents.nodes[0], cutoff, batch);
            } else {
                expand_without_origins(graph, parents, front.registry.is_some(), batch);
            }
            added = batch.nodes.len() - first;
            tick(added + 1)?;
        }
        if batch.is_overfull() {
            return Err(Limit::Memory);
        }
        if let Some(registry) = front.registry
            && looks_up_early(graph, registry, front.early_lookup, &batch.nodes)
        {
            registry.remove_known(graph, batch);
        }
        let Batch { nodes, keys, .. } = batch;
        keys.clear();
        keys.resize(nodes.len(), 0);
        for (nodes, estimates) in nodes.chunks(CHUNK_LEN).zip(keys.chunks_mut(CHUNK_LEN)) {
            guide.estimate_all(graph, nodes, estimates);
            tick(nodes.len())?;
        }
        Ok(())
    }

    /// Returns the index of the new child with the lowest estimate among those that pass `is_goal`.
    pub(super) fn best_goal(
        &self,
        graph: &impl Graph<Node = N>,
        front: Front<'_, N>,
        is_goal: impl Fn(&N) -> bool,
        deadline: &Deadline,
    ) -> Result<Option<usize>, Limit> {
        let Batch { nodes, keys: estimates, .. } = &self.batch;
        let mut best = None;
        for (index, node) in nodes.iter().enumerate() {
            if index % TESTS_PER_CHECK == TESTS_PER_CHECK - 1
                && let Err(limit) = deadline.check()
            {
                return best.map(Some).ok_or(limit);
            }
            if best.is_none_or(|best| estimates[index] < estimates[best])
                && is_goal(node)
                && !front.registry.is_some_and(|registry| registry.contains(graph, node))
            {
                best = Some(index);
            }
        }
        Ok(best)
    }
}

/// Expands a few of a user's `parents`. Where moves can be undone, the way back is the commonest
/// known child, and one comparison finds it. If `may_drop` allows, and states have few moves, it is
/// dropped.
#[inline(never)]
fn expand_without_origins<G: Graph>(
    graph: &G,
    parents: Parents<'_, G::Node>,
    may_drop: bool,
    batch: &mut Batch<G::Node>,
) {
    let enough = batch.nodes.len() + CHILDREN_PER_TICK;
    let may_drop = may_drop && batch.nodes.len() <= MAX_COMPARED_CHILDREN * batch.generated.len();
    for (index, parent) in parents.nodes.iter().take(CHILDREN_PER_TICK).enumerate() {
        let (id, origin) = (batch.next_parent(), parents.origin(index).filter(|_| may_drop));
        let (mut siblings, mut heap_bytes) = (0u32, 0);
        graph.successors(
            parent,
            #[inline(always)]
            |child| {
                if origin == Some(&child) {
                    batch.dropped += 1;
                    return;
                }
                if siblings % HEAP_SAMPLE_STEP == 0 {
                    heap_bytes = graph.heap_bytes(&child);
                }
                siblings = siblings.wrapping_add(1);
                batch.push_node(child, heap_bytes);
                // `push_node` has made room for the parent too, unless it has refused the child.
                if !batch.is_overfull() {
                    batch.parents.push(id);
                }
            },
        );
        batch.close_parent();
        if batch.nodes.len() >= enough {
            break;
        }
    }
}

fn looks_up_early<G: Graph>(
    graph: &G,
    registry: &StateRegistry<G::Node>,
    rule: EarlyLookup,
    children: &[G::Node],
) -> bool {
    if rule != EarlyLookup::IfOftenKnown {
        return rule == EarlyLookup::Always;
    }
    let sample = children.iter().rev().step_by(SAMPLE_STEP);
    let len = sample.len();
    4 * sample.filter(|child| registry.contains(graph, child)).count() > len
}

/// Returns about how many children a chunk is to have, by whether the guide screens moves.
pub(super) fn chunk_len(screens: bool) -> usize {
    if screens { SCREENED_CHUNK_LEN } else { CHUNK_LEN }
}

/// Implements [`Expand`] on the calling thread, one chunk at a time.
pub(super) fn expand_alone<G: Graph>(
    expander: (&G, &impl Guide<G>),
    front: Front<'_, G::Node>,
    turns: Range<StateId>,
    chunks: &mut [Chunk<G::Node>],
    budget: &mut Budget<'_>,
) -> Result<usize, Limit> {
    let len = chunk_len(expander.1.screens());
    chunks[0].fill(expander, front, turns, (len, budget.bytes_left()), |work| budget.tick(work))?;
    Ok(1)
}
