//! The block engine: a two-bit breadth-first search that moves up to 14,400 states at a time.
//!
//! It serves distinct signs under moves that permute their places. Such a move does not care which
//! sign stands where, so it commutes with any renaming of the signs. It therefore sends a whole
//! coset of a group of renamings onto another coset, and it does so by one fixed permutation of
//! that group. If a coset is a run of bits, a move is a shuffle of bits. Rokicki, Kociemba, Davidson
//! and Dethridge move cosets of Rubik's cube in this way in their "prepass": "The diameter of the
//! Rubik's cube group is twenty", SIAM J. Discrete Math. 27 (2013).
//!
//! Here the signs fall into three groups: the last five, up to five before them, and the rest.
//!
//! | unit | its states agree on | and differ in |
//! |---|---|---|
//! | *row*, 120 bits of a 128-bit word | all but the order of the last group | that order, which picks the bit |
//! | *block*, up to 120 rows | the place of each of the rest, and which places each group fills | the order of the middle group, which picks the row |
//! | *mode* | whatever else a state has, such as the twists of its pieces | the block |
//!
//! Take seven signs, with `a b` the middle group. `1 a 2 3 b 4 5` and `5 b 1 4 a 3 2` lie in one
//! block, in different rows. Rotating left takes both into the block of `a 1 2 b 3 4 5`. It leaves
//! the rows as they were, and takes each order of the digits to that order rotated left.
//!
//! So a move is three look-ups for a whole block (`moves`): the block that it leads to, a
//! permutation of the rows, and a permutation of the bits in every row. The bits are numbered so
//! that the last is a byte shuffle and three delta swaps (`orders`, `kernel`). A layer is found by
//! letting each block OR in its moved predecessors, so no two threads write the same word.
//!
//! `sweep` and `pull` track the frontier by block and by row. With eight signs or fewer a block is
//! too small to pay for that, and `narrow` tracks it by mode. Both keep a `frontier`, and
//! `schedule` cuts a step into jobs.
//!
//! Saved tables depend on the numbering in `geometry`, `orders` and `index`, which
//! `docs/formats.md` sets out.

mod backtrack;
mod frontier;
mod geometry;
mod index;
mod kernel;
mod moves;
mod narrow;
mod orders;
pub(crate) mod parts;
mod pull;
mod puzzle;
mod runs;
mod schedule;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use index::{BlockIndex, StateRun};
pub(crate) use orders::{GROUP_LEN, last_orders};
pub(crate) use puzzle::PuzzleIndex;
