//! Distances that are worked out once and kept: tables, and the file that they are saved in.

mod abstraction;
mod bytes;
mod distance;
#[cfg(feature = "files")]
pub(crate) mod file;
pub(crate) mod fingerprint;
mod layers;
#[cfg(feature = "files")]
mod staleness;

pub use abstraction::{Abstraction, AbstractionBuilder};
#[cfg(feature = "puzzles")]
pub(crate) use abstraction::{CostTable, Width};
pub(crate) use bytes::ByteTable;
pub use distance::{DistanceTable, DistanceTableBuilder};
#[cfg(feature = "files")]
pub use file::FileError;

use crate::search::trace::builder::TraceBuilder;
use crate::{Outcome, Problem, Report, SearchSpace, Setback, Stats};

/// Reports a problem that a table does not cover. Its trace holds the starts.
pub(crate) fn not_covered<S: SearchSpace>(problem: &Problem<'_, S>) -> Report<S::State, S::Move> {
    let trace =
        problem.traced_states.map(|most| TraceBuilder::new(problem.starts(), most).finish(None));
    let outcome = Outcome::GaveUp(Setback::NotCovered);
    Report {
        outcome,
        stats: Stats::default(),
        closest: None,
        trace,
        method: None,
        advice: Vec::new(),
    }
}
