use super::group::Group;
use crate::rank::nibbles::{self, Ranker, Shuffler};
use crate::rank::{Multiset, scalar};
use std::collections::HashSet;
use std::sync::OnceLock;

/// Rows of signs under moves that permute places: move `p` turns `x` into `y[i] = x[p[i]]`.
#[derive(Clone, Debug)]
pub(crate) struct Places {
    sorted_signs: Vec<u8>,
    /// The moves, then their inverses.
    moves: [Vec<Vec<u8>>; 2],
    shufflers: [Shuffler; 2],
    ranker: Ranker,
    /// Present when signs repeat, and the rows can be counted in a `u64`.
    multiset: Option<Multiset>,
    has_distinct_signs: bool,
    is_reversible: bool,
    is_even: bool,
    group: OnceLock<Group>,
}

impl Places {
    /// `signs` uses each of `0..kinds`, and every move is a permutation of its length.
    pub(crate) fn new(signs: &[u8], moves: Vec<Vec<u8>>) -> Self {
        let mut sorted_signs = signs.to_vec();
        sorted_signs.sort_unstable();
        let has_distinct_signs = sorted_signs.windows(2).all(|pair| pair[0] != pair[1]);
        let inverses: Vec<_> = moves.iter().map(|places| scalar::inverse(places)).collect();
        let known: HashSet<_> = moves.iter().collect();
        let is_reversible = inverses.iter().all(|inverse| known.contains(inverse));
        let is_packed = signs.len() <= nibbles::MAX_LEN;
        Self {
            shufflers: [&moves, &inverses]
                .map(|moves| Shuffler::new(if is_packed { moves } else { &[] })),
            ranker: Ranker::new(signs.len().min(nibbles::MAX_LEN)),
            multiset: if has_distinct_signs { None } else { Multiset::new(signs).ok() },
            is_even: !moves.iter().any(|places| scalar::is_odd(places)),
            moves: [moves, inverses],
            sorted_signs,
            has_distinct_signs,
            is_reversible,
            group: OnceLock::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.sorted_signs.len()
    }

    pub(crate) fn sorted_signs(&self) -> &[u8] {
        &self.sorted_signs
    }

    pub(crate) fn moves(&self, backward: bool) -> &[Vec<u8>] {
        &self.moves[usize::from(backward)]
    }

    pub(crate) fn shuffler(&self, backward: bool) -> &Shuffler {
        &self.shufflers[usize::from(backward)]
    }

    pub(crate) fn ranker(&self) -> &Ranker {
        &self.ranker
    }

    pub(crate) fn multiset(&self) -> Option<&Multiset> {
        self.multiset.as_ref()
    }

    pub(crate) fn has_distinct_signs(&self) -> bool {
        self.has_distinct_signs
    }

    pub(crate) fn is_reversible(&self) -> bool {
        self.is_reversible
    }

    /// Whether every move is an even permutation.
    pub(crate) fn is_even(&self) -> bool {
        self.is_even
    }

    /// The number of arrangements, if it fits.
    pub(crate) fn rank_count(&self) -> Option<u64> {
        match &self.multiset {
            Some(multiset) => Some(multiset.count()),
            None => crate::rank::count(self.len()).ok().filter(|_| self.has_distinct_signs),
        }
    }

    /// Whether `row` is an arrangement of this puzzle's signs.
    pub(crate) fn holds(&self, row: &[u8]) -> bool {
        if row.len() != self.len() {
            return false;
        }
        if self.has_distinct_signs {
            return crate::rank::check_distinct(row, row.len()).is_ok();
        }
        let mut surplus = [0i16; 256];
        for (&found, &expected) in row.iter().zip(&self.sorted_signs) {
            surplus[usize::from(found)] += 1;
            surplus[usize::from(expected)] -= 1;
        }
        row.iter().all(|&sign| surplus[usize::from(sign)] == 0)
    }

    /// The group that the moves generate.
    pub(crate) fn group(&self) -> &Group {
        self.group.get_or_init(|| Group::new(self.len(), self.moves(false)))
    }
}

impl PartialEq for Places {
    fn eq(&self, other: &Self) -> bool {
        self.sorted_signs == other.sorted_signs && self.moves(false) == other.moves(false)
    }
}
