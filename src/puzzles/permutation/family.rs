//! The [`Family`] of a permutation puzzle: what it tells the engines about itself.

use super::blocks::RowBlocks;
use super::generators::{Generators, OrbitBounds};
use crate::engine::interface::SearchDirection::Forward;
use crate::engine::interface::{
    Budget, Bytes, CanonicalSequences, Family, OrbitSize, Renaming, numbers,
};
use crate::puzzles::census::BlockModel;
use crate::puzzles::family::{
    PieceSource, PuzzleFamily, puzzle_family_methods, renaming_between, room_for_analysis,
};
use crate::puzzles::group::{PieceModel, PieceOrbit, Transformation};
use crate::rank;

impl Generators {
    fn orbit(&self) -> &OrbitBounds {
        self.orbit.get_or_init(|| OrbitBounds::new(self))
    }
}

impl Family for Generators {
    fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| {
            let moves: Vec<_> = self.moves(Forward).iter().map(|places| numbers(places)).collect();
            format!("places {} moves {}", numbers(&self.sorted_signs), moves.join(";"))
        })
    }

    fn is_same(&self, other: &dyn Family) -> bool {
        other.downcast::<Self>().is_some_and(|other| {
            let (own, others) = (self.moves(Forward), other.moves(Forward));
            self.sorted_signs == other.sorted_signs && (std::ptr::eq(own, others) || own == others)
        })
    }

    puzzle_family_methods!();

    fn analysis_fits(&self, budget: &Budget<'_>) -> bool {
        // It holds two copies of the moves, in the wider form of a transformation.
        let copy = self.moves(Forward).len() * Transformation::bytes(self.len());
        2 * copy <= room_for_analysis(budget)
    }

    fn orbit_size(&self) -> OrbitSize {
        self.orbit().size
    }

    fn max_layers(&self) -> Option<u64> {
        Some(self.orbit().max_layers)
    }

    fn component(&self, row: &[u8]) -> Option<Bytes> {
        Some(match self.has_exact_test() {
            true => self.group().least_in_orbit(row.iter().map(|&sign| (sign, 0))),
            false => self.invariants_of(row),
        })
    }

    fn renaming(&self, from: &[u8], to: &[u8]) -> Option<Renaming> {
        self.has_distinct_signs.then(|| renaming_between(from, to))
    }

    fn canonical_sequences(&self) -> Option<&CanonicalSequences> {
        /// With more places in all moves together, the automaton would refuse next to nothing, and
        /// making it would take megabytes that no limit counts.
        const MAX_PLACES: usize = 1 << 17;
        if self.moves(Forward).len() * self.len() > MAX_PLACES {
            return None;
        }
        let new = || CanonicalSequences::new(self.len(), self.moves(Forward));
        Some(self.canonical.get_or_init(new))
    }

    fn prepare_ranks(&self) {
        if let Some(multiset) = &self.multiset {
            multiset.prepare();
            self.packing.iter().for_each(|packing| packing.prepare_ranks(multiset));
        }
    }
}

impl PuzzleFamily for Generators {
    fn bytes(&self) -> usize {
        2 * self.moves(Forward).len() * self.len()
    }

    fn block_model(&self, _: &[&[u8]], _: &Budget<'_>) -> Option<Box<dyn BlockModel>> {
        let fits = self.has_distinct_signs && self.len() <= rank::MAX_LEN;
        fits.then(|| Box::new(RowBlocks::new(self)) as _)
    }

    fn piece_model(&self) -> Option<PieceModel> {
        let kinds = usize::from(*self.sorted_signs.last()?) + 1;
        Some(PieceModel {
            orbits: vec![PieceOrbit { slots: 0..self.len(), modulus: 1, kinds: vec![1; kinds] }],
            moduli: vec![1; self.len()],
            moves: self.moves(Forward).iter().map(Into::into).collect(),
            rotations: Vec::new(),
            illegal: Vec::new(),
        })
    }

    fn piece_source(&self) -> Option<PieceSource> {
        let (moves, slots) = (self.moves(Forward).len(), self.len());
        Some(PieceSource { family: Box::new(self.clone()), moves, slots })
    }
}
