//! Breadth-first search, a layer at a time. Every layered method is built on it.
//!
//! A registry numbers states in the order found, so it is also the queue, and a layer is a range
//! of ids: those added while the layer before was expanded. This is Moore's search ("The shortest
//! path through a maze", 1959), with the frontier held in the closed list.
//!
//! In a large search each look-up misses the cache. So children are not stored as they are made,
//! but gathered in batches whose misses overlap, or which threads share: a small case of delayed
//! duplicate detection (Korf, "Best-first frontier search with delayed duplicate detection", 2004).
//! They are stored in the order made, and only the work up to a goal is counted, so that paths and
//! counts are those of a search that takes one state at a time.

mod batches;
mod executor;

pub(crate) use executor::{Executor, Parallel, Sequential, SyncTest};

use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::store::StateRegistry;
use crate::{Limit, Store};
use batches::{Batches, UNBATCHED_STATES};
use std::hash::Hash;
use std::ops::Range;

/// How many states are expanded straight into the registry before their children are inspected.
const DIRECT_RUN: usize = 32;
/// Fewer states than this fit the caches, with their table.
const CACHED_STATES: StateId = 1 << 16;
/// A layer with fewer states than this cannot fill a batch.
const NARROW_LAYER: usize = 4;
/// A layer with this many states repays a batch even in the cache, where it saves branches.
const WIDE_LAYER: usize = 512;

pub(crate) struct Layers<N> {
    pub(crate) registry: StateRegistry<N>,
    /// The newest layer.
    pub(crate) front: Range<StateId>,
    pub(crate) depth: usize,
    batches: Batches<N>,
}

/// Nodes that have just joined a registry.
pub(crate) struct NewNodes<'a, N> {
    pub(crate) registry: &'a StateRegistry<N>,
    pub(crate) ids: Range<StateId>,
    /// The batch that they came in, which has their keys.
    pub(crate) batch: Option<&'a Batch<N>>,
}

impl<N: Clone + Eq + Hash> Layers<N> {
    /// Creates a search whose first layer is all of `registry`.
    pub(crate) fn of(registry: StateRegistry<N>) -> Self {
        Self { front: 0..registry.len(), registry, depth: 0, batches: Batches::new() }
    }

    pub(crate) fn new(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        StateRegistry::new(graph, roots, store, budget).map(Self::of)
    }

    /// Expands the front into the next one. If `inspect` picks a new node, stops and returns it.
    #[inline]
    pub(crate) fn advance<G: Graph<Node = N>, E: Executor<G>>(
        &mut self,
        graph: &G,
        executor: &E,
        budget: &mut Budget<'_>,
        mut inspect: impl FnMut(NewNodes<'_, N>, &mut Budget<'_>) -> Result<Option<StateId>, Limit>,
    ) -> Result<Option<StateId>, Limit> {
        let mut ids = self.front.clone();
        self.depth += 1;
        self.batches.unshared_until = 0;
        let mut result = Ok(None);
        if const { !G::CAN_EXPAND_AHEAD }
            && (!executor.shares(ids.len(), budget) || executor.workers().is_resting(budget))
        {
            result = self.advance_directly(graph, &mut ids, budget, &mut inspect);
        }
        while result == Ok(None) && !ids.is_empty() {
            result = self.advance_by_batch(graph, executor, &mut ids, budget, &mut inspect);
        }
        let end = result.ok().flatten().map_or(self.registry.len(), |id| id + 1);
        self.front = self.front.end..end;
        result
    }

    /// Expands one batch or round of states from the start of `ids`, and takes them off `ids`.
    #[inline]
    fn advance_by_batch<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        executor: &impl Executor<G>,
        ids: &mut Range<StateId>,
        budget: &mut Budget<'_>,
        mut inspect: impl FnMut(NewNodes<'_, N>, &mut Budget<'_>) -> Result<Option<StateId>, Limit>,
    ) -> Result<Option<StateId>, Limit> {
        let Self { registry, batches, .. } = self;
        let first = registry.len();
        let end = ids.start + budget.expansions_left()?.min(ids.len()) as StateId;
        executor.expand(graph, registry, ids.start..end, batches, budget)?;
        let batch = (batches.round_len == 0).then_some(&batches.single);
        let picked = inspect(NewNodes { registry, ids: first..registry.len(), batch }, budget)?;
        ids.start = batches.count(picked.and_then(|id| registry.states.parent(id)), budget);
        Ok(picked)
    }

    /// Expands states from the start of `ids` and stores each child at once, for as long as that is
    /// quicker than a batch.
    #[inline]
    fn advance_directly(
        &mut self,
        graph: &impl Graph<Node = N>,
        ids: &mut Range<StateId>,
        budget: &mut Budget<'_>,
        mut inspect: impl FnMut(NewNodes<'_, N>, &mut Budget<'_>) -> Result<Option<StateId>, Limit>,
    ) -> Result<Option<StateId>, Limit> {
        let mut generated = [0; DIRECT_RUN];
        while ids.start < ids.end && is_direct::<N>(self.registry.len(), self.front.len()) {
            let first = self.registry.len();
            let run = if first < UNBATCHED_STATES { 1 } else { DIRECT_RUN };
            let run = run.min(budget.expansions_left()?).min(ids.len());
            let (totals, spill) = (&mut generated[..run], &mut self.batches.single);
            let run = self.registry.expand_directly(graph, ids.start, totals, spill, budget)?;
            let registry = &self.registry;
            let picked =
                inspect(NewNodes { registry, ids: first..registry.len(), batch: None }, budget)?;
            let last_parent = picked.and_then(|id| registry.states.parent(id));
            let last = last_parent.map_or(run - 1, |parent| (parent - ids.start) as usize);
            budget.count_expanded(last as u64 + 1);
            budget.count_generated(generated[last]);
            if picked.is_some() {
                return Ok(picked);
            }
            ids.start += run as StateId;
        }
        Ok(None)
    }

    /// Makes the children of the front, and hands them to `take` until that returns `true`. Nothing
    /// is counted, so a graph that can expand ahead may go through a layer several times.
    #[inline]
    pub(crate) fn look_through(
        &mut self,
        graph: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
        mut take: impl FnMut(
            &mut StateRegistry<N>,
            &mut Batch<N>,
            &mut Budget<'_>,
        ) -> Result<bool, Limit>,
    ) -> Result<(), Limit> {
        let mut ids = self.front.clone();
        while !ids.is_empty() {
            let batch = self.batches.fill(graph, &self.registry.states, ids.clone(), budget)?;
            ids.start = batch.next_parent();
            if take(&mut self.registry, batch, budget)? {
                break;
            }
        }
        Ok(())
    }
}

/// Returns whether children are best stored as they are made, when this number of `states` is known
/// and the layer has this `width`.
///
/// A batch pays if it has cache misses to overlap. It also helps a node of many small fields, which
/// is written byte by byte and then hashed as words. That defeats store-to-load forwarding, so a
/// look-up at once would stall until the writes have reached the cache.
#[inline]
pub(crate) fn is_direct<N>(states: StateId, width: usize) -> bool {
    // A batch of nodes that own heap also keeps the allocator from using a duplicate's block again.
    let is_word_like = size_of::<N>() <= 4 * align_of::<N>();
    let is_suited = std::mem::needs_drop::<N>() || (is_word_like && width < WIDE_LAYER);
    states < if is_suited { CACHED_STATES } else { UNBATCHED_STATES } || width < NARROW_LAYER
}
