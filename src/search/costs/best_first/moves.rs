//! How a kept search notices that its moves have changed.
//!
//! For a new question, all that was learned about the moves becomes *stale*, and is read again
//! before the next answer. If it does not fit the costs that are known, the search starts over.

use super::BestFirst;
use crate::engine::graph::StateId;
use crate::search::costs::cost::{extended, is_wall};
use crate::search::costs::table::Status;
use crate::search::costs::{Cost, SearchError};
use std::hash::Hash;

pub(super) enum Moves {
    Same,
    /// The search has started over.
    Changed,
    Paused,
}

impl<S: Clone + Eq + Hash, C: Cost, N: Fn(&S) -> usize> BestFirst<S, C, N> {
    pub(super) fn make_stale(&mut self) {
        let entries = &mut self.tree.table.entries;
        entries.iter_mut().for_each(|(_, info)| info.is_stale = !info.is_start());
        self.listing.stale = 0..entries.len() as StateId;
    }

    /// Reads the stale moves again. That counts as expanding, so it can pause and go on.
    pub(super) fn check_moves<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        expansions: &mut u64,
        successors: &mut dyn FnMut(&S) -> Result<I, E>,
    ) -> Result<Moves, SearchError<E>> {
        if self.listing.stale.is_empty() {
            return Ok(Moves::Same);
        }
        let mut is_same = true;
        while is_same && let Some(id) = self.listing.stale.clone().next() {
            let is_open = |id| self.tree.table.value(id).status == Status::Open;
            // An open state is read only if it was expanded before, as a stale child shows.
            let reopened = self.tree.parent(id).filter(|&parent| is_open(parent));
            let reopened = reopened.filter(|_| self.tree.table.value(id).is_stale);
            if let Some(state) = reopened.or((!is_open(id)).then_some(id)) {
                let Some(left) = expansions.checked_sub(1) else { return Ok(Moves::Paused) };
                *expansions = left;
                is_same = self.read_again(state, successors)?;
            }
            match reopened {
                Some(_) => is_same &= !self.tree.table.value(id).is_stale,
                None => self.listing.stale.start += 1,
            }
        }
        if is_same && self.tree.table.entries.iter().all(|(_, info)| !info.is_stale) {
            return Ok(Moves::Same);
        }
        self.start_over();
        Ok(Moves::Changed)
    }

    /// Confirms the ways that end in a move from `parent`. Returns whether it has no better move
    /// than is known.
    fn read_again<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        parent: StateId,
        successors: &mut dyn FnMut(&S) -> Result<I, E>,
    ) -> Result<bool, SearchError<E>> {
        let table = &mut self.tree.table;
        let from = *table.value(parent);
        for (to, step) in successors(table.state(parent)).map_err(SearchError::Closure)? {
            let (g, id) = (extended(from.g, step)?, table.id(&to));
            let Some(info) = id.map(|id| table.value_mut(id)) else {
                if g.is_some() || !(is_wall(step) || self.tree.overflowed.id(&to).is_some()) {
                    return Ok(false);
                }
                continue;
            };
            // A state that is open again has yet to pass its lower cost on.
            if from.status != Status::Open && g.is_some_and(|g| g < info.g) {
                return Ok(false);
            }
            info.is_stale &= info.parent != parent || info.step != step;
        }
        Ok(true)
    }
}
