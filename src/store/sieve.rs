use super::Zeroed;
use super::hasher::hash;
use crate::Limit;
use crate::meter::Meter;
use std::hash::Hash;

const BITS_PER_NODE: usize = 16;

/// A Bloom filter with all of a node's bits in one word. It is small enough to stay in the cache,
/// and passes under one stranger in a hundred.
pub(crate) struct Sieve(Zeroed<u64>);

impl Sieve {
    pub(crate) fn new(nodes: usize, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        Zeroed::new((nodes / (64 / BITS_PER_NODE) + 1) as u64, meter).map(Self)
    }

    pub(crate) fn release(self, meter: &mut Meter<'_>) {
        meter.release(size_of_val(&self.0[..]));
    }

    #[inline(always)]
    fn locate(&self, node: &impl Hash) -> (usize, u64) {
        let key = hash(node);
        let bits =
            [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << ((key >> shift) % 64));
        ((((key >> 32) * self.0.len() as u64) >> 32) as usize, bits)
    }

    #[inline]
    pub(crate) fn add(&mut self, node: &impl Hash) {
        let (word, bits) = self.locate(node);
        self.0[word] |= bits;
    }

    #[inline]
    pub(crate) fn may_hold(&self, node: &impl Hash) -> bool {
        let (word, bits) = self.locate(node);
        self.0[word] & bits == bits
    }
}
