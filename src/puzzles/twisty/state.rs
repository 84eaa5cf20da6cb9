//! A twisty puzzle's position.

use smallvec::SmallVec;

/// The pieces and twists of a 3x3x3 cube.
const INLINE: usize = 40;

/// A position of a [`TwistyPuzzle`](super::TwistyPuzzle): the piece in each slot, and its twist.
///
/// Positions that differ only by identical pieces or wild twists are equal. A state means
/// something only to its own puzzle, which can show it.
///
/// ```
/// use searchspace::puzzles::TwistyBuilder;
///
/// let cube = TwistyBuilder::cube(3)?.build()?;
/// assert_eq!(cube.parse_sequence("(R U R' U')6")?, cube.goal());
/// assert_ne!(cube.parse_sequence("R U")?, cube.parse_sequence("U R")?);
/// # Ok::<(), searchspace::puzzles::TwistyError>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TwistyState(SmallVec<[u8; INLINE]>);

impl TwistyState {
    #[inline]
    pub(crate) fn new(cells: &[u8]) -> Self {
        Self(SmallVec::from_slice(cells))
    }

    /// Returns the bytes that the puzzle's `Layout` describes.
    #[inline]
    pub(crate) fn cells(&self) -> &[u8] {
        &self.0
    }

    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if self.0.spilled() { self.0.capacity() } else { 0 }
    }
}

impl Clone for TwistyState {
    /// Copies the cells at once. `SmallVec`'s own clone goes byte by byte, and rounds a heap buffer
    /// up.
    #[inline]
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}
