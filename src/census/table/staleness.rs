//! Detection of stale tables: a file knows a user's space only by its name.
//!
//! Editing a space and running the program again is the ordinary way to work, and the name seldom
//! changes with it. One new move can spoil any entry, so the space is swept again, and each layer
//! is compared with the table. A test of each entry against its neighbours would take longer, and
//! could not notice a new short cut in a table of depths modulo 3.

use super::file::FileError;
use super::layers::{Sweep, VisitLayer};
use crate::engine::budget::Budget;
use crate::engine::workers::Workers;
use crate::{Error, Limit, Ranking, SearchSpace};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A table that has been read from a file.
pub(super) struct Loaded<'a> {
    /// The name of its space.
    pub(super) name: Option<&'a str>,
    /// Takes `(word, bits, cost)`, and returns whether all ranks of those bits have that cost.
    pub(super) holds: &'a (dyn Fn(usize, u64, u64) -> bool + Sync),
    /// The number of entries that are not 0.
    pub(super) entries: u64,
    /// The least cost whose entry is not 0.
    pub(super) least_cost: u64,
    /// The greatest cost, if the file states it.
    pub(super) greatest_cost: Option<u64>,
}

pub(super) fn stale(name: Option<&str>) -> FileError {
    let name = name.unwrap_or_default();
    FileError::OtherPuzzle { found: format!("{name}, with other moves, costs or ranks") }
}

impl Loaded<'_> {
    /// Refuses the table unless `sweep` would have filled in the same.
    pub(super) fn check<S: SearchSpace>(
        &self,
        (space, goals): (&S, &[S::State]),
        sweep: Sweep<S>,
        threads: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), FileError> {
        let workers = &Workers::new(threads);
        budget.set_total(space.ranking().map(|ranking| ranking.count()));
        let fits = workers.build(budget, |budget| {
            self.fits(&mut |visit| sweep(space, goals, workers, budget, visit))
        })?;
        if fits { Ok(()) } else { Err(stale(self.name)) }
    }

    fn fits(
        &self,
        sweep: &mut dyn FnMut(&mut VisitLayer<'_>) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let (differs, mut entries, mut greatest_cost) = (AtomicBool::new(false), 0, 0);
        let swept = sweep(&mut |layer, cost, budget| {
            entries += if cost < self.least_cost { 0 } else { layer.front() };
            greatest_cost = cost;
            layer.visit_front(budget, &|word, bits| {
                if !(self.holds)(word, bits, cost) {
                    differs.store(true, Relaxed);
                }
            })?;
            // A sweep can be ended early only by a limit, so one stands in for the mismatch.
            if differs.load(Relaxed) { Err(Limit::Cancelled) } else { Ok(()) }
        });
        if differs.into_inner() {
            return Ok(false);
        }
        // If the table has more entries, some state that reached a goal no longer does.
        swept?;
        Ok(entries == self.entries && self.greatest_cost.is_none_or(|cost| cost == greatest_cost))
    }
}
