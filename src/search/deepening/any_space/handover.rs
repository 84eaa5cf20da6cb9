//! Takes over a subtree from another thread. A move's label need not be `Send`, so only the states
//! on the way to the subtree are handed over, and the moves are found again.

use super::AnySpace;
use crate::engine::budget::Budget;
use crate::engine::interface::subtree::Route;
use crate::search::deepening::routes::{Way, Waypoint};
use crate::search::deepening::settings::Settings;
use crate::search::deepening::trail::DfsFrame;
use crate::space::heuristic::Heuristic;
use crate::{Limit, SearchSpace};

/// Parallel moves are looked for in pairs, and so only among this many children. With more, threads
/// may break a tie between paths in another way than one thread does.
const MAX_MERGED: usize = 256;

impl<S: SearchSpace, H: Heuristic<S>> AnySpace<'_, S, H> {
    /// Returns the node at the end of `root`, with those before it on the trail.
    pub(super) fn walk_to(
        &mut self,
        root: &Route,
        budget: &mut Budget<'_>,
    ) -> Result<DfsFrame<S>, Limit> {
        let Settings { space, heuristic, starts, .. } = self.settings;
        let start = || {
            let (state, index) = (starts[root.start].clone(), root.start as u32);
            let h = heuristic.estimate(&state);
            DfsFrame { state, step: None, g: 0, h, depth: 0, index, context: 0 }
        };
        if root.moves.is_empty() {
            self.trail.truncate(0, space, budget);
            return budget.reserve_heap(space.heap_bytes(&starts[root.start])).map(|()| start());
        }
        let way = self.way_to(root).expect("the thread that gave up the subtree has left its way");
        self.has_rules |= way.has_rules;
        let ancestors = &way.trail[..root.moves.len()];
        // Subtrees that follow each other share most of their ancestors.
        let indexes = [root.start as u32].into_iter().chain(root.moves.iter().copied());
        let shared = (self.trail.nodes().iter().zip(indexes).zip(ancestors))
            .take_while(|((node, index), (state, g))| {
                (node.index, node.g) == (*index, *g) && node.state == *state
            })
            .count();
        self.trail.truncate(shared, space, budget);
        loop {
            let node = self.trail.nodes().last().map_or_else(start, |parent| {
                let waypoint = ancestors.get(parent.depth + 1).unwrap_or(&way.root);
                self.child_of(parent, root.moves[parent.depth], waypoint)
            });
            budget.reserve_heap(space.heap_bytes(&node.state))?;
            if node.depth == root.moves.len() {
                self.opened = Some((root.clone(), way));
                return Ok(node);
            }
            self.trail.push(node, budget)?;
            self.trail.has_looped(false, budget)?;
        }
    }

    /// Returns the way to `root`, unless that is a start.
    fn way_to(&mut self, root: &Route) -> Option<Way<S::State>> {
        let waiting = self.routes?.lock().subtrees.get(root).cloned();
        waiting.or_else(|| self.opened.take().filter(|it| it.0 == *root).map(|it| it.1))
    }

    /// Returns the node for the child of `parent` that another thread has reached by the move with
    /// this `index`. It finds that move's label again by where the move leads.
    fn child_of(
        &self,
        parent: &DfsFrame<S>,
        index: u32,
        (state, g): &Waypoint<S::State>,
    ) -> DfsFrame<S> {
        let Settings { space, heuristic, .. } = self.settings;
        let previous = self.ruling_move(parent);
        let (mut position, mut steps) = (0, Vec::new());
        let is_candidate = |step: &S::Move| {
            position += 1;
            // The moves of a built-in puzzle keep their order.
            (space.encoding().is_none() || position == index + 1)
                && previous.is_none_or(|previous| space.may_follow(previous, step))
        };
        space.successors_where(&parent.state, is_candidate, |step, child| {
            let cost =
                || if self.has_unit_costs { 1 } else { space.cost(&parent.state, &step, state) };
            if child == *state && cost() == g - parent.g {
                steps.push(step);
            }
        });
        DfsFrame {
            state: state.clone(),
            step: steps.pop().filter(|_| steps.is_empty()),
            g: *g,
            h: heuristic.estimate(state),
            depth: parent.depth + 1,
            index,
            context: self.context_after(parent.context, index),
        }
    }

    /// Merges the children from `first` on that are the same state at the same cost, and lets any
    /// move follow them. Another thread could not tell which of their moves it has been given.
    pub(super) fn merge_parallel_moves(&mut self, first: usize, budget: &mut Budget<'_>) {
        if self.stack.len() - first > MAX_MERGED {
            return;
        }
        let mut later = first;
        while later + 1 < self.stack.len() {
            let (node, earlier) = self.stack[later..].split_first_mut().expect("it is in range");
            let is_twin =
                |it: &&mut DfsFrame<S>| (it.g, it.h) == (node.g, node.h) && it.state == node.state;
            if let Some(twin) = earlier.iter_mut().find(is_twin) {
                twin.step = None;
                budget.release(self.settings.space.heap_bytes(&self.stack.remove(later).state));
            } else {
                later += 1;
            }
        }
    }
}
