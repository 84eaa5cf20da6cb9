//! The store of `AStar` and `Dijkstra`: states with their costs, found by hash or by rank.
//!
//! An array by rank is quicker than a hash table, but can take four bytes for every rank. So a
//! search starts hashed, and changes over once that is little beside the work that it has done.

use super::Child;
use super::hashed::IdTable;
use super::rank_index::{Lookup, RankIndex};
use crate::engine::budget::Budget;
use crate::engine::graph::{Graph, NO_PARENT, StateId};
use crate::engine::memory::os::prefetch;
use crate::engine::memory::{DeferredDrop, SegmentedVec, probe};
use crate::space::BROKEN_RANKING;
use crate::{Limit, Store};
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;

/// The array may take this much from the start, which is cleared in some ten microseconds.
const SMALL_BYTES: u64 = 272 << 10;
/// As `SMALL_BYTES`, if the caller has asked for ranks.
const ASKED_FOR_BYTES: u64 = 32 << 20;
/// It may also take this much for each state found, which is cleared faster than one is hashed.
const BYTES_A_STATE: u64 = 128;
/// A packed state is hashed faster than it is ranked, so there the array must save memory.
const BYTES_A_PACKED_STATE: u64 = 8;

/// Seven sixteenths of a power of two, so that the list of nodes fills when a hash table does.
const FIRST_NODES: usize = 112;
/// A packed state is expanded so quickly that growing from little would show.
const FIRST_PACKED_NODES: usize = 1792;

/// A search with a thin front, as on a map, reads only nodes near it, and those stay in the cache. It
/// waits for memory only once the slots themselves have outgrown that.
const THIN_FRONT: usize = 4096;
const NEAR_SLOTS: usize = 1 << 17;

/// A search node: a state with its g-value and its parent, so that one cache line serves all.
pub(crate) struct SearchNode<N> {
    pub(crate) state: N,
    pub(crate) g: Unaligned,
    pub(crate) parent: StateId,
    pub(crate) status: NodeStatus,
}

/// A node's depth, and in the lowest bit whether it is open.
#[derive(Clone, Copy)]
pub(crate) struct NodeStatus(u32);

impl NodeStatus {
    pub(crate) const OPEN_START: Self = Self(1);
    /// Closed, though it has got a cheaper way since it was expanded.
    pub(crate) const INCONSISTENT: Self = Self(u32::MAX - 1);

    #[inline]
    pub(crate) fn is_inconsistent(self) -> bool {
        self.0 == Self::INCONSISTENT.0
    }

    #[inline(always)]
    pub(crate) fn depth(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub(crate) fn is_open(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.0 &= !1;
    }

    /// Returns the status that the children of a closed node get.
    #[inline(always)]
    pub(crate) fn of_children(self) -> Self {
        Self(self.0.saturating_add(3))
    }
}

/// A number that needs no padding beside a state of four bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Unaligned(pub(crate) u64);

impl<N: Hash> Hash for SearchNode<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

pub(crate) struct NodeTable<N> {
    pub(crate) nodes: SegmentedVec<SearchNode<N>>,
    index: Index,
}

/// What finds a node: a hash table or an array by rank, with the rule for which to use.
struct Index {
    hashed: ManuallyDrop<IdTable>,
    /// `None` while the table is hashed.
    ranked: ManuallyDrop<Option<RankIndex>>,
    /// Up to this many nodes fit, whichever they are.
    capacity: usize,
    /// Look-ups are quick while fewer nodes than this are open.
    quick_front: usize,
    /// `None` if there is no ranking, or it is not to be used.
    rank_count: Option<u64>,
    is_asked_for: bool,
    bytes_a_state: u64,
    deferred_drop: DeferredDrop,
}

impl<N: Eq + Hash> NodeTable<N> {
    pub(crate) fn new<G: Graph<Node = N>>(graph: &G, roots: &[N], store: Option<Store>) -> Self {
        let count = if store == Some(Store::Hashed) { None } else { graph.rank_count(roots) };
        let bytes_a_state = if G::CAN_EXPAND_AHEAD { BYTES_A_PACKED_STATE } else { BYTES_A_STATE };
        let index = Index::new(count, store == Some(Store::Ranked), bytes_a_state);
        Self { nodes: SegmentedVec::new(), index }
    }

