//! A permutation puzzle's state.

use crate::engine::interface::Bytes;
use std::fmt;

/// A position of a [`PermutationPuzzle`](super::PermutationPuzzle) or of
/// [`Perestanovka`](crate::puzzles::Perestanovka), which make, parse and format them.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
///
/// let game = Perestanovka::parse("абвг", Rule::Both)?;
/// let row = game.parse_row("гваб")?;
/// assert_eq!(row.signs(), [3, 2, 0, 1]);
/// assert_eq!(game.format(&row), "гваб");
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Row(pub(in crate::puzzles) Bytes);

impl Row {
    /// Returns the sign at each place. Signs are numbered from 0, as they first occur in the start
    /// row.
    #[inline]
    #[doc(alias = "symbols", alias = "pieces")]
    pub fn signs(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Row").field(&self.signs()).finish()
    }
}
