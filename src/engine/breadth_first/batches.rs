//! The buffers that hold generated children until they are stored in a registry.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, StateId};
use crate::engine::store::StateList;
use std::ops::Range;

/// Below this many states, a user's space is asked for no more than the search needs.
pub(super) const UNBATCHED_STATES: StateId = 1024;

/// One batch, or if threads have shared the states a *round* of them, in the states' order.
pub(crate) struct Batches<N> {
    pub(super) single: Batch<N>,
    pub(super) round: Vec<Batch<N>>,
    /// How many of `round` are in use; 0 if `single` is.
    pub(super) round_len: usize,
    /// The states of this layer below this id had too many children for a round.
    pub(super) unshared_until: StateId,
}

impl<N> Batches<N> {
    pub(super) fn new() -> Self {
        Self { single: Batch::new(), round: Vec::new(), round_len: 0, unshared_until: 0 }
    }

    /// Expands one or more states from the start of `ids` into a single batch.
    #[inline]
    pub(super) fn fill<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        states: &StateList<N>,
        ids: Range<StateId>,
        budget: &mut Budget<'_>,
    ) -> Result<&mut Batch<N>, Limit> {
        let is_batched = G::CAN_EXPAND_AHEAD || states.len() >= UNBATCHED_STATES;
        let end = if is_batched { ids.end } else { ids.start + 1 };
        let batch = &mut self.single;
        self.round_len = 0;
        batch.reset(ids.start, budget.bytes_left());
        graph.expand(states.parents_slice(ids.start..end), batch);
        batch.account_memory(budget)?;
        budget.tick(batch.nodes.len() + batch.generated.len())?;
        Ok(batch)
    }

    /// Frees the batches of a round.
    pub(super) fn release_round(&mut self, budget: &mut Budget<'_>) {
        self.round.drain(..).for_each(|batch| batch.release(budget));
    }

    #[inline]
    pub(crate) fn in_use(&mut self) -> &mut [Batch<N>] {
        match self.round_len {
            0 => std::slice::from_mut(&mut self.single),
            len => &mut self.round[..len],
        }
    }

    /// Counts the work up to and including the expansion of `last_parent`, or all of it. Returns
    /// the next state to expand.
    #[inline]
    pub(super) fn count(
        &mut self,
        last_parent: Option<StateId>,
        budget: &mut Budget<'_>,
    ) -> StateId {
        let end = last_parent.map_or(StateId::MAX, |parent| parent + 1);
        let mut next = 0;
        for batch in self.in_use().iter().take_while(|batch| batch.first_parent < end) {
            next = batch.next_parent().min(end);
            batch.count(next - 1, budget);
        }
        next
    }
}
