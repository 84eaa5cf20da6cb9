//! Permutations of up to 256 places and their groups, and the engines that serve only puzzles
//! made of them: [`blocks`], [`external`], `hashed`, [`pruning`] and [`words`].

pub(crate) mod blocks;
mod canonical;
pub(crate) mod external;
mod group;
#[cfg(feature = "twisty")]
pub(crate) mod hashed;
mod modes;
mod phases;
mod pieces;
pub(crate) mod pruning;
#[cfg_attr(not(feature = "twisty"), allow(dead_code, reason = "only twisty puzzles take powers"))]
mod transformation;
pub(crate) mod words;

pub(crate) use canonical::DuplicateRule;
pub(crate) use group::{Group, RandomElements, TwistedSign, matching};
pub(crate) use modes::{
    BlockModel, IN_PLACE, ModeGraph, ModeLink, Placement, padded, places_of_signs,
};
pub(crate) use phases::NamedMoves;
pub(crate) use pieces::{Piece, PieceModel, PieceOrbit, PieceSource};
pub(crate) use transformation::{Transformation, add_twists, closure, components, gcd, lcm};

use crate::rank::scalar;
use std::ops::Deref;

/// A one-to-one map of `0..len` onto itself: `i` goes to `self[i]`.
///
/// As a move it says where each place's sign comes from: see [`Bytes::permuted`](crate::graph::Bytes::permuted).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Perm(Vec<u8>);

impl Perm {
    /// Wraps `images`, which holds each of `0..len` once.
    pub(crate) fn new(images: Vec<u8>) -> Self {
        debug_assert!(crate::rank::check_distinct(&images, images.len()).is_ok());
        Self(images)
    }

    /// Composes this map and then `next`.
    pub(crate) fn then(&self, next: &Self) -> Self {
        Self(self.0.iter().map(|&image| next.0[usize::from(image)]).collect())
    }

    pub(crate) fn inverse(&self) -> Self {
        Self(scalar::inverse(&self.0))
    }

    pub(crate) fn is_odd(&self) -> bool {
        scalar::is_odd(&self.0)
    }
}

impl Deref for Perm {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}
