//! The closed list of the searches that change a state's parent, and so need its id.

use super::StateList;
use super::hashed::IdTable;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Graph, NO_PARENT, StateId};
use crate::{Limit, Store};
use std::hash::Hash;

/// The distinct states that a search has found, always behind a hash table.
pub(crate) struct HashedRegistry<N> {
    pub(crate) states: StateList<N>,
    table: IdTable,
}

impl<N: Clone + Eq + Hash> HashedRegistry<N> {
    #[inline]
    pub(crate) fn len(&self) -> StateId {
        self.states.len()
    }

    pub(crate) fn empty() -> Self {
        Self { states: StateList::new(), table: IdTable::new() }
    }

    /// Makes room at once for a small search, so that it spends no time on growing.
    pub(crate) fn preallocate(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        const STATES: usize = 224;
        const BYTES: usize = 2 << 10;
        self.states.preallocate(STATES.min(BYTES / size_of::<N>().max(1)), budget)?;
        self.reserve(STATES, budget)
    }

    /// Creates a registry of the distinct `roots`.
    pub(crate) fn new(
        graph: &impl Graph<Node = N>,
        roots: &[N],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let mut registry = Self::empty();
        budget.stats_mut().store.get_or_insert(Store::Hashed);
        for root in roots {
            registry.intern(graph, root.clone(), NO_PARENT, budget)?;
            budget.tick(1)?;
        }
        Ok(registry)
    }

    /// Returns the id of `node`, which is added with its heap if it is new, and whether it was.
    #[inline(always)]
    pub(crate) fn intern(
        &mut self,
        graph: &impl Graph<Node = N>,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(StateId, bool), Limit> {
        let (id, is_new) = self.add(node, parent, budget)?;
        if is_new {
            budget.reserve_heap(graph.heap_bytes(&self.states.nodes[id]))?;
        }
        Ok((id, is_new))
    }

    /// Returns the id of `node`, which is added if it is new, and whether it was. The caller
    /// reserves its heap.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        node: N,
        parent: StateId,
        budget: &mut Budget<'_>,
    ) -> Result<(StateId, bool), Limit> {
        self.reserve(1, budget)?;
        let key = self.table.key(&node);
        match self.table.find(key, &node, &self.states.nodes) {
            Ok(id) => Ok((id, false)),
            Err(vacancy) => {
                let id = self.states.push(node, parent, budget)?;
                self.table.slots().fill(vacancy, key, id);
                Ok((id, true))
            }
        }
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = self.len() as usize + more;
        if len > self.table.capacity() {
            self.table.rebuild(len, &self.states.nodes, budget)?;
        }
        Ok(())
    }

    /// Moves the new nodes of `batch` into the registry, in order. Their heap is not reserved.
    pub(crate) fn add_batch(
        &mut self,
        batch: &mut Batch<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.reserve(batch.nodes.len(), budget)?;
        self.table.key_all(&batch.nodes, &mut batch.keys);
        self.table.insert_batch(batch, &mut self.states.nodes, budget)?;
        self.states.parents.append(&mut batch.parents, budget)
    }

    #[inline]
    pub(crate) fn find(&self, node: &N) -> Option<StateId> {
        self.table.find(self.table.key(node), node, &self.states.nodes).ok()
    }

    pub(crate) fn set_parent(&mut self, id: StateId, parent: StateId) {
        self.states.parents[id] = parent;
    }
}
