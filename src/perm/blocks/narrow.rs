//! The sweep for blocks of at most six rows, which is what up to eight signs give.
//!
//! Such a block is moved in a few cycles, far less than it takes to decide whether it need be. So
//! the frontier is tracked by mode, and each mode that holds any of it is pulled whole, in a loop
//! with no branches. This is the usual case for a twisty puzzle, with its thousands of modes.

use super::index::BlockIndex;
use super::kernel::{Permuter, Row};
use super::orders::ORDERS;
use super::schedule::{Pieces, Schedule};
use super::seen::Seen;
use crate::Limit;
use crate::graph::{DenseSweep, LayerSource};
use crate::perm::ModeLink;
use crate::runtime::alloc::Zeroed;
use crate::runtime::alloc::os::prefetch;
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use fearless_simd::{Level, Simd, dispatch};
use std::collections::TryReserveError;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The orders of a middle group of three. The next size, 12 or 24, repays `Blocks`.
const MAX_ROWS: usize = 6;
/// The rows in a cache line.
const ROWS_PER_LINE: usize = 4;

pub(super) struct NarrowBlocks<'a> {
    index: &'a BlockIndex,
    pub(super) schedule: Schedule<'a>,
    level: Level,
    seen: Seen,
    /// For each mode, whether it holds some of the frontier.
    is_active: Zeroed<bool>,
    /// The same for the layer before. A step overwrites it with that for the next.
    spare_flags: Zeroed<bool>,
    /// How many states of each mode have been seen, of at most 8!.
    filled: Zeroed<u16>,
    front: u64,
    front_modes: u64,
}

/// What all threads read during a step.
struct Pull<'a> {
    index: &'a BlockIndex,
    seen: &'a [Row],
    is_active: &'a [bool],
}

/// A run of modes from `first` on, which one thread writes.
struct NarrowJob<'a> {
    first: usize,
    next: &'a mut [Row],
    has_gained: &'a mut [bool],
    filled: &'a mut [u16],
}

fn rows_per_mode(index: &BlockIndex) -> usize {
    index.geometry.blocks_per_mode as usize * index.rows
}

impl<'a> NarrowBlocks<'a> {
    /// Whether it can sweep these blocks, once their moves are tabulated.
    pub(super) fn suits(index: &BlockIndex) -> bool {
        index.rows <= MAX_ROWS && index.backward.table_len(&index.geometry) > 0
    }

    pub(super) fn bytes(index: &BlockIndex) -> u128 {
        Seen::bytes(index) + (index.modes() * (2 * size_of::<bool>() + size_of::<u16>())) as u128
    }

    pub(super) fn new(
        index: &'a BlockIndex,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let modes = index.modes() as u64;
        let pulls = (rows_per_mode(index) * index.backward.modes.mean_links()).div_ceil(ORDERS);
        let mut sweep = Self {
            index,
            level: Level::new(),
            seen: Seen::new(index, budget)?,
            is_active: Zeroed::new(modes, budget)?,
            spare_flags: Zeroed::new(modes, budget)?,
            filled: Zeroed::new(modes, budget)?,
            schedule: Schedule::new(index.modes(), pulls, workers)?,
            front: 0,
            front_modes: 0,
        };
        sweep.seen.add_roots(index, budget, |root| {
            let (mode, _) = index.split(root.block);
            sweep.front += 1;
            sweep.front_modes += u64::from(!sweep.is_active[mode]);
            sweep.filled[mode] += 1;
            sweep.is_active[mode] = true;
        })?;
        Ok(sweep)
    }

    fn plan(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.schedule.plan(self.front_modes, budget, |mode, targets| {
            // A step overwrites it only where it works.
            self.spare_flags[mode] = false;
            if self.is_active[mode] {
                targets.add(mode);
                let links = self.index.forward.modes.links(mode);
                links.iter().for_each(|link| targets.add(link.mode as usize));
            }
        })
    }
}

impl LayerSource for NarrowBlocks<'_> {
    fn front(&self) -> u64 {
        self.front
    }

    fn step(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.plan(budget)?;
        let level = self.level;
        let pull = Pull { index: self.index, seen: &self.seen.now, is_active: &self.is_active };
        let mut next = Pieces::new(&mut self.seen.before, rows_per_mode(self.index));
        let mut has_gained = Pieces::new(&mut self.spare_flags, 1);
        let mut filled = Pieces::new(&mut self.filled, 1);
        let jobs = self.schedule.jobs().map(|run| NarrowJob {
            first: run.start,
            next: next.take(&run),
            has_gained: has_gained.take(&run),
            filled: filled.take(&run),
        });
        let states = AtomicU64::new(0);
        let modes = AtomicU64::new(0);
        self.schedule.workers().for_each_job(budget, jobs, |job, stop| {
            let Ok((new_states, new_modes)) = dispatch!(level, simd => pull.run(simd, job)) else {
                return stop.set(Limit::Memory);
            };
            states.fetch_add(new_states, Relaxed);
            modes.fetch_add(new_modes, Relaxed);
        })?;
        self.front = states.into_inner();
        self.front_modes = modes.into_inner();
        self.seen.finish_layer();
        std::mem::swap(&mut self.is_active, &mut self.spare_flags);
        Ok(())
    }
}

impl DenseSweep for NarrowBlocks<'_> {
    fn visit_front(
        &self,
        budget: &mut Budget<'_>,
        visit: &(dyn Fn(usize, u64) + Sync),
    ) -> Result<(), Limit> {
        let rows = rows_per_mode(self.index);
        self.schedule.workers().for_each_job(budget, self.schedule.jobs(), |run, _| {
            for mode in run.filter(|&mode| self.is_active[mode]) {
                (mode * rows..(mode + 1) * rows).for_each(|row| self.seen.visit_newest(row, visit));
            }
        })
    }
}

impl Pull<'_> {
    #[inline(always)]
    fn rows_of(&self, mode: usize) -> &[Row] {
        let len = rows_per_mode(self.index);
        &self.seen[mode * len..][..len]
    }

    /// Returns how many states are new, and in how many modes.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, job: NarrowJob<'_>) -> Result<(u64, u64), TryReserveError> {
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
            job.has_gained[at] = job.filled[at] > before;
            found += u64::from(job.filled[at] - before);
            first = end;
        }
        Ok((found, job.has_gained.iter().map(|&has_gained| u64::from(has_gained)).sum()))
    }

    /// Pulls a whole mode into `target`, and meanwhile fetches `upcoming`.
    #[inline(always)]
    fn pull<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        link: ModeLink,
        target: &mut [Row],
        upcoming: &[Row],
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
