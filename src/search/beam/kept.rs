//! The states that a beam has kept, and the admission of each step's best candidates to them.
//!
//! Candidates arrive in rising order of their estimates, and only until the layer is full. So a child
//! that cannot be kept is never hashed, and of equal children the best one arrives first.

use super::buckets::Candidate;
use super::expansion::{EarlyLookup, Front};
use super::order::FrontOrder;
use super::rivals::Rivals;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, NO_PARENT, StateId};
use crate::engine::store::{StateList, StateRegistry};
use crate::space::heuristic::DEAD_END;
use crate::{Dominance, Limit, Store};
use std::vec::Drain;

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
    /// The first id of the layer that is being filled.
    first: StateId,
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
        let mut kept = Self { graph, registry, rule, rivals, batch, first: 0 };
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

    pub(super) fn front<'f>(
        &'f self,
        order: &'f FrontOrder,
        early_lookup: EarlyLookup,
    ) -> Front<'f, G::Node> {
        let registry = self.rule().is_none().then_some(&self.registry);
        Front { states: self.states(), order, registry, early_lookup, cutoff: None }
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

    /// Takes `candidates` into the layer, until only dead ends are left or it has `width` states.
    pub(super) fn offer(
        &mut self,
        candidates: &mut Drain<'_, Candidate<G::Node>>,
        width: usize,
        order: &mut FrontOrder,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let graph = self.graph;
        while let room @ 1.. = width - self.layer_len()
            && let rest @ &[Candidate { estimate, .. }, ..] = candidates.as_slice()
            && estimate < DEAD_END
        {
            let first = self.registry.len();
            let has_estimate = |next: &Candidate<_>| next.estimate == estimate;
            if room < MIN_BATCH
                || self.rule().is_some()
                || !rest.get(MIN_BATCH - 1).is_some_and(has_estimate)
            {
                let Some(mut new) = candidates.next() else { break };
                new.parent = order.id(new.parent);
                budget.tick(1)?;
                match self.rule() {
                    Some(rule) => {
                        self.rivals.offer(graph, rule, &self.registry.states, new, budget)?
                    }
                    None => _ = self.registry.insert(graph, new.child, new.parent, budget)?,
                }
            } else {
                let most = rest.len().min(room).min(Batch::<G::Node>::TARGET);
                let (batch, count) = (&mut self.batch, rest[..most].partition_point(has_estimate));
                batch.reset(0, budget.bytes_left());
                batch.reserve(count);
                batch.account_memory(budget)?;
                for Candidate { parent, child, .. } in candidates.take(count) {
                    batch.nodes.push(child);
                    batch.parents.push(order.id(parent));
                }
                self.registry.insert_batch(graph, batch, budget)?;
                budget.tick(count)?;
            }
            order.note(estimate, first..self.registry.len(), budget)?;
        }
        Ok(())
    }

    /// Makes the layer the front. Returns its lowest estimate and that state's id, unless it is empty.
    pub(super) fn close_layer(
        &mut self,
        order: &mut FrontOrder,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(u64, StateId)>, Limit> {
        if let Some(rule) = self.rule() {
            self.rivals.close_layer(self.graph, rule, &mut self.registry.states, order, budget)?;
        }
        self.first = self.registry.len();
        order.close_layer(self.first, budget)
    }

    /// Frees it, and releases its memory.
    pub(super) fn release(self, budget: &mut Budget<'_>) {
        budget.release(self.rivals.bytes());
        self.batch.release(budget);
        self.registry.release(self.graph, budget);
    }
}
