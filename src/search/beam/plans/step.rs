//! The steps that take a beam from one layer to the next.

use super::layer::{Layer, Parents, STATES_PER_CHECK};
use super::model::{Floor, Model, Node, Rank};
use super::search::{Host, Search};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::clock::Instant;
use crate::search::beam::selection::Selection;
use std::ops::Range;
use std::time::Duration;

/// A job lists about this many bytes of children, which stay in the cache until they are merged.
const JOB_BYTES: usize = 48 << 10;
/// Several jobs for each thread even out their speeds.
const JOBS_PER_THREAD: usize = 4;
/// A layer that takes less time than this on one thread is not worth sharing.
const MIN_SHARED_TIME: Duration = Duration::from_micros(200);
/// A layer is narrowed before it is complete if it has this many nodes beyond twice the width.
const SPARE_NODES: usize = 64;

/// Returns a little more than the mean number of a state's moves so far.
fn branching(budget: &Budget<'_>) -> usize {
    (budget.stats().generated / budget.stats().expanded.max(1)) as usize + 1
}

impl<M: Model, H: Host<M>> Search<'_, M, H> {
    /// Lists the children of the newest layer, and leaves those worth keeping in `layer.nodes`.
    pub(super) fn expand(&mut self, width: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = self.costs.len();
        let workers = self.crew.as_ref().map(|crew| crew.workers).filter(|it| !it.is_alone());
        let Some(workers) = workers else { return self.expand_on(1, width, budget) };
        let (time, began) = (self.time_per_state.saturating_mul(len as u32), Instant::now());
        // An allocator may keep the heap that helpers have used for them, so that must stay small.
        let has_room = self.reserved_heap as u64 <= budget.max_bytes() / 8;
        let is_split =
            time >= MIN_SHARED_TIME && len > 1 && has_room && !workers.is_resting(budget);
        let threads = if is_split { workers.threads() } else { 1 };
        self.expand_on(threads, width, budget)?;
        self.time_per_state = began.elapsed() * threads as u32 / len as u32;
        Ok(())
    }

    fn expand_on(
        &mut self,
        threads: usize,
        width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = self.costs.len();
        self.layer.open(threads);

        let (mut first, mut cutoff, mut block_end) = (0, None, 0);
        while first < len {
            // A layer is narrowed only between blocks, whose ends do not depend on the threads.
            // While all states are remembered, the narrowing must wait until repeats are gone.
            if first == block_end {
                let is_crowded =
                    self.layer.len() > width.saturating_mul(2).saturating_add(SPARE_NODES);
                if is_crowded && self.past.repeats == 0 {
                    self.layer.gather(budget)?;
                    self.test_ends(budget)?;
                    cutoff = self.narrow(width, budget)?.or(cutoff);
                    self.layer.scatter(self.model, budget)?;
                }
                let block_len = (width.saturating_add(SPARE_NODES) / branching(budget)).max(1);
                block_end = len.min(first.saturating_add(block_len));
            }
            let Some(workers) = self.crew.as_ref().map(|crew| crew.workers).filter(|_| threads > 1)
            else {
                first = self.expand_round(first..block_end, cutoff, 1, budget)?;
                continue;
            };
            workers.share_if_it_pays(budget, |step, budget| {
                let jobs = if step.is_shared { threads * JOBS_PER_THREAD } else { 1 };
                let end = block_end.min(first.saturating_add(step.max_states));
                let generated = budget.stats().generated;
                first = self.expand_round(first..end, cutoff, jobs, budget)?;
                Ok(budget.stats().generated - generated)
            })?;
        }
        self.layer.gather(budget)
    }

    /// Expands as many of `places` in the newest layer as make this number of `jobs`. Returns the
    /// place of the next state.
    fn expand_round(
        &mut self,
        places: Range<usize>,
        cutoff: Option<Rank<M::Cost>>,
        jobs: usize,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let (links, first) = (self.history.newest(), places.start);
        let heap_bytes = self.model.heap_bytes(&links[first].1);
        let child_bytes = size_of::<Node<M>>() + heap_bytes;
        let job_len = JOB_BYTES.div_ceil(child_bytes.saturating_mul(branching(budget)));
        let end = places.end.min(first + (jobs * job_len).min(budget.expansions_left()?));
        let (links, costs) = (&links[first..end], &self.costs[first..end]);
        let parents = Parents { links, costs, first, best: self.best, cutoff };
        let crew = self.crew.as_ref().filter(|_| jobs > 1);
        if let Some(merged) = &mut self.merged {
            merged.request(self.layer.merges(), heap_bytes, budget);
        }
        self.layer.expand(self.model, parents, jobs, crew, budget)?;
        if let Some(merged) = &mut self.merged {
            merged.collect(self.layer.merges(), budget.depth() + 1, budget);
        }
        self.reserve_heap(self.layer.heap_bytes(), budget)?;
        Ok(end)
    }

    /// Notes the best plan that ends in one of `layer.nodes`, and drops those that cannot beat it.
    pub(super) fn test_ends(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        for nodes in self.layer.nodes.chunks(STATES_PER_CHECK) {
            for node in nodes.iter().filter(|node| !node.is_dominated) {
                if let Some(cost) = self.host.end(&node.state, node.g, budget)
                    && Floor::At(cost).may_beat(self.best)
                {
                    self.best = Some(cost);
                    self.unplayed = Some((self.history.id(node.origin), node.state.clone()));
                }
            }
            budget.tick(nodes.len())?;
        }
        let best = self.best;
        budget
            .retain(&mut self.layer.nodes, |node| !node.is_dominated && node.floor().may_beat(best))
    }

    /// Marks those of `layer.nodes` that a state of an earlier layer dominates.
    pub(super) fn sift(&mut self, depth: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if let (Some(merged), Some(node)) = (&mut self.merged, self.layer.nodes.first()) {
            merged.request(&mut self.past.merges, self.model.heap_bytes(&node.state), budget);
        }
        self.past.sift(self.model, &mut self.layer.nodes, budget)?;
        if let Some(merged) = &mut self.merged {
            merged.collect(&mut self.past.merges, depth, budget);
        }
        Ok(())
    }

    /// Keeps the best `width` of `layer.nodes`. If there were more, returns the worst rank kept.
    pub(super) fn narrow(
        &mut self,
        width: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Rank<M::Cost>>, Limit> {
        let Layer { nodes, dropped, .. } = &mut self.layer;
        if self.past.repeats > 0 {
            budget.retain(nodes, |node| !node.is_dominated)?;
        }
        if nodes.len() <= width {
            return Ok(None);
        }
        let selection = budget.scope(|budget| {
            let mut ranks = Vec::new();
            budget.grow(&mut ranks, nodes.len())?;
            budget.extend(&mut ranks, nodes.iter().map(Node::rank))?;
            Selection::within_limits(&mut ranks, width, budget)
        })?;
        let Some(mut selection) = selection else { return Ok(None) };
        budget.retain(nodes, |node| {
            let is_kept = selection.keeps(node.rank());
            if !is_kept {
                *dropped = dropped.min(node.floor());
            }
            is_kept
        })?;
        budget.tick(width)?;
        Ok(Some(selection.worst))
    }

    /// Makes `layer.nodes` the newest layer of the history, and returns their floor.
    pub(super) fn advance(
        &mut self,
        depth: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Floor<M::Cost>, Limit> {
        let (model, len) = (self.model, self.layer.nodes.len());
        let pinned = self.unplayed.as_mut().map(|(link, _)| link);
        if self.history.reserve(len, pinned, budget)? {
            self.history_heap = self.heap_of(self.history.links(), |link| &link.1, budget)?;
        }
        if len > self.costs.capacity() {
            budget.grow(&mut self.costs, len + len / 2)?;
        }
        self.costs.clear();
        let (mut floor, mut heap_bytes) = (Floor::NoPlan, 0);
        let links = self.layer.nodes.drain(..).map(|node| {
            self.costs.push(node.g);
            floor = floor.min(node.floor());
            heap_bytes += model.heap_bytes(&node.state);
            (node.origin, node.state)
        });
        self.history.push_layer(links, budget)?;
        self.history_heap += heap_bytes;
        self.widest = self.widest.max(len);
        budget.note_front(len);
        self.reserve_heap(0, budget)?;
        // There must be room for the best plan so far, and for a new one that ends here.
        let step_bytes = size_of::<(M::State, M::Move)>() + heap_bytes / len.max(1);
        budget.grow_reservation(&mut self.reserved_plan, 2 * depth * step_bytes)?;
        Ok(floor)
    }

    /// Brings the reservation in line with the heap of the states, of which the next layer owns `layer_heap`.
    pub(super) fn reserve_heap(
        &mut self,
        layer_heap: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let bytes = self.history_heap + self.whole.heap_bytes + layer_heap;
        budget.release(self.reserved_heap.saturating_sub(bytes));
        budget.reserve_heap(bytes.saturating_sub(self.reserved_heap))?;
        self.reserved_heap = bytes;
        Ok(())
    }
}
