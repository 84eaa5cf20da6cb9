//! The states at one distance from the goal, as a Bloom filter whose bits for a key share a word
//! (Putze, Sanders and Singler, "Cache-, hash- and space-efficient Bloom filters", 2007).

use crate::Limit;
use crate::engine::interface::os::prefetch;
use crate::engine::interface::{Budget, Zeroed};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(super) const MAX_PROBES: u64 = 4;
/// The most bits for each state. The false-positive rate is then 0.5%, and more bits would only
/// miss the cache.
const ROOMY_BITS: u64 = 16;
/// The fewest bits for each state. The false-positive rate is then 40%, and the layer still halves
/// the search.
const LEAST_BITS: u64 = 2;

pub(super) struct Layer {
    pub(super) words: Zeroed<AtomicU64>,
    /// How many bits a key sets.
    pub(super) probes: u64,
}

impl Layer {
    /// Returns how many words a layer of `states` gets out of `bytes`. `None` if they are too few
    /// to help.
    pub(super) fn words_for(states: u64, bytes: usize) -> Option<u64> {
        let words = |bits: u64| states.saturating_mul(bits).div_ceil(64).max(1);
        let most = (bytes.saturating_sub(size_of::<Self>()) / size_of::<u64>()) as u64;
        (words(LEAST_BITS) <= most).then(|| words(ROOMY_BITS).min(most))
    }

    /// Returns the number of probes with the lowest false-positive rate.
    pub(super) fn probes_for(states: u64, words: u64) -> u64 {
        (words * 64 / states.max(1) / 2).clamp(1, MAX_PROBES)
    }

    pub(super) fn new(words: u64, probes: u64, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        budget.reserve_bytes(size_of::<Self>())?;
        let mut words = Zeroed::new(words, budget)?;
        words.keep();
        Ok(Self { words, probes })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.words[..])
    }

    #[inline(always)]
    pub(super) fn filter(&self) -> Filter<'_> {
        Filter { words: &self.words, probe_bits: (1 << (6 * self.probes)) - 1 }
    }
}

/// A layer, in a form that stays in registers.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    words: &'a [AtomicU64],
    /// The bits of a key that choose its probes. An unused probe falls on bit 0, and costs no branch.
    probe_bits: u64,
}

impl Filter<'_> {
    /// Returns a key's word. Each has an equal part of the range of keys.
    #[inline(always)]
    pub(super) fn index(self, key: u64) -> usize {
        ((u128::from(key) * self.words.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn mask(self, key: u64) -> u64 {
        let bit = |probe: u64| 1 << ((key & self.probe_bits) >> (6 * probe) & 63);
        (0..MAX_PROBES).fold(0, |mask, probe| mask | bit(probe))
    }

    #[inline(always)]
    pub(super) fn prefetch(self, key: u64) {
        prefetch(self.words.as_ptr().wrapping_add(self.index(key)));
    }

    #[inline(always)]
    pub(super) fn may_hold(self, key: u64) -> bool {
        self.mask(key) & !self.words[self.index(key)].load(Relaxed) == 0
    }

    /// Returns the indexes of the keys that it may hold.
    #[inline(always)]
    pub(super) fn passing(self, keys: &[u64]) -> impl Iterator<Item = usize> {
        (0..keys.len()).filter(move |&index| self.may_hold(keys[index]))
    }

    /// Adds a key. No other thread may write this key's word meanwhile.
    #[inline(always)]
    pub(super) fn insert(self, key: u64) {
        let word = &self.words[self.index(key)];
        word.store(word.load(Relaxed) | self.mask(key), Relaxed);
    }
}
