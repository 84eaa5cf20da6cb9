//! How a position is written as bytes, and how a transformation acts on them.
//!
//! The slots of all the orbits that are kept form one row, the orbits with twists first. A
//! state's *cells* are the kind of piece in each slot, and then the twist in each slot that can
//! have one. Identical pieces are of one kind, and each orbit numbers its kinds from 0.

use super::definition::{Definition, NamedPiece, OrbitPattern};
use crate::puzzles::group::{Transformation, add_twists, lcm};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Orbit {
    pub(crate) slots: Range<usize>,
    /// The least modulus that serves all its pieces: 1 if all are wild.
    pub(crate) modulus: u8,
    /// The piece that each kind stands for. A state's twists are reduced by their pieces' moduli.
    pub(crate) kinds: Vec<NamedPiece>,
    /// Its index in the definition, and its first slot there.
    pub(super) index: usize,
    pub(super) defined_start: usize,
}

impl Orbit {
    /// Returns the modulus of each kind.
    pub(super) fn piece_moduli(&self) -> Vec<u8> {
        self.kinds.iter().map(|piece| piece.modulus).collect()
    }

    /// Returns the kind of one of its pieces.
    pub(super) fn kind(&self, piece: NamedPiece) -> usize {
        self.kinds.partition_point(|&other| other < piece)
    }

    pub(super) fn has_mixed_moduli(&self) -> bool {
        self.kinds.iter().any(|piece| piece.modulus != self.modulus)
    }

    pub(crate) fn has_distinct_pieces(&self) -> bool {
        self.kinds.len() == self.slots.len()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) orbits: Vec<Orbit>,
    /// Each slot's modulus.
    pub(crate) moduli: Vec<u8>,
    /// Each slot's modulus in the definition, before any twist was made wild.
    pub(super) defined_moduli: Vec<u8>,
    /// The number of slots that have a twist in the cells. They come first.
    pub(crate) twisted: usize,
    /// The orbits whose pieces have different moduli, so that a move reduces each twist by its own.
    mixed: Vec<usize>,
}

/// Returns the different pieces of a pattern, in rising order.
pub(super) fn kinds_of(pattern: &OrbitPattern) -> Vec<NamedPiece> {
    let mut kinds = pattern.sorted_pieces();
    kinds.dedup();
    kinds
}

impl Layout {
    /// Lays out the orbits with these indexes, where `goal` has a pattern for each of the
    /// definition's.
    pub(super) fn new(definition: &Definition, kept: &[usize], goal: &[OrbitPattern]) -> Self {
        let orbit = |&index: &usize| {
            let kinds = kinds_of(&goal[index]);
            let modulus = kinds.iter().try_fold(1, |all, piece| lcm(all, piece.modulus.into()));
            let modulus = modulus.expect("each divides the orbit's modulus") as u8;
            let slots = definition.orbits[index].slots.clone();
            Orbit { defined_start: slots.start, slots, modulus, kinds, index }
        };
        let mut orbits: Vec<_> = kept.iter().map(orbit).collect();
        orbits.sort_by_key(|orbit| orbit.modulus == 1);
        let mut moduli = Vec::new();
        let mut defined_moduli = Vec::new();
        for orbit in &mut orbits {
            orbit.slots = moduli.len()..moduli.len() + orbit.slots.len();
            moduli.resize(orbit.slots.end, orbit.modulus);
            defined_moduli.resize(orbit.slots.end, definition.orbits[orbit.index].modulus);
        }
        Self {
            twisted: moduli.partition_point(|&modulus| modulus > 1),
            mixed: (0..orbits.len()).filter(|&index| orbits[index].has_mixed_moduli()).collect(),
            orbits,
            moduli,
            defined_moduli,
        }
    }

    /// Returns the number of slots.
    pub(crate) fn len(&self) -> usize {
        self.moduli.len()
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.len() + self.twisted
    }

    pub(crate) fn orbit_of(&self, slot: usize) -> &Orbit {
        &self.orbits[self.orbits.partition_point(|orbit| orbit.slots.end <= slot)]
    }

    /// Returns the twist in a slot, which is 0 if the cells hold none for it.
    pub(crate) fn twist(&self, cells: &[u8], slot: usize) -> u8 {
        if slot < self.twisted { cells[self.len() + slot] } else { 0 }
    }

    /// Returns the kind and the twist in each of these slots.
    pub(super) fn pieces(&self, cells: &[u8], slots: impl Iterator<Item = usize>) -> Vec<(u8, u8)> {
        slots.map(|slot| (cells[slot], self.twist(cells, slot))).collect()
    }

    /// Returns the modulus of a kind of piece in this slot's orbit.
    pub(super) fn piece_modulus(&self, slot: usize, kind: u8) -> u8 {
        self.orbit_of(slot).kinds[usize::from(kind)].modulus
    }

    /// Returns whether some orbit has pieces with different moduli.
    pub(super) fn has_mixed_moduli(&self) -> bool {
        !self.mixed.is_empty()
    }

    /// Returns whether each state is just one element of the group: no pieces are identical, and the
    /// pieces of each orbit have one modulus.
    pub(crate) fn is_faithful(&self) -> bool {
        self.mixed.is_empty() && self.orbits.iter().all(Orbit::has_distinct_pieces)
    }

    /// Restricts a transformation of the definition's slots to these, with its twists as they were.
    pub(super) fn restrict(&self, whole: &Transformation) -> Transformation {
        let mut part = Transformation::identity(self.len());
        for orbit in &self.orbits {
            for (slot, defined) in orbit.slots.clone().zip(orbit.defined_start..) {
                let source = whole.source(defined) - orbit.defined_start + orbit.slots.start;
                part.sources[slot] = source as u16;
                part.twists[slot] = whole.twists[defined];
            }
        }
        part
    }

    /// Restricts a transformation, and reduces its twists by these moduli.
    pub(super) fn project(&self, whole: &Transformation) -> Transformation {
        let mut part = self.restrict(whole);
        for (twist, modulus) in part.twists.iter_mut().zip(&self.moduli) {
            *twist %= modulus;
        }
        part
    }

    /// Writes the cells that `step` makes of `cells` to `next`.
    #[inline]
    pub(crate) fn apply(&self, step: &Transformation, cells: &[u8], next: &mut [u8]) {
        let (kinds, twists) = cells.split_at(self.len());
        let (next_kinds, next_twists) = next.split_at_mut(self.len());
        for (kind, &source) in next_kinds.iter_mut().zip(&step.sources) {
            *kind = kinds[usize::from(source)];
        }
        let changes = step.sources.iter().zip(&step.twists).zip(&self.moduli);
        for (twist, ((&source, &change), &modulus)) in next_twists.iter_mut().zip(changes) {
            *twist = add_twists(twists[usize::from(source)], change, modulus);
        }
        for orbit in self.mixed.iter().map(|&index| &self.orbits[index]) {
            for slot in orbit.slots.clone() {
                // A state of another puzzle may have other kinds.
                if let Some(piece) = orbit.kinds.get(usize::from(next_kinds[slot])) {
                    next_twists[slot] %= piece.modulus;
                }
            }
        }
    }
}
