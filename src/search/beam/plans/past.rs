//! The states of a beam's earlier layers, so that it does not follow a cycle for ever.
//!
//! In most planning problems a state can occur in one layer only, and remembering the others would
//! waste time and memory. So only a sample of each layer is kept, until a state is seen again. From
//! then on all are. The sample always has a layer's first state, and a finite space cannot supply a
//! new one for ever.

use super::merges::Merges;
use super::model::{Model, Node, Rule};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::store::{Stored, Undominated};

/// A search remembers all of this many states at first. Short cycles show among them.
const FIRST_STATES: usize = 256;
/// After those, it remembers one state in this number.
const SAMPLE_STEP: usize = 256;

pub(super) struct Past<M: Model> {
    /// Each state, with its g.
    states: Vec<(M::State, M::Cost)>,
    index: Undominated,
    pub(super) heap_bytes: usize,
    /// The states that have been looked up in any beam, and those of them that were seen before.
    pub(super) lookups: usize,
    pub(super) repeats: usize,
    /// A state comes back only if it gains more than this. It is zero until a cycle has gained by
    /// rounding alone.
    pub(super) margin: M::Cost,
    pub(super) merges: Merges<M>,
}

impl<M: Model> Past<M> {
    pub(super) fn new() -> Self {
        let (states, index) = Default::default();
        let (margin, merges) = (M::ZERO, Merges::new());
        Self { states, index, heap_bytes: 0, lookups: 0, repeats: 0, margin, merges }
    }

    /// Forgets the states, but not that some have been seen again.
    pub(super) fn clear(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.index.clear();
        self.heap_bytes = 0;
        budget.truncate(&mut self.states, 0)
    }

    /// Marks the nodes that an earlier state dominates, and remembers the others.
    pub(super) fn sift(
        &mut self,
        model: &M,
        nodes: &mut [Node<M>],
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let rule = Rule::new(model.dominance());
        let step = if self.repeats > 0 || self.lookups < FIRST_STATES { 1 } else { SAMPLE_STEP };
        for node in nodes.iter_mut().step_by(step) {
            budget.tick(1)?;
            self.index.reserve(1, self.states.len() + 1, budget)?;
            let has_key = |id| rule.have_one_key(&self.states[id as usize].0, &node.state);
            let group = self.index.find(rule.hash_key(&node.state), has_key);
            let mut is_better = false;
            node.is_dominated = !self.index.sift(group, |id| {
                let (state, g) = &self.states[id as usize];
                let is_tie = node.g < *g && !M::gains(*g, node.g, self.margin);
                let (stored, new) = ((state, *g), (&node.state, if is_tie { *g } else { node.g }));
                self.merges.note(stored, new);
                if rule.dominates(stored, new) {
                    Stored::Dominates
                } else if rule.dominates(new, stored) {
                    is_better = true;
                    Stored::IsDominated
                } else {
                    Stored::Stays
                }
            });
            self.lookups += 1;
            self.repeats += usize::from(node.is_dominated || is_better);
            if !node.is_dominated {
                let heap_bytes = model.heap_bytes(&node.state);
                budget.reserve_heap(heap_bytes)?;
                self.heap_bytes += heap_bytes;
                self.index.add(group, self.states.len() as u32);
                budget.push(&mut self.states, (node.state.clone(), node.g))?;
            }
        }
        Ok(())
    }
}
