use super::{Graph, Id, Tree};
use crate::Limit;
use crate::meter::Meter;
use std::hash::Hash;

/// A reusable buffer for one state's successors and the costs of reaching them.
pub(crate) struct Edges<N> {
    edges: Vec<(N, u64)>,
    booked_heap: usize,
}

impl<N> Edges<N> {
    pub(crate) fn new() -> Self {
        Self { edges: Vec::new(), booked_heap: 0 }
    }

    /// Expands `node`, and counts the work. Moves back to `origin` may be left out.
    #[inline(always)]
    pub(crate) fn of(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: &N,
        origin: Option<&N>,
        meter: &mut Meter<'_>,
    ) -> Result<&mut Vec<(N, u64)>, Limit> {
        meter.expand_one()?;
        self.edges.clear();
        let (mut heap_bytes, mut result) = (0usize, Ok(()));
        let left_out = graph.edges(node, origin, |child, cost| {
            heap_bytes = heap_bytes.saturating_add(graph.heap_bytes(&child));
            if result.is_ok() {
                result = meter
                    .rebook(&mut self.booked_heap, heap_bytes)
                    .and_then(|()| meter.push(&mut self.edges, (child, cost)));
            }
        });
        meter.stats.generated += (self.edges.len() + left_out) as u64;
        result.map(|()| &mut self.edges)
    }
}

impl<N: Clone + Eq + Hash> Edges<N> {
    /// Expands a state of `tree`, and hands each child and its cost to `visit`, with the tree.
    #[inline(always)]
    pub(crate) fn visit(
        &mut self,
        graph: &impl Graph<Node = N>,
        tree: &mut Tree<N>,
        id: Id,
        meter: &mut Meter<'_>,
        mut visit: impl FnMut(&mut Tree<N>, N, u64, &mut Meter<'_>) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let (node, origin) = (&tree.nodes[id], tree.parent(id).map(|parent| &tree.nodes[parent]));
        if std::mem::needs_drop::<N>() {
            return self.of(graph, node, origin, meter)?.drain(..).try_for_each(|(child, cost)| {
                meter.tick(1)?;
                visit(tree, child, cost, meter)
            });
        }
        // Copying a light state out of the tree is cheaper than buffering its children.
        meter.expand_one()?;
        let (node, origin, mut generated, mut result) = (node.clone(), origin.cloned(), 0, Ok(()));
        let left_out = graph.edges(
            &node,
            origin.as_ref(),
            #[inline(always)]
            |child, cost| {
                generated += 1;
                if result.is_ok() {
                    result = meter.tick(1).and_then(
                        #[inline(always)]
                        |()| visit(tree, child, cost, meter),
                    );
                }
            },
        );
        meter.stats.generated += (generated + left_out) as u64;
        result
    }
}
