//! The new states of one step of a beam, with their estimates.
//!
//! States that are equal need not be alike: a user may compare them by a key, and keep a score
//! beside it. So a state that is found again is estimated too, and the better one stays.

use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, NO_PARENT, StateId};
use crate::engine::store::StateRegistry;
use crate::{Limit, Store};
use std::hash::Hash;

/// Repeats are estimated once they outnumber both this and the distinct states.
const MIN_WAITING_REPEATS: usize = 4096;

/// Writes the estimates of the nodes of several slices, end to end.
pub(super) type EstimateAll<'a, N> =
    &'a dyn for<'s> Fn(&'s [&'s [N]], &mut [u64], &mut Budget<'_>) -> Result<(), Limit>;

pub(super) struct Candidates<'a, N> {
    /// Their parents are in the beam's main registry.
    pub(super) registry: StateRegistry<N>,
    /// Those of the first states. [`settle`](Self::settle) adds the rest.
    pub(super) estimates: Vec<u64>,
    /// Whether two equal states have had different estimates.
    pub(super) has_unlike_repeats: bool,
    repeats: Vec<N>,
    origins: Vec<Origin>,
    estimate_all: EstimateAll<'a, N>,
}

/// Where a repeat came from, and which state it is equal to.
struct Origin {
    parent: StateId,
    duplicate: StateId,
}

impl<'a, N: Clone + Eq + Hash> Candidates<'a, N> {
    pub(super) fn new(
        graph: &impl Graph<Node = N>,
        expected: usize,
        estimate_all: EstimateAll<'a, N>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let mut registry = StateRegistry::new(graph, &[], Some(Store::Hashed), budget)?;
        registry.reserve(graph, expected, budget)?;
        Ok(Self {
            registry,
            estimates: Vec::new(),
            has_unlike_repeats: false,
            repeats: Vec::new(),
            origins: Vec::new(),
            estimate_all,
        })
    }

    /// Takes the nodes of `batch`, and sets the repeats aside.
    pub(super) fn insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        batch: &mut Batch<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut set_aside = |node: N, parent, duplicate, budget: &mut Budget<'_>| {
            budget.reserve_heap(graph.heap_bytes(&node))?;
            budget.push(&mut self.origins, Origin { parent, duplicate })?;
            budget.push(&mut self.repeats, node)
        };
        self.registry.insert_batch_with(graph, batch, budget, Some(&mut set_aside))
    }

    /// Returns whether the repeats take more memory than they should.
    pub(super) fn has_many_repeats(&self) -> bool {
        self.repeats.len() > MIN_WAITING_REPEATS.max(self.registry.len() as usize)
    }

    /// Returns the estimate of one state, ahead of the others.
    pub(super) fn estimate(&self, id: StateId, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let mut estimate = [0];
        (self.estimate_all)(&[self.registry.states.nodes.run(id..id + 1)], &mut estimate, budget)?;
        Ok(estimate[0])
    }

    /// Estimates every state, and lets a repeat with a lower estimate replace the first copy.
    pub(super) fn settle(
        &mut self,
        graph: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (known, len) = (self.estimates.len(), self.registry.len() as usize);
        if self.estimates.capacity() < len + self.repeats.len() {
            budget.grow(&mut self.estimates, len + self.repeats.len())?;
        }
        self.estimates.resize(len + self.repeats.len(), 0);
        let new =
            self.registry.states.nodes.runs(known as StateId..len as StateId).map(|(_, run)| run);
        let runs: Vec<_> = new.chain([&self.repeats[..]]).collect();
        (self.estimate_all)(&runs, &mut self.estimates[known..], budget)?;
        let (estimates, of_repeats) = self.estimates.split_at_mut(len);
        let repeats = self.repeats.drain(..).zip(self.origins.drain(..)).zip(of_repeats);
        for ((mut node, Origin { parent, duplicate }), &mut estimate) in repeats {
            let best = &mut estimates[duplicate as usize];
            self.has_unlike_repeats |= estimate != *best;
            if estimate < *best {
                *best = estimate;
                node = self.registry.replace(duplicate, node, parent);
            }
            budget.release(graph.heap_bytes(&node));
        }
        self.estimates.truncate(len);
        Ok(())
    }

    /// Gives each settled state to `take`, with its parent and estimate, and frees the rest.
    pub(super) fn drain(
        self,
        graph: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
        mut take: impl FnMut(N, StateId, u64),
    ) -> Result<(), Limit> {
        budget.release(
            self.estimates.capacity() * size_of::<u64>()
                + self.repeats.capacity() * size_of::<N>()
                + self.origins.capacity() * size_of::<Origin>(),
        );
        let mut states = self.registry.release(graph, budget);
        let mut ids = (0..).zip(self.estimates);
        for segment in states.nodes.take_segments() {
            for (node, (id, estimate)) in segment.into_iter().zip(&mut ids) {
                take(node, states.parent(id).unwrap_or(NO_PARENT), estimate);
                budget.tick(1)?;
            }
        }
        Ok(())
    }
}
