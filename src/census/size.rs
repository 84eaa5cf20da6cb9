//! Bounds on the size of a sweep, and on the memory that hashing it takes.

use crate::SearchSpace;
use crate::engine::budget::Budget;
use crate::engine::graph::Graph;
use crate::engine::interface::OrbitSize;
use crate::space::Unpacked;

/// The least that the hashed engine takes for a state: a packed row, a parent and a bucket.
const HASHED_STATE_BYTES: u128 = 8 + 4 + 6;

/// Bounds on the number of states that some roots reach.
pub(crate) struct SizeBounds {
    /// `u64::MAX` means at least that many.
    pub(crate) least: u64,
    pub(crate) most: Option<u64>,
    max_layers: Option<u64>,
}

impl SizeBounds {
    pub(crate) fn new<S: SearchSpace>(space: &S, roots: &[S::State], budget: &Budget<'_>) -> Self {
        let encoding =
            space.encoding().filter(|it| it.covers(roots) && it.family.analysis_fits(budget));
        let orbit = encoding.map_or(OrbitSize::UNKNOWN, |encoding| encoding.family.orbit_size());
        let in_all_orbits = orbit.most.and_then(|most| most.checked_mul(roots.len() as u64));
        Self {
            least: if roots.is_empty() { 0 } else { orbit.least },
            most: [in_all_orbits, Unpacked(space).rank_count(roots)].into_iter().flatten().min(),
            max_layers: encoding.and_then(|encoding| encoding.family.max_layers()),
        }
    }

    pub(super) fn is_exact(&self) -> bool {
        self.most == Some(self.least)
    }

    /// Returns the least memory in which every state can be hashed.
    pub(crate) fn least_hashed_bytes(&self) -> u128 {
        HASHED_STATE_BYTES * u128::from(self.least)
    }

    /// Returns enough memory to hash every state, with slack for tables that have just doubled.
    pub(super) fn most_hashed_bytes(&self) -> Option<u128> {
        self.most.map(|most| 2 * HASHED_STATE_BYTES * u128::from(most))
    }

    /// Returns the least memory for a census that hashes only three layers at a time.
    pub(super) fn least_windowed_bytes(&self) -> u128 {
        let all = self.least_hashed_bytes();
        // More states than a `u64` holds cannot be counted in any memory.
        if self.least == u64::MAX {
            return all;
        }
        // Some three layers in a row hold their share of the states, and each layer's count takes
        // 8 bytes. So a shallow space has wide layers, and a deep one has a long list of counts.
        let for_any_depth = (8 * all).isqrt();
        let by_depth = self.max_layers.map_or(0, |layers| all / u128::from(layers.div_ceil(3)));
        for_any_depth.max(by_depth)
    }
}
