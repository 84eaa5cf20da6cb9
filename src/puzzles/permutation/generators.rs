//! The moves of a permutation puzzle, and what follows from them alone.

use super::invariants::Invariants;
use super::packing::Packing;
use crate::engine::interface::SearchDirection::{self, Forward};
use crate::engine::interface::{Bytes, CanonicalSequences, OrbitSize};
use crate::puzzles::group::{Group, Perm};
use crate::rank::{self, Multiset};
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

/// Past this length Schreier-Sims can take seconds, and a search must stay within its limits.
const MAX_LEN_FOR_QUICK_GROUP: usize = 64;

/// Bounds on the size and the diameter of a row's orbit.
#[derive(Clone, Copy, Debug)]
pub(super) struct OrbitBounds {
    pub(super) size: OrbitSize,
    /// The value of [`Family::max_layers`](crate::engine::interface::Family::max_layers).
    pub(super) max_layers: u64,
}

/// Rows of signs under moves that permute places: move `p` turns `x` into `y[i] = x[p[i]]`.
#[derive(Clone, Debug)]
pub(crate) struct Generators {
    pub(super) sorted_signs: Vec<u8>,
    /// The moves, then their inverses.
    moves: [Arc<[Perm]>; 2],
    /// Present when a row fits a word.
    pub(super) packing: Option<Arc<Packing>>,
    /// Present when signs repeat, and the rows can be counted in a `u64`.
    pub(super) multiset: Option<Multiset>,
    pub(super) has_distinct_signs: bool,
    pub(super) is_reversible: bool,
    /// Whether every move is an even permutation.
    pub(super) is_even: bool,
    group: OnceLock<Arc<Group>>,
    pub(super) canonical: OnceLock<CanonicalSequences>,
    pub(super) orbit: OnceLock<OrbitBounds>,
    invariants: OnceLock<Arc<Invariants>>,
    pub(super) fingerprint: OnceLock<String>,
}

impl Generators {
    /// Creates the moves' tables. `signs` uses each of `0..kinds`, and every move is a permutation
    /// of its length.
    pub(crate) fn new(signs: &[u8], moves: Vec<Perm>) -> Self {
        let mut sorted_signs = signs.to_vec();
        sorted_signs.sort_unstable();
        let has_distinct_signs = sorted_signs.windows(2).all(|pair| pair[0] != pair[1]);
        let inverses: Vec<_> = moves.iter().map(Perm::inverse).collect();
        let known: HashSet<_> = moves.iter().collect();
        let is_reversible = inverses.iter().all(|inverse| known.contains(inverse));
        Self {
            packing: Packing::new(&sorted_signs, [&moves, &inverses]).map(Arc::new),
            multiset: if has_distinct_signs { None } else { Multiset::new(signs).ok() },
            is_even: !moves.iter().any(Perm::is_odd),
            moves: [moves.into(), inverses.into()],
            sorted_signs,
            has_distinct_signs,
            is_reversible,
            group: OnceLock::new(),
            canonical: OnceLock::new(),
            orbit: OnceLock::new(),
            invariants: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.sorted_signs.len()
    }

    pub(crate) fn moves(&self, direction: SearchDirection) -> &[Perm] {
        &self.moves[direction as usize]
    }

    /// Returns the number of arrangements, if it fits.
    pub(crate) fn rank_count(&self) -> Option<u64> {
        match &self.multiset {
            Some(multiset) => Some(multiset.count()),
            None => rank::count(self.len()).ok().filter(|_| self.has_distinct_signs),
        }
    }

    /// Returns whether `row` is an arrangement of this puzzle's signs.
    pub(crate) fn holds(&self, row: &[u8]) -> bool {
        match self.has_distinct_signs {
            _ if row.len() != self.len() => false,
            true => rank::check_distinct(row, row.len()).is_ok(),
            false => rank::surplus_sign(row, &self.sorted_signs).is_none(),
        }
    }

    /// Fills `row` from a rank that is in range.
    #[inline]
    pub(crate) fn unrank(&self, rank: u64, row: &mut [u8]) {
        match &self.multiset {
            Some(multiset) => multiset.unrank(rank, row),
            None => rank::unrank(rank, row),
        }
        .expect("the rank is below `rank_count`");
    }

    /// Returns whether the group tells exactly which rows reach each other, and a search may ask
    /// for it.
    pub(super) fn has_exact_test(&self) -> bool {
        self.has_distinct_signs && self.len() <= MAX_LEN_FOR_QUICK_GROUP
    }

    /// Returns the invariants of `row`.
    pub(super) fn invariants_of(&self, row: &[u8]) -> Bytes {
        let moves = || self.moves[Forward as usize].clone();
        let new = || Arc::new(Invariants::new(self.len(), moves(), self.has_distinct_signs));
        self.invariants.get_or_init(new).label(row)
    }

    /// Returns the group that the moves generate.
    pub(crate) fn group(&self) -> &Group {
        self.group.get_or_init(|| Arc::new(Group::new(self.len(), self.moves(Forward))))
    }
}

impl Eq for Generators {}

impl PartialEq for Generators {
    fn eq(&self, other: &Self) -> bool {
        self.sorted_signs == other.sorted_signs && self.moves(Forward) == other.moves(Forward)
    }
}
