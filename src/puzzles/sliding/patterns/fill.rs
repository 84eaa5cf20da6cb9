//! Sweeps one pattern, and writes the first depth at which each placement of its tiles is met.

use super::regions::Regions;
use crate::Limit;
use crate::perm::blocks::{BlockIndex, BlockSweep, GROUP_LEN, StateRun, last_orders};
use crate::puzzles::Board;
use crate::rank::{MAX_LEN, rank_distinct, scalar::inverse};
use crate::runtime::budget::Budget;
use crate::runtime::workers::Workers;
use crate::sweep::{Extent, for_each_layer};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[cfg_attr(not(debug_assertions), inline)]
pub(super) fn block_index(regions: &Regions, tiles: &[u8], goal: &Board) -> BlockIndex {
    let homes = inverse(goal.cells());
    let cells: Vec<_> = tiles.iter().map(|&tile| homes[usize::from(tile)]).collect();
    let mut set = cells.clone();
    set.sort_unstable();
    let places = cells.iter().map(|cell| set.partition_point(|other| other < cell) as u8).collect();
    let root = (regions.mode(&set, goal.blank()), places);
    BlockIndex::new(tiles.len(), regions.modes.clone(), regions.modes.clone(), [root].into_iter())
}

/// The ranks of the placements of one pattern's tiles, as partial permutations of the cells.
///
/// The states of a run share their leading digits, those of the *early* tiles. Each of the last
/// five digits is the tile's cell among those that the early tiles leave open, less the number of
/// earlier tiles of the five on smaller cells, which the order alone decides.
struct PlacementRanks<'a> {
    regions: &'a Regions,
    early: usize,
    early_weight: usize,
    /// Of the last five digits; 0 for the padding of a smaller pattern.
    weights: [usize; GROUP_LEN],
    orders: &'static [[u8; GROUP_LEN]],
    /// For each order, what its smaller cells take off the rank.
    discounts: Vec<usize>,
}

impl<'a> PlacementRanks<'a> {
    #[cfg_attr(not(debug_assertions), inline)]
    fn new(regions: &'a Regions) -> Self {
        let Regions { tiles, cells, .. } = *regions;
        let early = tiles.saturating_sub(GROUP_LEN);
        let weights: [usize; GROUP_LEN] = std::array::from_fn(|at| {
            let later_tiles = early + at + 1..tiles;
            if early + at < tiles { later_tiles.map(|later| cells - later).product() } else { 0 }
        });
        let discount = |order: &[u8; GROUP_LEN]| {
            let smaller =
                |at: usize| order[..at].iter().filter(|&&place| place < order[at]).count();
            (0..GROUP_LEN).map(|at| weights[at] * smaller(at)).sum()
        };
        let orders = last_orders();
        let discounts = orders.iter().map(discount).collect();
        Self {
            regions,
            early,
            early_weight: weights[0] * (cells - early),
            weights,
            orders,
            discounts,
        }
    }

    #[inline]
    fn of_run(&self, run: &StateRun) -> impl Iterator<Item = usize> {
        let set = self.regions.cells_of(run.mode);
        let early_cells = &mut [0; MAX_LEN][..self.early];
        for (cell, &place) in early_cells.iter_mut().zip(&run.places) {
            *cell = set[usize::from(place)];
        }
        let base = rank_distinct(self.regions.cells, early_cells) as usize * self.early_weight;
        let open: [usize; GROUP_LEN] = std::array::from_fn(|at| {
            let place = usize::from(run.places[self.early + at]);
            set.get(place).map_or(0, |&cell| usize::from(cell) - (place - at))
        });
        let Self { weights, orders, ref discounts, .. } = *self;
        let discounts = &discounts[..orders.len()];
        run.orders().map(move |order| {
            let digits = orders[order].iter().map(|&at| open[usize::from(at)]);
            let weighted: usize = digits.zip(weights).map(|(digit, weight)| digit * weight).sum();
            base + weighted - discounts[order]
        })
    }
}

#[cfg_attr(not(debug_assertions), inline)]
pub(super) fn fill(
    table: &[AtomicU8],
    regions: &Regions,
    index: &BlockIndex,
    workers: &Workers,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let ranks = PlacementRanks::new(regions);
    let goal_rank = OnceLock::new();
    let mut sweep = BlockSweep::new(index, workers, budget)?;
    for_each_layer(&mut sweep, Extent::default(), budget, |sweep, depth, budget| {
        // 0 marks an entry as empty, so the goal's gets a stand-in until the end.
        let value = depth.clamp(1, u8::MAX.into()) as u8;
        sweep.visit_runs(budget, |run| {
            if depth == 0 {
                goal_rank.get_or_init(|| ranks.of_run(run).next());
            }
            for entry in ranks.of_run(run).map(|rank| &table[rank]) {
                if entry.load(Relaxed) == 0 {
                    entry.store(value, Relaxed);
                }
            }
        })
    })?;
    if let Some(rank) = goal_rank.into_inner().flatten() {
        table[rank].store(0, Relaxed);
    }
    Ok(())
}
