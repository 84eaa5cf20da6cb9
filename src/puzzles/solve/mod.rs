//! The solvers that serve any puzzle of pieces in slots.

pub(crate) mod account;
pub(crate) mod beam;
pub(crate) mod canonical;
mod phases;
pub(crate) mod pruning;
pub(crate) mod words;

pub(crate) use canonical::DuplicateRule;
pub(crate) use phases::NamedMoves;
