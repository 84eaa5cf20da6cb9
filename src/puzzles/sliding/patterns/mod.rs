//! Additive pattern databases for sliding boards.

mod builder;
mod fill;
mod lookup;
mod partition;
mod regions;

pub use builder::AdditivePatternsBuilder;

use super::dfs::{search_greatest, search_with};
use super::{Board, SlidingPuzzle};
use crate::estimate::{Heuristic, forward_heuristic};
use crate::graph::{BuiltIn, CellHeuristic, Family, SubtreeSearch, numbers};
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::sliding::incremental::Tiles;
use crate::rank::MAX_SIGNS;
use crate::table::{ByteTable, FileError};
use lookup::{PatternLookup, RankDeltas, View};
use std::sync::Arc;
use std::{fmt, path::Path};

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
#[derive(Clone)]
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
    deltas: SizedDeltas,
}

/// The smallest arrays that fit, since a search copies them for every board.
enum SizedDeltas {
    Small(Box<RankDeltas<16>>),
    Medium(Box<RankDeltas<32>>),
    Large(Box<RankDeltas<64>>),
    Huge(Box<RankDeltas<MAX_SIGNS>>),
}

impl PatternTables {
    fn new(
        grid: &SlidingGeometry,
        goal: &Board,
        groups: Vec<Vec<u8>>,
        offsets: Vec<usize>,
    ) -> Self {
        let (views, mut slots) = (View::all(grid, goal), [u8::MAX; MAX_SIGNS]);
        groups
            .iter()
            .flatten()
            .enumerate()
            .for_each(|(slot, &tile)| slots[usize::from(tile)] = slot as u8);
        let deltas = match (grid.len(), groups.len()) {
            (..=16, ..=4) => SizedDeltas::Small(RankDeltas::new(grid, &groups, &views)),
            (..=32, ..=8) => SizedDeltas::Medium(RankDeltas::new(grid, &groups, &views)),
            (..=64, ..=16) => SizedDeltas::Large(RankDeltas::new(grid, &groups, &views)),
            _ => SizedDeltas::Huge(RankDeltas::new(grid, &groups, &views)),
        };
        Self {
            grid: grid.clone(),
            goal: goal.clone(),
            groups,
            slots,
            offsets,
            entries: ByteTable::default(),
            views,
            deltas,
        }
    }

    /// Returns the memory that is not entries.
    fn fixed_bytes(&self) -> usize {
        match &self.deltas {
            SizedDeltas::Small(deltas) => deltas.bytes(),
            SizedDeltas::Medium(deltas) => deltas.bytes(),
            SizedDeltas::Large(deltas) => deltas.bytes(),
            SizedDeltas::Huge(deltas) => deltas.bytes(),
        }
    }

    fn fingerprint(&self) -> String {
        let groups: Vec<_> = self.groups.iter().map(|group| numbers(group)).collect();
        let (goal, puzzle) = (numbers(self.goal.cells()), self.grid.fingerprint());
        format!("additive patterns {}\ngoals {goal}\n{puzzle}", groups.join(";"))
    }

    /// Returns a search that keeps boards as `T`, and has room for `N` cells and `P` patterns.
    fn search_with<'a, T: Tiles + 'a, const N: usize, const P: usize>(
        &'a self,
        deltas: &'a RankDeltas<N>,
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a> {
        let grid = &self.grid;
        match self.views.len() {
            1 => {
                search_with::<T, _>(grid, PatternLookup::<N, P, 1> { tables: self, deltas }, starts)
            }
            _ => {
                search_with::<T, _>(grid, PatternLookup::<N, P, 2> { tables: self, deltas }, starts)
            }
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
        search_greatest(&self.grid, parts, starts).unwrap_or_else(|| match &self.deltas {
            SizedDeltas::Small(deltas) => self.search_with::<u64, 16, 4>(deltas, starts),
            SizedDeltas::Medium(deltas) => self.search_with::<[u8; 32], 32, 8>(deltas, starts),
            SizedDeltas::Large(deltas) => self.search_with::<[u8; 64], 64, 16>(deltas, starts),
            SizedDeltas::Huge(deltas) => {
                self.search_with::<[u8; MAX_SIGNS], MAX_SIGNS, MAX_SIGNS>(deltas, starts)
            }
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

impl fmt::Debug for AdditivePatterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AdditivePatterns")
            .field("goal", &self.0.goal)
            .field("partition", &self.0.groups)
            .finish_non_exhaustive()
    }
}
