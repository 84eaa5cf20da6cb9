//! The Manhattan distance.

use super::dfs::{search_any_size, search_greatest};
use super::geometry::SlidingGeometry;
use super::incremental::{IncrementalHeuristic, Slide, Tiles};
use super::{Board, Direction, SlidingPuzzle};
use crate::Error;
use crate::engine::interface::packed::PackedHeuristic;
use crate::engine::interface::subtree::{BuiltIn, CellHeuristic, SubtreeSearch};
use crate::engine::interface::{Family, impl_debug};
use crate::heuristic::Heuristic;
use crate::puzzles::upper_rooms::forward_heuristic;

/// The sum of the tiles' taxicab distances from their cells in a goal. Admissible for that goal.
///
/// ```
/// use searchspace::{heuristic::Heuristic, puzzles::SlidingPuzzle};
///
/// let puzzle = SlidingPuzzle::eight();
/// let manhattan = puzzle.manhattan(&puzzle.solved())?;
/// assert_eq!(manhattan.estimate(&puzzle.parse("213 456 7x8")?), 3);
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone)]
pub struct Manhattan {
    pub(super) grid: SlidingGeometry,
    pub(super) goal: Board,
    /// The distance from home, by cell and then by tile. It is 0 for the blank.
    distances: Vec<[u8; 256]>,
    /// The sum of the distances of two tiles, for each byte of a packed board and each value of
    /// that byte.
    pair_distances: Box<[[u8; 256]; 8]>,
}

impl SlidingPuzzle {
    /// Returns the Manhattan distance to `goal`.
    ///
    /// # Errors
    /// [`Error::WrongBoard`] if `goal` has another size.
    pub fn manhattan(&self, goal: &Board) -> Result<Manhattan, Error> {
        self.check(goal)?;
        let mut distances = vec![[0; 256]; self.grid.len()];
        for (home, &tile) in goal.cells().iter().enumerate().filter(|&(_, &tile)| tile != 0) {
            for (cell, distances) in distances.iter_mut().enumerate() {
                distances[usize::from(tile)] = self.grid.taxicab(cell, home) as u8;
            }
        }
        let distance = |cell: usize, tile: usize| distances.get(cell).map_or(0, |row| row[tile]);
        let mut pair_distances = Box::new([[0; 256]; 8]);
        for (at, sum) in pair_distances.as_flattened_mut().iter_mut().enumerate() {
            let (cell, pair) = (at / 256 * 2, at % 256);
            *sum = distance(cell, pair % 16).saturating_add(distance(cell + 1, pair / 16));
        }
        Ok(Manhattan { grid: self.grid.clone(), goal: goal.clone(), distances, pair_distances })
    }
}

impl Manhattan {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.distances[..]) + size_of_val(&*self.pair_distances)
    }
}

impl Heuristic<SlidingPuzzle> for Manhattan {
    #[inline]
    fn estimate(&self, board: &Board) -> u64 {
        self.evaluate(board.cells()).into()
    }

    fn is_admissible(&self, puzzle: &SlidingPuzzle, goals: Option<&[Board]>) -> bool {
        puzzle.aims_at(&self.goal, goals)
    }

    #[inline]
    fn estimate_after(&self, board: &Board, estimate: u64, &step: &Direction) -> Option<u64> {
        if board.width() != self.grid.width || board.cells().len() != self.grid.len() {
            return None;
        }
        let to = board.blank();
        let from = Some(self.grid.neighbour(to, step as usize)).filter(|&from| from != to)?;
        let distance =
            |cell: usize| u64::from(self.distances[cell][usize::from(board.cells()[from])]);
        estimate.checked_add(distance(to))?.checked_sub(distance(from))
    }

    fn built_in(&self) -> Option<BuiltIn<'_>> {
        Some(BuiltIn::of(self))
    }

    fn packed(&self, puzzle: &SlidingPuzzle) -> Option<&dyn PackedHeuristic> {
        puzzle.holds(&self.goal).then_some(self)
    }
}

forward_heuristic!([] SlidingPuzzle: &Manhattan);

impl IncrementalHeuristic for &Manhattan {
    type Memo = u32;

    #[inline]
    fn evaluate(&self, cells: &[u8]) -> u32 {
        let tiles = self.distances.iter().zip(cells);
        tiles.map(|(distances, &tile)| u32::from(distances[usize::from(tile)])).sum()
    }

    #[inline(always)]
    fn update(&self, sum: &mut u32, _: &impl Tiles, Slide { tile, from, to, .. }: Slide) {
        *sum = *sum + u32::from(self.distances[to][tile]) - u32::from(self.distances[from][tile]);
    }
}

impl PackedHeuristic for Manhattan {
    #[inline(always)]
    fn estimate_word(&self, board: u64) -> u64 {
        let mut sum = 0;
        for (at, distances) in self.pair_distances.iter().enumerate() {
            sum += u64::from(distances[usize::from((board >> (8 * at)) as u8)]);
        }
        sum
    }
}

impl CellHeuristic for Manhattan {
    fn family(&self) -> &dyn Family {
        &self.grid
    }

    fn goal(&self) -> &[u8] {
        self.goal.cells()
    }

    fn estimate_cells(&self, cells: &[u8]) -> u64 {
        self.evaluate(cells).into()
    }

    fn subtree_search<'a>(
        &'a self,
        parts: &'a [&'a dyn CellHeuristic],
        starts: &'a [&'a [u8]],
    ) -> Box<dyn SubtreeSearch + 'a> {
        search_greatest(&self.grid, parts, starts)
            .unwrap_or_else(|| search_any_size(&self.grid, self, starts))
    }
}

impl_debug!(Manhattan: goal);

#[test]
fn a_packed_board_has_the_same_estimate() {
    for (width, height) in [(1, 1), (3, 3), (5, 3), (4, 4), (16, 1)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let boards: Vec<_> = puzzle.random_boards(&puzzle.solved(), 2).unwrap().take(30).collect();
        let manhattan = puzzle.manhattan(&boards[0]).unwrap();
        let conflicts = puzzle.linear_conflicts(&boards[0]).unwrap();
        for board in &boards {
            let word = Tiles::new(board.cells());
            assert_eq!(manhattan.estimate_word(word), manhattan.estimate(board), "{board}");
            assert_eq!(conflicts.estimate_word(word), conflicts.estimate(board), "{board}");
        }
    }
}
