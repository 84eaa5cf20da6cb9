//! A sliding puzzle's state and moves.

use crate::engine::interface::Bytes;
use crate::puzzles::sliding::geometry::SlidingGeometry;
use crate::puzzles::sliding::incremental::{Slide, Tiles};
use crate::rank::nibbles;
use std::fmt;

/// A position of a [`SlidingPuzzle`](super::SlidingPuzzle), which makes and parses them.
///
/// It displays on one line, or with `{:#}` as a grid; both parse back.
///
/// ```
/// let board = searchspace::puzzles::SlidingPuzzle::new(2, 2)?.solved();
/// assert_eq!(board.cells(), [1, 2, 3, 0]);
/// assert_eq!(board.to_string(), "1 2 / 3 x");
/// assert_eq!(format!("{board:#}"), "1 2\n3 x");
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board {
    cells: Bytes,
    width: u16,
    blank: u8,
}

const CELL_MASKS: [u128; 16] = {
    let (mut masks, mut cell) = ([0; 16], 0);
    while cell < 16 {
        masks[cell] = 0xff << (8 * cell);
        cell += 1;
    }
    masks
};

impl Board {
    /// Creates a board. `cells` holds each of `0..len` once.
    #[inline]
    pub(super) fn new(cells: Bytes, width: usize) -> Self {
        let blank = cells.iter().position(|&tile| tile == 0).unwrap_or(0);
        Self { cells, width: width as u16, blank: blank as u8 }
    }

    /// Returns the tiles row by row, with 0 for the blank.
    #[inline]
    pub fn cells(&self) -> &[u8] {
        &self.cells
    }

    /// Returns the index of the blank in [`cells`](Self::cells).
    #[inline]
    pub fn blank(&self) -> usize {
        self.blank.into()
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        self.width.into()
    }

    pub(super) fn size(&self) -> (usize, usize) {
        (self.width(), self.cells.len() / self.width())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.cells.heap_bytes()
    }

    /// Returns the board after the blank has gone to `cell`.
    #[inline]
    pub(super) fn with_blank_at(&self, cell: usize) -> Self {
        Self { cells: self.cells.swapped(self.blank(), cell), width: self.width, blank: cell as u8 }
    }

    /// Appends the board after each of the moves.
    pub(super) fn walk(mut self, grid: &SlidingGeometry, indexes: &[u32], boards: &mut Vec<Self>) {
        let (len, width, mut blank) = (self.cells.len(), self.width, self.blank());
        if len <= nibbles::MAX_LEN {
            // The board stays in registers, as nibbles to read and as bytes to write.
            let mut packed = nibbles::pack(&self.cells);
            let mut bytes = u128::from_le_bytes(nibbles::unpack(packed));
            boards.extend(indexes.iter().map(move |&index| {
                let (to, from) = (blank, grid.neighbour(blank, index as usize));
                let tile = packed.get(from);
                packed = packed.slid(Slide { tile, from, to, index: index as usize });
                let everywhere = u128::from(tile as u64 * (u64::MAX / 255)) * (1 << 64 | 1);
                bytes ^= everywhere & (CELL_MASKS[from % 16] | CELL_MASKS[to % 16]);
                blank = from;
                Self { cells: Bytes::inline(bytes.to_le_bytes(), len), width, blank: blank as u8 }
            }));
        } else {
            for &index in indexes {
                self = self.with_blank_at(grid.neighbour(self.blank(), index as usize));
                boards.push(self.clone());
            }
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = (self.cells.len() - 1).to_string().len();
        let (row_break, digits) = if f.alternate() { ("\n", widest) } else { (" / ", 0) };
        for (cell, &tile) in self.cells.iter().enumerate() {
            if cell > 0 {
                f.write_str(if cell % self.width() == 0 { row_break } else { " " })?;
            }
            match tile {
                0 => write!(f, "{:>digits$}", 'x')?,
                _ => write!(f, "{tile:>digits$}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Board").field(&self.to_string()).finish()
    }
}

/// The way that the blank goes. It displays as `u`, `d`, `l` or `r`.
///
/// ```
/// use searchspace::puzzles::Direction;
///
/// assert_eq!(Direction::Up.opposite().letter(), 'd');
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Direction {
    /// To the row above.
    Up,
    /// To the row below.
    Down,
    /// To the previous column.
    Left,
    /// To the next column.
    Right,
}

impl Direction {
    /// In the order of the grid's move indexes.
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// Returns the move that undoes this one.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// Returns `u`, `d`, `l` or `r`.
    #[inline]
    pub const fn letter(self) -> char {
        ['u', 'd', 'l', 'r'][self as usize]
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}
