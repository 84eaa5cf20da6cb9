//! The feature `serde`: the puzzles' states and moves. A state is only written, because it takes
//! its puzzle to tell whether one is valid.

use super::{Board, PairMove, Row};
use serde::{Serialize, Serializer};

/// As it displays, which [`SlidingPuzzle::parse`](super::SlidingPuzzle::parse) reads back.
impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// As it displays.
impl Serialize for PairMove {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// As its [`signs`](Row::signs).
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.signs().serialize(serializer)
    }
}

/// As a list of bytes, which are equal for equal states of one puzzle.
#[cfg(feature = "twisty")]
impl Serialize for super::TwistyState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.cells().serialize(serializer)
    }
}
