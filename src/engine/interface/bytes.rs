//! The cells of a built-in puzzle's state.

use smallvec::SmallVec;
use std::ops::Deref;

/// A row of bytes, inline up to the length of a vector register.
pub(crate) type Bytes = InlineBytes<16>;

/// A row of bytes, which needs no allocation up to a length of `INLINE`.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InlineBytes<const INLINE: usize>(SmallVec<[u8; INLINE]>);

impl<const INLINE: usize> InlineBytes<INLINE> {
    #[inline]
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    /// Returns the first `len` of `bytes`, without the call that a copy of unknown length takes.
    #[cfg(feature = "puzzles")]
    #[inline]
    pub(crate) fn inline(bytes: [u8; INLINE], len: usize) -> Self {
        Self(SmallVec::from_buf_and_len(bytes, len))
    }

    #[cfg(feature = "puzzles")]
    pub(crate) fn heap_bytes(&self) -> usize {
        // An allocator adds a word to a block and rounds it up, which nearly doubles a short one.
        if self.0.spilled() {
            (self.0.capacity() + size_of::<usize>()).next_multiple_of(16)
        } else {
            0
        }
    }

    #[cfg(feature = "puzzles")]
    #[inline]
    pub(crate) fn swapped(&self, a: usize, b: usize) -> Self {
        let mut bytes = self.clone();
        bytes.0.swap(a, b);
        bytes
    }

    /// Returns the row `y` with `y[i] = names[self[i]]`.
    #[inline]
    pub(crate) fn mapped(&self, names: &[u8]) -> Self {
        let mut bytes = self.clone();
        bytes.0.iter_mut().for_each(|byte| *byte = names[usize::from(*byte)]);
        bytes
    }

    /// Returns the row `y` with `y[i] = self[places[i]]`.
    #[cfg(feature = "puzzles")]
    #[inline]
    pub(crate) fn permuted(&self, places: &[u8]) -> Self {
        let (source, mut bytes) = (&self.0[..], self.clone());
        bytes
            .0
            .iter_mut()
            .zip(places)
            .for_each(|(slot, &place)| *slot = source[usize::from(place)]);
        bytes
    }
}

impl<const INLINE: usize> Clone for InlineBytes<INLINE> {
    /// `SmallVec`'s own clone goes byte by byte, and rounds a heap buffer up.
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self)
    }
}

impl<const INLINE: usize> Deref for InlineBytes<INLINE> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}
