//! The order in which a front is expanded: by falling estimates, and equal ones as they were kept.
//!
//! Ties go to the child that is made first, so they go to the children of the worst parents. Those
//! have just improved, while the others have just grown worse. That gives shorter paths.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use std::ops::Range;

/// A layer is stored by rising estimates. This maps each *turn* of its expansion, from 0, to an id.
#[derive(Default)]
pub(super) struct FrontOrder {
    /// For each turn, the id of its state and the end of the ids with the same estimate.
    turns: Vec<(StateId, StateId)>,
    /// For each estimate in the layer that is being filled, the first id that has it.
    groups: Vec<(u64, StateId)>,
}

impl FrontOrder {
    pub(super) fn turns(&self) -> Range<StateId> {
        0..self.turns.len() as StateId
    }

    #[inline]
    pub(super) fn id(&self, turn: StateId) -> StateId {
        self.turns[turn as usize].0
    }

    /// Returns the ids of as many of the first `turns` as are stored side by side.
    #[inline]
    pub(super) fn ids(&self, turns: Range<StateId>) -> Range<StateId> {
        let (first, end) = self.turns[turns.start as usize];
        first..first + (end - first).min(turns.end - turns.start)
    }

    /// Notes that the new layer has gained the states `ids`, which have this estimate.
    #[inline]
    pub(super) fn note(
        &mut self,
        estimate: u64,
        ids: Range<StateId>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if !ids.is_empty() && self.groups.last().is_none_or(|last| last.0 != estimate) {
            budget.push(&mut self.groups, (estimate, ids.start))?;
        }
        Ok(())
    }

    /// Makes the new layer, which ends before the id `end`, the front. Returns its lowest estimate
    /// and its first id, unless it is empty.
    pub(super) fn close_layer(
        &mut self,
        mut end: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(u64, StateId)>, Limit> {
        let best = self.groups.first().copied();
        let len = best.map_or(0, |(_, first)| end - first) as usize;
        self.turns.clear();
        if len > self.turns.capacity() {
            budget.grow(&mut self.turns, len)?;
        }
        for (_, first) in self.groups.drain(..).rev() {
            self.turns.extend((first..end).map(|id| (id, end)));
            end = first;
        }
        Ok(best)
    }

    /// Lowers the ids of the front by `distance`, after earlier states have been forgotten.
    pub(super) fn shift_down(&mut self, distance: StateId) {
        for (id, end) in &mut self.turns {
            (*id, *end) = (*id - distance, *end - distance);
        }
    }
}
