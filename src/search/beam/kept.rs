//! The states that a beam has kept, and the admission of each step's best candidates to them.
//!
//! Candidates arrive in rising order of their estimates, and only until the layer is full. So a child
//! that cannot be kept is never hashed, and of equal children the best one arrives first.

use super::buckets::Candidate;
use super::expansion::{EarlyLookup, Front};
use super::rivals::Rivals;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, NO_PARENT, StateId};
use crate::engine::store::{StateList, StateRegistry};
use crate::{Dominance, Limit, Store};
use std::ops::Range;

/// Fewer candidates than this are quicker to look up one by one.
const MIN_BATCH: usize = 4;

pub(super) struct KeptStates<'a, G: Graph, D> {
    pub(super) graph: &'a G,
    /// Under a dominance rule, only its list of states is used, and `rivals` is the index.
    registry: StateRegistry<G::Node>,
    rule: &'a Option<D>,
    rivals: Rivals<G::Node>,
    /// Candidates on their way to the registry, so that their cache misses overlap.
    batch: Batch<G::Node>,
    /// The first id of the layer that is being filled, and that state's estimate.
    first: StateId,
    lowest: u64,
}

impl<'a, G: Graph, D: Dominance<G::State>> KeptStates<'a, G, D> {
    pub(super) fn new(
        graph: &'a G,
        rule: &'a Option<D>,
        starts: &[G::Node],
        store: Option<Store>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let (roots, store) =
            if rule.is_some() { (&[][..], Some(Store::Hashed)) } else { (starts, store) };
        let registry = StateRegistry::new(graph, roots, store, budget)?;
        let (rivals, batch) = (Rivals::new(), Batch::new());
        let mut kept = Self { graph, registry, rule, rivals, batch, first: 0, lowest: 0 };
        for start in &starts[roots.len()..] {
            budget.tick(1)?;
            if kept.admits(start) {
                kept.add(start.clone(), NO_PARENT, budget)?;
            }
        }
        kept.first = kept.registry.len();
        Ok(kept)
    }

    /// Returns the rule. For a space that has none, the compiler knows that this is `None`.
    #[inline(always)]
    fn rule(&self) -> Option<&'a D> {
        if const { size_of::<Option<D>>() > 0 } { self.rule.as_ref() } else { None }
    }

    pub(super) fn states(&self) -> &StateList<G::Node> {
        &self.registry.states
    }

    pub(super) fn front(&self, early_lookup: EarlyLookup) -> Front<'_, G::Node> {
        let registry = self.rule().is_none().then_some(&self.registry);
        Front { states: self.states(), registry, early_lookup, cutoff: None }
    }

    /// Returns whether `node` would be kept if the layer had room.
    pub(super) fn admits(&self, node: &G::Node) -> bool {
        match self.rule() {
            Some(rule) => !self.rivals.dominate(self.graph, rule, self.states(), node),
            None => !self.registry.contains(self.graph, node),
        }
    }

    /// Adds a state between two steps. It must be new.
    pub(super) fn add(
        &mut self,
        node: G::Node,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        match self.rule() {
            Some(rule) => self.rivals.keep(
                self.graph,
                rule,
                &mut self.registry.states,
                (node, parent),
                budget,
            )?,
            None => _ = self.registry.insert(self.graph, node, parent, budget)?,
        }
        self.first = self.registry.len();
        Ok(())
    }

    /// Returns the number of states in the layer that is being filled.
    pub(super) fn layer_len(&self) -> usize {
        (self.registry.len() - self.first) as usize + self.rivals.layer_len()
    }

    /// Takes `candidates` into the layer, until they end or it has `width` states.
    pub(super) fn offer(
        &mut self,
        candidates: &mut impl ExactSizeIterator<Item = Candidate<G::Node>>,
        width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let graph = self.graph;
        while let count @ 1.. = candidates.len().min(width - self.layer_len()) {
            if count < MIN_BATCH || self.layer_len() == 0 || self.rule().is_some() {
                let Some(candidate) = candidates.next() else { break };
                budget.tick(1)?;
                if let Some(rule) = self.rule() {
                    self.rivals.offer(graph, rule, &self.registry.states, candidate, budget)?;
                    continue;
                }
                let Candidate { estimate, parent, child } = candidate;
                if self.registry.insert(graph, child, parent, budget)? == Some(self.first) {
                    self.lowest = estimate;
                }
                continue;
            }
            let (batch, count) = (&mut self.batch, count.min(Batch::<G::Node>::TARGET));
            batch.reset(0, budget.bytes_left());
            batch.reserve(count);
            batch.account_memory(budget)?;
            for Candidate { parent, child, .. } in candidates.take(count) {
                batch.nodes.push(child);
                batch.parents.push(parent);
            }
            self.registry.insert_batch(graph, batch, budget)?;
            budget.tick(count)?;
        }
        Ok(())
    }

    /// Ends the layer. Returns its ids, and the estimate of its first state, which is the lowest.
    pub(super) fn close_layer(
        &mut self,
        budget: &mut Budget<'_>,
    ) -> Result<(Range<StateId>, u64), Limit> {
        if let Some(rule) = self.rule() {
            self.lowest =
                self.rivals.close_layer(self.graph, rule, &mut self.registry.states, budget)?;
        }
        let end = self.registry.len();
        Ok((std::mem::replace(&mut self.first, end)..end, self.lowest))
    }

    /// Frees it, and releases its memory.
    pub(super) fn release(self, budget: &mut Budget<'_>) {
        budget.release(self.rivals.bytes());
        self.batch.release(budget);
        self.registry.release(self.graph, budget);
    }
}
