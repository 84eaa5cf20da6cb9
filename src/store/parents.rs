use super::{Chunks, Id, NO_PARENT};

/// States to expand, side by side, and where each came from if the way back may be left out.
pub(crate) struct Parents<'a, N> {
    pub(super) nodes: &'a [N],
    origins: Option<(&'a [Id], &'a Chunks<N>)>,
}

impl<'a, N> Parents<'a, N> {
    /// States whose every child is wanted.
    pub(crate) fn new(nodes: &'a [N]) -> Self {
        Self { nodes, origins: None }
    }

    /// As many states of `tree` as both slices hold.
    #[inline]
    pub(super) fn in_tree(nodes: &'a [N], origins: &'a [Id], tree: &'a Chunks<N>) -> Self {
        Self { nodes, origins: Some((origins, tree)) }.first(origins.len())
    }

    #[inline]
    pub(super) fn first(self, count: usize) -> Self {
        Self { nodes: &self.nodes[..count.min(self.nodes.len())], ..self }
    }

    #[inline(always)]
    pub(super) fn origin(&self, index: usize) -> Option<&'a N> {
        let (ids, tree) = self.origins?;
        (ids[index] != NO_PARENT).then(|| &tree[ids[index]])
    }
}
