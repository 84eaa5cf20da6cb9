//! The cells of a sliding board and their neighbours, and what follows from those alone.

use crate::rank::nibbles;
use crate::rank::scalar::is_odd;

/// The cells of a sliding board, row by row. Sign 0 is the blank.
///
/// Moves 0 to 3 take the blank up, down, left and right, so `index ^ 1` undoes `index`.
#[derive(Clone, Debug)]
pub(crate) struct SlidingGeometry {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) fingerprint: String,
    /// The cell next to each in each direction; the cell itself at an edge.
    neighbours: Vec<[u8; 4]>,
    /// For a packed board, by the blank's cell and the cell that it has just left.
    packed_exits: Box<[[Exits; nibbles::MAX_LEN]; nibbles::MAX_LEN]>,
}

/// The moves that the blank can make without undoing its last.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub(super) struct Exits {
    /// Where each takes it.
    pub(super) cells: [u8; 4],
    /// The index of each, two bits apiece.
    indexes: u8,
    pub(super) count: u8,
    /// 1 if there is a move back.
    pub(super) left_out: u8,
}

impl Exits {
    /// Returns `(move index, cell)` for each.
    #[inline(always)]
    pub(super) fn iter(self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let cells = u32::from_le_bytes(self.cells);
        (0..self.count % 8).map(move |at| {
            (usize::from(self.indexes >> (2 * at) & 3), (cells >> (8 * at) & 0xff) as usize)
        })
    }
}

impl SlidingGeometry {
    pub(super) fn new(width: usize, height: usize) -> Self {
        let neighbours = (0..width * height).map(|cell| {
            let (row, column) = (cell / width, cell % width);
            [
                if row > 0 { cell - width } else { cell },
                if row + 1 < height { cell + width } else { cell },
                if column > 0 { cell - 1 } else { cell },
                if column + 1 < width { cell + 1 } else { cell },
            ]
            .map(|cell| cell as u8)
        });
        let mut geometry = Self {
            width,
            height,
            fingerprint: format!("sliding {width}x{height}"),
            neighbours: neighbours.collect(),
            packed_exits: Box::default(),
        };
        if geometry.len() <= nibbles::MAX_LEN {
            for at in 0..geometry.len() * nibbles::MAX_LEN {
                let (blank, left) = (at / nibbles::MAX_LEN, at % nibbles::MAX_LEN);
                geometry.packed_exits[blank][left] = geometry.exits(blank, left);
            }
        }
        geometry
    }

    pub(super) fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.neighbours.len()
    }

    /// Returns whether the board is one row or one column, where tiles cannot pass each other.
    pub(super) fn is_line(&self) -> bool {
        self.width == 1 || self.height == 1
    }

    pub(super) fn taxicab(&self, a: usize, b: usize) -> usize {
        (a / self.width).abs_diff(b / self.width) + (a % self.width).abs_diff(b % self.width)
    }

    /// Returns the parity invariant: each move is one swap, and takes the blank one step.
    pub(super) fn parity(&self, cells: &[u8], blank: usize) -> bool {
        is_odd(cells) != (self.taxicab(blank, 0) % 2 == 1)
    }

    #[inline]
    pub(super) fn neighbour(&self, cell: usize, index: usize) -> usize {
        self.neighbours[cell][index].into()
    }

    /// Returns `(move index, cell)` for each neighbour of `cell`.
    #[inline]
    pub(super) fn moves(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let neighbours = self.neighbours[cell].into_iter().map(usize::from);
        neighbours.enumerate().filter(move |&(_, to)| to != cell)
    }

    /// Writes the board after `moves` into `cells`, and returns the cell of its blank.
    #[inline(never)]
    pub(super) fn replay(&self, start: &[u8], moves: &[u32], cells: &mut [u8]) -> usize {
        cells.copy_from_slice(start);
        let mut blank = cells.iter().position(|&tile| tile == 0).unwrap_or(0);
        for &index in moves {
            let next = self.neighbour(blank, index as usize);
            cells.swap(blank, next);
            blank = next;
        }
        blank
    }

    /// Returns the moves from `blank` but the one to the cell `left`.
    pub(super) fn exits(&self, blank: usize, left: usize) -> Exits {
        let mut exits = Exits::default();
        for (index, cell) in self.moves(blank) {
            if cell == left {
                exits.left_out = 1;
            } else {
                exits.cells[usize::from(exits.count)] = cell as u8;
                exits.indexes |= (index as u8) << (2 * exits.count);
                exits.count += 1;
            }
        }
        exits
    }

    /// Returns the table of `exits`, for a board of up to 16 cells.
    #[inline(always)]
    pub(super) fn packed_exits(&self) -> &[[Exits; nibbles::MAX_LEN]; nibbles::MAX_LEN] {
        &self.packed_exits
    }
}
