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

    /// Writes each state's origin to `origins`, or the state itself if it has none.
    #[cfg(feature = "puzzles")]
    #[inline(always)]
    pub(crate) fn copy_origins(&self, origins: &mut [N])
    where
        N: Copy,
    {
        // In a breadth-first search the origins lie side by side, from the first one on.
        let (ids, first, run) = match self.origins {
            Some((ids @ &[first, ..], list)) if first != NO_PARENT => {
                (ids, first, list.run(first..list.len()))
            }
            _ => (&[][..], 0, &[][..]),
        };
        let mut done = 0;
        for (origin, id) in origins[..self.nodes.len()].iter_mut().zip(ids) {
            let Some(&node) = run.get(id.wrapping_sub(first) as usize) else { break };
            (*origin, done) = (node, done + 1);
        }
        for (index, node) in self.nodes.iter().enumerate().skip(done) {
            origins[index] = *self.origin(index).unwrap_or(node);
        }
    }

    #[inline(always)]
    pub(crate) fn origin(&self, index: usize) -> Option<&'a N> {
        let (ids, registry) = self.origins?;
        (ids[index] != NO_PARENT).then(|| &registry[ids[index]])
    }
}
