//! Sweeps one pattern, and writes the first depth at which each placement of its tiles is met.
//!
//! The sweep meets together the placements that differ only in the order of the last five tiles.
//! In the table these lie far apart, and writing each would miss the cache. But they share the cells
//! of the other, *early* tiles, and so one *window* of the table. So while the sweep runs, a window
//! is sorted by the set of the last tiles' cells, then by their order. At the end each window,
//! which is small enough for the cache, is put in the order of the ranks.

use super::regions::{Regions, next_set, set_count};
use crate::Limit;
use crate::engine::interface::{Budget, StopFlag, Workers};
use crate::puzzles::Board;
use crate::puzzles::census::blocks::{BlockIndex, GROUP_LEN, StateRun, last_orders};
use crate::rank::scalar::inverse;
use crate::rank::{MAX_LEN, rank_distinct};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// The limits are checked each time this many sets of cells have been put in order.
const SETS_PER_POLL: usize = 4096;

pub(super) fn block_index(regions: &Regions, tiles: &[u8], goal: &Board) -> BlockIndex {
    let homes = inverse(goal.cells());
    let cells: Vec<_> = tiles.iter().map(|&tile| homes[usize::from(tile)]).collect();
    let mut set = cells.clone();
    set.sort_unstable();
    let places = cells.iter().map(|cell| set.partition_point(|other| other < cell) as u8).collect();
    let root = (regions.mode(&set, goal.blank()), places);
    BlockIndex::new(tiles.len(), regions.modes.clone(), regions.modes.clone(), [root].into_iter())
}

/// The two orders of a window's entries.
pub(super) struct Windows<'a> {
    regions: &'a Regions,
    early: usize,
    /// The entries of a window.
    pub(super) len: usize,
    /// For each of the `last_orders`, its position among those of a set. A pattern of under five
    /// tiles has only some.
    slots: [u8; 128],
    /// By slot. A rank within a window is the sum of `weight * (cell - smaller cells before it)`
    /// over the last tiles, where cells are counted among those that the early tiles leave open.
    /// This is the weight of each cell of the set, from the lowest up.
    weights: Vec<Vec<u32>>,
    /// By slot, what the smaller cells subtract from the rank.
    discounts: Vec<u32>,
}

impl<'a> Windows<'a> {
    pub(super) fn new(regions: &'a Regions) -> Self {
        let last = regions.tiles.min(GROUP_LEN);
        let early = regions.tiles - last;
        let open = regions.cells - early;
        let (mut slots, mut weights, mut discounts) = ([0; 128], vec![vec![]; last], vec![]);
        for (slot, order) in slots.iter_mut().zip(last_orders()) {
            if (last..GROUP_LEN).all(|at| usize::from(order[at]) == at) {
                *slot = discounts.len() as u8;
                let mut discount = 0;
                for (at, &place) in order[..last].iter().enumerate() {
                    let weight: u32 = (at + 1..last).map(|later| (open - later) as u32).product();
                    weights[usize::from(place)].push(weight);
                    discount +=
                        weight * order[..at].iter().filter(|&&it| it < place).count() as u32;
                }
                discounts.push(discount);
            }
        }
        let len = set_count(open, last) as usize * discounts.len();
        Self { regions, early, len, slots, weights, discounts }
    }

    /// Returns where the entries of a run's set begin, while the sweep runs.
    #[inline]
    fn first_of(&self, run: &StateRun) -> usize {
        let set = self.regions.cells_of(run.mode);
        let cells = &mut [0; MAX_LEN][..set.len()];
        for (at, (cell, &place)) in cells.iter_mut().zip(&run.places).enumerate() {
            let early_below = at.checked_sub(self.early).map_or(0, |at| place - at as u8);
            *cell = set[usize::from(place)] - early_below;
        }
        let (early, last) = cells.split_at(self.early);
        let window = rank_distinct(self.regions.cells, early) as usize;
        window * self.len + self.regions.set_index(last) * self.discounts.len()
    }

    /// Puts a window in the order of the ranks.
    fn sort(&self, window: &[AtomicU8], stop: &StopFlag) {
        let mut entries = Vec::new();
        if entries.try_reserve_exact(window.len()).is_err() {
            return stop.set(Limit::Memory);
        }
        entries.extend(window.iter().map(|entry| entry.load(Relaxed)));
        let mut ranks: Vec<_> = self.discounts.iter().map(|it| it.wrapping_neg()).collect();
        let mut set: Vec<_> = (0..self.weights.len() as u8).collect();
        let mut counted = [0; GROUP_LEN];
        for (index, entries) in entries.chunks(ranks.len()).enumerate() {
            for ((counted, &cell), weights) in counted.iter_mut().zip(&set).zip(&self.weights) {
                let change = u32::from(cell).wrapping_sub(std::mem::replace(counted, cell.into()));
                if change != 0 {
                    for (rank, weight) in ranks.iter_mut().zip(weights) {
                        *rank = rank.wrapping_add(weight.wrapping_mul(change));
                    }
                }
            }
            for (&rank, &entry) in ranks.iter().zip(entries) {
                window[rank as usize].store(entry, Relaxed);
            }
            next_set(&mut set);
            if index.is_multiple_of(SETS_PER_POLL) && stop.is_set() {
                return;
            }
        }
    }
}

pub(super) fn fill(
    table: &[AtomicU8],
    windows: &Windows<'_>,
    index: &BlockIndex,
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let goal = OnceLock::new();
    budget.scope(|budget| {
        index.for_each_run(workers, budget, |depth, run| {
            let of_set = &table[windows.first_of(run)..];
            let slots = &windows.slots;
            let mut entries = run.orders().map(|order| &of_set[usize::from(slots[order % 128])]);
            if depth == 0 {
                goal.get_or_init(|| entries.next());
            }
            let value = depth.min(u8::MAX.into()) as u8;
            for entry in entries {
                // 0 marks an entry as empty. A branch here would often be mispredicted.
                let old = entry.load(Relaxed);
                entry.store(std::hint::select_unpredictable(old == 0, value, old), Relaxed);
            }
        })
    })?;
    // The goal's entry of 0 looked empty, so it may have been filled from another region.
    if let Some(entry) = goal.into_inner().flatten() {
        entry.store(0, Relaxed);
    }
    let alone = &Workers::new(1);
    let copies = |workers: &Workers| table.len().min(workers.threads().saturating_mul(windows.len));
    let workers = if copies(workers) <= budget.bytes_left() { workers } else { alone };
    budget.reserve_bytes(copies(workers))?;
    workers.for_each_job(budget, table.chunks(windows.len), |it, stop| windows.sort(it, stop))
}
