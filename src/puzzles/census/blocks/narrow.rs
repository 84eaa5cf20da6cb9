//! The sweep for blocks of at most six rows, which is what up to eight signs give.
//!
//! Such a block is moved in a few cycles, far less than it takes to decide whether it need be. So
//! the frontier is tracked by mode, and each mode that holds any of it is pulled whole, in a loop
//! with no branches. This is the usual case for a twisty puzzle, with its thousands of modes.

use super::frontier::{Frontier, LayerSize, PullJob};
use super::index::BlockIndex;
use super::kernel::{BitRow, Permuter};
use super::orders::ORDERS;
use crate::Limit;
use crate::engine::interface::os::prefetch;
use crate::engine::interface::sweep::{DenseSweep, LayerSource};
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::census::ModeLink;
use fearless_simd::{Level, Simd, dispatch};
use std::collections::TryReserveError;

/// The most rows in a block: the orders of a middle group of three. With the next size, 12 or 24,
/// `BlockSweep` is quicker.
const MAX_ROWS: usize = 6;
/// The rows in a cache line.
const ROWS_PER_LINE: usize = 4;

pub(super) struct NarrowSweep<'a> {
    index: &'a BlockIndex,
    level: Level,
    /// A mode's mark is whether it holds some of the frontier. It has at most 8! states.
    pub(super) frontier: Frontier<'a, bool>,
}

/// The input of one step, which all threads read.
struct NarrowPull<'a> {
    index: &'a BlockIndex,
    seen: &'a [BitRow],
    is_active: &'a [bool],
}

fn rows_per_mode(index: &BlockIndex) -> usize {
    index.geometry.blocks_per_mode as usize * index.rows
}

impl<'a> NarrowSweep<'a> {
    /// Returns whether it can sweep these blocks, once their moves are tabulated.
    pub(super) fn suits(index: &BlockIndex) -> bool {
        index.rows <= MAX_ROWS && index.backward.table_len(&index.geometry) > 0
    }

    pub(super) fn bytes(index: &BlockIndex) -> u128 {
        Frontier::<bool>::bytes(index, index.modes() as u128)
    }

    pub(super) fn new(
        index: &'a BlockIndex,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let rows = rows_per_mode(index);
        let pulls = (rows * index.backward.modes.mean_links()).div_ceil(ORDERS);
        let frontier = Frontier::new(index, rows, pulls, workers, budget, |mark, _| *mark = true)?;
        Ok(Self { index, level: Level::new(), frontier })
    }
}

impl LayerSource for NarrowSweep<'_> {
    fn front(&self) -> u64 {
        self.frontier.size.states
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let modes = &self.index.forward.modes;
        self.frontier.plan(budget, |mode, targets| {
            modes.links(mode).iter().for_each(|link| targets.add(link.mode as usize));
        })?;
        self.frontier.advance(budget, |seen, is_active, job| {
            let pull = NarrowPull { index: self.index, seen, is_active };
            dispatch!(self.level, simd => pull.run(simd, job))
        })
    }
}

impl DenseSweep for NarrowSweep<'_> {
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        let rows = rows_per_mode(self.index);
        self.frontier.for_each_unit(budget, |mode, _| {
            (mode * rows..(mode + 1) * rows).for_each(|row| self.frontier.visit_newest(row, visit));
        })
    }
}

impl NarrowPull<'_> {
    #[inline(always)]
    fn rows_of(&self, mode: usize) -> &[BitRow] {
        let len = rows_per_mode(self.index);
        &self.seen[mode * len..][..len]
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, job: PullJob<'_, bool>) -> Result<LayerSize, TryReserveError> {
        let len = rows_per_mode(self.index);
        // The sources of the whole job are listed first, so that each is fetched during the last.
        let mut sources: Vec<ModeLink> = Vec::new();
        let mut ends = Vec::new();
        ends.try_reserve_exact(job.filled.len())?;
        for (mode, &filled) in (job.first..).zip(&*job.filled) {
            if usize::from(filled) < len * ORDERS {
                let links = self.index.backward.modes.links(mode);
                sources.try_reserve(links.len())?;
                sources.extend(links.iter().filter(|link| self.is_active[link.mode as usize]));
            }
            ends.push(sources.len());
        }
        let mut found = 0;
        let mut first = 0;
        for (at, (new, end)) in job.next.chunks_mut(len).zip(ends).enumerate() {
            let mode = job.first + at;
            if self.is_active[mode] {
                new.copy_from_slice(self.rows_of(mode));
            }
            for (next, &source) in (first + 1..).zip(&sources[first..end]) {
                let upcoming = self.rows_of(sources.get(next).unwrap_or(&source).mode as usize);
                match self.index.rows {
                    1 => self.pull::<S, 1>(simd, source, new, upcoming),
                    2 => self.pull::<S, 2>(simd, source, new, upcoming),
                    3 => self.pull::<S, 3>(simd, source, new, upcoming),
                    _ => self.pull::<S, MAX_ROWS>(simd, source, new, upcoming),
                }
            }
            let before = job.filled[at];
            if end > first {
                job.filled[at] =
                    new.as_flattened().iter().map(|word| word.count_ones()).sum::<u32>() as u16;
            }
            job.marks[at] = job.filled[at] > before;
            found += u64::from(job.filled[at] - before);
            first = end;
        }
        Ok(LayerSize { states: found, units: job.marks.iter().map(|&mark| u64::from(mark)).sum() })
    }

    /// Pulls a whole mode into `target`, and meanwhile fetches `upcoming`.
    #[inline(always)]
    fn pull<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        link: ModeLink,
        target: &mut [BitRow],
        upcoming: &[BitRow],
    ) {
        let moves = &self.index.backward;
        let images = moves.images[link.map as usize..].iter().step_by(moves.modes.maps.len());
        let source = self.rows_of(link.mode as usize).as_chunks::<ROWS>().0;
        let shuffles = &self.index.bit_tables.shuffles;
        let row_maps = &self.index.row_tables.maps;
        let blocks =
            target.as_chunks_mut::<ROWS>().0.iter_mut().zip(upcoming.as_chunks::<ROWS>().0);
        for ((block, upcoming), image) in blocks.zip(images) {
            upcoming.iter().step_by(ROWS_PER_LINE).for_each(|row| prefetch(row));
            let permuter = Permuter::new(simd, &shuffles[usize::from(image.last)]);
            let rows = &source[usize::from(image.block_in_mode)];
            let map =
                if ROWS == 1 { &[0; 128] } else { &row_maps[usize::from(image.middle)].images };
            permuter.pull_few(rows, map, block);
        }
    }
}
