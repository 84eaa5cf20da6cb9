//! The interface between the core and the built-in puzzles. `puzzles/` imports nothing else from
//! `engine/`, and the core names no puzzle.
//!
//! A puzzle writes its states as rows of bytes, their *cells*, and numbers its moves. All that
//! crosses this interface is in those terms, so most of it goes through `dyn` and is compiled once.
//!
//! # What a puzzle gives to the core
//!
//! Hidden methods of `SearchSpace` and `Heuristic` hand these over. Only the first is required.
//!
//! | hook | gives | for |
//! |---|---|---|
//! | `encoding` | an [`Encoding`]: the [`Family`] of the rows, and a [`Codec`] for the puzzle's types | all that follows, and saved tables |
//! | `packed_moves` | [`packed`] moves, on rows that fit a `u64`. They stay generic, as the inner loop | every searcher and census |
//! | `puzzle` | the [`solver`] entry | `Solver` |
//! | `built_in` | a heuristic's own [`subtree`] search | `IdaStar` |
//! | `packed` | a heuristic's estimates for [`packed`] rows | `AStar` and `Beam` |
//! | methods of `Family` | engines that [`sweep`] the whole puzzle | censuses and tables |
//!
//! # What the core lends to a puzzle
//!
//! The budget that every piece of work answers to, threads, memory that the budget counts, and a few
//! small tools. They are the names that this module takes from its neighbours.

mod bytes;
mod canonical;
mod direction;
#[cfg(feature = "puzzles")]
mod dyn_packed;
mod family;
pub(crate) mod packed;
#[cfg(feature = "puzzles")]
pub(crate) mod solver;
pub(crate) mod subtree;
pub(crate) mod sweep;

pub(crate) use bytes::Bytes;
pub(crate) use canonical::CanonicalSequences;
pub(crate) use direction::SearchDirection;
#[cfg(feature = "puzzles")]
pub(crate) use family::Renaming;
pub(crate) use family::{Codec, Encoding, Family, OrbitSize, numbers};

#[cfg(feature = "twisty")]
pub(crate) use crate::engine::error::Quoted;
#[cfg(feature = "puzzles")]
pub(crate) use crate::engine::{
    bits,
    budget::{Budget, HasBudget, RunOptions, run_option_methods},
    clock::Instant,
    hasher, impl_debug,
    memory::{Zeroed, os},
    path::Proved,
    random::Random,
    workers::{StopFlag, Workers, threads_method},
};
