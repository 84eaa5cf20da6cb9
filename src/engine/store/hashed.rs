//! The visited set of any space: a hash table of ids, which compares through the list of nodes.
//!
//! It grows by being dropped and rebuilt from that list, so two tables are never held at once, and
//! a limit can stop it half way.

use super::slots::{Slots, Vacancy};
use crate::Limit;
use crate::engine::bits::ones;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, StateId};
use crate::engine::hasher::StateHasher;
use crate::engine::memory::{SegmentedVec, Zeroed};
use smallvec::SmallVec;
use std::hash::Hash;
use std::hint::black_box;
use std::mem::{needs_drop, replace};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

/// The smallest table. It holds a search of fifty states, and is quick to clear.
const MIN_SLOTS: usize = 128;
/// A table of fewer slots than this grows fourfold, which saves rehashing and takes little memory.
const SMALL_SLOTS: usize = 1 << 15;
/// A small table of at least this many slots is filled only to a quarter. In the cache, a look-up
/// mostly pays for the mispredicted branch of a collision.
const SPARSE_SLOTS: usize = 1 << 11;
/// A table of at least this many slots is filled further, since its memory matters more.
const LARGE_SLOTS: usize = 1 << 23;
/// The largest table. An id and the bits that choose a slot are 32 bits wide.
pub(super) const MAX_SLOTS: usize = if usize::BITS > 32 { (1u64 << 32) as usize } else { 1 << 29 };
const SLOT_BYTES: usize = size_of::<StateId>();
/// The limits are checked after this many slots are touched, or nodes are entered.
pub(super) const STRIDE: usize = 1 << 12;
/// Nodes are looked up this many at a time: a word of bits.
const PIECE: usize = 64;

/// Hashes the nodes from an id on, until the slice is full.
pub(crate) type KeysFrom<'a> = dyn Fn(StateId, &mut [u64]) + 'a;

pub(super) struct IdTable {
    pub(super) hasher: StateHasher,
    pub(super) array: Zeroed<AtomicU32>,
    capacity: usize,
}

/// Returns how many ids `slots` are to hold. The emptier a table, the shorter its probes.
pub(super) fn capacity_of(slots: usize, is_tight: bool) -> usize {
    match slots {
        MAX_SLOTS => slots - 2,
        _ if is_tight => slots / 8 * 7,
        LARGE_SLOTS.. => slots / 4 * 3,
        SPARSE_SLOTS..=SMALL_SLOTS => slots / 4,
        _ => slots / 16 * 7,
    }
}

/// Enters `ids`, whose nodes are known to be new.
pub(super) fn enter_all(slots: Slots<'_>, ids: Range<StateId>, keys_from: &KeysFrom<'_>) {
    let mut keys = [0; PIECE];
    for first in ids.clone().step_by(PIECE) {
        let keys = &mut keys[..PIECE.min((ids.end - first) as usize)];
        keys_from(first, keys);
        slots.prefetch(keys);
        keys.iter().zip(first..).for_each(|(&key, id)| slots.insert(key, id));
    }
}

/// Writes to each page of new slots. A page that is read first is mapped twice.
pub(super) fn touch(slots: &[AtomicU32]) {
    slots.iter().step_by(1024).for_each(|slot| slot.store(0, Ordering::Relaxed));
}

impl Clone for IdTable {
    fn clone(&self) -> Self {
        let array = Zeroed::<AtomicU32>::new(self.array.len() as u64, &mut Budget::unlimited());
        let mut array = array.expect("the system has no memory for a copy of the search");
        for (copy, slot) in array.iter_mut().zip(self.array.iter()) {
            *copy.get_mut() = slot.load(Ordering::Relaxed);
        }
        Self { array, ..*self }
    }
}

