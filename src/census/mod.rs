//! Whole spaces: a [`Census`] counts the states at each depth, and a [`DistanceTable`] keeps the
//! distance of each. With the feature `files`, an `ExternalCensus` counts or searches from disk.

// A sweep is a breadth-first search with no goal. Each engine is a `LayerSource`, and
// `for_each_layer` is the one loop that drives them and keeps them to their limits. `select` picks
// the engine.

mod backward;
pub(crate) mod bitmap;
mod cells;
mod count;
mod engine;
#[cfg(feature = "files")]
pub(crate) mod external;
mod farthest;
pub(crate) mod hashed;
mod report;
mod run;
mod select;
mod size;
pub(crate) mod table;

pub(crate) use backward::BackwardSweep;
pub use count::Census;
pub use engine::Engine;
pub(crate) use engine::EngineChoice;
#[cfg(feature = "mpi")]
pub use external::Cluster;
#[cfg(feature = "files")]
pub use external::{ExternalCensus, ExternalError};
pub use report::CensusReport;
pub(crate) use select::{Hashing, Purpose, select};
pub(crate) use size::SizeBounds;
#[cfg(feature = "files")]
pub use table::FileError;
pub use table::{DistanceTable, DistanceTableBuilder};

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::sweep::LayerSource;

/// The bounds of a sweep, as far as they are known before it begins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// An upper bound on the number of states. A sweep that reaches it skips the last, empty step.
    pub(crate) most: Option<u64>,
    /// The number of first layers that another engine has already expanded and counted. This engine
    /// passes through them without calling a user's function.
    pub(crate) expanded_layers: usize,
}

impl Extent {
    pub(crate) fn at_most(most: Option<u64>) -> Self {
        Self { most, expanded_layers: 0 }
    }
}

/// Calls `layer(source, depth, budget)` for each layer in turn, once it is known to be whole.
pub(crate) fn for_each_layer<L: LayerSource + ?Sized>(
    source: &mut L,
    extent: Extent,
    budget: &mut Budget<'_>,
    mut layer: impl FnMut(&L, usize, &mut Budget<'_>) -> Result<(), Limit>,
) -> Result<(), Limit> {
    let mut found = 0;
    let mut depth = 0;
    while let front @ 1.. = source.front() {
        layer(source, depth, budget)?;
        found += front;
        if Some(found) == extent.most {
            break;
        }
        budget.set_depth(budget.depth().max(depth));
        let work = if depth < extent.expanded_layers { 0 } else { front };
        let expanded = budget.stats().expanded + work;
        if depth == budget.max_depth() {
            return Err(budget.depth_limit());
        }
        if expanded > budget.max_expanded() {
            return Err(Limit::Expanded);
        }
        budget.tick(1)?;
        source.step(budget)?;
        // A user's function that fails cancels the token and emits nothing, so states may be missing.
        budget.check_cancelled()?;
        budget.stats_mut().expanded = expanded;
        depth += 1;
    }
    Ok(())
}
