//! Sliding boards, Perestanovka and any puzzle whose moves permute places, with their parsers and
//! heuristics.

pub(crate) mod census;
mod family;
pub(crate) mod group;
mod perestanovka;
mod permutation;
mod piece_rows;
#[cfg(feature = "serde")]
mod serialize;
mod sliding;
pub(crate) mod solve;
#[cfg(test)]
mod tests;
mod text;
#[cfg(feature = "twisty")]
pub(crate) mod twisty;
mod upper_rooms;

pub use perestanovka::{BrokenPairs, PairMove, Perestanovka, Rule};
pub use permutation::{
    Gaps, PatternDatabase, PatternDatabaseBuilder, PermutationPuzzle, Row, StateCount,
};
pub use sliding::{
    AdditivePatterns, AdditivePatternsBuilder, Board, BoardReader, Direction, LinearConflicts,
    Manhattan, OtherReading, ReadError, SlidingPuzzle,
};
pub use solve::pruning::{PruningTable, TableSolutions};
#[cfg(feature = "twisty")]
pub use twisty::{TwistyBuilder, TwistyError, TwistyPuzzle, TwistyScramble, TwistyState};
