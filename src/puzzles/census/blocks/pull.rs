//! One thread's share of a layer: each of its blocks ORs in its predecessors, moved.
//!
//! A predecessor gives all that it has seen, not only its frontier. The older states' successors
//! are known already, so that adds nothing wrong, and it halves what is read.

use super::frontier::{LayerSize, PullJob};
use super::index::BlockIndex;
use super::kernel::{BitRow, Permuter, gains, open_rows};
use super::orders::ORDERS;
use crate::engine::interface::bits::ones;
use crate::engine::interface::os::prefetch;
use fearless_simd::Simd;
use std::collections::TryReserveError;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A row pulled alone costs about as much as this many in a whole block.
const SINGLE_ROW_COST: u32 = 3;
/// A block is nearly full when its rows lack fewer states than this on average. Before that, few
/// rows are full, and looking for them does not pay.
const NEARLY_FULL_GAPS: usize = 8;
/// A nearly full block looks for full rows once in this many pulls. A look costs about one pull.
const PULLS_PER_LOOK_WHEN_NEARLY_FULL: usize = 4;
/// A block that has enough sources to fill up in one layer looks for full rows once in this many
/// pulls.
const PULLS_PER_LOOK: usize = 8;
/// Pulling two blocks takes about as long as fetching one from memory.
const PREFETCH_DISTANCE: usize = 2;

/// The input of one step, which all threads read.
pub(super) struct BlockPull<'a> {
    pub(super) index: &'a BlockIndex,
    pub(super) seen: &'a [BitRow],
    pub(super) frontier_rows: &'a [u128],
    /// `None` if every block has to look at its predecessors.
    pub(super) is_successor: Option<&'a [AtomicBool]>,
}

/// A predecessor that holds some of the frontier, and the move back to it.
#[derive(Clone, Copy)]
struct PullSource {
    frontier_rows: u128,
    block: usize,
    middle: u8,
    last: u8,
}

/// A block with work to do, and where its sources end and the next one's begin.
type PullTarget = (usize, usize);

impl BlockPull<'_> {
    #[inline(always)]
    fn rows_of(&self, block: usize) -> &[BitRow] {
        &self.seen[block * self.index.rows..][..self.index.rows]
    }

    /// Returns whether these rows of a block are quicker to take one by one than with all the
    /// others.
    #[inline(always)]
    fn is_sparse(&self, rows: u128) -> bool {
        rows.count_ones() * SINGLE_ROW_COST < self.index.rows as u32
    }

    /// Lists all the sources of a job first, so that each can be fetched before it is needed.
    #[inline(always)]
    fn plan(
        &self,
        job: &mut PullJob<'_, u128>,
    ) -> Result<(Vec<PullSource>, Vec<PullTarget>), TryReserveError> {
        let index = self.index;
        let mut sources = Vec::new();
        let mut targets = Vec::new();
        targets.try_reserve_exact(job.filled.len())?;
        for (block, (new_rows, &filled)) in
            (job.first..).zip(job.marks.iter_mut().zip(&*job.filled))
        {
            // Reading first leaves untouched pages unmapped.
            if *new_rows != 0 {
                *new_rows = 0;
            }
            let may_gain = self.is_successor.is_none_or(|flags| {
                flags[block].load(Relaxed) && flags[block].swap(false, Relaxed)
            });
            let first = sources.len();
            if may_gain && usize::from(filled) < index.rows * ORDERS {
                let moves = index.backward.moves_from(&index.geometry, index.split(block));
                sources.try_reserve(moves.len())?;
                for step in moves {
                    let block = index.block_after(step);
                    sources.push(PullSource {
                        frontier_rows: self.frontier_rows[block],
                        block,
                        middle: step.image.middle,
                        last: step.image.last,
                    });
                }
                // Dropping the idle ones afterwards, without a branch, lets those loads overlap.
                let mut kept = first;
                for at in first..sources.len() {
                    sources[kept] = sources[at];
                    kept += usize::from(sources[kept].frontier_rows != 0);
                }
                sources.truncate(kept);
            }
            if sources.len() > first || self.frontier_rows[block] != 0 {
                targets.push((block, sources.len()));
            }
        }
        Ok((sources, targets))
    }

    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        mut job: PullJob<'_, u128>,
    ) -> Result<LayerSize, TryReserveError> {
        let (sources, targets) = self.plan(&mut job)?;
        let mut found = LayerSize::default();
        let mut first = 0;
        for (block, sources_end) in targets {
            let at = block - job.first;
            let old = self.rows_of(block);
            let new = &mut job.next[at * old.len()..][..old.len()];
            if self.is_sparse(self.frontier_rows[block]) {
                ones(self.frontier_rows[block]).for_each(|row| new[row] = old[row]);
            } else {
                new.copy_from_slice(old);
            }
            let touched =
                self.pull(simd, &sources[first..], sources_end - first, new, job.filled[at]);
            let (new_rows, gain) = gains(old, new, touched);
            job.marks[at] = new_rows;
            job.filled[at] += gain as u16;
            found.states += u64::from(gain);
            found.units += u64::from(gain > 0);
            first = sources_end;
        }
        Ok(found)
    }

    /// Pulls the first `count` sources into `target`, and returns the rows that may have changed.
    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        simd: S,
        sources: &[PullSource],
        count: usize,
        target: &mut [BitRow],
        filled: u16,
    ) -> u128 {
        let all = (1 << target.len()) - 1;
        let mut open = all;
        let mut touched = 0;
        let is_nearly_full = usize::from(filled) > target.len() * (ORDERS - NEARLY_FULL_GAPS);
        for (at, source) in sources[..count].iter().enumerate() {
            let is_time_to_look = if is_nearly_full {
                at % PULLS_PER_LOOK_WHEN_NEARLY_FULL == 0
            } else {
                at % PULLS_PER_LOOK == PULLS_PER_LOOK - 1
                    && count > 2 * PULLS_PER_LOOK
                    && touched == all
            };
            if is_time_to_look {
                open = open_rows(target);
                if open == 0 {
                    break;
                }
            }
            let rows = self.rows_of(source.block);
            let upcoming = sources.get(at + PREFETCH_DISTANCE).unwrap_or(source);
            let map = &self.index.row_tables.maps[usize::from(source.middle)];
            let permuter =
                Permuter::new(simd, &self.index.bit_tables.shuffles[usize::from(source.last)]);
            // The whole block, or else the fewer of the rows that can gain and those that can give.
            if !self.is_sparse(open) && !self.is_sparse(source.frontier_rows) {
                permuter.pull_all(rows, &map.images, target, self.rows_of(upcoming.block));
                touched = all;
            } else if open.count_ones() < source.frontier_rows.count_ones() {
                for row in ones(open) {
                    permuter.pull_one(rows[usize::from(map.images[row])], &mut target[row]);
                }
                touched |= open;
            } else {
                let upcoming_rows = self.rows_of(upcoming.block);
                if self.is_sparse(upcoming.frontier_rows) {
                    ones(upcoming.frontier_rows).for_each(|row| prefetch(&upcoming_rows[row]));
                }
                for row in ones(source.frontier_rows) {
                    permuter.pull_one(rows[row], &mut target[usize::from(map.preimages[row])]);
                    touched |= 1 << (map.preimages[row] % 128);
                }
            }
        }
        touched
    }
}
