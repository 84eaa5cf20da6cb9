//! Additive pattern databases for sliding boards.
//!
//! `partition`, `regions` and `fill` make the tables, and `lookup` reads them. `method` is the
//! search of a `Solver`: it moves through a `schedule` of larger and larger patterns, and expands
//! `batches` under an `automaton`.

mod automaton;
mod batches;
mod builder;
mod cache;
mod fill;
mod lookup;
mod method;
mod partition;
mod regions;
mod schedule;

pub use builder::AdditivePatternsBuilder;
pub(super) use method::GrowingPatterns;

use super::dfs::{search_greatest, search_with};
use super::{Board, SlidingPuzzle};
use crate::FileError;
use crate::engine::interface::subtree::{BuiltIn, CellHeuristic, SubtreeSearch};
use crate::engine::interface::{Family, impl_debug, numbers};
use crate::heuristic::Heuristic;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::sliding::incremental::Tiles;
use crate::puzzles::upper_rooms::{ByteTable, forward_heuristic};
use crate::rank::MAX_SIGNS;
use lookup::{PatternLookup, RankDeltas, View};
use std::path::Path;
use std::sync::Arc;

/// Additive pattern databases for a sliding board (Korf and Felner, 2002). Admissible for their goal.
///
/// The tiles are cut into groups. For each placement of a group, a byte holds the fewest moves of
/// its own tiles that bring it home, and the estimate is the sum. On a square board with the
/// blank's goal on a diagonal, it is the greater of that and the sum for the mirrored board.
/// Clones share the tables.
///
/// ```
/// use searchspace::puzzles::{AdditivePatterns, SlidingPuzzle};
/// use searchspace::{IdaStar, Problem, Searcher};
///
/// let puzzle = SlidingPuzzle::new(4, 3)?;
/// let patterns = AdditivePatterns::builder(&puzzle, &puzzle.solved()).build()?;
/// let board = puzzle.random_boards(&puzzle.solved(), 1)?.next().unwrap();
/// let report = IdaStar::new(&patterns).search(&Problem::new(&puzzle, board, puzzle.solved()));
/// assert!(report.path().unwrap().has_fewest_moves());
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AdditivePatterns(Arc<PatternTables>);

struct PatternTables {
    grid: SlidingGeometry,
    goal: Board,
    /// Sorted, the largest first. Every tile is in one.
    groups: Vec<Vec<u8>>,
    /// Each tile's position in the groups laid end to end. The blank comes last.
    slots: [u8; MAX_SIGNS],
    /// Where each group's entries begin. They follow the rank of its tiles' cells.
    offsets: Vec<usize>,
    entries: ByteTable,
    views: Vec<View>,
    deltas: RankDeltas,
}

impl PatternTables {
    fn new(
        grid: &SlidingGeometry,
        goal: &Board,
        groups: Vec<Vec<u8>>,
        offsets: Vec<usize>,
    ) -> Self {
        let (views, mut slots) = (View::all(grid, goal), [u8::MAX; MAX_SIGNS]);
        for (slot, &tile) in groups.iter().flatten().enumerate() {
            slots[usize::from(tile)] = slot as u8;
        }
        let deltas = RankDeltas::new(grid, &groups, &views);
        let (grid, goal, entries) = (grid.clone(), goal.clone(), ByteTable::default());
        Self { grid, goal, groups, slots, offsets, entries, views, deltas }
    }

    fn fingerprint(&self) -> String {
        let groups: Vec<_> = self.groups.iter().map(|group| numbers(group)).collect();
        let (goal, puzzle) = (numbers(self.goal.cells()), self.grid.fingerprint());
        format!("additive patterns {}\ngoals {goal}\n{puzzle}", groups.join(";"))
    }

    /// Returns a search that keeps boards as `T`, and has room for `N` cells and `P` patterns.
    fn search_with<'a, T: Tiles + 'a, const N: usize, const P: usize>(
        &'a self,
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a> {
        match self.views.len() {
            1 => search_with::<T, _>(&self.grid, PatternLookup::<N, P, 1>::new(self), starts),
            _ => search_with::<T, _>(&self.grid, PatternLookup::<N, P, 2>::new(self), starts),
        }
    }
}

impl CellHeuristic for PatternTables {
    fn family(&self) -> &dyn Family {
        &self.grid
    }

    fn goal(&self) -> &[u8] {
        self.goal.cells()
    }

    fn estimate_cells(&self, cells: &[u8]) -> u64 {
        let sum = |view: &View| {
            view.indexes(self, cells).map(|index| u64::from(self.entries.entry(index))).sum()
        };
        self.views.iter().map(sum).max().unwrap_or(0)
    }

    fn subtree_search<'a>(
        &'a self,
        parts: &'a [&'a dyn CellHeuristic],
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a> {
        search_greatest(&self.grid, parts, starts).unwrap_or_else(|| match self.deltas.stride {
            16 => self.search_with::<u64, 16, 4>(starts),
            32 => self.search_with::<[u8; 32], 32, 8>(starts),
            64 => self.search_with::<[u8; 64], 64, 16>(starts),
            _ => self.search_with::<[u8; MAX_SIGNS], MAX_SIGNS, MAX_SIGNS>(starts),
        })
    }
}

impl AdditivePatterns {
    /// Creates a builder for patterns towards `goal`. The default partition is quick to build.
    pub fn builder<'a>(puzzle: &'a SlidingPuzzle, goal: &Board) -> AdditivePatternsBuilder<'a> {
        AdditivePatternsBuilder::new(puzzle, goal)
    }

    /// Returns the groups of tiles.
    pub fn partition(&self) -> &[Vec<u8>] {
        &self.0.groups
    }

    /// Returns the memory that the entries take.
    pub fn bytes(&self) -> u64 {
        self.0.entries.len() as u64
    }

    /// Writes the tables for [`AdditivePatternsBuilder::load`], whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        ByteTable::save(std::slice::from_ref(&self.0.entries), path.as_ref(), &self.0.fingerprint())
    }
}

impl Heuristic<SlidingPuzzle> for AdditivePatterns {
    fn estimate(&self, board: &Board) -> u64 {
        if board.size() == self.0.goal.size() { self.0.estimate_cells(board.cells()) } else { 0 }
    }

    fn is_admissible(&self, puzzle: &SlidingPuzzle, goals: Option<&[Board]>) -> bool {
        puzzle.aims_at(&self.0.goal, goals)
    }

    fn built_in(&self) -> Option<BuiltIn<'_>> {
        Some(BuiltIn::of(&*self.0))
    }
}

forward_heuristic!([] SlidingPuzzle: &AdditivePatterns);

impl_debug!(PatternTables: goal, groups);
