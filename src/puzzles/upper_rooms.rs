//! The private parts of `space`, `search` and `census` that the puzzles build on.
//!
//! `engine::interface` cannot list them, since the engine lies below those rooms. That module and
//! this one are all that the puzzles know of the core, beyond its public names.

// A heuristic by reference.
pub(crate) use crate::space::heuristic::forward_heuristic;

// A puzzle's own searcher, with the limits and the report of any other.
pub(crate) use crate::census::table::not_covered;
pub(crate) use crate::search::{run_in_full, run_unpacked};

// Iterative deepening around a puzzle's own depth-first kernel.
pub(crate) use crate::search::deepening::{
    BoundedDfs, Branch, DfsDomain, Ending, Iteration, Iterations,
};

// Pattern tables, and their files.
pub(crate) use crate::census::table::{ByteTable, CostTable, Width, file};

// The loop of a census, and the folder and processes of one on disk.
pub(crate) use crate::census::{Extent, external, for_each_layer};
