//! The visited set of any space: a hash table of ids, which compares through the list of nodes.
//!
//! It grows by being dropped and rebuilt from that list, so two tables are never held at once, and
//! a limit can stop it half way. A large table is split by hash into shards, so that no allocation
//! takes long, and so that threads can each fill their own.

use super::shard::{CACHED_BUCKETS, KeysFrom, Shard, ShardGroup, shard_index};
use crate::Limit;
use crate::graph::{Batch, StateId};
use crate::runtime::alloc::os::prefetch;
use crate::runtime::alloc::{DeferredDrop, SegmentedVec};
use crate::runtime::budget::Budget;
use crate::runtime::hasher::StateHasher;
use std::hash::Hash;

/// Holds a search of a hundred states, and is still cleared in no time.
const MIN_BUCKETS: usize = 128;
/// Up to here the table quadruples, which saves rehashing while memory is of no account.
const SMALL_BUCKETS: usize = 1 << 16;
/// 20 MiB, which takes a few milliseconds to allocate.
const MAX_SHARD_BUCKETS: usize = 1 << 22;
/// A smaller shard would lose much of its capacity to the margin for chance.
const MIN_SHARD_BUCKETS: usize = 1 << 12;
const BUCKET_BYTES: usize = size_of::<StateId>() + 1;
/// How many keys ahead a bucket is fetched. Asking for a whole batch at once would overrun the
/// processor's queue of misses, and leave nothing to do while they come.
const LEAD: usize = 16;
/// A layer of this size, and those beside it, are still in a near cache.
const CACHED_LAYER_BYTES: usize = 1 << 20;

pub(super) struct IdTable {
    pub(super) hasher: StateHasher,
    /// The table while one is enough; after that, `shards`.
    whole: Shard,
    shards: Vec<Shard>,
    buckets: usize,
    capacity: usize,
    /// A power of two, like every size here.
    min_shards: usize,
    /// [`MAX_SHARD_BUCKETS`], but for tests.
    max_shard_buckets: usize,
    deferred_drop: DeferredDrop,
}

impl Drop for IdTable {
    fn drop(&mut self) {
        self.deferred_drop.drop_in_background(|| std::mem::take(&mut self.shards));
    }
}

impl IdTable {
    #[inline]
    pub(super) fn new() -> Self {
        Self::with_max_shard_buckets(MAX_SHARD_BUCKETS)
    }

    #[inline]
    pub(super) fn with_max_shard_buckets(max_shard_buckets: usize) -> Self {
        Self {
            hasher: StateHasher::default(),
            whole: Shard::default(),
            shards: Vec::new(),
            buckets: 0,
            capacity: 0,
            min_shards: 1,
            max_shard_buckets,
            deferred_drop: DeferredDrop::default(),
        }
    }