impl IdTable {
    /// Empties the table, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.array.fill_with(AtomicU32::default);
    }

    #[inline]
    pub(super) fn new() -> Self {
        Self { hasher: StateHasher::default(), array: Zeroed::default(), capacity: 0 }
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> Slots<'_> {
        Slots::new(&self.array)
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn bytes(&self) -> usize {
        self.array.len() * SLOT_BYTES
    }

    fn slots_for(&self, len: usize, is_tight: bool) -> usize {
        let factor = if is_tight || self.array.len() >= SMALL_SLOTS { 1 } else { 4 };
        let mut slots = (self.array.len() * factor).max(MIN_SLOTS);
        while capacity_of(slots, is_tight) < len && slots < MAX_SLOTS {
            slots *= 2;
        }
        slots
    }

    /// Returns the size after growing to hold `len` nodes.
    pub(super) fn bytes_for(&self, len: usize) -> usize {
        self.slots_for(len, false) * SLOT_BYTES
    }

    /// Makes room for `len` nodes. Returns whether that has emptied the table.
    pub(super) fn vacate(&mut self, len: usize, budget: &mut Budget<'_>) -> Result<bool, Limit> {
        // The states need most of the memory that is left.
        let is_tight = self.bytes_for(len) > budget.bytes_left() / 4;
        let slots = self.slots_for(len, is_tight);
        let capacity = capacity_of(slots, is_tight);
        let more_bytes = slots * SLOT_BYTES - self.bytes();
        if capacity < len || more_bytes > budget.bytes_left() {
            return Err(Limit::Memory);
        }
        if more_bytes > 0 {
            budget.release(self.bytes());
            *self = Self::new();
            self.array = Zeroed::new(slots as u64, budget)?;
        }
        self.capacity = capacity;
        Ok(more_bytes > 0)
    }

    pub(super) fn rebuild_from(
        &mut self,
        len: usize,
        known: StateId,
        keys_from: &KeysFrom<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if !self.vacate(len, budget)? {
            return Ok(());
        }
        for slots in self.array.chunks_exact(STRIDE) {
            touch(slots);
            budget.tick(STRIDE / PIECE)?;
        }
        let slots = self.slots();
        for first in (0..known).step_by(4 * PIECE) {
            let ids = first..known.min(first.saturating_add(4 * PIECE as StateId));
            budget.tick(ids.len())?;
            enter_all(slots, ids, keys_from);
        }
        Ok(())
    }

    /// Makes a table of `nodes` that has room for `len`.
    #[cold]
    pub(super) fn rebuild<N: Hash>(
        &mut self,
        len: usize,
        nodes: &SegmentedVec<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.rebuild_from(len, nodes.len(), &self.keys_from(nodes), budget)
    }

    #[inline(always)]
    pub(super) fn key(&self, node: &impl Hash) -> u64 {
        self.hasher.hash(node)
    }

    #[inline]
    pub(super) fn key_all<N: Hash>(&self, nodes: &[N], keys: &mut Vec<u64>) {
        let hasher = self.hasher;
        // `black_box` prevents a vector loop, which has no wide multiplication and so is slower.
        keys.extend(nodes.iter().map(move |node| black_box(hasher.hash(node))));
    }

    /// Returns the [`KeysFrom`] of `nodes`.
    pub(super) fn keys_from<'a, N: Hash>(
        &self,
        nodes: &'a SegmentedVec<N>,
    ) -> impl Fn(StateId, &mut [u64]) + use<'a, N> {
        let hasher = self.hasher;
        move |first, keys| {
            for (id, run) in nodes.runs(first..first + keys.len() as StateId) {
                let keys = keys[(id - first) as usize..].iter_mut();
                keys.zip(run).for_each(|(key, node)| *key = black_box(hasher.hash(node)));
            }
        }
    }

    /// Returns a bit for each of up to 64 `children` that is found at the first probe, as most known
    /// ones are. No branch is hard to predict, so the look-ups overlap.
    #[inline(always)]
    fn known_at_home<N: Eq>(&self, keys: &[u64], children: &[N], nodes: &SegmentedVec<N>) -> u64 {
        let mut ids = [0; PIECE];
        let mut known = self.slots().ids_at_home(keys, &mut ids);
        for at in ones(known) {
            if *nodes.get_far(ids[at % PIECE]) != children[at] {
                known ^= 1 << at;
            }
        }
        known
    }

    /// Drops the nodes of a keyed batch, from `from` on, that are among `nodes`. If the batch
    /// allows, it also drops most of those that are equal to an earlier one.
    pub(super) fn remove_known<N: Clone + Eq>(
        &self,
        batch: &mut Batch<N>,
        from: usize,
        nodes: &SegmentedVec<N>,
    ) {
        /// The latest child is remembered for each of this many classes of keys.
        const CLASSES: usize = 1 << 10;
        let (slots, keys, children) = (self.slots(), &batch.keys, &batch.nodes);
        let mut latest = [0u32; CLASSES];
        let mut earlier = [0; PIECE];
        let mut unknown = SmallVec::<[u64; 64]>::new();
        slots.prefetch(&keys[from..keys.len().min(from + PIECE)]);
        for first in (from..keys.len()).step_by(PIECE) {
            let end = keys.len().min(first + PIECE);
            let mut open = !self.known_at_home(&keys[first..end], &children[first..], nodes)
                & u64::MAX >> (first + PIECE - end);
            slots.prefetch(&keys[end..keys.len().min(end + PIECE)]);
            let mut repeats = 0;
            for at in ones(if batch.may_drop_repeats { open } else { 0 }) {
                let (index, key) = (first + at, keys[first + at]);
                let before = replace(&mut latest[(key >> 32) as usize % CLASSES], index as u32);
                earlier[at] = before as usize;
                repeats |= u64::from((earlier[at] < index) & (keys[earlier[at]] == key)) << at;
            }
            for at in ones(repeats) {
                open ^= u64::from(children[earlier[at]] == children[first + at]) << at;
            }
            for at in ones(open) {
                let is_known = self.find(keys[first + at], &children[first + at], nodes).is_ok();
                open ^= u64::from(is_known) << at;
            }
            unknown.push(open);
        }
        batch.retain_masked(from, |first, _, _| unknown[(first - from) / PIECE]);
    }

    /// Returns the id of `node`, or else the slot that [`Slots::fill`] takes to enter it.
    #[inline(always)]
    pub(super) fn find<N: Eq>(
        &self,
        key: u64,
        node: &N,
        nodes: &SegmentedVec<N>,
    ) -> Result<StateId, Vacancy> {
        self.slots().find(
            key,
            #[inline(always)]
            |id| nodes[id] == *node,
        )
    }

    /// Moves the new nodes of a keyed batch to `nodes`. The batch keeps their keys and parents.
    #[inline(never)]
    pub(super) fn insert_batch<N: Clone + Eq + Hash>(
        &mut self,
        batch: &mut Batch<N>,
        nodes: &mut SegmentedVec<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = batch.nodes.len();
        let keys = &mut batch.keys[..len];
        let parents = &mut batch.parents[..len];
        let mut children = batch.nodes.drain(..);
        let (slots, mut kept) = (self.slots(), 0);
        slots.prefetch(&keys[..len.min(PIECE)]);
        for first in (0..len).step_by(PIECE) {
            let end = len.min(first + PIECE);
            // One state can have so many children that a limit falls among them.
            if end.is_multiple_of(8 * PIECE) {
                budget.tick(8 * PIECE)?;
            }
            let piece = &children.as_slice()[children.len() - (len - first)..];
            let open = !self.known_at_home(&keys[first..end], piece, nodes)
                & u64::MAX >> (first + PIECE - end);
            slots.prefetch(&keys[end..len.min(end + PIECE)]);
            for index in ones(open).map(|at| first + at) {
                let node = if needs_drop::<N>() {
                    children.nth(children.len() - (len - index)).expect("it is in the batch")
                } else {
                    children.as_slice()[index].clone()
                };
                let key = keys[index];
                if let Err(vacancy) = slots.find(key, |id| nodes[id] == node) {
                    nodes.push(node, budget)?;
                    slots.fill(vacancy, key, nodes.len() - 1);
                    keys[kept] = key;
                    parents[kept] = parents[index];
                    kept += 1;
                }
            }
        }
        batch.keys.truncate(kept);
        batch.parents.truncate(kept);
        Ok(())
    }
}
