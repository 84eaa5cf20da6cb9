//! How the pieces that input names become the pieces of a state, under a target or without one.
//!
//! A target that only rearranges the goal's pieces means what it says. One that has other pieces
//! is a mask laid over the goal: the piece that is at home in a slot becomes whatever the target
//! shows there. Both are cases of one rule, and can be mixed in an orbit; see [`Mask::new`].

use super::definition::{NamedPiece, OrbitDefinition, OrbitPattern};
use super::error::{Result, TwistyError, error};
use super::layout::kinds_of;
use crate::puzzles::group::{add_twists, gcd};
use std::collections::BTreeMap;

/// The target's piece for a piece of the definition's goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PieceImage {
    pub(super) piece: NamedPiece,
    /// What is added to its twist.
    pub(super) offset: u8,
}

/// The image of each piece of one orbit.
#[derive(Clone, Debug)]
pub(super) struct Mask {
    pub(super) images: BTreeMap<NamedPiece, PieceImage>,
    /// The target, with no modulus finer than the goal's.
    pub(super) target: OrbitPattern,
}

fn count(pattern: &OrbitPattern, number: u8) -> usize {
    pattern.pieces.iter().filter(|piece| piece.number == number).count()
}

impl Mask {
    /// Maps every piece to itself.
    pub(super) fn identity(goal: &OrbitPattern) -> Self {
        let images = goal.pieces.iter().map(|&piece| (piece, PieceImage { piece, offset: 0 }));
        Self { images: images.collect(), target: goal.clone() }
    }

    /// Matches the target's pieces to the goal's. A number that is as frequent in the target as in
    /// the goal names the same pieces, provided that those pieces fill the same slots between them.
    /// Every other piece is known by its home slot.
    pub(super) fn new(
        orbit: &OrbitDefinition,
        goal: &OrbitPattern,
        target: &OrbitPattern,
    ) -> Result<Self> {
        let is_kept = |piece: &NamedPiece| count(goal, piece.number) == count(target, piece.number);
        let slots = || goal.pieces.iter().zip(&target.pieces);
        let keeps_numbers = slots().all(|(home, shown)| is_kept(home) == is_kept(shown));
        let mut images = BTreeMap::new();
        let mut target = target.clone();
        let given = target.pieces.clone();
        let mut is_taken = vec![false; given.len()];
        for (home_slot, &home) in goal.pieces.iter().enumerate() {
            let is_by_number = keeps_numbers && is_kept(&home);
            let slot = if is_by_number {
                let free = (0..given.len())
                    .filter(|&slot| !is_taken[slot] && given[slot].number == home.number);
                free.min_by_key(|&slot| given[slot] != home).expect("the counts are equal")
            } else {
                home_slot
            };
            is_taken[slot] = true;
            let modulus = gcd(given[slot].modulus.into(), home.modulus.into()) as u8;
            target.pieces[slot].modulus = modulus;
            let undone = orbit.modulus - goal.twists[home_slot];
            let change = add_twists(target.twists[slot], undone, orbit.modulus);
            let offset = if is_by_number { 0 } else { change % modulus };
            let image = PieceImage { piece: target.pieces[slot], offset };
            if images.insert(home, image).is_some_and(|other| other != image) {
                return Err(error!(
                    "the target tells apart pieces that are identical in the puzzle"
                ));
            }
        }
        Ok(Self { images, target })
    }

    /// Returns `pattern` in the target's pieces. It may have the goal's, or else the target's
    /// already.
    pub(super) fn apply(
        &self,
        orbit: &OrbitDefinition,
        goal: &OrbitPattern,
        pattern: &OrbitPattern,
    ) -> Result<OrbitPattern> {
        let Some(mut masked) = rearrangement_of(goal, orbit, pattern) else {
            return rearrangement_of(&self.target, orbit, pattern)
                .ok_or_else(|| difference(goal, pattern));
        };
        for (piece, twist) in masked.pieces.iter_mut().zip(&mut masked.twists) {
            let image = self.images[piece];
            *piece = image.piece;
            *twist = add_twists(*twist, image.offset, orbit.modulus);
        }
        Ok(masked)
    }
}

/// Returns `pattern`, if it has the pieces of `model`. A twist may be given where the model's is
/// wild.
fn rearrangement_of(
    model: &OrbitPattern,
    orbit: &OrbitDefinition,
    pattern: &OrbitPattern,
) -> Option<OrbitPattern> {
    let kinds = kinds_of(model);
    let mut pattern = pattern.clone();
    for piece in &mut pattern.pieces {
        if piece.modulus == orbit.modulus && kinds.binary_search(piece).is_err() {
            *piece = *kinds.iter().find(|kind| kind.number == piece.number)?;
        }
    }
    (pattern.sorted_pieces() == model.sorted_pieces()).then_some(pattern)
}

/// Explains why `pattern` is no rearrangement of `goal`.
fn difference(goal: &OrbitPattern, pattern: &OrbitPattern) -> TwistyError {
    let counts =
        pattern.pieces.iter().map(|it| (count(goal, it.number), count(pattern, it.number)));
    match counts.enumerate().rfind(|(_, (expected, found))| found > expected) {
        Some((slot, (expected, found))) => error!(
            "entry {} (from 1) is a piece of which the goal has {expected}, not {found}",
            slot + 1
        ),
        None => error!("its wild twists are not those of the goal"),
    }
}
