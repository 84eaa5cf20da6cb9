//! The parts of a hash table of ids. Nothing here knows the type of a node, so it is compiled once.

use crate::Limit;
use crate::graph::StateId;
use crate::runtime::alloc::os::{prefer_huge_pages_at, prefetch};
use crate::runtime::bits::{mask, ones};
use hashbrown::HashTable;

/// A larger table and its nodes do not fit the second-level cache, so look-ups are prefetched.
pub(super) const CACHED_BUCKETS: usize = 1 << 17;
/// Nodes are hashed and prefetched this many at a time: a word of bits.
const PIECE: usize = 64;

/// Hashes the node with an id.
pub(super) type KeyOf<'a> = &'a dyn Fn(StateId) -> u64;
/// Hashes the nodes from an id on, as many as fit, and returns how many that was.
pub(super) type KeysFrom<'a> = &'a dyn Fn(StateId, &mut [u64]) -> usize;

#[derive(Default)]
pub(super) struct Shard {
    pub(super) table: HashTable<StateId>,
    /// The address from which hashbrown lays its buckets downwards and their tags upwards. It is
    /// only used for hints, so under another layout nothing but speed is lost.
    middle: usize,
}

impl Shard {
    fn new(buckets: usize) -> Result<Self, Limit> {
        let mut shard = Self::default();
        shard.grow(buckets / 8 * 7, &|_| 0)?;
        let middle = shard.middle;
        let first_bucket = middle.saturating_sub(buckets * size_of::<StateId>());
        prefer_huge_pages_at(first_bucket..middle, false);
        prefer_huge_pages_at(middle..middle.saturating_add(buckets), true);
        Ok(shard)
    }

    #[cold]
    fn grow(&mut self, more: usize, key_of: KeyOf<'_>) -> Result<(), Limit> {
        self.table.try_reserve(more, |&id| key_of(id)).map_err(|_| Limit::Memory)?;
        let probe = self.table.insert_unique(0, 0, never_rehashed);
        self.middle = std::ptr::from_ref(probe.get()).wrapping_add(probe.bucket_index() + 1).addr();
        probe.remove();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, key: u64) {
        let home = key as usize & (self.table.num_buckets() - 1);
        prefetch(std::ptr::without_provenance::<u8>(self.middle).wrapping_add(home));
        prefetch(std::ptr::without_provenance::<StateId>(self.middle).wrapping_sub(home + 1));
    }

    /// Adds an id. A shard has to grow by itself only if a user's `Hash` gives many states one value.
    #[inline(always)]
    pub(super) fn insert(&mut self, key: u64, id: StateId, key_of: KeyOf<'_>) -> Result<(), Limit> {
        if self.table.len() == self.table.capacity() {
            self.grow(self.table.len() + 1, key_of)?;
        }
        // Not `HashTable::entry`, which is never inlined, and compares through a function pointer.
        self.table.insert_unique(key, id, never_rehashed);
        Ok(())
    }
}

fn never_rehashed(_: &StateId) -> u64 {
    unreachable!("room was made first")
}

/// Some neighbouring shards, for one thread to work on.
pub(super) struct ShardGroup<'a> {
    pub(super) shards: &'a mut [Shard],
    /// The index of the first, among `all` that the table has.
    pub(super) first: usize,
    pub(super) all: usize,
}

/// Picks a shard by the middle bits of a hash, since hashbrown uses the lowest and the highest.
#[inline(always)]
pub(super) fn shard_index(key: u64, shards: usize) -> usize {
    (key >> 32) as usize & (shards - 1)
}

impl ShardGroup<'_> {
    /// Returns where the key belongs in `shards`, or some index past their end.
    #[inline(always)]
    pub(super) fn index(&self, key: u64) -> usize {
        shard_index(key, self.all).wrapping_sub(self.first)
    }

    /// Prefetches those of up to 64 keys that belong here, and returns a bit for each.
    #[inline]
    pub(super) fn prefetch_own(&self, keys: &[u64]) -> u64 {
        let own = mask(keys.iter().map(|&key| self.index(key) < self.shards.len()));
        for key in ones(own).map(|index| keys[index]) {
            self.shards[self.index(key)].prefetch(key);
        }
        own
    }

    /// Gives each shard `buckets`, and enters its share of the nodes. `tick` may stop the work.
    pub(super) fn rebuild(
        &mut self,
        buckets: usize,
        keys_from: KeysFrom<'_>,
        tick: &mut dyn FnMut(usize) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        for shard in &mut *self.shards {
            *shard = Shard::new(buckets)?;
            tick(buckets / PIECE)?;
        }
        let key_of = |id| {
            let mut key = [0];
            keys_from(id, &mut key);
            key[0]
        };
        let mut keys = [0; PIECE];
        let mut first = 0;
        loop {
            let len = keys_from(first, &mut keys);
            if len == 0 {
                return Ok(());
            }
            if self.all == 1 && buckets <= CACHED_BUCKETS {
                let shard = &mut self.shards[0];
                for (id, &key) in (first..).zip(&keys[..len]) {
                    shard.insert(key, id, &key_of)?;
                }
            } else {
                for index in ones(self.prefetch_own(&keys[..len])) {
                    let shard = &mut self.shards[self.index(keys[index])];
                    shard.insert(keys[index], first + index as StateId, &key_of)?;
                }
            }
            first += len as StateId;
            tick(len)?;
        }
    }
}
