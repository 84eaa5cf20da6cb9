//! Depth-first search under a depth limit.
//!
//! Under a limit, a state that is reached again by fewer moves must be expanded again, since the
//! limit may have cut off a goal behind it. That can take quadratic time. But until the limit has
//! cut something off, such a state and all behind it are known, so going back finds nothing and
//! changes no path. So the search does not go back until then. If it has passed over such a state
//! by the first cut, it starts afresh, and goes back this time.

use super::Turn;
use crate::engine::budget::Budget;
use crate::engine::graph::{Children, Graph, StateId};
use crate::engine::memory::SegmentedVec;
use crate::engine::store::HashedRegistry;
use crate::search::driver::Run;
use crate::{Limit, Stats};

/// A state that waits to be expanded.
#[derive(Clone, Copy)]
struct Entry {
    id: StateId,
    depth: u32,
}

pub(super) fn dive_within_depth<G: Graph>(
    run: &mut Run<'_, G>,
    registry: &mut HashedRegistry<G::Node>,
    stack: &mut LimitedStack,
    children: &mut Children<G::Node>,
    pauses: impl Fn(&Stats) -> bool,
) -> Turn {
    let graph = run.graph;
    while !pauses(run.budget.stats()) {
        run.recorder.note_front(stack.entries.len() as usize, &mut run.budget);
        let Some(parent) = stack.entries.pop(&mut run.budget) else {
            return Ok(Some(None));
        };
        if !stack.is_to_be_expanded(parent, &mut run.budget)? {
            continue;
        }
        let children =
            children.expand(graph, &registry.states.nodes[parent.id], &mut run.budget)?;
        run.budget.count_generated(children.len() as u64);
        for child in children.drain(..) {
            run.budget.tick(1)?;
            let (child, is_new) = registry.intern(graph, child, parent.id, &mut run.budget)?;
            if is_new {
                if run.is_new_goal(&registry.states, child)? {
                    return Ok(Some(Some(child)));
                }
                stack.reach_first(child, parent, &mut run.budget)?;
            } else if stack.reach_again(child, parent, &mut run.budget)? {
                registry.set_parent(child, parent.id);
            }
        }
    }
    Ok(None)
}

/// The stack of a search under a depth limit.
pub(super) struct LimitedStack {
    entries: SegmentedVec<Entry>,
    /// The fewest moves by which each state has been entered.
    depths: SegmentedVec<u32>,
    starts: StateId,
    /// Whether the limit has been reached, so that the search goes back.
    pub(super) goes_back: bool,
    /// Whether there has been a state to go back to.
    owes_a_visit: bool,
}

impl LimitedStack {
    pub(super) fn new(starts: StateId, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let mut stack = Self {
            entries: SegmentedVec::new(),
            depths: SegmentedVec::new(),
            starts,
            goes_back: false,
            owes_a_visit: false,
        };
        for id in 0..starts {
            stack.entries.push(Entry { id, depth: 0 }, budget)?;
            stack.depths.push(0, budget)?;
        }
        Ok(stack)
    }

    fn is_to_be_expanded(&mut self, entry: Entry, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        if entry.depth > self.depths[entry.id] {
            return Ok(false);
        }
        budget.set_depth(entry.depth as usize);
        if budget.depth() < budget.max_depth() {
            return Ok(true);
        }
        if !std::mem::replace(&mut self.goes_back, true) && self.owes_a_visit {
            self.start_afresh(budget)?;
        }
        Ok(false)
    }

    fn start_afresh(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        while self.entries.pop(budget).is_some() {}
        for id in 0..self.starts {
            self.entries.push(Entry { id, depth: 0 }, budget)?;
        }
        for id in self.starts..self.depths.len() {
            self.depths[id] = u32::MAX;
            budget.tick(1)?;
        }
        Ok(())
    }

    fn reach_first(
        &mut self,
        id: StateId,
        parent: Entry,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let depth = parent.depth + 1;
        self.depths.push(depth, budget)?;
        self.entries.push(Entry { id, depth }, budget)
    }

    /// Returns whether the search goes back to the state.
    fn reach_again(
        &mut self,
        id: StateId,
        parent: Entry,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let depth = parent.depth + 1;
        if depth >= self.depths[id] {
            return Ok(false);
        }
        if self.goes_back {
            self.depths[id] = depth;
            self.entries.push(Entry { id, depth }, budget)?;
        } else {
            self.owes_a_visit = true;
        }
        Ok(self.goes_back)
    }
}
