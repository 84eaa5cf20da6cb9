//! A blocked Bloom filter of nodes.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::hasher::StateHasher;
use crate::engine::memory::os::prefetch;
use crate::engine::memory::{SegmentedVec, StateId, Zeroed};
use std::hash::Hash;
use std::ops::Range;

/// With four bits set for each node, this keeps the false-positive rate below 1%.
const BITS_PER_NODE: usize = 16;

/// A Bloom filter with all of a node's bits in one word, so that a test reads one cache line. A
/// node's key is the one that a hashed registry gives it.
pub(crate) struct BloomFilter {
    words: Zeroed<u64>,
    hasher: StateHasher,
}

impl BloomFilter {
    pub(crate) fn new(nodes: usize, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let words = Zeroed::new((nodes / (64 / BITS_PER_NODE) + 1) as u64, budget)?;
        Ok(Self { words, hasher: StateHasher::default() })
    }

    pub(crate) fn release(self, budget: &mut Budget<'_>) {
        self.words.release(budget);
    }

    #[inline(always)]
    pub(crate) fn key(&self, node: &impl Hash) -> u64 {
        self.hasher.hash(node)
    }

    /// Picks a word by the high half of a key, and four bits in it by the low 24 bits.
    #[inline(always)]
    fn locate(&self, key: u64) -> (usize, u64) {
        let bits =
            [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << ((key >> shift) % 64));
        ((((key >> 32) * self.words.len() as u64) >> 32) as usize, bits)
    }

    /// Starts to fetch the words of these keys, so that the cache misses overlap.
    pub(crate) fn prefetch_all(&self, keys: &[u64]) {
        keys.iter().for_each(|&key| prefetch(self.words.as_ptr().wrapping_add(self.locate(key).0)));
    }

    /// Adds a key, and returns whether it may have been there already.
    #[inline(always)]
    pub(crate) fn add(&mut self, key: u64) -> bool {
        let (index, bits) = self.locate(key);
        let word = &mut self.words[index];
        std::mem::replace(word, *word | bits) & bits == bits
    }

    #[inline(always)]
    pub(crate) fn may_contain(&self, key: u64) -> bool {
        let (index, bits) = self.locate(key);
        self.words[index] & bits == bits
    }

    pub(crate) fn add_all<N: Hash>(
        &mut self,
        nodes: &SegmentedVec<N>,
        ids: Range<StateId>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        for (_, run) in nodes.runs(ids) {
            run.iter().for_each(|node| _ = self.add(self.key(node)));
            budget.tick(run.len())?;
        }
        Ok(())
    }
}
