//! The sweep that tracks its frontier by block and by row, and shares each layer among threads.

use super::index::{BlockIndex, StateRun};
use super::pull::{Pull, PullJob};
use super::schedule::{Pieces, Schedule};
use super::seen::Seen;
use crate::Limit;
use crate::graph::{DenseSweep, LayerSource};
use crate::runtime::alloc::Zeroed;
use crate::runtime::bits::ones;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use fearless_simd::{Level, dispatch};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// If under one block in this many is in the frontier, only their successors are visited. Above
/// that they are most blocks anyway, and listing them is work done twice.
const THIN_SHARE: u64 = 6;

pub(crate) struct Blocks<'a> {
    index: &'a BlockIndex,
    pub(super) schedule: Schedule<'a>,
    level: Level,
    seen: Seen,
    /// For each block, a mask of the rows that hold some of the frontier.
    frontier_rows: Zeroed<u128>,
    /// The same for the layer before. A step overwrites it with that for the next.
    spare_rows: Zeroed<u128>,
    /// How many states of each block have been seen.
    filled: Zeroed<u16>,
    /// During a thin step, the blocks that are one move from the frontier.
    is_successor: Zeroed<AtomicBool>,
    front: u64,
    front_blocks: u64,
}

impl<'a> Blocks<'a> {
    pub(crate) fn bytes(index: &BlockIndex) -> u128 {
        let per_block = 2 * size_of::<u128>() + size_of::<u16>() + size_of::<AtomicBool>();
        Seen::bytes(index) + index.blocks() * per_block as u128
    }

    pub(crate) fn new(
        index: &'a BlockIndex,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let blocks = index.blocks() as u64;
        let mut sweep = Self {
            index,
            level: Level::new(),
            seen: Seen::new(index, budget)?,
            frontier_rows: Zeroed::new(blocks, budget)?,
            spare_rows: Zeroed::new(blocks, budget)?,
            filled: Zeroed::new(blocks, budget)?,
            is_successor: Zeroed::new(blocks, budget)?,
            schedule: Schedule::new(blocks as usize, index.backward.modes.mean_links(), workers)?,
            front: 0,
            front_blocks: 0,
        };
        sweep.seen.add_roots(index, budget, |root| {
            sweep.front += 1;
            sweep.front_blocks += u64::from(sweep.filled[root.block] == 0);
            sweep.filled[root.block] += 1;
            sweep.frontier_rows[root.block] |= 1 << root.row;
        })?;
        Ok(sweep)
    }

    /// Calls `visit(block, rows)` for each block that holds some of the frontier.
    fn for_each_frontier_block(
        &self,
        budget: &mut Budget<'_>,
        visit: impl Fn(usize, u128) + Sync,
    ) -> Result<(), Limit> {
        self.schedule.workers().for_each_job(budget, self.schedule.jobs(), |run, _| {
            let blocks = run.clone().zip(&self.frontier_rows[run]);
            blocks.filter(|&(_, &rows)| rows != 0).for_each(|(block, &rows)| visit(block, rows));
        })
    }

    /// Calls `visit` with each state of the frontier, a run at a time and from any thread.
    pub(crate) fn visit_runs(
        &self,
        budget: &mut Budget<'_>,
        visit: impl Fn(&StateRun) + Sync,
    ) -> Result<(), Limit> {
        self.for_each_frontier_block(budget, |block, rows| {
            for row in ones(rows) {
                let [low, high] = self.seen.newest(block * self.index.rows + row);
                self.index.runs(block, row, u128::from(low) | u128::from(high) << 64, &visit);
            }
        })
    }

    fn plan(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let index = self.index;
        self.schedule.plan(self.front_blocks, budget, |block, targets| {
            // A step overwrites it only where it works. Reading first leaves pages unmapped.
            if self.spare_rows[block] != 0 {
                self.spare_rows[block] = 0;
            }
            if self.frontier_rows[block] != 0 {
                targets.add(block);
                for step in index.forward.moves_from(&index.geometry, index.split(block)) {
                    targets.add(index.block_after(step));
                }
            }
        })
    }

    fn mark_successors(&self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let index = self.index;
        self.for_each_frontier_block(budget, |block, _| {
            // For the bit-counting instructions that come with the vector ones.
            dispatch!(self.level, _ => {
                for step in index.forward.moves_from(&index.geometry, index.split(block)) {
                    self.is_successor[index.block_after(step)].store(true, Relaxed);
                }
            });
        })
    }
}

impl LayerSource for Blocks<'_> {
    fn front(&self) -> u64 {
        self.front
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.plan(budget)?;
        let is_thin =
            !self.schedule.is_listed() && self.front_blocks * THIN_SHARE < self.filled.len() as u64;
        if is_thin {
            self.mark_successors(budget)?;
        }
        let level = self.level;
        let pull = Pull {
            index: self.index,
            seen: &self.seen.now,
            frontier_rows: &self.frontier_rows,
            is_successor: is_thin.then_some(&self.is_successor),
        };
        let mut next = Pieces::new(&mut self.seen.before, self.index.rows);
        let mut new_rows = Pieces::new(&mut self.spare_rows, 1);
        let mut filled = Pieces::new(&mut self.filled, 1);
        let jobs = self.schedule.jobs().map(|run| PullJob {
            first: run.start,
            next: next.take(&run),
            new_rows: new_rows.take(&run),
            filled: filled.take(&run),
        });
        let states = AtomicU64::new(0);
        let blocks = AtomicU64::new(0);
        self.schedule.workers().for_each_job(budget, jobs, |job, stop| {
            let Ok(found) = dispatch!(level, simd => pull.run(simd, job)) else {
                return stop.set(Limit::Memory);
            };
            states.fetch_add(found.states, Relaxed);
            blocks.fetch_add(found.blocks, Relaxed);
        })?;
        self.front = states.into_inner();
        self.front_blocks = blocks.into_inner();
        self.seen.finish_layer();
        std::mem::swap(&mut self.frontier_rows, &mut self.spare_rows);
        Ok(())
    }
}

impl DenseSweep for Blocks<'_> {
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        self.for_each_frontier_block(budget, |block, rows| {
            ones(rows).for_each(|row| self.seen.visit_newest(block * self.index.rows + row, visit));
        })
    }
}
