//! A permutation puzzle with all but some signs abstracted.

use crate::engine::interface::{Bytes, SearchDirection};
use crate::puzzles::permutation::generators::Generators;
use crate::rank::{MAX_SIGNS, Multiset, RankError, partial_count, rank_distinct, unrank_partial};
use crate::{Predecessors, Ranking, SearchSpace};

/// The map from a row to its abstract state, and that state's rank.
#[derive(Debug)]
pub(super) struct Projection {
    /// The number of each kept sign among those kept; the next number for all the others.
    numbers: [u8; MAX_SIGNS],
    kept: usize,
    len: usize,
    count: u64,
    /// Present if a kept sign repeats. A state is then the abstracted row. Otherwise a state lists
    /// the place of each kept sign.
    multiset: Option<Multiset>,
}

impl Projection {
    /// Abstracts all signs but `kept`, which is sorted, and has only signs of the puzzle, each
    /// once.
    pub(super) fn new(generators: &Generators, kept: &[u8]) -> Result<Self, RankError> {
        let numbers = std::array::from_fn(|sign| {
            kept.binary_search(&(sign as u8)).unwrap_or(kept.len()) as u8
        });
        let abstracted: Vec<u8> =
            generators.sorted_signs.iter().map(|&sign| numbers[usize::from(sign)]).collect();
        let kept_places = abstracted.iter().filter(|&&number| usize::from(number) < kept.len());
        let multiset =
            (kept_places.count() > kept.len()).then(|| Multiset::new(&abstracted)).transpose()?;
        multiset.iter().for_each(Multiset::prepare);
        let count = match &multiset {
            Some(multiset) => multiset.count(),
            None => partial_count(generators.len(), kept.len())?,
        };
        Ok(Self { numbers, kept: kept.len(), len: generators.len(), count, multiset })
    }

    /// Returns the state for a row of the puzzle.
    #[inline]
    pub(super) fn project(&self, row: &[u8]) -> Bytes {
        let mut state = [0; MAX_SIGNS];
        for (place, &sign) in row.iter().enumerate() {
            let number = self.numbers[usize::from(sign)];
            match self.multiset {
                Some(_) => state[place] = number,
                None => state[usize::from(number)] = place as u8,
            }
        }
        Bytes::new(&state[..self.state_len()])
    }

    fn state_len(&self) -> usize {
        if self.multiset.is_some() { self.len } else { self.kept }
    }
}

impl Ranking<Bytes> for Projection {
    fn count(&self) -> u64 {
        self.count
    }

    #[inline]
    fn rank(&self, state: &Bytes) -> u64 {
        match &self.multiset {
            Some(multiset) => multiset.rank_arrangement(state),
            None => rank_distinct(self.len, state),
        }
    }

    fn unrank(&self, rank: u64) -> Bytes {
        let state = &mut [0; MAX_SIGNS][..self.state_len()];
        match &self.multiset {
            Some(multiset) => multiset.unrank(rank, state),
            None => unrank_partial(self.len, rank, state),
        }
        .expect("the rank is below `count`");
        Bytes::new(state)
    }

    fn uses_every_rank(&self) -> bool {
        true
    }
}

/// The smaller space that a pattern database tabulates.
pub(super) struct AbstractSpace<'a> {
    pub(super) projection: &'a Projection,
    pub(super) generators: &'a Generators,
}

impl AbstractSpace<'_> {
    #[inline]
    fn neighbours(
        &self,
        state: &Bytes,
        direction: SearchDirection,
        mut emit: impl FnMut((), Bytes),
    ) {
        if self.projection.multiset.is_some() {
            for step in self.generators.moves(direction) {
                emit((), state.permuted(step));
            }
        } else {
            // A move says where each place's sign comes from; its inverse, where the sign goes.
            for inverse in self.generators.moves(direction.reversed()) {
                emit((), state.mapped(inverse));
            }
        }
    }
}

impl SearchSpace for AbstractSpace<'_> {
    type State = Bytes;
    type Move = ();

    #[inline]
    fn successors(&self, state: &Bytes, emit: impl FnMut((), Bytes)) {
        self.neighbours(state, SearchDirection::Forward, emit);
    }

    fn has_unit_costs(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<Bytes>> {
        Some(self.projection)
    }
}

impl Predecessors for AbstractSpace<'_> {
    #[inline]
    fn predecessors(&self, state: &Bytes, emit: impl FnMut((), Bytes)) {
        self.neighbours(state, SearchDirection::Backward, emit);
    }
}
