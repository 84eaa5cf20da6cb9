//! Which *units* a step works on, cut into jobs. A unit is a block or a mode, whichever the sweep
//! tracks its frontier by.
//!
//! A wide layer goes through all units. A thin one lists those that it can change, so that a deep
//! space is not scanned once a layer.

use crate::Limit;
use crate::engine::interface::{Budget, Workers};
use std::ops::Range;

/// The size of a job: about a millisecond's work on full blocks. That pays for handing it out, and
/// a limit is still noticed promptly.
const PULLS_PER_JOB: usize = 4096;
/// Blocks differ much in their work, so each thread gets several jobs to even that out.
const JOBS_PER_THREAD: usize = 8;
/// Listing a unit costs about as much as passing over this many idle ones.
const UNITS_PER_LISTED: usize = 64;

pub(super) struct Schedule<'a> {
    workers: &'a Workers,
    one_thread: Workers,
    units: usize,
    units_per_job: usize,
    /// The jobs of a thin step, in rising order. `None` for one that goes through all units.
    listed: Option<Vec<Range<usize>>>,
    targets: Targets,
}

/// The units that a thin step can change.
pub(super) struct Targets {
    /// The units that have been added. It has room for twice `most`, as a unit may be added many
    /// times.
    units: Vec<usize>,
    most: usize,
    is_overfull: bool,
}

impl Targets {
    #[inline]
    pub(super) fn add(&mut self, unit: usize) {
        if self.is_overfull {
            return;
        }
        self.units.push(unit);
        if self.units.len() >= 2 * self.most {
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.units.sort_unstable();
        self.units.dedup();
        self.is_overfull |= self.units.len() > self.most;
    }
}

impl<'a> Schedule<'a> {
    /// Creates the schedule of `units` units, each of which pulls `pulls` blocks. The first step
    /// goes through all of them.
    pub(super) fn new(units: usize, pulls: usize, workers: &'a Workers) -> Result<Self, Limit> {
        let shared_evenly = units.div_ceil(JOBS_PER_THREAD * workers.threads());
        let most = units / UNITS_PER_LISTED;
        let mut targets = Targets { units: Vec::new(), most, is_overfull: false };
        targets.units.try_reserve_exact(2 * most).map_err(|_| Limit::Memory)?;
        Ok(Self {
            workers,
            one_thread: Workers::new(1),
            units,
            units_per_job: (PULLS_PER_JOB / pulls).min(shared_evenly).max(1),
            listed: None,
            targets,
        })
    }

    pub(super) fn is_listed(&self) -> bool {
        self.listed.is_some()
    }

    /// Returns the runs of units that a step works on. After it they hold the last two layers.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Range<usize>> + Send + use<'_> {
        runs(self.listed.as_deref(), self.units, self.units_per_job)
    }

    /// Returns the threads for those jobs. Starting them takes longer than a short list does.
    pub(super) fn workers(&self) -> &Workers {
        let is_short = self.is_listed() && self.targets.units.len() <= self.units_per_job;
        if is_short { &self.one_thread } else { self.workers }
    }

    /// Plans the step from a frontier that lies in `front_units`. If those are few, `visit` gets
    /// the units of the last step, and adds each one in the frontier and its successors.
    pub(super) fn plan(
        &mut self,
        front_units: u64,
        budget: &mut Budget<'_>,
        mut visit: impl FnMut(usize, &mut Targets),
    ) -> Result<(), Limit> {
        let last = self.listed.take();
        let targets = &mut self.targets;
        if front_units > targets.most as u64 {
            return Ok(());
        }
        targets.units.clear();
        targets.is_overfull = false;
        for run in runs(last.as_deref(), self.units, self.units_per_job) {
            budget.tick(run.len())?;
            run.for_each(|unit| visit(unit, targets));
            if targets.is_overfull {
                return Ok(());
            }
        }
        targets.sort();
        let mut jobs = last.unwrap_or_default();
        jobs.clear();
        jobs.try_reserve(targets.units.len()).map_err(|_| Limit::Memory)?;
        let adjacent = targets.units.chunk_by(|unit, next| unit + 1 == *next);
        let pieces = adjacent.flat_map(|run| run.chunks(self.units_per_job));
        jobs.extend(pieces.map(|run| run[0]..run[0] + run.len()));
        self.listed = Some(jobs);
        Ok(())
    }
}

fn runs(
    listed: Option<&[Range<usize>]>,
    units: usize,
    per_job: usize,
) -> impl Iterator<Item = Range<usize>> + Send {
    (0..listed.map_or(units.div_ceil(per_job), <[_]>::len)).map(move |job| match listed {
        Some(listed) => listed[job].clone(),
        None => job * per_job..units.min((job + 1) * per_job),
    })
}

/// Hands out the pieces of a table that belong to rising runs of units.
pub(super) struct TableSlices<'a, T> {
    rest: &'a mut [T],
    first_unit: usize,
    per_unit: usize,
}

impl<'a, T> TableSlices<'a, T> {
    pub(super) fn new(table: &'a mut [T], per_unit: usize) -> Self {
        Self { rest: table, first_unit: 0, per_unit }
    }

    pub(super) fn take(&mut self, units: &Range<usize>) -> &'a mut [T] {
        let skipped = (units.start - self.first_unit) * self.per_unit;
        let rest = &mut std::mem::take(&mut self.rest)[skipped..];
        let piece;
        (piece, self.rest) = rest.split_at_mut(units.len() * self.per_unit);
        self.first_unit = units.end;
        piece
    }
}
