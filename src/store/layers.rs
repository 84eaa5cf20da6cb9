//! Breadth-first growth of a tree, a layer at a time. Every layered method is built on it.

use super::{Batch, Graph, Id, Tree};
use crate::meter::Meter;
use crate::{Limit, Store};
use std::hash::Hash;
use std::ops::Range;

/// Below this many states, a user's space is asked for no more than the search needs.
const UNBATCHED_STATES: Id = 1024;

/// Turns states into batches of their children.
pub(crate) trait Expander<N> {
    /// Expands one or more states from the start of `ids`. The batches follow the states' order.
    fn expand(
        &mut self,
        tree: &Tree<N>,
        ids: Range<Id>,
        meter: &mut Meter<'_>,
    ) -> Result<&mut [Batch<N>], Limit>;
}

/// Expands on the calling thread.
pub(crate) struct Serial<'g, G: Graph> {
    graph: &'g G,
    batch: Batch<G::Node>,
}

impl<'g, G: Graph> Serial<'g, G> {
    pub(crate) fn new(graph: &'g G) -> Self {
        Self { graph, batch: Batch::new() }
    }

    /// The memory booked for the buffer.
    pub(crate) fn bytes(&self) -> usize {
        self.batch.booked
    }

    /// The children of one node, for the methods that take states one by one.
    pub(crate) fn children(
        &mut self,
        node: &G::Node,
        meter: &mut Meter<'_>,
    ) -> Result<&mut Vec<G::Node>, Limit> {
        meter.expand_one()?;
        self.list(node, meter)
    }

    /// As `children`, but not counted as an expansion.
    pub(crate) fn list(
        &mut self,
        node: &G::Node,
        meter: &mut Meter<'_>,
    ) -> Result<&mut Vec<G::Node>, Limit> {
        self.batch.reset(0, meter.room());
        self.graph.expand(std::slice::from_ref(node), &mut self.batch);
        self.batch.settle(meter)?;
        meter.tick(self.batch.nodes.len())?;
        Ok(&mut self.batch.nodes)
    }
}

impl<G: Graph> Expander<G::Node> for Serial<'_, G> {
    #[inline]
    fn expand(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        meter: &mut Meter<'_>,
    ) -> Result<&mut [Batch<G::Node>], Limit> {
        let is_batched = G::IS_CHEAP || tree.len() >= UNBATCHED_STATES;
        let parents = tree.nodes.run(ids.start..if is_batched { ids.end } else { ids.start + 1 });
        self.batch.reset(ids.start, meter.room());
        self.graph.expand(parents, &mut self.batch);
        self.batch.settle(meter)?;
        Ok(std::slice::from_mut(&mut self.batch))
    }
}

pub(crate) struct Layers<N> {
    pub(crate) tree: Tree<N>,
    /// The newest layer.
    pub(crate) front: Range<Id>,
    pub(crate) depth: usize,
}

/// Nodes that have just joined a tree.
pub(crate) struct Arrivals<'a, N> {
    pub(crate) tree: &'a Tree<N>,
    pub(crate) ids: Range<Id>,
    pub(crate) batch: &'a Batch<N>,
}

impl<N: Clone + Eq + Hash> Layers<N> {
    pub(crate) fn new(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        store: Option<Store>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Limit> {
        let tree = Tree::new(graph, roots, store, meter)?;
        Ok(Self { front: 0..tree.len(), tree, depth: 0 })
    }

    /// Expands the front into the next one. If `inspect` picks a new node, stops and returns it.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        graph: &impl Graph<Node = N>,
        expander: &mut impl Expander<N>,
        meter: &mut Meter<'_>,
        mut inspect: impl FnMut(Arrivals<'_, N>, &mut Meter<'_>) -> Result<Option<Id>, Limit>,
    ) -> Result<Option<Id>, Limit> {
        let Range { start: mut next, end } = self.front;
        self.depth += 1;
        while next < end {
            let allowed = meter.allowance()?.min((end - next) as usize) as Id;
            for batch in expander.expand(&self.tree, next..next + allowed, meter)? {
                next = batch.next_parent();
                meter.tick(batch.nodes.len() + batch.generated.len())?;
                let ids = self.tree.admit(graph, batch, meter)?;
                self.front = end..ids.end;
                let picked = inspect(Arrivals { tree: &self.tree, ids, batch }, meter)?;
                batch.count(picked.and_then(|id| self.tree.parent(id)).unwrap_or(next - 1), meter);
                if let Some(id) = picked {
                    self.front = end..id + 1;
                    return Ok(picked);
                }
            }
        }
        self.front = end..self.tree.len();
        Ok(None)
    }
}
