//! States in the order found, each with the one that it came from.

use crate::Limit;
use crate::engine::budget::{Budget, Deadline};
use crate::engine::graph::{Graph, NO_PARENT, Parents, StateId};
use crate::engine::memory::SegmentedVec;
use std::ops::Range;

/// The states of a registry, with their parent links.
pub(crate) struct StateList<N> {
    pub(crate) nodes: SegmentedVec<N>,
    pub(super) parents: SegmentedVec<StateId>,
}

impl<N> StateList<N> {
    pub(super) fn new() -> Self {
        Self { nodes: SegmentedVec::new(), parents: SegmentedVec::new() }
    }

    #[inline]
    pub(crate) fn len(&self) -> StateId {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn parent(&self, id: StateId) -> Option<StateId> {
        Some(self.parents[id]).filter(|&parent| parent != NO_PARENT)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &N> + Clone {
        (0..self.len()).map(|id| &self.nodes[id])
    }

    /// Yields `id`, its parent, and so on to a root.
    pub(crate) fn ancestry(&self, id: StateId) -> impl Iterator<Item = StateId> + Clone {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// Returns the first of `ids` that passes a user's `test`, which may be slow.
    #[inline]
    pub(crate) fn first_passing(
        &self,
        mut ids: Range<StateId>,
        test: impl Fn(&N) -> bool,
        deadline: &Deadline,
    ) -> Result<Option<StateId>, Limit> {
        /// Reading the clock takes as long as a few quick tests do.
        const TESTS_PER_CHECK: StateId = 32;
        loop {
            let end = ids.end.min(ids.start.saturating_add(TESTS_PER_CHECK));
            match self.nodes.position(ids.start..end, &test) {
                None if end < ids.end => ids.start = deadline.check().map(|()| end)?,
                found => return Ok(found),
            }
        }
    }

    /// Returns one or more states from the start of `ids`, to expand.
    #[inline]
    pub(crate) fn parents_slice(&self, ids: Range<StateId>) -> Parents<'_, N> {
        Parents::with_origins(self.nodes.run(ids.clone()), self.parents.run(ids), &self.nodes)
    }

    pub(super) fn preallocate(&mut self, len: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.nodes.preallocate(len, budget)?;
        self.parents.preallocate(len, budget)
    }

    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        let id = self.len();
        self.parents.push(parent, budget)?;
        self.nodes.push(node, budget)?;
        Ok(id)
    }

    /// Adds `node`, and reserves the heap that it owns.
    #[inline(always)]
    pub(super) fn adopt(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        budget.reserve_heap(graph.heap_bytes(&node))?;
        self.push(node, parent, budget)
    }

    /// Returns the heap that the states from `first` on own.
    #[inline]
    pub(super) fn heap_bytes(&self, graph: &impl Graph<Node = N>, first: StateId) -> usize {
        let of_run = |run: &[N]| run.iter().map(|node| graph.heap_bytes(node)).sum::<usize>();
        self.nodes.runs(first..self.len()).map(|(_, run)| of_run(run)).sum()
    }
}
