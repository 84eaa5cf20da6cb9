//! Dominance in a beam: a candidate is refused if a state of the same or an earlier layer is as good.
//!
//! A beam ignores costs, and a state that is as good reaches a goal in no more moves. So a refusal
//! loses no shortest path, and the beam's proofs stand. A candidate may push a worse one out of its
//! own layer. States of earlier layers always stay in the index, so no path has a loop.

use super::buckets::Candidate;
use super::order::FrontOrder;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::hasher::hash;
use crate::engine::store::{Group, StateList, Stored, Undominated};
use crate::{Dominance, Limit};

pub(super) struct Rivals<N> {
    /// The states of the earlier layers, by their ids.
    earlier: Undominated,
    /// The candidates that the new layer has admitted. One that has been pushed out is `None`.
    layer: Vec<Option<Candidate<N>>>,
    /// Those that are still there, by their indexes in `layer`.
    undominated: Undominated,
    layer_len: usize,
}

/// Finds the group of states in `index` that have the key of `node`.
#[inline]
fn group_of<'n, G: Graph<Node: 'n>>(
    graph: &G,
    rule: &impl Dominance<G::State>,
    (index, stored): (&Undominated, impl Fn(StateId) -> &'n G::Node),
    node: &G::Node,
) -> Group {
    graph.with_state(node, |state| {
        let has_key = |id| graph.with_state(stored(id), |old| have_one_key(rule, old, state));
        index.find(hash(&rule.key(state)), has_key)
    })
}

fn have_one_key<State>(rule: &impl Dominance<State>, a: &State, b: &State) -> bool {
    rule.key(a) == rule.key(b)
}

fn is_as_good<G: Graph>(
    graph: &G,
    rule: &impl Dominance<G::State>,
    a: &G::Node,
    b: &G::Node,
) -> bool {
    graph.with_state(a, |a| graph.with_state(b, |b| rule.is_as_good(a, b)))
}

fn child_at<N>(layer: &[Option<Candidate<N>>], index: StateId) -> &N {
    &layer[index as usize].as_ref().expect("the index holds no candidate that was pushed out").child
}

/// Returns whether a state in `index` is as good as `node`.
fn any_as_good<'n, G: Graph<Node: 'n>>(
    graph: &G,
    rule: &impl Dominance<G::State>,
    (index, stored): (&Undominated, impl Fn(StateId) -> &'n G::Node),
    node: &G::Node,
) -> bool {
    !index.is_empty()
        && (index.members(group_of(graph, rule, (index, &stored), node)))
            .any(|id| is_as_good(graph, rule, stored(id), node))
}

impl<N> Rivals<N> {
    pub(super) fn new() -> Self {
        let (earlier, undominated) = Default::default();
        Self { earlier, layer: Vec::new(), undominated, layer_len: 0 }
    }

    pub(super) fn layer_len(&self) -> usize {
        self.layer_len
    }

    pub(super) fn bytes(&self) -> usize {
        let layer = self.layer.capacity() * size_of::<Option<Candidate<N>>>();
        self.earlier.bytes() + self.undominated.bytes() + layer
    }

    /// Returns whether a state of any layer is as good as `node`.
    pub(super) fn dominate<G: Graph<Node = N>>(
        &self,
        graph: &G,
        rule: &impl Dominance<G::State>,
        states: &StateList<N>,
        node: &N,
    ) -> bool {
        any_as_good(graph, rule, (&self.undominated, |at| child_at(&self.layer, at)), node)
            || any_as_good(graph, rule, (&self.earlier, |id| &states.nodes[id]), node)
    }

    /// Admits a candidate to the new layer, unless it is dominated.
    pub(super) fn offer<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        rule: &impl Dominance<G::State>,
        states: &StateList<N>,
        candidate: Candidate<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let Self { earlier, layer, undominated, layer_len } = self;
        let new = &candidate.child;
        if any_as_good(graph, rule, (earlier, |id| &states.nodes[id]), new) {
            return Ok(());
        }
        undominated.reserve(1, layer.len() + 1, budget)?;
        budget.reserve(layer)?;
        let group = group_of(graph, rule, (undominated, |at| child_at(layer, at)), new);
        let is_admitted = undominated.sift(group, |at| {
            if is_as_good(graph, rule, child_at(layer, at), new) {
                Stored::Dominates
            } else if is_as_good(graph, rule, new, child_at(layer, at)) {
                layer[at as usize] = None;
                *layer_len -= 1;
                Stored::IsDominated
            } else {
                Stored::Stays
            }
        });
        if is_admitted {
            undominated.add(group, layer.len() as StateId);
            layer.push(Some(candidate));
            *layer_len += 1;
        }
        Ok(())
    }

    /// Appends a state with its parent to `states`, as one of an earlier layer.
    pub(super) fn keep<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        rule: &impl Dominance<G::State>,
        states: &mut StateList<N>,
        (node, parent): (N, StateId),
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.earlier.reserve(1, states.len() as usize + 1, budget)?;
        let group = group_of(graph, rule, (&self.earlier, |id| &states.nodes[id]), &node);
        budget.reserve_heap(graph.heap_bytes(&node))?;
        self.earlier.add(group, states.push(node, parent, budget)?);
        budget.tick(1)
    }

    /// Moves the new layer to `states`, and notes its estimates in `order`.
    pub(super) fn close_layer<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        rule: &impl Dominance<G::State>,
        states: &mut StateList<N>,
        order: &mut FrontOrder,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut layer = std::mem::take(&mut self.layer);
        for Candidate { estimate, parent, child } in layer.drain(..).flatten() {
            order.note(estimate, states.len()..states.len() + 1, budget)?;
            self.keep(graph, rule, states, (child, parent), budget)?;
        }
        (self.layer, self.layer_len) = (layer, 0);
        self.undominated.clear();
        Ok(())
    }
}
