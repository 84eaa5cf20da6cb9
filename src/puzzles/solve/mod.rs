//! The solvers that serve any puzzle of pieces in slots.

mod canonical;
mod phases;
pub(crate) mod pruning;
pub(crate) mod words;

pub(crate) use canonical::DuplicateRule;
pub(crate) use phases::NamedMoves;
