//! A buffer for the children of one node, for the methods that expand states one by one.
//!
//! Filling it first keeps the space's own loop small, so that the compiler inlines it whole, and
//! compiles the search's work once however many places the space emits from.

use super::{Edge, Graph};
use crate::Limit;
use crate::runtime::budget::Budget;

/// Holds nodes, or `(node, cost)` pairs. Its memory is reserved once, and reused for the next node.
pub(crate) struct Children<T> {
    items: Vec<T>,
    reserved_heap: usize,
}

/// What the children of one node have added up to.
#[derive(Default)]
struct Tally {
    heap_bytes: usize,
    refused: usize,
}

impl<T> Children<T> {
    pub(crate) fn new() -> Self {
        Self { items: Vec::new(), reserved_heap: 0 }
    }

    /// Expands `node`, and counts that. The caller counts the children that it tries.
    #[inline]
    pub(crate) fn expand(
        &mut self,
        graph: &impl Graph<Node = T>,
        node: &T,
        budget: &mut Budget<'_>,
    ) -> Result<&mut Vec<T>, Limit> {
        budget.expand_one()?;
        self.list(graph, node, budget)
    }

    /// Lists the children of `node`, and counts nothing.
    pub(crate) fn list(
        &mut self,
        graph: &impl Graph<Node = T>,
        node: &T,
        budget: &mut Budget<'_>,
    ) -> Result<&mut Vec<T>, Limit> {
        self.items.clear();
        let tally = &mut Tally::default();
        graph.successors(node, |child| self.push(graph.heap_bytes(&child), child, tally, budget));
        self.finish(tally, budget)?;
        Ok(&mut self.items)
    }

    #[inline(always)]
    fn push(&mut self, heap_bytes: usize, item: T, tally: &mut Tally, budget: &mut Budget<'_>) {
        tally.heap_bytes = tally.heap_bytes.saturating_add(heap_bytes);
        let is_reserved = heap_bytes == 0 || tally.heap_bytes <= self.reserved_heap;
        if (is_reserved && self.items.len() < self.items.capacity())
            || (tally.refused == 0 && self.make_room(tally.heap_bytes, budget).is_ok())
        {
            self.items.push(item);
        } else {
            tally.refused += 1;
        }
    }

    #[inline(always)]
    fn finish(&self, tally: &Tally, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if tally.refused > 0 { Err(Limit::Memory) } else { budget.tick(self.items.len()) }
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, heap_bytes: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        budget.grow_reservation(&mut self.reserved_heap, heap_bytes)?;
        budget.reserve(&mut self.items)
    }
}

impl<N> Children<(N, u64)> {
    /// Expands `node` into a drained buffer, and counts that. It may skip moves to `origin`.
    #[inline(always)]
    pub(crate) fn expand_with_costs(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: &N,
        origin: Option<&N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        budget.expand_one()?;
        let tally = &mut Tally::default();
        let left_out = graph.edges(
            node,
            origin,
            #[inline(always)]
            |Edge { to, cost, .. }| self.push(graph.heap_bytes(&to), (to, cost), tally, budget),
        );
        budget.stats.generated += (self.items.len() + tally.refused + left_out) as u64;
        self.finish(tally, budget)
    }

    pub(crate) fn add_free_move(&mut self, to: N, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.make_room(0, budget)?;
        self.items.push((to, 0));
        budget.tick(1)
    }

    pub(crate) fn costs(&self) -> impl Iterator<Item = u64> {
        self.items.iter().map(|&(_, cost)| cost)
    }

    #[inline(always)]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (N, u64)> {
        self.items.drain(..)
    }
}
