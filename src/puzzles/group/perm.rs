//! A permutation of up to 256 places.

use crate::rank::{MAX_SIGNS, scalar};
use std::ops::Deref;

/// A one-to-one map of `0..len` onto itself: `i` goes to `self[i]`.
///
/// As a move it says where each place's sign comes from: see [`Bytes::permuted`](crate::engine::interface::Bytes::permuted).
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

/// Returns the place of each sign in a row of distinct signs. A sign that the row lacks gets 0.
pub(crate) fn places_of(row: &[u8]) -> [u8; MAX_SIGNS] {
    let mut places = [0; MAX_SIGNS];
    row.iter().enumerate().for_each(|(place, &sign)| places[usize::from(sign)] = place as u8);
    places
}
