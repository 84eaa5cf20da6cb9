use crate::rank::nibbles::{self, Ranker};
use fearless_simd::{prelude::*, u64x4};

/// The cells of a sliding board, row by row. Sign 0 is the blank.
///
/// Moves 0 to 3 take the blank up, down, left and right, so `index ^ 1` undoes `index`.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    width: usize,
    height: usize,
    /// The cell next to each in each direction; the cell itself at an edge.
    neighbours: Vec<[u8; 4]>,
    ranker: Ranker,
    /// For a packed board, by the blank's cell and the cell that it has just left.
    onward: Box<[[Onward; nibbles::MAX_LEN]; nibbles::MAX_LEN]>,
}

/// Where the blank of a packed board can go without turning back.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
struct Onward {
    /// The lowest bit of each cell.
    shifts: [u8; 4],
    count: u8,
    /// 1 if there is a move back.
    left_out: u8,
}

/// The first `count` boards are children. `left_out` more would lead back.
pub(crate) struct Slides<Boards> {
    pub(crate) boards: Boards,
    pub(crate) count: usize,
    pub(crate) left_out: usize,
}

#[inline(always)]
fn blank(board: u64) -> usize {
    const ONES: u64 = 0x1111_1111_1111_1111;
    // The lowest zero nibble is the blank: the padding lies above it.
    (board.wrapping_sub(ONES) & !board & ONES << 3).trailing_zeros() as usize / 4 % 16
}

/// Moves the tile at bit `shift` to the blank's cell.
#[inline(always)]
fn slide(board: u64, blank: usize, shift: u8) -> u64 {
    let tile = board >> shift & 15;
    board ^ tile << shift ^ tile << (4 * blank)
}

impl Grid {
    pub(crate) fn new(width: usize, height: usize) -> Self {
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
        let ranker = Ranker::new((width * height).min(nibbles::MAX_LEN));
        let mut grid = Self {
            width,
            height,
            neighbours: neighbours.collect(),
            ranker,
            onward: Box::default(),
        };
        if grid.len() <= nibbles::MAX_LEN {
            for blank in 0..grid.len() {
                for (_, to) in grid.moves(blank) {
                    for (left, onward) in grid.onward[blank].iter_mut().enumerate() {
                        if to == left {
                            onward.left_out = 1;
                        } else {
                            onward.shifts[usize::from(onward.count)] = 4 * to as u8;
                            onward.count += 1;
                        }
                    }
                }
            }
        }
        grid
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub(crate) fn len(&self) -> usize {
        self.neighbours.len()
    }

    pub(crate) fn ranker(&self) -> &Ranker {
        &self.ranker
    }

    pub(crate) fn taxicab(&self, a: usize, b: usize) -> usize {
        (a / self.width).abs_diff(b / self.width) + (a % self.width).abs_diff(b % self.width)
    }

    #[inline]
    pub(crate) fn neighbour(&self, cell: usize, index: usize) -> usize {
        self.neighbours[cell][index].into()
    }

    /// `(move index, cell)` for each neighbour of `cell`.
    #[inline]
    pub(crate) fn moves(&self, cell: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.neighbours[cell]
            .into_iter()
            .map(usize::from)
            .enumerate()
            .filter(move |&(_, to)| to != cell)
    }

    /// The four moves of a packed board. One that would leave the board gives the board itself.
    #[inline(always)]
    pub(crate) fn slide_packed(&self, board: u64) -> [u64; 4] {
        let blank = blank(board);
        self.neighbours[blank].map(|to| slide(board, blank, 4 * to))
    }

    /// The moves of a packed board that do not return to `origin`: a neighbour, or the board itself.
    #[inline(always)]
    pub(crate) fn slide_onward(&self, board: u64, origin: u64) -> Slides<impl Fn(usize) -> u64> {
        let (blank, left) = (blank(board), blank(origin));
        let Onward { shifts, count, left_out } = self.onward[blank][left];
        let shifts = u32::from_le_bytes(shifts);
        let boards = move |index: usize| slide(board, blank, (shifts >> (8 * index)) as u8);
        Slides { boards, count: count.into(), left_out: left_out.into() }
    }

    /// As `slide_onward`, all at once.
    #[inline(always)]
    pub(crate) fn slide_onward_at_once<S: Simd>(
        &self,
        simd: S,
        board: u64,
        origin: u64,
    ) -> Slides<[u64; 4]> {
        let (blank, left) = (blank(board), blank(origin));
        let Onward { shifts, count, left_out } = &self.onward[blank][left];
        let shifts = u64x4::splat(simd, u32::from_le_bytes(*shifts).into());
        let shifts = (shifts >> u64x4::simd_from(simd, [0, 8, 16, 24])) & 0xff;
        let board = u64x4::splat(simd, board);
        let tiles = (board >> shifts) & 15;
        let boards = (board ^ (tiles << shifts) ^ (tiles << (4 * blank as u32))).to_array();
        Slides { boards, count: usize::from(*count), left_out: usize::from(*left_out) }
    }
}
