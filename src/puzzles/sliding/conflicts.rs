//! The Manhattan distance with linear conflicts.

use super::dfs::{search_any_size, search_greatest};
use super::{Board, Manhattan, SlidingPuzzle};
use crate::Error;
use crate::engine::interface::packed::PackedHeuristic;
use crate::engine::interface::subtree::{BuiltIn, CellHeuristic, SubtreeSearch};
use crate::engine::interface::{Family, impl_debug};
use crate::heuristic::Heuristic;
use crate::puzzles::sliding::incremental::{IncrementalHeuristic, Slide, Tiles};
use crate::puzzles::upper_rooms::forward_heuristic;
use smallvec::SmallVec;
use std::sync::OnceLock;

/// Lines up to this long have their conflicts tabulated, at three bits a cell.
const MAX_TABLED: usize = 6;

/// [`Manhattan`] plus two moves for each tile that must leave its own row or column to let others
/// pass (Hansson, Mayer and Yung, 1992). Admissible for its goal.
///
/// ```
/// use searchspace::{heuristic::Heuristic, puzzles::SlidingPuzzle};
///
/// let puzzle = SlidingPuzzle::eight();
/// let conflicts = puzzle.linear_conflicts(&puzzle.solved())?;
/// assert_eq!(conflicts.estimate(&puzzle.parse("213 456 7x8")?), 5);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone)]
pub struct LinearConflicts {
    manhattan: Manhattan,
    /// The rows, then the columns.
    lines: Vec<GridLine>,
    /// The row and the column of each cell, as indexes into `lines`.
    lines_of: Vec<[u16; 2]>,
}

#[derive(Clone)]
struct GridLine {
    first: usize,
    stride: usize,
    len: usize,
    /// For each tile, 1 plus its position on this line in the goal; 0 if it belongs elsewhere.
    homes: [u16; 256],
    table: &'static [u8],
}

/// Returns the fewest tiles to lift off a line so that the rest are in order.
fn tiles_in_the_way(homes: impl Iterator<Item = u16>) -> u32 {
    // Patience sorting: the piles count the longest rising subsequence.
    let (mut piles, mut tiles) = (SmallVec::<[u16; 16]>::new(), 0);
    for home in homes.filter(|&home| home != 0) {
        tiles += 1;
        match piles.iter().position(|&top| top > home) {
            Some(pile) => piles[pile] = home,
            None => piles.push(home),
        }
    }
    tiles - piles.len() as u32
}

fn table(len: usize) -> &'static [u8] {
    static TABLES: [OnceLock<Vec<u8>>; MAX_TABLED + 1] =
        [const { OnceLock::new() }; MAX_TABLED + 1];
    let entry =
        |key: usize| tiles_in_the_way((0..len).map(|at| (key >> (3 * at) & 7) as u16)) as u8;
    let fill = || (0..1 << (3 * len)).map(entry).collect();
    TABLES.get(len).map_or(&[], |table| table.get_or_init(fill))
}

impl GridLine {
    #[inline(always)]
    fn conflicts(&self, tile_at: impl Fn(usize) -> usize) -> u32 {
        let homes = (0..self.len).map(|at| self.homes[tile_at(self.first + at * self.stride)]);
        if self.table.is_empty() {
            return tiles_in_the_way(homes);
        }
        self.table[homes.rev().fold(0, |key, home| key << 3 | usize::from(home))].into()
    }
}

impl SlidingPuzzle {
    /// Returns the Manhattan distance to `goal`, with linear conflicts.
    ///
    /// # Errors
    /// [`Error::WrongBoard`] if `goal` has another size.
    pub fn linear_conflicts(&self, goal: &Board) -> Result<LinearConflicts, Error> {
        let (manhattan, (width, height)) = (self.manhattan(goal)?, self.grid.size());
        let line = |first, stride, len| {
            let mut homes = [0; 256];
            for at in 0..len {
                homes[usize::from(goal.cells()[first + at * stride])] = at as u16 + 1;
            }
            homes[0] = 0;
            GridLine { first, stride, len, homes, table: table(len) }
        };
        let rows = (0..height).map(|row| line(row * width, 1, width));
        let lines = rows.chain((0..width).map(|column| line(column, width, height))).collect();
        let lines_of =
            (0..width * height).map(|cell| [(cell / width) as u16, (height + cell % width) as u16]);
        Ok(LinearConflicts { manhattan, lines, lines_of: lines_of.collect() })
    }
}

impl LinearConflicts {
    pub(super) fn bytes(&self) -> usize {
        self.manhattan.bytes() + size_of_val(&self.lines[..]) + size_of_val(&self.lines_of[..])
    }
}

impl Heuristic<SlidingPuzzle> for LinearConflicts {
    fn estimate(&self, board: &Board) -> u64 {
        let fits = board.size() == self.manhattan.goal.size();
        if fits { self.evaluate(board.cells()).into() } else { 0 }
    }

    fn is_admissible(&self, puzzle: &SlidingPuzzle, goals: Option<&[Board]>) -> bool {
        self.manhattan.is_admissible(puzzle, goals)
    }

    fn built_in(&self) -> Option<BuiltIn<'_>> {
        Some(BuiltIn::of(self))
    }

    fn packed(&self, puzzle: &SlidingPuzzle) -> Option<&dyn PackedHeuristic> {
        puzzle.holds(&self.manhattan.goal).then_some(self)
    }
}

forward_heuristic!([] SlidingPuzzle: &LinearConflicts);

impl IncrementalHeuristic for &LinearConflicts {
    type Memo = u32;

    fn evaluate(&self, cells: &[u8]) -> u32 {
        let conflicts: u32 =
            self.lines.iter().map(|line| line.conflicts(|cell| cells[cell].into())).sum();
        (&self.manhattan).evaluate(cells) + 2 * conflicts
    }

    #[inline(always)]
    fn update(&self, sum: &mut u32, before: &impl Tiles, slide: Slide) {
        (&self.manhattan).update(sum, before, slide);
        // A vertical move changes two rows and a horizontal one two columns; only the tile's own matters.
        for cell in [slide.from, slide.to] {
            let line = &self.lines[usize::from(self.lines_of[cell][slide.index / 2])];
            if line.homes[slide.tile] != 0 {
                let after = before.slid(slide);
                *sum = *sum + 2 * line.conflicts(|cell| after.get(cell))
                    - 2 * line.conflicts(|cell| before.get(cell));
            }
        }
    }
}

impl PackedHeuristic for LinearConflicts {
    fn estimate_word(&self, board: u64) -> u64 {
        let conflicts = self.lines.iter().map(|line| line.conflicts(|cell| board.get(cell)));
        self.manhattan.estimate_word(board) + 2 * u64::from(conflicts.sum::<u32>())
    }
}

impl CellHeuristic for LinearConflicts {
    fn family(&self) -> &dyn Family {
        &self.manhattan.grid
    }

    fn goal(&self) -> &[u8] {
        self.manhattan.goal.cells()
    }

    fn estimate_cells(&self, cells: &[u8]) -> u64 {
        self.evaluate(cells).into()
    }

    fn subtree_search<'a>(
        &'a self,
        parts: &'a [&'a dyn CellHeuristic],
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a> {
        search_greatest(&self.manhattan.grid, parts, starts)
            .unwrap_or_else(|| search_any_size(&self.manhattan.grid, self, starts))
    }
}

impl_debug!(LinearConflicts: manhattan);
