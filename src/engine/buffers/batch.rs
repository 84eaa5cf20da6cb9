//! The buffer between expanding states and storing their children.

use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::engine::memory::StateId;
use crate::{Limit, Store};

/// The children of a run of states. Handling them together lets ranks be computed in vectors,
/// and lets the cache misses of the visited set overlap.
pub struct Batch<N> {
    pub(crate) nodes: Vec<N>,
    pub(crate) parents: Vec<StateId>,
    /// Each node's hash or rank, as `keyed_for` says.
    pub(crate) keys: Vec<u64>,
    pub(crate) keyed_for: Option<Store>,
    /// The first of the states expanded, and the children generated up to and including each.
    pub(crate) first_parent: StateId,
    pub(crate) generated: Vec<u64>,
    /// Children that were generated, but are no longer in `nodes`.
    pub(crate) dropped: u64,
    pub(crate) heap_bytes: usize,
    /// Whether only the first of equal children is wanted.
    pub(crate) may_drop_repeats: bool,
    /// The bytes that the batch may take. Children past that are dropped, and the run ends.
    room: usize,
    is_overfull: bool,
    pub(crate) reserved: usize,
}

impl<N> Batch<N> {
    /// How many children make a batch, unless one state has more: enough to hide the cost of a
    /// call, and few enough to take half of a 32 KiB first-level cache at most.
    pub(crate) const TARGET: usize = {
        let fitting = (16 << 10) / Self::BYTES_PER_NODE;
        if fitting < 256 { fitting + 1 } else { 256 }
    };
    pub(crate) const BYTES_PER_NODE: usize = size_of::<(N, StateId)>() + size_of::<u64>();

    pub(crate) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            parents: Vec::new(),
            keys: Vec::new(),
            keyed_for: None,
            first_parent: 0,
            generated: Vec::new(),
            dropped: 0,
            heap_bytes: 0,
            may_drop_repeats: false,
            room: 0,
            is_overfull: false,
            reserved: 0,
        }
    }

    /// Empties the batch. It may then take `room` bytes more than it has reserved.
    #[inline]
    pub(crate) fn reset(&mut self, first_parent: StateId, room: usize) {
        self.nodes.clear();
        self.parents.clear();
        self.keys.clear();
        self.generated.clear();
        self.keyed_for = None;
        self.first_parent = first_parent;
        self.dropped = 0;
        self.heap_bytes = 0;
        self.room = room.saturating_add(self.reserved);
    }

    /// Makes room for `more` children, if the memory limit and the system allow.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> bool {
        self.nodes.capacity() - self.nodes.len() >= more || self.grow(more)
    }

    #[cold]
    fn grow(&mut self, more: usize) -> bool {
        let capacity =
            (self.nodes.len() + more).max(2 * self.nodes.capacity()).max(Self::TARGET / 4);
        // While a vector moves, the old one is held too.
        let bytes = (capacity + self.nodes.len()).saturating_mul(Self::BYTES_PER_NODE);
        self.is_overfull = self.is_overfull
            || bytes > self.room
            || self.keys.try_reserve_exact(capacity - self.keys.len()).is_err()
            || self.parents.try_reserve_exact(capacity - self.parents.len()).is_err()
            || self.nodes.try_reserve_exact(capacity - self.nodes.len()).is_err();
        !self.is_overfull
    }

    /// Makes room to count the children of `parents` states.
    pub(crate) fn reserve_parents(&mut self, parents: usize) {
        self.is_overfull |= self.generated.try_reserve_exact(parents).is_err();
    }

    /// Adds a child. `assign_parent` must follow.
    #[inline(always)]
    pub(crate) fn push_node(&mut self, node: N, heap_bytes: usize) {
        if heap_bytes > 0 {
            self.heap_bytes = self.heap_bytes.saturating_add(heap_bytes);
            if self.bytes() > self.room {
                self.is_overfull = true;
                return;
            }
        }
        if self.nodes.len() == self.nodes.capacity() {
            return self.grow_and_push(node);
        }
        self.nodes.push(node);
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(&mut self, node: N) {
        if self.grow(1) {
            self.nodes.push(node);
        }
    }

    /// Gives `parent` to the children that have none yet.
    #[inline]
    pub(crate) fn assign_parent(&mut self, parent: StateId) {
        self.parents.resize(self.nodes.len(), parent);
    }

    /// Adds a child with its parent. A loop over one state's children is quicker with `push_node`.
    #[inline(never)]
    pub(crate) fn push(&mut self, node: N, parent: StateId, heap_bytes: usize) {
        self.push_node(node, heap_bytes);
        self.assign_parent(parent);
    }

    /// Marks the end of one state's children.
    #[inline]
    pub(crate) fn close_parent(&mut self) {
        self.generated.push(self.dropped + self.nodes.len() as u64);
    }

    /// Returns the id of the next state to expand into this batch.
    #[inline]
    pub(crate) fn next_parent(&self) -> StateId {
        self.first_parent + self.generated.len() as StateId
    }

    #[inline]
    fn bytes(&self) -> usize {
        let nodes =
            if size_of::<N>() == 0 { self.parents.capacity() } else { self.nodes.capacity() };
        (nodes * Self::BYTES_PER_NODE + self.generated.capacity() * size_of::<u64>())
            .saturating_add(self.heap_bytes)
    }

    pub(crate) fn is_overfull(&self) -> bool {
        self.is_overfull
    }

    pub(crate) fn release(self, budget: &mut Budget<'_>) {
        budget.release(self.reserved);
    }

    /// Reserves the memory that filling the batch took.
    #[inline]
    pub(crate) fn account_memory(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if self.is_overfull {
            return Err(Limit::Memory);
        }
        let bytes = self.bytes();
        budget.grow_reservation(&mut self.reserved, bytes)
    }

    /// Reserves the batch's memory, except its children's heap, which the registry reserves.
    pub(crate) fn hand_over(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.account_memory(budget)?;
        self.reserved -= self.heap_bytes;
        budget.release(self.heap_bytes);
        Ok(())
    }

    /// Counts the work up to and including the expansion of `last_parent`.
    #[inline]
    pub(crate) fn count(&self, last_parent: StateId, budget: &mut Budget<'_>) {
        let index = (last_parent - self.first_parent) as usize;
        budget.count_expanded(index as u64 + 1);
        budget.count_generated(self.generated[index]);
    }
}

