//! The states that a batch is made from.

use super::{NO_PARENT, StateId};
use crate::engine::memory::SegmentedVec;

/// States to expand, side by side, and where each came from if the way back may be left out.
pub struct Parents<'a, N> {
    pub(crate) nodes: &'a [N],
    origins: Option<(&'a [StateId], &'a SegmentedVec<N>)>,
}

impl<'a, N> Parents<'a, N> {
    /// Takes states whose every child is wanted.
    pub(crate) fn new(nodes: &'a [N]) -> Self {
        Self { nodes, origins: None }
    }

    /// Takes as many states as both slices hold. `origins` are their parents' ids in `registry`.
    #[inline]
    pub(crate) fn with_origins(
        nodes: &'a [N],
        origins: &'a [StateId],
        registry: &'a SegmentedVec<N>,
    ) -> Self {
        Self { nodes, origins: Some((origins, registry)) }.first(origins.len())
    }

    #[inline]
    pub(crate) fn first(self, count: usize) -> Self {
        Self { nodes: &self.nodes[..count.min(self.nodes.len())], ..self }
    }

    #[inline(always)]
    pub(crate) fn origin(&self, index: usize) -> Option<&'a N> {
        let (ids, registry) = self.origins?;
        (ids[index] != NO_PARENT).then(|| &registry[ids[index]])
    }
}
