//! A whole sweep that reports its states with their depths, a run at a time.

use super::index::{BlockIndex, StateRun};
use super::narrow::NarrowSweep;
use super::sweep::BlockSweep;
use crate::Limit;
use crate::engine::interface::bits::ones;
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::upper_rooms::{Extent, for_each_layer};

impl BlockIndex {
    /// Returns the memory of the sweep that suits these blocks.
    pub(crate) fn sweep_bytes(&self) -> u128 {
        if NarrowSweep::suits(self) { NarrowSweep::bytes(self) } else { BlockSweep::bytes(self) }
    }

    /// Calls `visit(depth, run)` for all states, layer by layer and from any thread. The moves must
    /// be tabulated.
    pub(crate) fn for_each_run(
        &self,
        workers: &Workers,
        budget: &mut Budget<'_>,
        visit: impl Fn(usize, &StateRun) + Sync,
    ) -> Result<(), Limit> {
        let visit_row = |depth: usize, block: usize, row: usize, [low, high]: [u64; 2]| {
            if low | high != 0 {
                let bits = u128::from(low) | u128::from(high) << 64;
                self.runs(block, row, bits, |run| visit(depth, run));
            }
        };
        if NarrowSweep::suits(self) {
            let blocks = self.geometry.blocks_per_mode as usize;
            let sweep = &mut NarrowSweep::new(self, workers, budget)?;
            return for_each_layer(sweep, Extent::default(), budget, |sweep, depth, budget| {
                sweep.frontier.for_each_unit(budget, |mode, _| {
                    for block in mode * blocks..(mode + 1) * blocks {
                        for row in 0..self.rows {
                            let newest = sweep.frontier.newest(block * self.rows + row);
                            visit_row(depth, block, row, newest);
                        }
                    }
                })
            });
        }
        let sweep = &mut BlockSweep::new(self, workers, budget)?;
        for_each_layer(sweep, Extent::default(), budget, |sweep, depth, budget| {
            sweep.frontier.for_each_unit(budget, |block, rows| {
                for row in ones(rows) {
                    visit_row(depth, block, row, sweep.frontier.newest(block * self.rows + row));
                }
            })
        })
    }
}