    /// Returns the states from `id` back to a start.
    #[inline]
    pub(crate) fn ancestry(&self, id: Option<StateId>) -> impl Iterator<Item = &N> + Clone {
        let mut id = id.unwrap_or(NO_PARENT);
        std::iter::from_fn(move || {
            let node = if id == NO_PARENT { return None } else { &self.nodes[id] };
            id = node.parent;
            Some(&node.state)
        })
    }

    /// Makes room for `more` nodes.
    #[inline(always)]
    pub(crate) fn reserve<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        more: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let is_full = self.nodes.len() as usize + more > self.index.capacity;
        if is_full { self.grow(graph, more, budget) } else { Ok(()) }
    }

    /// Returns whether look-ups are too quick to gain from being prepared, with `front` nodes open.
    #[inline(always)]
    pub(crate) fn is_quick(&self, front: usize) -> bool {
        front < self.index.quick_front
    }

    /// Gives `children` their keys, and starts to fetch what looking them up will read. The
    /// table must not be quick.
    #[inline(never)]
    pub(crate) fn prepare(&self, children: &mut [Child<N, u64>]) {
        let slots = self.index.hashed.slots();
        for child in &mut *children {
            child.key = self.index.hashed.key(&child.state) as u32;
            slots.prefetch_home(child.key.into());
        }
        if self.nodes.len() > 0 {
            for child in children {
                self.prefetch(slots.likely_id(child.key.into()));
            }
        }
    }

    /// Starts to fetch a node that has been added.
    #[inline(always)]
    pub(crate) fn prefetch(&self, id: StateId) {
        prefetch(self.nodes.get_far(id));
    }

    /// Looks up a state, whose `key` is known if it was prepared. Also returns its g, if it has one.
    #[inline(always)]
    pub(crate) fn look_up<G: Graph<Node = N>>(
        &self,
        graph: &G,
        key: Option<u32>,
        state: &N,
    ) -> (Lookup, u64) {
        let by_rank = graph.if_ranked(
            #[inline(always)]
            || {
                let index = self.index.ranked.as_ref()?;
                let rank = graph.rank(state);
                let Some(id) = index.get(rank) else { return Some((Lookup::New(rank), 0)) };
                let node = &self.nodes[id];
                // The node is about to be read for its cost, so this is nearly free.
                if !G::CAN_EXPAND_AHEAD && node.state != *state {
                    shared_rank();
                }
                Some((Lookup::Known(id), node.g.0))
            },
        );
        if let Some(lookup) = by_rank {
            return lookup;
        }
        let g = Cell::new(0);
        let lookup = self.index.hashed.slots().look_up(
            match key {
                Some(key) => key.into(),
                None => self.index.hashed.key(state),
            },
            #[inline(always)]
            |id| {
                let node = &self.nodes[id];
                g.set(node.g.0);
                node.state == *state
            },
        );
        (lookup, g.get())
    }

    /// Adds a node under the key that `look_up` has just given.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        graph: &impl Graph<Node = N>,
        key: u64,
        node: SearchNode<N>,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        let id = self.nodes.len();
        budget.reserve_heap(graph.heap_bytes(&node.state))?;
        self.nodes.push(node, budget)?;
        match graph.if_ranked(
            #[inline(always)]
            || Some(self.index.ranked.as_mut()?.insert(key, id)),
        ) {
            Some(result) => result?,
            None => self.index.hashed.slots().enter(key, id),
        }
        Ok(id)
    }

    /// Makes room for `more` nodes, perhaps in the other kind of index.
    #[cold]
    #[inline(never)]
    fn grow<G: Graph<Node = N>>(
        &mut self,
        graph: &G,
        more: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (len, was_hashed) = (self.nodes.len(), self.index.ranked.is_none());
        if self.index.grow_ranked(len, more, budget)? {
            let filled = graph.if_ranked(|| was_hashed.then(|| self.rank_all(graph, budget)));
            filled.unwrap_or(Ok(()))?;
            self.index.note_room(len);
            return Ok(());
        }
        let mut wanted = len as usize + more;
        if len == 0 {
            let is_roomy = G::CAN_EXPAND_AHEAD && budget.bytes_left() > 1 << 20;
            let first = if is_roomy { FIRST_PACKED_NODES } else { FIRST_NODES };
            self.nodes.preallocate(first, budget)?;
            // With few collisions a short search is quicker.
            wanted = wanted.max(first.max(2 * FIRST_NODES));
        }
        self.index.hashed.rebuild(wanted, &self.nodes, budget)?;
        self.index.note_room(len);
        Ok(())
    }

    /// Enters every node in the new array by rank.
    fn rank_all(
        &mut self,
        graph: &impl Graph<Node = N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let Some(index) = &mut *self.index.ranked else { return Ok(()) };
        for id in 0..self.nodes.len() {
            let rank = graph.rank(&self.nodes[id].state);
            if index.get(rank).is_some() {
                shared_rank();
            }
            index.insert(rank, id)?;
            budget.tick(1)?;
        }
        Ok(())
    }
}

