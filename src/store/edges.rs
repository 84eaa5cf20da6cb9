use super::Graph;
use crate::Limit;
use crate::meter::Meter;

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
