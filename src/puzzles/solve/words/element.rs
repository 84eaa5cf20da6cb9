//! Elements of a puzzle's group, kept as the slots that they change, and positions that they act on.
//!
//! Most entries of a chain change a few slots, however large the puzzle is.

use super::alphabet::Word;
use crate::puzzles::group::{Transformation, add_twists, negated_twist};

/// The piece from `source` comes to `slot`, and is twisted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub(super) slot: u16,
    pub(super) source: u16,
    pub(super) twist: u8,
    pub(super) modulus: u8,
}

/// Hashes a piece in a slot. Sums of these hashes over different sets almost never agree.
#[inline]
pub(super) fn scatter(slot: u16, piece: u16, twist: u8) -> u64 {
    let value = u64::from(slot) << 24 | u64::from(piece) << 8 | u64::from(twist);
    let mixed = (value + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(mixed | 1).rotate_left(23)
}

impl Change {
    #[inline]
    pub(super) fn inverse(self) -> Self {
        let twist = negated_twist(self.twist, self.modulus);
        Self { slot: self.source, source: self.slot, twist, ..self }
    }

    /// Returns the matching change of a conjugate: of `step`, then this change's element, and then
    /// `step` undone.
    #[inline]
    pub(super) fn conjugate(self, step: &Transformation) -> Self {
        let (slot, source) = (usize::from(self.slot), usize::from(self.source));
        let before = add_twists(step.twists[source], self.twist, self.modulus);
        let twist =
            add_twists(before, negated_twist(step.twists[slot], self.modulus), self.modulus);
        Self { slot: step.sources[slot], source: step.sources[source], twist, ..self }
    }
}

/// Returns a hash of an element. If two collide, only a short word is lost.
pub(super) fn fingerprint(changes: impl Iterator<Item = Change>) -> u64 {
    changes.fold(0, |sum, it| sum.wrapping_add(scatter(it.slot, it.source, it.twist)))
}

/// A member of the group, and a word that makes it.
#[derive(Clone, Debug, Default)]
pub(super) struct Element {
    /// Cycle by cycle: each change's source is the slot of the next.
    pub(super) changes: Vec<Change>,
    pub(super) word: Word,
}

impl Element {
    pub(super) fn fingerprint(&self) -> u64 {
        fingerprint(self.changes.iter().copied())
    }

    #[inline]
    pub(super) fn inverse_changes(&self) -> impl Iterator<Item = Change> {
        self.changes.iter().rev().map(|change| change.inverse())
    }

    pub(super) fn cycles(&self) -> impl Iterator<Item = &[Change]> {
        self.changes.chunk_by(|change, next| change.source == next.slot)
    }

    /// Returns its memory, with its share of a vector that doubles and the allocator's headers.
    pub(super) fn bytes(&self) -> usize {
        let lists =
            self.changes.capacity() * size_of::<Change>() + self.word.letters.capacity() * 4;
        2 * size_of::<Self>() + 32 + lists
    }
}

/// A piece, which is named for its home, with its twist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PlacedPiece {
    pub(super) piece: u16,
    pub(super) twist: u8,
    pub(super) modulus: u8,
}

/// What an element makes of the position with every piece at home.
#[derive(Clone, Debug)]
pub(super) struct Position {
    pub(super) slots: Vec<PlacedPiece>,
    /// The slot of each piece.
    pub(super) places: Vec<u16>,
    /// Pieces on their way, each with its new slot.
    lifted: Vec<(u16, PlacedPiece)>,
}

impl Position {
    pub(super) fn new(element: &Transformation, moduli: &[u8]) -> Self {
        let slots = element.sources.iter().zip(&element.twists).zip(moduli);
        let slots = slots.map(|((&piece, &twist), &modulus)| PlacedPiece { piece, twist, modulus });
        Self { slots: slots.collect(), places: element.inverse(moduli).sources, lifted: Vec::new() }
    }

    pub(super) fn solved(moduli: &[u8]) -> Self {
        Self::new(&Transformation::identity(moduli.len()), moduli)
    }

    pub(super) fn bytes(slots: usize) -> usize {
        size_of::<Self>() + slots * (2 * size_of::<(u16, PlacedPiece)>())
    }

    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.slots.copy_from_slice(&other.slots);
        self.places.copy_from_slice(&other.places);
    }

    pub(super) fn is_solved(&self) -> bool {
        self.slots.iter().zip(0..).all(|(placed, slot)| (placed.piece, placed.twist) == (slot, 0))
    }

    /// Returns the change that would bring this piece home.
    #[inline]
    pub(super) fn homing(&self, piece: u16) -> Change {
        let source = self.places[usize::from(piece)];
        let PlacedPiece { twist, modulus, .. } = self.slots[usize::from(source)];
        Change { slot: piece, source, twist: negated_twist(twist, modulus), modulus }
    }

    pub(super) fn apply(&mut self, changes: impl Iterator<Item = Change>) {
        self.lifted.extend(changes.map(|change| {
            let placed = self.slots[usize::from(change.source)];
            (
                change.slot,
                PlacedPiece {
                    twist: add_twists(placed.twist, change.twist, placed.modulus),
                    ..placed
                },
            )
        }));
        self.put_down();
    }

    /// Undoes an element *before* this position's own. That renames pieces, and moves none.
    pub(super) fn rename(&mut self, element: &Element) {
        self.lifted.extend(element.inverse_changes().map(|change| {
            let slot = self.places[usize::from(change.slot)];
            let PlacedPiece { twist, modulus, .. } = self.slots[usize::from(slot)];
            let twist = add_twists(twist, change.twist, modulus);
            (slot, PlacedPiece { piece: change.source, twist, modulus })
        }));
        self.put_down();
    }

    #[inline]
    fn put_down(&mut self) {
        for &(slot, placed) in &self.lifted {
            self.slots[usize::from(slot)] = placed;
            self.places[usize::from(placed.piece)] = slot;
        }
        self.lifted.clear();
    }

    /// Returns the changes of the cycles through these slots, and sends their pieces home.
    pub(super) fn take(&mut self, slots: impl Iterator<Item = u16>) -> Vec<Change> {
        let mut changes = Vec::with_capacity(32);
        for mut slot in slots {
            loop {
                let placed = &mut self.slots[usize::from(slot)];
                let PlacedPiece { piece: source, twist, modulus } = *placed;
                if (source, twist) == (slot, 0) {
                    break;
                }
                changes.push(Change { slot, source, twist, modulus });
                (placed.piece, placed.twist) = (slot, 0);
                self.places[usize::from(slot)] = slot;
                slot = source;
            }
        }
        changes.shrink_to_fit();
        changes
    }

    pub(super) fn take_all(&mut self) -> Vec<Change> {
        self.take((0..self.slots.len()).map(|slot| slot as u16))
    }
}
