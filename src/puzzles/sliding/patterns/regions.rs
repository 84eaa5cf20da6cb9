//! The modes of a pattern's sweep.
//!
//! Moves of the other tiles are free, so all that matters of the blank is which *region* it is in:
//! which connected part of the cells that the pattern leaves open. A mode is a set of cells and one
//! of its regions. The places of an arrangement are the set's cells in order.

use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::census::{ModeGraph, ModeLink};
use crate::puzzles::sliding::blocks::{rotation, rotations};
use crate::puzzles::sliding::geometry::SlidingGeometry;
use std::sync::Arc;

const TAKEN: u8 = u8::MAX;

pub(super) struct Regions {
    pub(super) tiles: usize,
    pub(super) cells: usize,
    /// `binomials[at][cell]` is `cell` choose `at + 1`.
    binomials: Vec<Vec<usize>>,
    /// The cells of each set in rising order. Sets are in colexicographic order.
    sets: Vec<u8>,
    /// For each set, the region of each cell.
    labels: Vec<u8>,
    first_modes: Vec<u32>,
    set_of_mode: Vec<u32>,
    pub(super) modes: Arc<ModeGraph>,
}

pub(super) fn set_count(cells: usize, tiles: usize) -> u128 {
    (0..tiles).fold(1u128, |count, at| {
        count.saturating_mul(cells.saturating_sub(at) as u128) / (at as u128 + 1)
    })
}

/// Makes `set` the next set in colexicographic order. It raises the first cell that has room, and
/// resets the cells below it.
#[inline]
pub(super) fn next_set(set: &mut [u8]) {
    let last = set.len() - 1;
    let at = (0..last).find(|&at| set[at] + 1 < set[at + 1]).unwrap_or(last);
    set[at] = set[at].wrapping_add(1);
    set[..at].iter_mut().zip(0..).for_each(|(cell, lowest)| *cell = lowest);
}

impl Regions {
    /// Returns a bound on the memory that the regions take, apart from their modes'.
    pub(super) fn bytes(grid: &SlidingGeometry, tiles: usize) -> u128 {
        set_count(grid.len(), tiles)
            .saturating_mul((tiles + grid.len() + 4 + 4 * tiles * size_of::<ModeLink>()) as u128)
    }

    pub(super) fn new(
        grid: &SlidingGeometry,
        tiles: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let (cells, count) = (grid.len(), set_count(grid.len(), tiles) as usize);
        budget.reserve_bytes(count.saturating_mul(tiles + cells + 4))?;
        let mut regions = Self {
            tiles,
            cells,
            binomials: (1..=tiles)
                .map(|chosen| (0..cells).map(|cell| set_count(cell, chosen) as usize).collect())
                .collect(),
            sets: Vec::with_capacity(count * tiles),
            labels: Vec::with_capacity(count * cells),
            first_modes: Vec::with_capacity(count),
            set_of_mode: Vec::new(),
            modes: Arc::new(ModeGraph::new(&[])),
        };
        let (mut set, mut links): (Vec<u8>, _) = ((0..tiles as u8).collect(), 0);
        for index in 0..count {
            regions.first_modes.push(regions.set_of_mode.len() as u32);
            for _ in 0..regions.label(grid, &set) {
                budget.push(&mut regions.set_of_mode, index as u32)?;
            }
            links += regions.slides(grid, index).count();
            next_set(&mut set);
            budget.tick(cells)?;
        }
        budget.reserve_bytes(
            links * size_of::<ModeLink>() + regions.set_of_mode.len() * size_of::<usize>(),
        )?;
        let mut modes = ModeGraph::new(&rotations(tiles));
        modes.reserve(regions.set_of_mode.len(), links);
        for (mode, &index) in regions.set_of_mode.iter().enumerate() {
            let (index, region) =
                (index as usize, mode - regions.first_modes[index as usize] as usize);
            let labels = &regions.labels[index * cells..];
            let into_region =
                regions.slides(grid, index).filter(|it| usize::from(labels[it.1]) == region);
            modes.push(into_region.map(|(from, to)| {
                set.copy_from_slice(regions.cells_of(mode));
                let vacated = std::mem::replace(&mut set[from], to as u8);
                set.sort_unstable();
                let place = set.partition_point(|&cell| usize::from(cell) < to);
                let mode = regions.mode(&set, vacated.into()) as u32;
                ModeLink { mode, map: rotation(tiles, from, place), label: 0 }
            }));
            budget.tick(cells)?;
        }
        Ok(Self { modes: Arc::new(modes), ..regions })
    }

    /// Appends a set and its labels, and returns the number of its regions.
    fn label(&mut self, grid: &SlidingGeometry, set: &[u8]) -> u8 {
        const OPEN: u8 = TAKEN - 1;
        self.sets.extend(set);
        let start = self.labels.len();
        self.labels.resize(start + self.cells, OPEN);
        let (labels, mut regions) = (&mut self.labels[start..], 0);
        set.iter().for_each(|&cell| labels[usize::from(cell)] = TAKEN);
        let mut waiting = smallvec::SmallVec::<[usize; 64]>::new();
        while let Some(seed) = labels.iter().position(|&label| label == OPEN) {
            labels[seed] = regions;
            waiting.push(seed);
            while let Some(cell) = waiting.pop() {
                for (_, next) in grid.moves(cell) {
                    if labels[next] == OPEN {
                        labels[next] = regions;
                        waiting.push(next);
                    }
                }
            }
            regions += 1;
        }
        regions
    }

    /// Returns `(place, open cell)` for each way that a tile of a set can slide.
    fn slides(&self, grid: &SlidingGeometry, index: usize) -> impl Iterator<Item = (usize, usize)> {
        let set = self.sets[index * self.tiles..][..self.tiles].iter().enumerate();
        let all = set.flat_map(move |(place, &cell)| {
            grid.moves(cell.into()).map(move |(_, to)| (place, to))
        });
        all.filter(move |&(_, to)| self.labels[index * self.cells + to] != TAKEN)
    }

    /// Returns the mode with these cells, in rising order, and the blank at `blank`.
    pub(super) fn mode(&self, set: &[u8], blank: usize) -> usize {
        let index = self.set_index(set);
        self.first_modes[index] as usize + usize::from(self.labels[index * self.cells + blank])
    }

    /// Returns the position of up to `tiles` rising cells among all sets of as many.
    #[inline]
    pub(super) fn set_index(&self, set: &[u8]) -> usize {
        self.binomials.iter().zip(set).map(|(row, &cell)| row[usize::from(cell)]).sum()
    }

    #[inline]
    pub(super) fn cells_of(&self, mode: usize) -> &[u8] {
        &self.sets[self.set_of_mode[mode] as usize * self.tiles..][..self.tiles]
    }
}
