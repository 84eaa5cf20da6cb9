use super::{Chunks, Id};
use crate::Limit;
use crate::meter::Meter;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};

const MIN_BUCKETS: usize = 128;
/// Up to here the table quadruples, which saves rehashing while memory is of no account.
const SMALL_BUCKETS: usize = 1 << 16;
/// No single allocation is larger, so that the limits are checked between them.
const SHARD_BUCKETS: usize = 1 << 22;
const BUCKET_BYTES: usize = size_of::<Id>() + 1;

#[inline]
pub(super) fn hash(node: &impl Hash) -> u64 {
    FixedState::default().hash_one(node)
}

/// Finds a node's id. It holds only ids, and compares through the tree's list of nodes.
///
/// It grows by being dropped and rebuilt from that list, so two tables are never held at once,
/// and a limit can stop it half way.
pub(super) struct Hashed {
    shards: Vec<HashTable<Id>>,
    buckets: usize,
    capacity: usize,
}

impl Hashed {
    pub(super) fn new() -> Self {
        Self { shards: Vec::new(), buckets: 0, capacity: 0 }
    }

    /// A little under the tables' own 7/8, so that no shard of many fills before the rest.
    const fn capacity_of(buckets: usize) -> usize {
        buckets / 8 * 7 - buckets / SHARD_BUCKETS * (SHARD_BUCKETS / 256)
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(super) fn bytes(&self) -> usize {
        self.buckets * BUCKET_BYTES
    }

    fn buckets_for(&self, len: usize) -> usize {
        let factor = if self.buckets < SMALL_BUCKETS { 4 } else { 2 };
        let mut buckets = (self.buckets * factor).max(MIN_BUCKETS);
        while Self::capacity_of(buckets) < len {
            buckets *= 2;
        }
        buckets
    }

    /// The size after growing to hold `len` nodes.
    pub(super) fn bytes_for(&self, len: usize) -> usize {
        self.buckets_for(len) * BUCKET_BYTES
    }

    pub(super) fn grow<N: Hash>(
        &mut self,
        len: usize,
        nodes: &Chunks<N>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        let buckets = self.buckets_for(len);
        meter.charge((buckets - self.buckets) * BUCKET_BYTES)?;
        self.shards.clear();
        (self.buckets, self.capacity) = (buckets, Self::capacity_of(buckets));
        for _ in 0..buckets.div_ceil(SHARD_BUCKETS) {
            let mut shard = HashTable::new();
            shard
                .try_reserve(buckets.min(SHARD_BUCKETS) / 8 * 7, |_| 0)
                .map_err(|_| Limit::Memory)?;
            self.shards.push(shard);
            meter.tick(buckets / 64)?;
        }
        let mut hashes = [0; 128];
        for (first, run) in nodes.runs(0..nodes.len()) {
            for (piece, first) in run.chunks(hashes.len()).zip((first..).step_by(hashes.len())) {
                let hashes = &mut hashes[..piece.len()];
                hashes.iter_mut().zip(piece).for_each(|(slot, node)| *slot = hash(node));
                self.warm(hashes);
                for (&key, id) in hashes.iter().zip(first..) {
                    self.shard_mut(key).insert_unique(key, id, |&id| hash(&nodes[id]));
                }
                meter.tick(piece.len())?;
            }
        }
        Ok(())
    }

    /// The tables use the lowest and the highest bits of a hash.
    #[inline]
    fn shard_index(&self, key: u64) -> usize {
        (key >> 32) as usize & (self.shards.len() - 1)
    }

    #[inline]
    fn shard_mut(&mut self, key: u64) -> &mut HashTable<Id> {
        let index = self.shard_index(key);
        &mut self.shards[index]
    }

    /// Touches the groups of these hashes in a loop so tight that their cache misses overlap.
    #[inline]
    pub(super) fn warm(&self, keys: &[u64]) {
        if self.buckets > 2 * SMALL_BUCKETS {
            for &key in keys {
                let shard = &self.shards[self.shard_index(key)];
                std::hint::black_box(
                    shard.get_bucket(key as usize & (shard.num_buckets() - 1)).is_some(),
                );
            }
        }
    }

    #[inline]
    pub(super) fn find<N: Eq>(&self, key: u64, node: &N, nodes: &Chunks<N>) -> Option<Id> {
        self.shards[self.shard_index(key)].find(key, |&id| nodes[id] == *node).copied()
    }

    /// As `find`, for a node that is fetched only if its hash matches.
    #[inline]
    pub(super) fn holds<'a, N: Eq + 'a>(
        &self,
        key: u64,
        node: impl Fn() -> &'a N,
        nodes: &Chunks<N>,
    ) -> bool {
        self.shards[self.shard_index(key)].find(key, |&id| nodes[id] == *node()).is_some()
    }

    /// Finds `node`, or else enters the id that it will get as the next of `nodes`.
    #[inline(always)]
    pub(super) fn find_or_enter<N: Eq + Hash>(
        &mut self,
        key: u64,
        node: &N,
        nodes: &Chunks<N>,
    ) -> Option<Id> {
        // `HashTable::entry` is never inlined, and compares through a function pointer.
        let shard = self.shard_mut(key);
        let known = shard.find(key, |&id| nodes[id] == *node).copied();
        if known.is_none() {
            shard.insert_unique(key, nodes.len(), |&id| hash(&nodes[id]));
        }
        known
    }
}
