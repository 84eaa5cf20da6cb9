//! The solvers that serve any puzzle of pieces in slots, and the choice among a puzzle's methods.
//!
//! A puzzle lists its methods by `method`. `Solver` comes in through `entry`, `choice` picks the
//! methods to run, and `kept` holds their tables between problems.

pub(crate) mod account;
pub(crate) mod beam;
pub(crate) mod canonical;
mod choice;
mod entry;
mod kept;
mod method;
pub(crate) mod phases;
pub(crate) mod pruning;
pub(crate) mod words;

pub(crate) use canonical::DuplicateRule;
pub(crate) use entry::solver_entry;
pub(crate) use kept::KeptMethods;
pub(crate) use method::{HasMethods, MakeMethod, MethodKind, PuzzleMethod, TableCache};
pub(crate) use phases::NamedMoves;
