use crate::rank::nibbles::{self, Ranker};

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
        Self { width, height, neighbours: neighbours.collect(), ranker }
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
        const ONES: u64 = 0x1111_1111_1111_1111;
        // The lowest zero nibble is the blank: the padding lies above it.
        let blank = (board.wrapping_sub(ONES) & !board & ONES << 3).trailing_zeros() / 4;
        self.neighbours[blank as usize].map(|to| {
            let shift = 4 * u32::from(to);
            let tile = board >> shift & 15;
            board ^ tile << shift ^ tile << (4 * blank)
        })
    }
}
