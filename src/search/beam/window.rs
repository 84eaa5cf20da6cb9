//! The window of a beam, which lets it forget old layers.
//!
//! The kept states are collected like a heap: the last few layers and their ancestors are copied to
//! a new store, and the rest is forgotten. The paths of a beam soon run together, so the ancestors
//! are few. Since they stay known, no path has a loop, and none is longer than a finite space is
//! large. A state is only ever refused for having been in an earlier layer. So until one is dropped,
//! each layer has all the states at its distance, and the proofs stand.

use super::kept::KeptStates;
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, StateId};
use crate::engine::memory::{SegmentedVec, Zeroed};
use crate::engine::store::StateList;
use crate::{Dominance, Limit};

/// Fewer states than this are not worth setting up a new store for.
const MIN_COLLECTED: StateId = 256;

pub(super) struct Window {
    /// The number of layers that are always remembered.
    steps: usize,
    /// The size of each layer so far.
    layer_lens: SegmentedVec<StateId>,
    /// The number of states that the last collection left.
    survivors: StateId,
}

impl Window {
    pub(super) fn new(steps: usize) -> Self {
        Self { steps, layer_lens: SegmentedVec::new(), survivors: 0 }
    }

    /// Notes a new layer, and returns whether it is time to collect. That is when the `kept` states
    /// have doubled, so each state pays for the copying of two at most.
    pub(super) fn slide(
        &mut self,
        layer_len: usize,
        kept: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        self.layer_lens.push(layer_len as StateId, budget)?;
        let has_old_layers = self.layer_lens.len() as usize > self.steps;
        Ok(has_old_layers && kept >= MIN_COLLECTED && kept / 2 >= self.survivors)
    }

    /// Copies the states that stay from `old` to `new`, which has the same starts. The state `pinned`
    /// stays too, and gets its new id.
    pub(super) fn collect<G: Graph>(
        &mut self,
        old: &StateList<G::Node>,
        new: &mut KeptStates<'_, G, impl Dominance<G::State>>,
        pinned: &mut Option<StateId>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let layers = self.layer_lens.len();
        let recent = (layers - self.steps as StateId..layers).map(|layer| self.layer_lens[layer]);
        let first_recent = old.len() - recent.sum::<StateId>();

        // First 1 for a state that stays, and then its new id. A parent comes before its children.
        let mut new_ids = Zeroed::<StateId>::new(old.len().into(), budget)?;
        for id in (0..old.len()).rev() {
            budget.tick(1)?;
            if id >= first_recent || *pinned == Some(id) || new_ids[id as usize] == 1 {
                new_ids[id as usize] = 1;
                old.parent(id).into_iter().for_each(|parent| new_ids[parent as usize] = 1);
            }
        }
        for id in 0..old.len() {
            budget.tick(1)?;
            match old.parent(id) {
                None => new_ids[id as usize] = id,
                Some(parent) if new_ids[id as usize] == 1 => {
                    new_ids[id as usize] = new.states().len();
                    new.add(old.nodes[id].clone(), new_ids[parent as usize], budget)?;
                }
                Some(_) => {}
            }
        }
        *pinned = pinned.map(|id| new_ids[id as usize]);
        self.survivors = new.states().len();
        new_ids.release(budget);
        Ok(())
    }
}
