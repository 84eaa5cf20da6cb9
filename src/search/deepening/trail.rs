//! The states from a start to the one that a depth-first search is at, and the loops among them.

use crate::engine::budget::Budget;
use crate::engine::hasher::hash;
use crate::{Limit, SearchSpace};
use hashbrown::HashTable;

pub(super) struct DfsFrame<S: SearchSpace> {
    pub(super) state: S::State,
    /// The move that led here. It is `None` for a start, and where several moves did, so that
    /// any move may follow.
    pub(super) step: Option<S::Move>,
    pub(super) g: u64,
    pub(super) h: u64,
    pub(super) depth: usize,
    /// The index of `step` among its state's moves, or of the start among the starts.
    pub(super) index: u32,
    /// The state of the automaton of canonical sequences.
    pub(super) context: u32,
}

pub(super) struct Trail<S: SearchSpace> {
    nodes: Vec<DfsFrame<S>>,
    /// The depths of the nodes that a loop could return to, by their states' hashes.
    listed: HashTable<usize>,
    /// The same depths in rising order, each with its hash.
    listed_in_order: Vec<(usize, u64)>,
    table_bytes: usize,
}

impl<S: SearchSpace> Trail<S> {
    pub(super) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            listed: HashTable::new(),
            listed_in_order: Vec::new(),
            table_bytes: 0,
        }
    }

    #[inline]
    pub(super) fn nodes(&self) -> &[DfsFrame<S>] {
        &self.nodes
    }

    #[inline]
    pub(super) fn truncate(&mut self, len: usize, space: &S, budget: &mut Budget<'_>) {
        while let Some((depth, key)) = self.listed_in_order.pop_if(|(depth, _)| *depth >= len) {
            if let Ok(entry) = self.listed.find_entry(key, |&listed| listed == depth) {
                entry.remove();
            }
        }
        for node in self.nodes.iter().skip(len) {
            budget.release(space.heap_bytes(&node.state));
        }
        self.nodes.truncate(len);
    }

    /// Empties the trail, and returns its states.
    pub(super) fn take_states(
        &mut self,
        space: &S,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<S::State>, Limit> {
        let mut states = Vec::new();
        states.try_reserve_exact(self.nodes.len()).map_err(|_| Limit::Memory)?;
        self.listed.clear();
        self.listed_in_order.clear();
        states.extend(self.nodes.drain(..).map(|node| node.state));
        states.iter().for_each(|state| budget.release(space.heap_bytes(state)));
        Ok(states)
    }

    /// Appends a node whose heap memory is reserved already.
    #[inline]
    pub(super) fn push(&mut self, node: DfsFrame<S>, budget: &mut Budget<'_>) -> Result<(), Limit> {
        budget.push(&mut self.nodes, node)
    }

    /// Returns whether the last node repeats an earlier one. Unless `any_loop` is set, only loops
    /// that cost nothing are looked for: the bound ends all others.
    #[inline]
    pub(super) fn has_looped(
        &mut self,
        any_loop: bool,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        match &self.nodes[..] {
            [.., parent, last] if any_loop || parent.g == last.g => {
                self.find_loop(any_loop, budget)
            }
            _ => Ok(false),
        }
    }

    /// Lists the last node's parent, and looks for the last node among those listed.
    fn find_loop(&mut self, any_loop: bool, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        let nodes = &self.nodes;
        let parent = nodes.len() - 2;
        if self.listed_in_order.last().is_none_or(|&(depth, _)| depth < parent) {
            let key = hash(&nodes[parent].state);
            let rehash = |&depth: &usize| hash(&nodes[depth].state);
            self.listed.try_reserve(1, rehash).map_err(|_| Limit::Memory)?;
            budget.grow_reservation(&mut self.table_bytes, self.listed.allocation_size())?;
            budget.push(&mut self.listed_in_order, (parent, key))?;
            self.listed.insert_unique(key, parent, rehash);
        }
        let last = &nodes[parent + 1];
        // Which nodes of other costs are listed depends on the subtrees that this thread has searched.
        let closes =
            |node: &DfsFrame<S>| (any_loop || node.g == last.g) && node.state == last.state;
        Ok(self.listed.find(hash(&last.state), |&depth| closes(&nodes[depth])).is_some())
    }
}
