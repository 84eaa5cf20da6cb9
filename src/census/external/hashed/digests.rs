//! Checksums of a space's moves, by which a later run sees whether the space has changed.
//!
//! They are sums, so the order of the states and of their moves does not matter. `docs/formats.md`
//! specifies them.

use super::record::Fingerprint;
use crate::census::external::PartRecord;

/// The sample has all states of the first layers, as long as they are at most this many in all.
const WHOLLY_SAMPLED: u64 = 1 << 16;
/// In later layers, the sample has the states whose fingerprints are multiples of this.
const SAMPLE_STEP: u128 = 16;

/// The checksum of the moves from a sample of the states, and that of the moves from all states.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Digests(pub(super) [u64; 2]);

impl Digests {
    /// Returns the digests of the layers that were expanded while a part was written.
    pub(super) fn of(record: &PartRecord) -> Self {
        let [_len, _checksum, sample, all] = record.details;
        Self([sample, all])
    }

    pub(super) fn add_to(mut self, record: &mut PartRecord) {
        self.add(Self::of(record));
        record.details[2..].copy_from_slice(&self.0);
    }

    /// Adds the moves of one state. `children` is the sum of their fingerprints' low halves, and
    /// `states` is the number of states in its layer and all earlier ones.
    #[inline]
    pub(super) fn add_state(&mut self, print: Fingerprint, children: u64, states: u64) {
        let digest = children.wrapping_mul((print >> 64) as u64 | 1);
        let is_sampled = states <= WHOLLY_SAMPLED || print.is_multiple_of(SAMPLE_STEP);
        self.add(Self([if is_sampled { digest } else { 0 }, digest]));
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.0 = [0, 1].map(|at| self.0[at].wrapping_add(other.0[at]));
    }
}