    /// Marks it as a result, which outlives the run and its limits.
    pub(super) fn keep(&mut self) {
        self.deferred_drop = DeferredDrop::default();
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn bytes(&self) -> usize {
        self.buckets * BUCKET_BYTES
    }

    pub(super) fn shard_count(&self) -> usize {
        self.shards.len().max(1)
    }

    /// Makes the table split `shards` ways from its next rebuilding on, or as many as `len` nodes
    /// are enough for. Returns that number.
    pub(super) fn set_min_shards(&mut self, shards: usize, len: usize) -> usize {
        let most = (self.buckets.max(len) / MIN_SHARD_BUCKETS).next_power_of_two();
        self.min_shards = shards.min(most);
        self.min_shards
    }

    fn shards_for(&self, buckets: usize) -> usize {
        (buckets / self.max_shard_buckets).max(self.min_shards)
    }

    /// Returns how many ids fit. hashbrown fills 7/8 of its buckets. Shards keep a margin of eight
    /// standard deviations, so that none fills before the whole.
    fn capacity_of(&self, buckets: usize) -> usize {
        let shards = self.shards_for(buckets);
        let margin = if shards == 1 { 0 } else { shards * 8 * (buckets / shards).isqrt() };
        (buckets / 8 * 7).saturating_sub(margin)
    }

    fn buckets_for(&self, len: usize) -> usize {
        let factor = match self.buckets {
            _ if len <= self.capacity => 1,
            ..SMALL_BUCKETS => 4,
            _ => 2,
        };
        let mut buckets = (self.buckets * factor).max(MIN_BUCKETS);
        // No memory holds a table of the size at which this stops.
        while self.capacity_of(buckets) < len && buckets <= usize::MAX / 8 {
            buckets *= 2;
        }
        buckets
    }

    /// Returns the size after growing to hold `len` nodes.
    pub(super) fn bytes_for(&self, len: usize) -> usize {
        self.buckets_for(len).saturating_mul(BUCKET_BYTES)
    }

    /// Frees the table, and reserves one for `len` nodes. Returns the buckets that each shard is to
    /// be rebuilt with.
    pub(super) fn vacate(&mut self, len: usize, budget: &mut Budget<'_>) -> Result<usize, Limit> {
        let buckets = self.buckets_for(len);
        budget.reserve_bytes((buckets - self.buckets).saturating_mul(BUCKET_BYTES))?;
        self.whole = Shard::default();
        while self.shards.pop().is_some() {
            budget.poll()?;
        }
        self.buckets = buckets;
        self.capacity = self.capacity_of(buckets);
        self.deferred_drop.note(self.bytes(), budget);
        let shards = self.shards_for(buckets);
        if shards > 1 {
            self.shards.try_reserve_exact(shards).map_err(|_| Limit::Memory)?;
            self.shards.resize_with(shards, Shard::default);
        }
        Ok(buckets / shards)
    }

    /// Returns the shards, in at most `groups` groups.
    pub(super) fn groups(&mut self, groups: usize) -> impl Iterator<Item = ShardGroup<'_>> {
        let all = self.shard_count();
        let len = all.div_ceil(groups);
        let shards =
            if all == 1 { std::slice::from_mut(&mut self.whole) } else { &mut self.shards };
        let group = move |(index, shards)| ShardGroup { shards, first: index * len, all };
        shards.chunks_mut(len).enumerate().map(group)
    }

    fn rebuild_from(
        &mut self,
        len: usize,
        keys_from: KeysFrom<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let buckets = self.vacate(len, budget)?;
        let tick = &mut |work| budget.tick(work);
        self.groups(1).try_for_each(|mut group| group.rebuild(buckets, keys_from, tick))
    }

    /// Makes a table of `nodes` that has room for `len`.
    #[cold]
    pub(super) fn rebuild<N: Hash>(
        &mut self,
        len: usize,
        nodes: &SegmentedVec<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        self.rebuild_from(len, &self.keys_from(nodes), budget)
    }

    /// Makes room for `len` nodes in all.
    #[inline(always)]
    pub(super) fn reserve<N: Hash>(
        &mut self,
        len: usize,
        nodes: &SegmentedVec<N>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if len > self.capacity { self.rebuild(len, nodes, budget) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn key(&self, node: &impl Hash) -> u64 {
        self.hasher.hash(node)
    }

    #[inline]
    pub(super) fn key_all<N: Hash>(&self, nodes: &[N], keys: &mut Vec<u64>) {
        let hasher = self.hasher;
        keys.extend(nodes.iter().map(move |node| hasher.hash(node)));
    }

    /// Returns the [`KeysFrom`] of `nodes`.
    pub(super) fn keys_from<'a, N: Hash>(
        &self,
        nodes: &'a SegmentedVec<N>,
    ) -> impl Fn(StateId, &mut [u64]) -> usize + use<'a, N> {
        let hasher = self.hasher;
        move |first, keys| {
            let run = nodes.run(first..nodes.len());
            keys.iter_mut().zip(run).for_each(|(key, node)| *key = hasher.hash(node));
            run.len().min(keys.len())
        }
    }

    #[inline(always)]
    fn shard(&self, key: u64) -> &Shard {
        match self.shards.len() {
            0 => &self.whole,
            shards => &self.shards[shard_index(key, shards)],
        }
    }

    #[inline(always)]
    fn shard_mut(&mut self, key: u64) -> &mut Shard {
        match self.shards.len() {
            0 => &mut self.whole,
            shards => &mut self.shards[shard_index(key, shards)],
        }
    }

    /// Starts to fetch the buckets of these keys, so that the cache misses overlap.
    #[inline]
    pub(super) fn prefetch_buckets(&self, keys: &[u64]) {
        if self.buckets > CACHED_BUCKETS {
            keys.iter().for_each(|&key| self.shard(key).prefetch(key));
        }
    }

