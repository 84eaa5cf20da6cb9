//! The order in which cells get their tiles, and a board on its way through that order.

use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::rank::MAX_SIGNS;
use std::ops::Range;

/// Lines, which are rows or columns, are cut off the board until 2 by 2 cells are left around the
/// goal's blank. Those count as the last line.
///
/// Here a tile is named by its *home*, the cell that it has in the goal. So is the blank.
pub(super) struct Plan<'a> {
    pub(super) grid: &'a SlidingGeometry,
    pub(super) blank: u8,
    /// The cell of each *stage*. The blank's home is the last.
    pub(super) order: Vec<u8>,
    /// The stages of the line that each stage is in.
    pub(super) lines: Vec<Range<usize>>,
    stages: [u8; MAX_SIGNS],
    /// The row and the column of each cell, so move `index` changes coordinate `index / 2`.
    coordinates: [[u8; 2]; MAX_SIGNS],
}

impl<'a> Plan<'a> {
    /// Plans for a board of at least two rows and two columns.
    pub(super) fn new(grid: &'a SlidingGeometry, blank: u8) -> Self {
        let mut coordinates = [[0; 2]; MAX_SIGNS];
        for (cell, both) in coordinates.iter_mut().enumerate() {
            *both = [(cell / grid.width) as u8, (cell % grid.width) as u8];
        }
        let (order, lines) = (Vec::new(), Vec::new());
        let mut plan = Self { grid, blank, order, lines, stages: [0; MAX_SIGNS], coordinates };
        let mut left: Vec<u8> = (0..grid.len()).map(|cell| cell as u8).collect();
        let mut sides = [grid.height, grid.width];
        while !left.is_empty() {
            // The shorter side is cut, so that the rest is as near to a square as it can be.
            let axis = usize::from(sides[1] > sides[0]);
            sides[axis] -= 1;
            let corner = *left.iter().max_by_key(|&&cell| plan.distance(cell, blank)).unwrap();
            let is_in_line = |&cell: &u8| plan.at(cell)[axis] == plan.at(corner)[axis];
            let mut line: Vec<u8>;
            (line, left) = left.iter().partition(|cell| left.len() == 4 || is_in_line(cell));
            line.sort_by_key(|&cell| plan.distance(cell, corner));
            let stages = plan.order.len()..plan.order.len() + line.len();
            plan.lines.resize(stages.end, stages);
            plan.order.extend(line);
        }
        for (stage, &cell) in plan.order.iter().enumerate() {
            plan.stages[usize::from(cell)] = stage as u8;
        }
        plan
    }

    #[inline]
    pub(super) fn at(&self, cell: u8) -> [u8; 2] {
        self.coordinates[usize::from(cell)]
    }

    #[inline]
    pub(super) fn stage(&self, cell: u8) -> usize {
        self.stages[usize::from(cell)].into()
    }

    #[inline]
    pub(super) fn distance(&self, a: u8, b: u8) -> i32 {
        let (a, b) = (self.at(a), self.at(b));
        i32::from(a[0].abs_diff(b[0])) + i32::from(a[1].abs_diff(b[1]))
    }

    /// Returns the Manhattan distance of a board.
    #[inline]
    pub(super) fn manhattan(&self, tiles: &[u8]) -> usize {
        let tiles = tiles.iter().enumerate().filter(|&(_, &tile)| tile != self.blank);
        tiles.map(|(cell, &tile)| self.distance(cell as u8, tile) as usize).sum()
    }

    /// Returns the first stage from `first` on whose tile is not at home.
    #[inline]
    pub(super) fn open_stage(&self, tiles: &[u8], first: usize) -> Option<usize> {
        let is_open = |&cell: &u8| tiles[usize::from(cell)] != cell;
        self.order[first..].iter().position(is_open).map(|later| first + later)
    }
}

/// Returns the cell that holds `tile`.
#[inline]
pub(super) fn cell_of(tiles: &[u8], tile: u8) -> u8 {
    tiles.iter().position(|&other| other == tile).expect("a board has every tile") as u8
}

/// A board, and the moves that have led to it.
pub(super) struct Walk {
    pub(super) tiles: Vec<u8>,
    pub(super) blank: u8,
    pub(super) moves: Vec<u32>,
}

impl Walk {
    /// Makes the moves, which are given last first.
    pub(super) fn extend(
        &mut self,
        grid: &SlidingGeometry,
        backward: &mut dyn Iterator<Item = u32>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let made = self.moves.len();
        for index in backward {
            budget.push(&mut self.moves, index)?;
        }
        self.moves[made..].reverse();
        for &index in &self.moves[made..] {
            let to = grid.neighbour(self.blank.into(), index as usize);
            self.tiles.swap(self.blank.into(), to);
            self.blank = to as u8;
        }
        Ok(())
    }
}
