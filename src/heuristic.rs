//! Heuristics: estimates of the cost to the goal, which guide `AStar`, `IdaStar`, `Beam` and `Ray`.
//!
//! Any closure `|state: &State| -> u64` is a [`Heuristic`], if its parameter's type is written out.
//! [`Admissible`] declares that one never overestimates, [`Max`] and [`Sum`] combine several, and an
//! [`Abstraction`] computes one from a smaller space. To choose one at run time, pass a
//! `&dyn Heuristic<_>` or a `Box<dyn Heuristic<_>>`, with `+ Sync` for threads.

pub use crate::estimate::{Admissible, Blind, Heuristic, Max, Sum};
pub use crate::table::{Abstraction, AbstractionBuilder};
