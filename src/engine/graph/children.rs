//! A buffer for the children of one node, for the methods that expand states one by one.
//!
//! Filling it first keeps the space's own loop small, so that the compiler inlines it whole, and
//! compiles the search's work once however many places the space emits from.

use super::{Edge, Graph};
use crate::Limit;
use crate::engine::budget::Budget;

/// Holds nodes, perhaps with their costs. Its memory is reserved once, and reused for the next node.
#[derive(Clone)]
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

    /// Expands `node`, and counts that with all its children. It may leave out the moves to `origin`.
    #[inline(always)]
    pub(crate) fn expand_from(
        &mut self,
        graph: &impl Graph<Node = T>,
        node: &T,
        origin: Option<&T>,
        budget: &mut Budget<'_>,
    ) -> Result<&mut Vec<T>, Limit> {
        self.items.clear();
        self.expand_with_costs(graph, node, origin, budget, |child, _| child)?;
        Ok(&mut self.items)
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

    /// Expands `node` to the end of the buffer, and counts that. It may skip moves to `origin`. Each
    /// `item` is made from a child and the cost of the move to it.
    #[inline(always)]
    pub(crate) fn expand_with_costs<G: Graph>(
        &mut self,
        graph: &G,
        node: &G::Node,
        origin: Option<&G::Node>,
        budget: &mut Budget<'_>,
        item: impl Fn(G::Node, u64) -> T,
    ) -> Result<(), Limit> {
        budget.expand_one()?;
        let (tally, before) = (&mut Tally::default(), self.items.len());
        let left_out = graph.edges(
            node,
            origin,
            #[inline(always)]
            |Edge { to, cost, .. }| self.push(graph.heap_bytes(&to), item(to, cost), tally, budget),
        );
        budget.count_generated((self.items.len() - before + tally.refused + left_out) as u64);
        self.finish(tally, budget)
    }

    /// Expands `node` into the buffer, and counts that. It keeps what `item` makes of each move, if
    /// anything.
    pub(crate) fn expand_edges<G: Graph>(
        &mut self,
        graph: &G,
        node: &G::Node,
        budget: &mut Budget<'_>,
        mut item: impl FnMut(Edge<G::Label, G::Node>) -> Option<T>,
    ) -> Result<(), Limit> {
        self.items.clear();
        budget.expand_one()?;
        let (tally, mut moves) = (&mut Tally::default(), 0);
        graph.edges(node, None, |edge| {
            moves += 1;
            let heap_bytes = graph.heap_bytes(&edge.to);
            if let Some(item) = item(edge) {
                self.push(heap_bytes, item, tally, budget);
            }
        });
        budget.count_generated(moves as u64);
        self.finish(tally, budget).and_then(|()| budget.tick(moves - self.items.len()))
    }

    /// Adds an item, with which all of them own `heap_bytes`.
    #[inline(never)]
    pub(crate) fn add(
        &mut self,
        item: T,
        heap_bytes: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.make_room(heap_bytes, budget)?;
        self.items.push(item);
        budget.tick(1)
    }

    /// Adds items whose heap is not counted.
    #[inline(always)]
    pub(crate) fn extend(
        &mut self,
        items: impl Iterator<Item = T>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let tally = &mut Tally::default();
        items.for_each(
            #[inline(always)]
            |item| self.push(0, item, tally, budget),
        );
        if tally.refused > 0 { Err(Limit::Memory) } else { Ok(()) }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.items.clear();
    }

    #[inline(always)]
    pub(crate) fn items(&mut self) -> &mut [T] {
        &mut self.items
    }

    #[inline(always)]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> {
        self.items.drain(..)
    }

    /// Hands each item to `take`, until that fails. Items that own nothing are copied, which is
    /// quicker than moving them out.
    #[inline(always)]
    pub(crate) fn try_drain<E>(&mut self, mut take: impl FnMut(T) -> Result<(), E>) -> Result<(), E>
    where
        T: Clone,
    {
        if const { std::mem::needs_drop::<T>() } {
            for item in self.items.drain(..) {
                take(item)?;
            }
        } else {
            for item in &self.items {
                take(item.clone())?;
            }
            self.items.clear();
        }
        Ok(())
    }
}