impl<N: Clone> Batch<N> {
    /// Keeps, in order, the nodes from `from` on whose key and node pass `keep`.
    #[inline(always)]
    pub(crate) fn retain(&mut self, from: usize, mut keep: impl FnMut(u64, &N) -> bool) {
        self.retain_masked(
            from,
            #[inline(always)]
            |_, keys, nodes| {
                // No branch and no store depends on an answer, so that the look-ups overlap.
                let mut mask = 0;
                for (bit, (&key, node)) in keys.iter().zip(nodes).enumerate() {
                    mask |= u64::from(keep(key, node)) << bit;
                }
                mask
            },
        );
    }

    /// Keeps the nodes whose key passes `keep`, and moves every node. That is quicker than `retain`
    /// for small plain nodes, if `keep` never waits for memory.
    #[inline(always)]
    pub(crate) fn retain_in_one_pass(&mut self, mut keep: impl FnMut(u64) -> bool) {
        // Some processors start no load until they know the address of each earlier store. Here an
        // address depends on the answers so far, so a group's answers are all found first.
        const GROUP: usize = 8;
        let len = self.nodes.len();
        let nodes = &mut self.nodes[..len];
        let parents = &mut self.parents[..len];
        let keys = &mut self.keys[..len];
        let mut kept = 0;
        let mut settle = |index: usize, keys: &mut [u64], key: u64, is_kept: bool| {
            (nodes[kept], parents[kept], keys[kept]) = (nodes[index].clone(), parents[index], key);
            kept += usize::from(is_kept);
        };
        for first in (0..len / GROUP).map(|group| group * GROUP) {
            let group: [u64; GROUP] = *keys[first..].first_chunk().expect("the group is whole");
            let mut answers = [false; GROUP];
            for (answer, key) in answers.iter_mut().zip(group) {
                *answer = keep(key);
            }
            for at in 0..GROUP {
                settle(first + at, keys, group[at], answers[at]);
            }
        }
        for index in len / GROUP * GROUP..len {
            let key = keys[index];
            settle(index, keys, key, keep(key));
        }
        self.drop_from(kept);
    }

    /// Keeps, in order, the nodes from `from` on that `keep` picks. It gets the index of the first of
    /// up to 64 nodes, their keys and the nodes, and returns a bit for each.
    #[inline(always)]
    pub(crate) fn retain_masked(
        &mut self,
        from: usize,
        mut keep: impl FnMut(usize, &[u64], &[N]) -> u64,
    ) {
        let len = self.nodes.len();
        let nodes = &mut self.nodes[..len];
        let parents = &mut self.parents[..len];
        let keys = &mut self.keys[..len];
        let mut kept = from;
        for first in (from..len).step_by(64) {
            let end = len.min(first + 64);
            let mask = keep(first, &keys[first..end], &nodes[first..end]);
            for index in ones(mask & u64::MAX >> (first + 64 - end)).map(|bit| first + bit) {
                if std::mem::needs_drop::<N>() {
                    nodes.swap(kept, index);
                } else {
                    nodes[kept] = nodes[index].clone();
                }
                parents[kept] = parents[index];
                keys[kept] = keys[index];
                kept += 1;
            }
        }
        self.drop_from(kept);
    }

    #[inline(always)]
    fn drop_from(&mut self, kept: usize) {
        self.dropped += (self.nodes.len() - kept) as u64;
        self.nodes.truncate(kept);
        self.parents.truncate(kept);
        self.keys.truncate(kept);
    }
}
