//! A puzzle as pieces in slots, which every move permutes and twists in a fixed way.

use crate::puzzles::group::Transformation;
use std::ops::Range;

/// A piece with its twist. Identical pieces are of one kind, and each orbit numbers its kinds from
/// 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) kind: u8,
    pub(crate) twist: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct PieceOrbit {
    pub(crate) slots: Range<usize>,
    pub(crate) modulus: u8,
    /// For each kind, the divisor of `modulus` that its twists are reduced by.
    pub(crate) kinds: Vec<u8>,
}

impl PieceOrbit {
    pub(crate) fn has_mixed_moduli(&self) -> bool {
        self.kinds.iter().any(|&modulus| modulus != self.modulus)
    }

    /// Adds a twist to `piece`.
    pub(crate) fn twisted(&self, piece: Piece, by: u8) -> Piece {
        Piece { twist: (piece.twist + by) % self.kinds[usize::from(piece.kind)], ..piece }
    }
}

/// A state's cells are the kind in each slot, and then the twists of the first slots, as far as
/// they can have one. Every move costs 1.
#[derive(Clone, Debug)]
pub(crate) struct PieceModel {
    pub(crate) orbits: Vec<PieceOrbit>,
    /// Each slot's modulus.
    pub(crate) moduli: Vec<u8>,
    /// The moves, in the order of their indexes in the puzzle.
    pub(crate) moves: Vec<Transformation>,
    /// Transformations among whose products there may be symmetries.
    pub(crate) rotations: Vec<Transformation>,
    /// The pairs of a slot and a kind of piece that may not enter it, in rising order.
    pub(crate) illegal: Vec<(usize, u8)>,
}

impl PieceModel {
    /// Returns each slot, with its orbit.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (usize, &PieceOrbit)> {
        self.orbits.iter().flat_map(|orbit| orbit.slots.clone().map(move |slot| (slot, orbit)))
    }

    pub(crate) fn pieces(&self, cells: &[u8]) -> Vec<Piece> {
        let (kinds, twists) = cells.split_at(self.moduli.len());
        let twists = twists.iter().chain(std::iter::repeat(&0));
        kinds.iter().zip(twists).map(|(&kind, &twist)| Piece { kind, twist }).collect()
    }

    /// Returns the position that `step` makes of `pieces`.
    pub(crate) fn apply(&self, step: &Transformation, pieces: &[Piece]) -> Vec<Piece> {
        self.slots()
            .map(|(slot, orbit)| orbit.twisted(pieces[step.source(slot)], step.twists[slot]))
            .collect()
    }

    pub(crate) fn inverse_moves(&self) -> Vec<Transformation> {
        self.moves.iter().map(|step| step.inverse(&self.moduli)).collect()
    }
}
