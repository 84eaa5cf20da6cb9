//! Storing the children of one state, for a search that expands one state at a time.

use super::StateRegistry;
use super::registry::VisitedSet;
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use std::hash::Hash;

impl<N: Clone + Eq + Hash> StateRegistry<N> {
    /// Moves the new ones among the `children` of `parent` in, in order. `keys` is a buffer.
    #[inline(always)]
    pub(crate) fn insert_children(
        &mut self,
        graph: &impl Graph<Node = N>,
        (children, keys): (&mut Vec<N>, &mut Vec<u64>),
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.reserve(graph, children.len(), budget)?;
        if keys.capacity() < children.len() {
            budget.grow(keys, children.capacity())?;
        }
        keys.clear();
        let states = &mut self.states;
        match &mut self.seen {
            VisitedSet::Hashed(table) => {
                table.key_all(children, keys);
                let slots = table.slots();
                slots.prefetch(keys);
                for (child, &key) in children.drain(..).zip(&*keys) {
                    if let Err(vacancy) = slots.find(key, |id| states.nodes[id] == child) {
                        slots.fill(vacancy, key, states.adopt(graph, child, parent, budget)?);
                    }
                }
            }
            VisitedSet::Ranked(bits) => {
                graph.rank_all(children, keys);
                bits.prefetch_all(keys);
                for (child, &rank) in children.drain(..).zip(&*keys) {
                    if bits.insert(rank, budget)? {
                        states.adopt(graph, child, parent, budget)?;
                    }
                }
            }
        }
        Ok(())
    }
}