#[cold]
fn shared_rank() -> ! {
    panic!("{BROKEN_RANKING}")
}

impl Index {
    fn new(rank_count: Option<u64>, is_asked_for: bool, bytes_a_state: u64) -> Self {
        Self {
            hashed: ManuallyDrop::new(IdTable::new()),
            ranked: ManuallyDrop::new(None),
            capacity: 0,
            quick_front: usize::MAX,
            rank_count: rank_count.filter(|&count| count <= RankIndex::MAX_COUNT),
            is_asked_for,
            bytes_a_state,
            deferred_drop: DeferredDrop::default(),
        }
    }

    /// Notes the room that there is now, with `len` nodes entered.
    fn note_room(&mut self, len: StateId) {
        let capacity = self.hashed.capacity();
        (self.capacity, self.quick_front) = match &*self.ranked {
            Some(index) => (index.room().saturating_add(len as usize), usize::MAX),
            None if self.hashed.slots().is_cached() => (capacity, usize::MAX),
            None => (capacity, if capacity < NEAR_SLOTS { THIN_FRONT } else { 0 }),
        };
    }

    /// Makes room in the array for `more` nodes after the first `len`, if the array is worth its
    /// memory, and returns whether it is. A new array is empty, and has replaced the hash table.
    fn grow_ranked(
        &mut self,
        len: StateId,
        more: usize,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        if self.ranked.as_ref().is_some_and(|index| index.room() >= more) {
            return Ok(true);
        }
        budget.stats_mut().store = Some(Store::Hashed);
        let Some(count) = self.rank_count else { return Ok(false) };
        let old_bytes = self.ranked.as_ref().map_or(0, RankIndex::bytes);
        let pages = match &*self.ranked {
            Some(index) => index.next_capacity(more),
            // Page by page, a short search stays short.
            None if self.is_asked_for && len == 0 => more,
            None => usize::MAX,
        };
        let bytes = RankIndex::bytes_for(count, pages);
        let floor = if self.is_asked_for { ASKED_FOR_BYTES } else { SMALL_BYTES };
        // Three quarters of the memory are left for the nodes.
        let room = (budget.bytes_left() + old_bytes + self.hashed.bytes()) as u64 / 4;
        if bytes > floor.max(self.bytes_a_state * u64::from(len)).min(room) {
            *self.ranked = None;
            budget.release(old_bytes);
            return Ok(false);
        }
        budget.release(std::mem::replace(&mut *self.hashed, IdTable::new()).bytes());
        budget.resize(old_bytes, bytes as usize)?;
        budget.stats_mut().store = Some(Store::Ranked);
        self.deferred_drop.note(bytes as usize, budget);
        if self.ranked.is_none() {
            probe(RankIndex::bytes_for(count, 0) as usize)?;
        }
        let index = self.ranked.get_or_insert_with(|| RankIndex::new(count));
        index.reserve(pages).map_err(|_| Limit::Memory)?;
        Ok(true)
    }
}

/// By hand, since a program compiles automatic drops afresh wherever it has them.
impl Drop for Index {
    #[inline(never)]
    fn drop(&mut self) {
        self.deferred_drop.drop_in_background(|| self.ranked.take());
        (*self.ranked, *self.hashed) = (None, IdTable::new());
    }
}
