//! How a sequence changes the way that a puzzle is held.
//!
//! A cuber who rotates a puzzle goes on with the faces as they are then held, and does not rotate it
//! back. Let a sequence have the product `P`, and let the rotations in it alone have the product `ρ`.
//! A solution must then turn `P` into `ρ`, which is the same as turning `ρ⁻¹P` into the identity.
//! So `ρ⁻¹P` is the position to solve: the same stickers, with their colours renamed.

use super::definition::Definition;
use super::moves::DerivedMoves;
use super::rotations;
use super::text::names::{Power, has_dials};
use super::text::sequence::Sequence;
use crate::puzzles::group::Transformation;

/// The rotation of the whole puzzle that each named move makes, if it makes one.
#[derive(Default)]
pub(super) struct Frames {
    rotations: Vec<Option<Transformation>>,
    /// Whether a move that is searched makes one. Rotations are then moves like any other.
    pub(super) are_searched: bool,
}

impl Frames {
    /// Works out the rotations of a built-in puzzle or a Clock. Other puzzles get none, and so keep
    /// twsearch's rule that a rotation is a move like any other.
    pub(super) fn new(
        definition: &Definition,
        named: &[Transformation],
        derived: &DerivedMoves,
        searched: &[Power],
    ) -> Self {
        if definition.built_in.is_none() && !has_dials(definition) {
            return Self::default();
        }
        let is_rotation = rotations::find(definition, named);
        let rotation =
            |(step, &is_rotation): (&Transformation, &bool)| is_rotation.then(|| step.clone());
        let mut frames = Self {
            rotations: named.iter().zip(&is_rotation).map(rotation).collect(),
            are_searched: false,
        };
        for (index, sequence) in derived.iter().filter(|(index, _)| !is_rotation[*index]) {
            frames.rotations[*index] = frames.rotation(sequence, &definition.moduli);
        }
        frames.are_searched = searched.iter().any(|&(index, _)| frames.rotations[index].is_some());
        frames
    }

    /// Returns the product of the rotations in `sequence`, unless they cancel.
    pub(super) fn rotation(&self, sequence: &Sequence, moduli: &[u8]) -> Option<Transformation> {
        let effect = |index: usize| self.rotations.get(index)?.as_ref();
        sequence.moves().find_map(effect)?;
        let rotation = sequence.product(&effect, moduli);
        (0..rotation.len()).any(|slot| rotation.changes(slot)).then_some(rotation)
    }
}
