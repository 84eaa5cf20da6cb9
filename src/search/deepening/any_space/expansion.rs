//! Makes the children of a node. A move is refused or estimated before its child is made.

use super::{AnySpace, Child};
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::lower;
use crate::search::deepening::duplicates::Duplicates;
use crate::search::deepening::settings::Settings;
use crate::search::deepening::trail::DfsFrame;
use crate::search::deepening::transpositions::Visit;
use crate::space::heuristic::{DEAD_END, Heuristic};
use crate::space::symmetry::canonical;
use crate::{Limit, SearchSpace};
use std::cell::Cell;

impl<S: SearchSpace, H: Heuristic<S>> AnySpace<'_, S, H> {
    /// Fills the buffers with the children of the current state that may be within the bound.
    /// Returns how many moves were tried, and whether a rule refused any.
    #[inline(always)]
    pub(super) fn make_children(&mut self, budget: &mut Budget<'_>) -> Result<(u64, bool), Limit> {
        let Settings { space, heuristic, .. } = self.settings;
        let nodes = self.trail.nodes();
        let parent = &nodes[nodes.len() - 1];
        let grandparent = &nodes[nodes.len().saturating_sub(2)];
        let previous = self.ruling_move(parent);
        // Asking the space lets the compiler drop the automaton from a user's search.
        let automaton = self.canonical.filter(|_| space.encoding().is_some());
        let may_ask = self.is_incremental != Some(false);
        let mut estimate_after = heuristic.child_estimator(&parent.state, parent.h);
        let has_unit_costs = self.has_unit_costs;
        let least_g = parent.g.saturating_add(has_unit_costs.into());
        // A child with a greater estimate is past the bound, and cannot lower the next one either.
        let max_useful_h = |next_bound: Option<u64>| {
            next_bound.and_then(|f| f.checked_sub(least_g)?.checked_sub(1)).unwrap_or(u64::MAX)
        };
        let mut max_h = max_useful_h(self.left_out.next_bound);

        let asked = Cell::new(0u32);
        let known_h = Cell::new(None);
        let mut refused_by_rule = 0;
        let mut refused_by_automaton = 0;
        let mut has_answered = false;
        let mut result = Ok(());
        space.successors_where(
            &parent.state,
            #[inline(always)]
            |step| {
                let index = asked.replace(asked.get().wrapping_add(1));
                let is_refused = previous.is_some_and(|previous| !space.may_follow(previous, step));
                refused_by_rule += u32::from(is_refused);
                if automaton.is_some_and(|moves| moves.next(parent.context, index).is_none()) {
                    refused_by_automaton += u32::from(!is_refused);
                    return false;
                }
                let h = if may_ask { estimate_after(step) } else { None };
                // The estimate turns down nearly every move, so it is the branch that is easy to predict.
                if h.is_some_and(|h| h > max_h) || is_refused {
                    return false;
                } else if let Some(h) = h {
                    has_answered = true;
                    if h == DEAD_END {
                        self.has_dead_ends = true;
                        return false;
                    }
                    // Without unit costs only the child tells f, which the next bound needs.
                    let f = least_g.saturating_add(h);
                    if has_unit_costs && f > self.bound {
                        lower(&mut self.left_out.next_bound, Some(f));
                        max_h = max_useful_h(self.left_out.next_bound);
                        return false;
                    }
                }
                known_h.set(h);
                true
            },
            #[inline(always)]
            |step, state| {
                // Estimates that differ spare comparing the states.
                let is_at = |node: &DfsFrame<S>| {
                    known_h.get().is_none_or(|h| h == node.h) && state == node.state
                };
                if result.is_err() || is_at(grandparent) || is_at(parent) {
                    return;
                }
                let cost =
                    if has_unit_costs { 1 } else { space.cost(&parent.state, &step, &state) };
                self.has_free_moves |= cost == 0;
                let Some(g) = parent.g.checked_add(cost).filter(|&g| g <= self.settings.max_g)
                else {
                    self.left_out.has_overflowed = true;
                    return;
                };
                if let Duplicates::Table { table, .. } = &self.duplicates
                    && table.is_repeat(
                        &canonical(space, &state),
                        parent.depth + 1,
                        Visit { g, iteration: self.iteration },
                    )
                {
                    return;
                }
                let child = Child { step, index: asked.get().wrapping_sub(1), g, h: known_h.get() };
                result = budget
                    .reserve_heap(space.heap_bytes(&state))
                    .and_then(|()| budget.push(&mut self.children, child))
                    .and_then(|()| budget.push(&mut self.child_states, state));
            },
        );
        let tried = asked.get() - refused_by_rule - refused_by_automaton;
        // A dead end tells nothing about the heuristic.
        self.is_incremental = self.is_incremental.or((tried > 0).then_some(has_answered));
        result.map(|()| (tried.into(), refused_by_rule > 0))
    }

    /// Moves the children that are within the bound to the stack.
    #[inline(always)]
    pub(super) fn push_children(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let Settings { space, heuristic, .. } = self.settings;
        let parent = &self.trail.nodes()[self.trail.nodes().len() - 1];
        self.estimates.clear();
        if self.is_incremental == Some(false) {
            self.estimates.resize(self.children.len(), 0);
            heuristic.estimate_all(&self.child_states, &mut self.estimates);
        }
        while let Some((child, state)) = self.children.pop().zip(self.child_states.pop()) {
            let Child { step, index, g, h } = child;
            let h = h.or(self.estimates.pop()).unwrap_or_else(|| heuristic.estimate(&state));
            let f = g.saturating_add(h);
            if h == DEAD_END {
                self.has_dead_ends = true;
                budget.release(space.heap_bytes(&state));
                continue;
            } else if f > self.bound {
                lower(&mut self.left_out.next_bound, Some(f));
                budget.release(space.heap_bytes(&state));
                // The children come last first, so of equals the first stays.
                if h < parent.h && self.nearest_left_out.as_ref().is_none_or(|least| h <= least.0) {
                    self.nearest_left_out = Some((h, index, state));
                }
                continue;
            }
            let context = self.context_after(parent.context, index);
            let depth = parent.depth + 1;
            budget.push(
                &mut self.stack,
                DfsFrame { state, step: Some(step), g, h, depth, index, context },
            )?;
        }
        Ok(())
    }
}