    /// Returns whether the stored duplicates of a batch's nodes are worth fetching ahead, which
    /// takes a second probe of the table. Most lie within a layer of the parents, and so does the
    /// end of the list. A list apart from the parents, such as a beam's candidates, is taken as
    /// smaller than it is.
    #[inline]
    pub(super) fn fetches_nodes<N>(&self, batch: &Batch<N>, nodes: &SegmentedVec<N>) -> bool {
        let layer = nodes.len().saturating_sub(batch.first_parent) as usize;
        self.buckets > CACHED_BUCKETS && layer * size_of::<N>() > CACHED_LAYER_BYTES
    }

    /// Starts to fetch the node that a look-up of `key` will compare, once its bucket has come.
    #[inline(always)]
    fn prefetch_node<N>(&self, key: u64, nodes: &SegmentedVec<N>) {
        if let Some(id) = self.find_by(key, |_| true) {
            prefetch(&nodes[id]);
        }
    }

    /// Starts to fetch what looking up the nodes of `batch`, from `from` on, will read.
    #[inline(never)]
    pub(super) fn prefetch_batch<N>(&self, batch: &Batch<N>, from: usize, nodes: &SegmentedVec<N>) {
        let keys = &batch.keys[from..];
        self.prefetch_buckets(keys);
        if self.fetches_nodes(batch, nodes) {
            keys.iter().for_each(|&key| self.prefetch_node(key, nodes));
        }
    }

    #[inline(always)]
    pub(super) fn find<N: Eq>(
        &self,
        key: u64,
        node: &N,
        nodes: &SegmentedVec<N>,
    ) -> Option<StateId> {
        self.find_by(key, |id| nodes[id] == *node)
    }

    /// Works like `find`, for a list whose items hold more than what is hashed.
    #[inline(always)]
    pub(super) fn find_by(&self, key: u64, is_it: impl Fn(StateId) -> bool) -> Option<StateId> {
        self.shard(key).table.find(key, |&id| is_it(id)).copied()
    }

    /// Enters the id that an unknown node will get as the next of `nodes`.
    #[inline(always)]
    pub(super) fn enter<N: Hash>(
        &mut self,
        key: u64,
        nodes: &SegmentedVec<N>,
    ) -> Result<(), Limit> {
        let hasher = self.hasher;
        self.shard_mut(key).insert(key, nodes.len(), &move |id| hasher.hash(&nodes[id]))
    }

    /// Moves the new nodes of a keyed batch to `nodes`. The batch keeps their keys and parents.
    /// `repeated` gets each of the others, with its parent and the id of the node that it equals.
    #[inline(never)]
    pub(super) fn insert_batch<N: Eq + Hash>(
        &mut self,
        batch: &mut Batch<N>,
        nodes: &mut SegmentedVec<N>,
        budget: &mut Budget<'_>,
        mut repeated: impl FnMut(N, StateId, StateId, &mut Budget<'_>) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        /// All of a usual batch. One state can have so many children that a limit falls among them.
        const STRIDE: usize = 512;
        let fetches_buckets = self.buckets > CACHED_BUCKETS;
        let fetches_nodes = self.fetches_nodes(batch, nodes);
        let len = batch.nodes.len();
        let keys = &mut batch.keys[..len];
        let parents = &mut batch.parents[..len];
        let mut kept = 0;
        self.prefetch_buckets(&keys[..len.min(LEAD)]);
        for (index, node) in (0..len).zip(batch.nodes.drain(..)) {
            if index % STRIDE == STRIDE - 1 {
                budget.tick(STRIDE)?;
            }
            if fetches_buckets {
                if let Some(&upcoming) = keys.get(index + LEAD) {
                    self.shard(upcoming).prefetch(upcoming);
                }
                if fetches_nodes && let Some(&upcoming) = keys.get(index + LEAD / 2) {
                    self.prefetch_node(upcoming, nodes);
                }
            }
            let key = keys[index];
            if let Some(duplicate) = self.find(key, &node, nodes) {
                repeated(node, parents[index], duplicate, budget)?;
            } else {
                self.enter(key, nodes)?;
                nodes.push(node, budget)?;
                keys[kept] = key;
                parents[kept] = parents[index];
                kept += 1;
            }
        }
        batch.keys.truncate(kept);
        batch.parents.truncate(kept);
        Ok(())
    }
}
