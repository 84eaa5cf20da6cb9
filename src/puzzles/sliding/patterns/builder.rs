//! Building or loading [`AdditivePatterns`].

use super::regions::{Regions, set_count};
use super::{AdditivePatterns, PatternTables, fill, partition};
use crate::engine::interface::{Budget, RunOptions, Workers, run_option_methods, threads_method};
use crate::puzzles::upper_rooms::ByteTable;
use crate::puzzles::{Board, SlidingPuzzle};
use crate::rank::{FACTORIALS, MAX_LEN};
use crate::{Error, FileError};
use std::path::Path;

/// The settings for [`AdditivePatterns`], which can then be built or loaded.
///
/// ```
/// use searchspace::puzzles::{AdditivePatterns, SlidingPuzzle};
///
/// let puzzle = SlidingPuzzle::eight();
/// let builder = AdditivePatterns::builder(&puzzle, &puzzle.solved());
/// let patterns = builder.partition([[1, 2, 3, 4], [5, 6, 7, 8]]).threads(2).build()?;
/// assert_eq!(patterns.bytes(), 2 * 9 * 8 * 7 * 6);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AdditivePatternsBuilder<'a> {
    puzzle: &'a SlidingPuzzle,
    goal: Board,
    choice: PartitionChoice,
    threads: usize,
    options: RunOptions<'a>,
}

#[derive(Clone, Debug)]
enum PartitionChoice {
    MaxTiles(usize),
    Groups(Vec<Vec<u8>>),
}

impl<'a> AdditivePatternsBuilder<'a> {
    pub(super) fn new(puzzle: &'a SlidingPuzzle, goal: &Board) -> Self {
        let choice = PartitionChoice::MaxTiles(partition::default_size(&puzzle.grid));
        Self { puzzle, goal: goal.clone(), choice, threads: 1, options: RunOptions::default() }
    }

    run_option_methods!('a);
    threads_method!();

    /// Cuts the board into compact patterns of up to this many tiles. On the 15-puzzle, 6 is the
    /// default and gives 6-6-3 in 12 MB, and 8 gives 7-8 in 577 MB.
    #[must_use]
    pub fn max_tiles(self, tiles: usize) -> Self {
        Self { choice: PartitionChoice::MaxTiles(tiles), ..self }
    }

    /// Uses these groups of tiles. A tile that they leave out becomes a pattern of its own.
    #[must_use]
    pub fn partition(self, groups: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let groups = groups.into_iter().map(|group| group.as_ref().to_vec()).collect();
        Self { choice: PartitionChoice::Groups(groups), ..self }
    }

    /// Builds the table of each pattern, by a search backward from the goal.
    ///
    /// # Errors
    /// If the goal or the partition does not fit the board, the tables would have more than 2³²
    /// entries or pass the memory limit, or a limit stops it.
    pub fn build(&self) -> Result<AdditivePatterns, Error> {
        self.build_within(&Workers::new(self.threads), &mut Budget::new(&self.options))
    }

    pub(super) fn build_within(
        &self,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<AdditivePatterns, Error> {
        let grid = &self.puzzle.grid;
        let groups = self.groups()?;
        let entries = self.entry_count(&groups);
        let largest = groups.first().map_or(0, Vec::len);
        // The sweep's share is exact only once the regions are counted; a set has at least one.
        let least_sweep = self.entry_count(&groups[..groups.len().min(1)]) / 8;
        let least = least_sweep.saturating_add(Regions::bytes(grid, largest) / 4);
        budget.require(entries.saturating_add(least))?;
        let mut tables = self.empty_tables(groups, entries)?;
        budget.reserve_bytes(tables.deltas.bytes())?;
        let mut offsets = tables.offsets.iter();
        for alike in tables.groups.chunk_by(|a, b| a.len() == b.len()) {
            let held = budget.bytes();
            let regions = Regions::new(grid, alike[0].len(), budget)?;
            let region_bytes = budget.bytes() - held;
            let windows = fill::Windows::new(&regions);
            let len = self.entry_count(&alike[..1]) as usize;
            for (tiles, &offset) in alike.iter().zip(&mut offsets) {
                let mut index = fill::block_index(&regions, tiles, &self.goal);
                let work_bytes = index.sweep_bytes().max(windows.len as u128);
                if tables.entries.is_empty() {
                    budget.require(entries + work_bytes + index.table_bytes() as u128)?;
                    tables.entries = ByteTable::new(entries as u64, budget)?;
                }
                budget.scope(|budget| {
                    budget.reserve_bytes(index.table_bytes())?;
                    index.tabulate();
                    fill::fill(&tables.entries[offset..][..len], &windows, &index, workers, budget)
                })?;
            }
            budget.release(region_bytes);
        }
        tables.entries.keep();
        Ok(AdditivePatterns(tables.into()))
    }

    /// Reads the tables that [`AdditivePatterns::save`] wrote for this board, goal and partition.
    ///
    /// # Errors
    /// If the settings are bad, or the file cannot be read, is not whole, is for something else,
    /// or does not fit in memory.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<AdditivePatterns, FileError> {
        self.load_within(path.as_ref(), &mut Budget::new(&self.options))
    }

    pub(super) fn load_within(
        &self,
        path: &Path,
        budget: &mut Budget<'_>,
    ) -> Result<AdditivePatterns, FileError> {
        let groups = self.groups()?;
        let entries = self.entry_count(&groups);
        let mut tables = self.empty_tables(groups, entries)?;
        let subject = tables.fingerprint();
        tables.entries = ByteTable::load(path, &subject, entries as u64, 1, budget)?.remove(0);
        Ok(AdditivePatterns(tables.into()))
    }

    fn groups(&self) -> Result<Vec<Vec<u8>>, Error> {
        self.puzzle.check(&self.goal)?;
        let groups = match &self.choice {
            PartitionChoice::MaxTiles(0) => {
                return Err(Error::setting("the size of a pattern", "at least 1"));
            }
            PartitionChoice::MaxTiles(size) => {
                partition::compact(&self.puzzle.grid, self.goal.cells(), *size)
            }
            PartitionChoice::Groups(groups) => groups.clone(),
        };
        let groups = partition::complete(&self.puzzle.grid, groups)?;
        if groups.first().is_some_and(|largest| largest.len() > MAX_LEN) {
            return Err(Error::setting("the size of a pattern", "at most 20"));
        }
        Ok(groups)
    }

    fn entry_count(&self, groups: &[Vec<u8>]) -> u128 {
        let entries = |group: &Vec<u8>| {
            set_count(self.puzzle.grid.len(), group.len())
                .saturating_mul(FACTORIALS[group.len()].into())
        };
        groups.iter().map(entries).fold(0, u128::saturating_add)
    }

    fn empty_tables(&self, groups: Vec<Vec<u8>>, entries: u128) -> Result<PatternTables, Error> {
        if entries > u32::MAX.into() {
            return Err(Error::setting("the patterns' entries", "fewer than 2^32 in all"));
        }
        let offsets =
            (0..groups.len()).map(|before| self.entry_count(&groups[..before]) as usize).collect();
        Ok(PatternTables::new(&self.puzzle.grid, &self.goal, groups, offsets))
    }
}
