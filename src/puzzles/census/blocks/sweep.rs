//! The sweep that tracks its frontier by block and by row, and shares each layer among threads.

use super::frontier::Frontier;
use super::index::{BitAddress, BlockIndex};
use super::pull::BlockPull;
use crate::Limit;
use crate::engine::interface::bits::ones;
use crate::engine::interface::sweep::{DenseSweep, LayerSource};
use crate::engine::interface::{Budget, Workers, Zeroed};
use fearless_simd::{Level, dispatch};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// If under one block in this many is in the frontier, only their successors are visited. Above
/// that they are most blocks anyway, and listing them is work done twice.
const THIN_SHARE: u64 = 6;

pub(super) struct BlockSweep<'a> {
    index: &'a BlockIndex,
    level: Level,
    /// A block's mark has a bit for each row that holds some of the frontier.
    pub(super) frontier: Frontier<'a, u128>,
    /// During a thin step, the blocks that are one move from the frontier.
    is_successor: Zeroed<AtomicBool>,
}

impl<'a> BlockSweep<'a> {
    pub(super) fn bytes(index: &BlockIndex) -> u128 {
        Frontier::<u128>::bytes(index, index.blocks()) + index.blocks()
    }

    pub(super) fn new(
        index: &'a BlockIndex,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let pulls = index.backward.modes.mean_links();
        let mark = |rows: &mut u128, root: BitAddress| *rows |= 1 << root.row;
        let frontier = Frontier::new(index, index.rows, pulls, workers, budget, mark)?;
        let is_successor = Zeroed::new(index.blocks() as u64, budget)?;
        Ok(Self { index, level: Level::new(), frontier, is_successor })
    }
}

impl LayerSource for BlockSweep<'_> {
    fn front(&self) -> u64 {
        self.frontier.size.states
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let index = self.index;
        self.frontier.plan(budget, |block, targets| {
            index.for_each_successor(block, |next| targets.add(next));
        })?;
        let is_thin = !self.frontier.schedule.is_listed()
            && self.frontier.size.units * THIN_SHARE < self.is_successor.len() as u64;
        if is_thin {
            self.frontier.for_each_unit(budget, |block, _| {
                let mark = |next: usize| self.is_successor[next].store(true, Relaxed);
                // For the bit-counting instructions that come with the vector ones.
                dispatch!(self.level, _ => index.for_each_successor(block, mark));
            })?;
        }
        let is_successor = is_thin.then_some(&self.is_successor[..]);
        self.frontier.advance(budget, |seen, frontier_rows, job| {
            let pull = BlockPull { index, seen, frontier_rows, is_successor };
            dispatch!(self.level, simd => pull.run(simd, job))
        })
    }
}

impl DenseSweep for BlockSweep<'_> {
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        self.frontier.for_each_unit(budget, |block, rows| {
            ones(rows)
                .for_each(|row| self.frontier.visit_newest(block * self.index.rows + row, visit));
        })
    }
}
