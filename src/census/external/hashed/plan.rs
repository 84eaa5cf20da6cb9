//! How one run divides its memory, and the states, among its threads.
//!
//! Each buffer has a largest size that depends only on the memory limit, so the limit holds for any
//! number of states. Buffers start empty and grow as they are needed.

use crate::ExternalError;
use crate::census::external::{Failure, Job, max_open_files};
use crate::engine::budget::Budget;
use std::ops::Range;

/// The least memory for one shard.
const MIN_SHARD_BYTES: usize = 128 << 10;
/// A shard needs this much more for each shard of the run, since it has a bucket for each.
const BYTES_PER_PEER: usize = 4 << 10;
/// The files that a shard may have open: its part, its candidates and its runs of fingerprints.
const FILES_PER_SHARD: usize = 24;
/// The smallest block of a bucket.
const MIN_BLOCK_BYTES: usize = 256;
/// A larger page is no quicker to read or write, and does not stay in the processor's cache.
const MAX_PAGE_BYTES: usize = 128 << 10;
/// The pages that a shard holds outside the pool: the last one of each spool, the fences of its
/// runs, and some buffers.
const PAGES_PER_SHARD: usize = 32;
/// More memory than this does not make a shard's buckets, or its sorting, any quicker.
const MAX_BUFFER_BYTES: usize = 32 << 20;
/// A state may take this fraction of a shard's memory. Several buffers hold one at the same time.
const STATE_SHARE: usize = 128;

pub(super) struct Plan {
    /// The shards of this process, one for each thread.
    pub(super) shards: Range<usize>,
    /// The number of shards in all processes.
    pub(super) all_shards: usize,
    /// The unit in which files are read and written.
    pub(super) page_bytes: usize,
    /// For each shard, the buffers of all its buckets.
    pub(super) bucket_bytes: usize,
    /// For each shard, the candidates that it sorts at one time.
    pub(super) sort_bytes: usize,
    /// For each shard, its Bloom filter.
    pub(super) filter_bytes: usize,
    /// For the process, its cache of recent fingerprints.
    pub(super) cache_bytes: usize,
    /// For the process, the pages that stay in memory and so need no file.
    pub(super) pool_bytes: usize,
    /// The size at which a message to another process is sent.
    pub(super) message_bytes: usize,
    /// The size of the largest state that the run takes.
    pub(super) state_bytes: usize,
    /// The memory limit, for an error to name.
    pub(super) limit: u64,
}

impl Plan {
    /// All processes get the same sizes, which are those of the one with the least memory.
    pub(super) fn new(job: Job<'_>, budget: &Budget<'_>) -> Result<Self, Failure> {
        let processes = job.peers.size();
        let least_bytes = |shards| shards * (MIN_SHARD_BYTES + shards * processes * BYTES_PER_PEER);
        ExternalError::require(least_bytes(1) as u128, budget)?;
        let memory = job.peers.least(budget.bytes_left() as u64)? as usize;
        let threads = job.workers.threads().min(max_open_files() / FILES_PER_SHARD);
        let shards = (2..=threads).take_while(|&shards| least_bytes(shards) <= memory).last();
        let shards = job.peers.least(shards.unwrap_or(1) as u64)? as usize;

        let share = memory / shards;
        let page_bytes = 1 << (share / 16 / PAGES_PER_SHARD).min(MAX_PAGE_BYTES).ilog2();
        let bucket_bytes = (share / 16).min(MAX_BUFFER_BYTES);
        let sort_bytes = (share / 8).min(MAX_BUFFER_BYTES);
        // Without a folder, the states themselves need the memory.
        let (filter_bytes, cache_bytes) = match job.folder {
            Some(_) => (share / 8, memory / 4),
            None => (share / 32, memory / 16),
        };
        let each = PAGES_PER_SHARD * page_bytes + bucket_bytes + sort_bytes + filter_bytes;
        // The last eighth is for the counts, the states and messages in hand, and the allocator's own needs.
        let pool_bytes = memory - shards * each - cache_bytes - memory / 8;
        Ok(Self {
            shards: job.peers.rank() * shards..(job.peers.rank() + 1) * shards,
            all_shards: processes * shards,
            page_bytes,
            bucket_bytes,
            sort_bytes,
            filter_bytes,
            cache_bytes,
            pool_bytes,
            message_bytes: (share / 128).min(MAX_PAGE_BYTES),
            state_bytes: (share / STATE_SHARE).min(sort_bytes / 8),
            limit: budget.max_bytes(),
        })
    }

    /// Returns into how many buckets to cut a range whose candidates take `load` bytes to sort, if
    /// `ranges` of them share the buffers. It is a power of 2.
    pub(super) fn buckets_for(&self, load: u64, ranges: usize) -> usize {
        /// Sorting is quickest while a bucket fits the second-level cache.
        const BEST_LOAD: usize = 256 << 10;
        let most = self.bucket_bytes / (self.page_bytes / 8).max(MIN_BLOCK_BYTES) / ranges;
        let wanted = load / BEST_LOAD.min(self.sort_bytes / 8) as u64 + 1;
        1 << wanted.next_power_of_two().min(most.max(1) as u64).ilog2()
    }

    /// Returns the failure for a state of `bytes`, which is more than `state_bytes`.
    pub(super) fn too_large(&self, bytes: usize) -> Failure {
        if bytes > MAX_BUFFER_BYTES / 8 {
            return ExternalError::Unsupported { reason: "a state takes more than 4 MiB" }.into();
        }
        let needed = (bytes * STATE_SHARE) as u128 * self.shards.len() as u128;
        ExternalError::TooLarge { needed, limit: self.limit }.into()
    }
}
