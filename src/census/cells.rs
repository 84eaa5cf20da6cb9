//! The hashing phase of a census, for a puzzle that hashes its states in a form of its own.

use super::hashed::HeadStart;
use super::select::{Hashing, SweepPlan};
use super::{Extent, for_each_layer};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::interface::Family;
use crate::engine::interface::sweep::{Roots, VisitCells};
use crate::engine::workers::Workers;

pub(super) enum CellHashing {
    /// The puzzle has no such form, or that cannot be set up within the limits.
    Unavailable,
    Finished,
    /// The dense engine takes over.
    Outgrown(HeadStart),
}

/// Hashes for as long as `plan` says, and appends the size of each layer to `counts`. If that is to
/// the end, `keep` gets up to `farthest` states of the last layer.
pub(super) fn hash_cells(
    (family, roots): (&dyn Family, Roots<'_>),
    plan: &SweepPlan,
    workers: &Workers,
    counts: &mut Vec<u64>,
    (farthest, keep): (usize, &mut VisitCells<'_>),
    budget: &mut Budget<'_>,
) -> Result<CellHashing, Limit> {
    let held = budget.bytes();
    let is_wanted = plan.hashing != Hashing::Never;
    let Some(mut sweep) = is_wanted.then(|| family.cell_sweep(roots, workers, budget)).flatten()
    else {
        budget.release(budget.bytes() - held);
        return Ok(CellHashing::Unavailable);
    };
    let room = if let Hashing::UpTo { bytes } = plan.hashing { bytes } else { usize::MAX };
    let extent = Extent::at_most(plan.size.most);
    let result = budget.within_bytes(room, |budget| {
        for_each_layer(&mut *sweep, extent, budget, |sweep, _, budget| {
            budget.push(counts, sweep.front())
        })
    });
    if result == Err(Limit::Memory) && matches!(plan.hashing, Hashing::UpTo { .. }) {
        drop(sweep);
        budget.release(budget.bytes() - held - counts.capacity() * size_of::<u64>());
        // The puzzle calls no function of the user's, so the first layers are simply found again.
        let expanded_layers = counts.len().saturating_sub(1);
        return Ok(CellHashing::Outgrown(HeadStart { expanded_layers, layers: Vec::new() }));
    }
    result?;
    if farthest > 0 {
        sweep.visit_last(farthest, budget, keep)?;
    }
    Ok(CellHashing::Finished)
}
