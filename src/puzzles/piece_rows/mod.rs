//! The states of any puzzle of pieces in slots as rows of bytes, and moves on them with vector
//! instructions. The pruning tables and the hashed census both work on these rows.

mod layout;
mod moves;

pub(crate) use layout::{RowLayout, SlotLanes};
pub(crate) use moves::{RowJob, RowMoves};
