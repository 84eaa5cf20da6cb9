//! The frontier of both sweeps: the seen states, and a mark for each unit that holds new ones.

use super::index::{BitAddress, BlockIndex};
use super::kernel::BitRow;
use super::schedule::{Schedule, TableSlices, Targets};
use crate::Limit;
use crate::engine::interface::{Budget, Workers, Zeroed};
use bytemuck::Zeroable;
use std::collections::TryReserveError;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The size of a layer, in states and in the units that hold some.
#[derive(Default)]
pub(super) struct LayerSize {
    pub(super) states: u64,
    pub(super) units: u64,
}

/// A run of units from `first` on, which one thread writes.
pub(super) struct PullJob<'a, Mark> {
    pub(super) first: usize,
    /// The units' states before the frontier. The step overwrites them with the states up to the
    /// next layer.
    pub(super) next: &'a mut [BitRow],
    /// The units' marks for the next layer.
    pub(super) marks: &'a mut [Mark],
    pub(super) filled: &'a mut [u16],
}

/// The two bits of each position, and the marks of each unit: a block or a mode.
pub(super) struct Frontier<'a, Mark: Send + 'static> {
    pub(super) schedule: Schedule<'a>,
    rows_per_unit: usize,
    /// The states found so far.
    seen: Zeroed<BitRow>,
    /// The states found before the newest layer. A step overwrites them with `seen` plus the next
    /// layer, and then swaps the two.
    seen_before: Zeroed<BitRow>,
    /// The mark of each unit. It is zero if the unit holds none of the frontier.
    marks: Zeroed<Mark>,
    /// The marks of the layer before. A step overwrites them with those of the next layer.
    spare_marks: Zeroed<Mark>,
    /// How many states of each unit have been seen.
    filled: Zeroed<u16>,
    pub(super) size: LayerSize,
}

impl<'a, Mark: Zeroable + Copy + PartialEq + Send + Sync> Frontier<'a, Mark> {
    pub(super) fn bytes(index: &BlockIndex, units: u128) -> u128 {
        let per_unit = 2 * size_of::<Mark>() + size_of::<u16>();
        2 * index.words() * size_of::<u64>() as u128 + units * per_unit as u128
    }

    /// Creates the frontier of the roots, and lets `mark` note each. `pulls` is the work of one
    /// unit, in blocks pulled.
    pub(super) fn new(
        index: &BlockIndex,
        rows_per_unit: usize,
        pulls: usize,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
        mark: fn(&mut Mark, BitAddress),
    ) -> Result<Self, Limit> {
        let rows = u64::try_from(index.words() / 2).map_err(|_| Limit::Memory)?;
        let units = rows / rows_per_unit as u64;
        let mut frontier = Self {
            rows_per_unit,
            seen: Zeroed::new(rows, budget)?,
            seen_before: Zeroed::new(rows, budget)?,
            marks: Zeroed::new(units, budget)?,
            spare_marks: Zeroed::new(units, budget)?,
            filled: Zeroed::new(units, budget)?,
            schedule: Schedule::new(units as usize, pulls, workers)?,
            size: LayerSize::default(),
        };
        for root in index.root_addresses() {
            let row = root.block * index.rows + root.row;
            let word = &mut frontier.seen[row][root.bit / 64];
            let bit = 1 << (root.bit % 64);
            if std::mem::replace(word, *word | bit) & bit == 0 {
                let unit = row / rows_per_unit;
                frontier.size.states += 1;
                frontier.size.units += u64::from(frontier.filled[unit] == 0);
                frontier.filled[unit] += 1;
                mark(&mut frontier.marks[unit], root);
            }
            budget.tick(1)?;
        }
        Ok(frontier)
    }

    /// Plans the next step. For a thin one, `add_successors` lists the units one move from a unit.
    pub(super) fn plan(
        &mut self,
        budget: &mut Budget<'_>,
        add_successors: impl Fn(usize, &mut Targets),
    ) -> Result<(), Limit> {
        self.schedule.plan(self.size.units, budget, |unit, targets| {
            // A step overwrites it only where it works. Reading first leaves pages unmapped.
            if self.spare_marks[unit] != Mark::zeroed() {
                self.spare_marks[unit] = Mark::zeroed();
            }
            if self.marks[unit] != Mark::zeroed() {
                targets.add(unit);
                add_successors(unit, targets);
            }
        })
    }

    /// Calls `visit(unit, mark)` for each unit that holds some of the frontier.
    pub(super) fn for_each_unit(
        &self,
        budget: &mut Budget<'_>,
        visit: impl Fn(usize, Mark) + Sync,
    ) -> Result<(), Limit> {
        self.schedule.workers().for_each_job(budget, self.schedule.jobs(), |run, _| {
            let units = run.clone().zip(&self.marks[run]).filter(|unit| *unit.1 != Mark::zeroed());
            units.for_each(|(unit, &mark)| visit(unit, mark));
        })
    }

    /// Finds the next layer, by calling `pull(seen, marks, job)` for each job of the schedule.
    pub(super) fn advance(
        &mut self,
        budget: &mut Budget<'_>,
        pull: impl Fn(&[BitRow], &[Mark], PullJob<'_, Mark>) -> Result<LayerSize, TryReserveError>
        + Sync,
    ) -> Result<(), Limit> {
        let mut next = TableSlices::new(&mut self.seen_before, self.rows_per_unit);
        let mut marks = TableSlices::new(&mut self.spare_marks, 1);
        let mut filled = TableSlices::new(&mut self.filled, 1);
        let jobs = self.schedule.jobs().map(|run| PullJob {
            first: run.start,
            next: next.take(&run),
            marks: marks.take(&run),
            filled: filled.take(&run),
        });
        let (states, units) = (AtomicU64::new(0), AtomicU64::new(0));
        self.schedule.workers().for_each_job(budget, jobs, |job, stop| {
            let Ok(found) = pull(&self.seen, &self.marks, job) else {
                return stop.set(Limit::Memory);
            };
            states.fetch_add(found.states, Relaxed);
            units.fetch_add(found.units, Relaxed);
        })?;
        self.size = LayerSize { states: states.into_inner(), units: units.into_inner() };
        std::mem::swap(&mut self.seen, &mut self.seen_before);
        std::mem::swap(&mut self.marks, &mut self.spare_marks);
        Ok(())
    }

    /// Returns the newest layer in a row, counted over all blocks.
    #[inline(always)]
    pub(super) fn newest(&self, row: usize) -> BitRow {
        [0, 1].map(|half| self.seen[row][half] ^ self.seen_before[row][half])
    }

    /// Calls `visit(word, bits)` for each half of a row that holds some of the newest layer.
    #[inline(always)]
    pub(super) fn visit_newest(&self, row: usize, visit: &dyn Fn(usize, u64)) {
        for (word, bits) in (2 * row..).zip(self.newest(row)) {
            if bits != 0 {
                visit(word, bits);
            }
        }
    }
}
