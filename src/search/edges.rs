//! A buffer for one state's successors and the costs of reaching them.
//!
//! Filling it first keeps the space's own loop small, so that the compiler inlines it whole, and
//! compiles the search's work once however many places the space emits from.

use crate::Limit;
use crate::graph::{Edge, Graph};
use crate::runtime::budget::Budget;

pub(super) struct Edges<N> {
    edges: Vec<(N, u64)>,
    booked_heap: usize,
}

impl<N> Edges<N> {
    pub(super) fn new() -> Self {
        Self { edges: Vec::new(), booked_heap: 0 }
    }

    /// Expands `node`, and counts the work. Moves back to `origin` may be left out.
    #[inline(always)]
    pub(super) fn expand(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: &N,
        origin: Option<&N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        budget.expand_one()?;
        let mut heap_bytes = 0usize;
        let mut refused = 0;
        let left_out = graph.edges(
            node,
            origin,
            #[inline(always)]
            |Edge { to, cost, .. }| {
                let bytes = graph.heap_bytes(&to);
                heap_bytes = heap_bytes.saturating_add(bytes);
                let is_booked = bytes == 0 || heap_bytes <= self.booked_heap;
                if (is_booked && self.edges.len() < self.edges.capacity())
                    || (refused == 0 && self.make_room(heap_bytes, budget).is_ok())
                {
                    self.edges.push((to, cost));
                } else {
                    refused += 1;
                }
            },
        );
        budget.stats.generated += (self.edges.len() + refused + left_out) as u64;
        if refused > 0 {
            return Err(Limit::Memory);
        }
        budget.tick(self.edges.len())
    }

    pub(super) fn add_free_move(&mut self, to: N, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.make_room(0, budget)?;
        self.edges.push((to, 0));
        budget.tick(1)
    }

    pub(super) fn costs(&self) -> impl Iterator<Item = u64> {
        self.edges.iter().map(|&(_, cost)| cost)
    }

    #[inline(always)]
    pub(super) fn drain(&mut self) -> impl Iterator<Item = (N, u64)> {
        self.edges.drain(..)
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, heap_bytes: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        budget.grow_reservation(&mut self.booked_heap, heap_bytes)?;
        budget.reserve(&mut self.edges)
    }
}
