//! How a kept search notices that its moves have changed.
//!
//! For a new question, all that was learned about the moves becomes *stale*. Before an answer
//! rests on stale moves they are read again: those along the path, or all of them before it says
//! that there is no path. If they do not fit the costs that are known, the search starts over.
//!
//! So a move that is gone or costs more always shows, and so does a way to a goal that had none.

use super::BestFirst;
use crate::costs::cost::{extended, is_wall};
use crate::costs::table::Status;
use crate::costs::{Cost, SearchError};
use crate::graph::StateId;
use std::hash::Hash;
use std::ops::Range;

/// What is left to read again. Reading counts as expanding, so it can pause and go on.
#[derive(Clone, Default)]
pub(super) struct Stale {
    /// The states whose moves must be read before there is no path.
    states: Range<StateId>,
    /// A goal, and the state of its path from which on the moves have been read.
    path: Option<(StateId, StateId)>,
}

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
        self.listing.stale = Stale { states: 0..entries.len() as StateId, path: None };
    }

    /// Reads the stale moves on the path to `goal`, or all if there is none.
    pub(super) fn check_moves<I: IntoIterator<Item = (S, C)>, E>(
        &mut self,
        goal: Option<StateId>,
        expansions: &mut u64,
        successors: &mut dyn FnMut(&S) -> Result<I, E>,
    ) -> Result<Moves, SearchError<E>> {
        if self.listing.stale.states.is_empty() {
            return Ok(Moves::Same);
        }
        let mut is_same = true;
        if let Some(goal) = goal {
            let resumed = self.listing.stale.path.filter(|&(earlier, _)| earlier == goal);
            let mut at = resumed.map_or(goal, |(_, at)| at);
            while is_same && let Some(parent) = self.tree.parent(at) {
                if self.tree.table.value(at).is_stale {
                    self.listing.stale.path = Some((goal, at));
                    let Some(left) = expansions.checked_sub(1) else { return Ok(Moves::Paused) };
                    *expansions = left;
                    is_same =
                        self.read_again(parent, successors)? && !self.tree.table.value(at).is_stale;
                }
                at = parent;
            }
            self.listing.stale.path = None;
        } else {
            while is_same && let Some(id) = self.listing.stale.states.clone().next() {
                let Some(left) = expansions.checked_sub(1) else { return Ok(Moves::Paused) };
                *expansions = left;
                is_same = self.read_again(id, successors)?;
                self.listing.stale.states.start += 1;
            }
            is_same &= self.tree.table.entries.iter().all(|(_, info)| !info.is_stale);
        }
        if is_same {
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
