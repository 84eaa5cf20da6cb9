//! Estimates that are updated slide by slide, and the boards that they read.

/// A board that is cheap to copy.
pub(super) trait Tiles: Copy {
    fn new(cells: &[u8]) -> Self;
    fn get(&self, cell: usize) -> usize;
    fn slide(&mut self, slide: Slide);

    #[inline(always)]
    fn slid(&self, slide: Slide) -> Self {
        let mut after = *self;
        after.slide(slide);
        after
    }
}

/// `tile` goes from the cell `from` into the blank at `to`; the blank makes move `index`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slide {
    pub(super) tile: usize,
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) index: usize,
}

impl Tiles for u64 {
    fn new(cells: &[u8]) -> Self {
        crate::rank::nibbles::pack(cells)
    }
    #[inline(always)]
    fn get(&self, cell: usize) -> usize {
        (self >> (4 * cell) & 15) as usize
    }
    #[inline(always)]
    fn slide(&mut self, Slide { tile, from, to, .. }: Slide) {
        *self = super::packed::slide(*self, tile as u64, from, to);
    }
}

impl<const N: usize> Tiles for [u8; N] {
    fn new(cells: &[u8]) -> Self {
        let mut tiles = [0; N];
        tiles[..cells.len()].copy_from_slice(cells);
        tiles
    }
    #[inline(always)]
    fn get(&self, cell: usize) -> usize {
        self[cell].into()
    }
    #[inline(always)]
    fn slide(&mut self, slide: Slide) {
        self[slide.to] = slide.tile as u8;
        self[slide.from] = 0;
    }
}

/// An estimate that is updated from a board's to its neighbour's.
pub(super) trait IncrementalHeuristic {
    /// The value that is kept for each board, and updated. It converts into the estimate.
    type Memo: Copy + Into<u32>;
    fn evaluate(&self, cells: &[u8]) -> Self::Memo;
    /// Turns the memo for the board `before` into that for the board after `slide`.
    fn update(&self, memo: &mut Self::Memo, before: &impl Tiles, slide: Slide);
}
