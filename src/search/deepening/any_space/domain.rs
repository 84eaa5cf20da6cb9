//! The steps that `bounded_dfs` and `iterations` ask of the stack.

use super::AnySpace;
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::{
    Pruning, Route, SmallSpace, Subtree, SubtreeResult, lower,
};
use crate::search::deepening::bounded_dfs::{Branch, DfsDomain};
use crate::search::deepening::duplicates::Duplicates;
use crate::search::deepening::routes::Way;
use crate::search::deepening::settings::{Objective, Settings};
use crate::search::deepening::trail::DfsFrame;
use crate::search::deepening::transpositions::Visit;
use crate::space::Unpacked;
use crate::space::heuristic::{DEAD_END, Heuristic};
use crate::space::symmetry::canonical;
use crate::{Limit, SearchSpace};
use std::sync::Arc;

impl<S: SearchSpace, H: Heuristic<S>> DfsDomain for AnySpace<'_, S, H> {
    const RUNS_USER_CODE: bool = true;

    fn open(&mut self, root: &Route, bound: u64, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        self.drop_bottom(self.stack.len(), budget);
        self.bound = bound;
        let node = self.walk_to(root, budget)?;
        let h = node.h;
        // A root below a start was within the bound when it was given up.
        self.has_dead_ends |= h == DEAD_END;
        if node.depth > 0 || (h <= bound && h != DEAD_END) {
            budget.push(&mut self.stack, node)?;
        } else {
            budget.release(self.settings.space.heap_bytes(&node.state));
        }
        if let Some(routes) = self.routes.filter(|_| !root.moves.is_empty()) {
            routes.lock().subtrees.remove(root);
        }
        Ok(h)
    }

    #[inline]
    fn waiting(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    fn branch(&self, position: usize) -> Branch {
        let DfsFrame { depth, index, .. } = self.stack[position];
        Branch { depth, index }
    }

    fn drop_bottom(&mut self, count: usize, budget: &mut Budget<'_>) {
        for node in self.stack.drain(..count) {
            budget.release(self.settings.space.heap_bytes(&node.state));
        }
    }

    fn give_away(&mut self, subtrees: &[Subtree], budget: &mut Budget<'_>) {
        let (Some(routes), Some(deepest)) = (self.routes, subtrees.last()) else { return };
        let ancestors = &self.trail.nodes()[..deepest.root.moves.len()];
        let trail: Arc<[_]> = ancestors.iter().map(|node| (node.state.clone(), node.g)).collect();
        let mut routes = routes.lock();
        for (subtree, node) in subtrees.iter().zip(self.stack.drain(..subtrees.len())) {
            budget.release(self.settings.space.heap_bytes(&node.state));
            let way =
                Way { trail: trail.clone(), root: (node.state, node.g), has_rules: self.has_rules };
            routes.subtrees.insert(subtree.root.clone(), way);
        }
    }

    fn note_goal(&mut self, route: Route, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let Some(routes) = self.routes {
            let states = self.trail.take_states(self.settings.space, budget)?;
            routes.lock().goals.insert(route, states);
        }
        Ok(())
    }

    #[cold]
    fn note_closest(&mut self, estimate: u64, route: &Route, budget: &mut Budget<'_>) {
        let Some(routes) = self.routes.filter(|_| estimate <= self.lowest_estimate) else { return };
        let left_out = self.nearest_left_out.iter().map(|(.., state)| state);
        let states = self.trail.nodes().iter().map(|node| &node.state).chain(left_out);
        let states = states.take(route.moves.len() + 1);
        let bytes = |state| size_of::<S::State>() + self.settings.space.heap_bytes(state);
        let bytes = states.clone().last().map_or(0, bytes).saturating_mul(route.moves.len() + 1);
        // A report leaves out a path that takes more than an eighth of the memory.
        if bytes as u64 <= self.settings.max_bytes / 8
            && budget.grow_reservation(&mut self.closest_bytes, bytes).is_ok()
        {
            self.lowest_estimate = routes.offer_closest((estimate, self.bound, route), states);
        }
    }

    #[inline(always)]
    fn pop(&mut self, budget: &mut Budget<'_>) -> Result<Option<u64>, Limit> {
        let Settings { space, objective, .. } = self.settings;
        let Some(&DfsFrame { g, h, depth, .. }) = self.stack.last() else { return Ok(None) };
        self.trail.truncate(depth, space, budget);
        self.stack.pop().map_or(Ok(()), |node| self.trail.push(node, budget))?;
        if self.trail.has_looped(objective == Objective::EveryPath, budget)? {
            return Ok(None);
        }
        if let Duplicates::Table { table, .. } = &mut self.duplicates {
            let visit = Visit { g, iteration: self.iteration };
            let state = &self.trail.nodes()[depth].state;
            let is_repeat =
                table.visit(&Unpacked(space), &canonical(space, state), depth, visit, budget);
            match is_repeat {
                Ok(true) => return Ok(None),
                Ok(false) => {}
                Err(_) => self.drop_table(budget),
            }
        }
        if let Some(observe) = &mut self.observer {
            let nodes = self.trail.nodes();
            let state = |depth: usize| canonical(space, &nodes[depth].state);
            let (parent, waiting) = (depth.checked_sub(1).map(state), self.stack.len() + 1);
            self.is_observed = observe(parent.as_deref(), &state(depth), waiting, budget)?;
        }
        Ok(Some(h))
    }

    #[inline]
    fn is_goal(&mut self, _: u64) -> bool {
        let space = self.settings.space;
        self.trail.nodes().last().is_some_and(|node| (self.is_goal)(&canonical(space, &node.state)))
    }

    #[inline]
    fn is_cut_off(&mut self) -> bool {
        let cut = self.trail.nodes().last().filter(|node| node.depth == self.settings.max_depth);
        if let Some(node) = cut {
            lower(&mut self.left_out.least_cut, Some(node.g.saturating_add(node.h)));
        }
        cut.is_some()
    }

    #[inline(always)]
    fn expand(&mut self, budget: &mut Budget<'_>) -> Result<u64, Limit> {
        let (tried, is_refused_by_rule) = self.make_children(budget)?;
        let first = self.stack.len();
        self.nearest_left_out = None;
        self.push_children(budget)?;
        self.has_rules |= is_refused_by_rule;
        if self.has_rules && self.routes.is_some() && self.settings.space.encoding().is_none() {
            self.merge_parallel_moves(first, budget);
        }
        if is_refused_by_rule && self.duplicates.has_table() {
            self.drop_table(budget);
            self.duplicates = Duplicates::background_bfs(budget);
        }
        Ok(tried)
    }

    fn report(&mut self, findings: &mut SubtreeResult) {
        self.report_dead_ends();
        // The next bound stays, since it spares making the children that cannot lower it.
        lower(&mut findings.next_bound, self.left_out.next_bound);
        lower(&mut findings.least_cut, self.left_out.least_cut.take());
        findings.has_overflowed |= std::mem::take(&mut self.left_out.has_overflowed);
    }

    #[inline]
    fn nearest_left_out(&mut self) -> Option<(u64, u32)> {
        self.nearest_left_out.as_ref().map(|&(estimate, index, _)| (estimate, index))
    }

    #[inline]
    fn must_restart(&mut self) -> bool {
        self.must_restart
    }
}

impl<S: SearchSpace, H: Heuristic<S>> Pruning for AnySpace<'_, S, H> {
    fn begin_iteration(&mut self) {
        self.iteration += 1;
        self.must_restart = false;
        self.left_out = SubtreeResult::default();
    }

    fn prune_by_depth(&mut self, budget: &mut Budget<'_>) -> bool {
        if self.has_unit_costs || self.ignores_rules {
            return false;
        }
        self.ignores_rules = true;
        if self.may_keep_table {
            self.duplicates.keep_only_rules(budget);
            self.duplicates = Duplicates::table_by_depth(budget);
        }
        true
    }

    fn is_shareable(&self) -> bool {
        !self.duplicates.has_table() && !self.is_observed && !self.must_restart
    }

    fn has_background_bfs(&self) -> bool {
        matches!(self.duplicates, Duplicates::BackgroundBfs { .. })
    }

    fn advance_bfs(
        &mut self,
        work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<SmallSpace>, Limit> {
        let Settings { space, heuristic, starts, objective, .. } = self.settings;
        let is_dead_end = &mut |state: &_| {
            let is_dead_end = heuristic.estimate(state) == DEAD_END;
            self.has_dead_ends |= is_dead_end;
            is_dead_end
        };
        let verdict = self.duplicates.advance_bfs(
            space,
            starts,
            [&mut self.is_goal, is_dead_end],
            work,
            budget,
        )?;
        self.report_dead_ends();
        if verdict == Some(SmallSpace::HasGoal) && objective != Objective::EveryPath {
            self.duplicates = Duplicates::table(false, budget);
        }
        Ok(verdict)
    }
}

impl<S: SearchSpace, H: Heuristic<S>> AnySpace<'_, S, H> {
    fn report_dead_ends(&mut self) {
        if let Some(routes) = self.routes.filter(|_| std::mem::take(&mut self.has_dead_ends)) {
            routes.lock().has_dead_ends = true;
        }
    }

    /// Gives up the table. The iteration can go on without it, unless moves cost nothing.
    #[cold]
    fn drop_table(&mut self, budget: &mut Budget<'_>) {
        self.must_restart = self.has_free_moves || !self.duplicates.obeys_rules();
        self.duplicates.keep_only_rules(budget);
    }
}
