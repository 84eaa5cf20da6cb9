//! Boards of up to 16 cells as nibbles, where a slide is two shifts.

use super::geometry::{Exits, SlidingGeometry};
use crate::engine::interface::Bytes;
use crate::engine::interface::packed::{Batch, Edge, PackedMoves, Parents, StateId};
use crate::rank::{self, nibbles};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x4};

/// The most boards that are expanded at once. Each has about two moves that do not turn back.
const MAX_BOARDS: usize = Batch::<u64>::TARGET / 2;

/// Returns the blank's cell.
#[inline(always)]
fn blank(board: u64) -> usize {
    const ONES: u64 = 0x1111_1111_1111_1111;
    // The lowest zero nibble is the blank: the padding lies above it.
    (board.wrapping_sub(ONES) & !board & ONES << 3).trailing_zeros() as usize / 4 % 16
}

/// Moves `tile` between two cells, of which the other holds the blank.
#[inline(always)]
pub(super) fn slide(board: u64, tile: u64, from: usize, to: usize) -> u64 {
    board ^ tile << (4 * from) ^ tile << (4 * to)
}

/// Does a [`slide`] from each of four `cells` at once.
#[inline(always)]
fn slide_four<S: Simd>(simd: S, board: u64, blank: usize, cells: [u8; 4]) -> [u64; 4] {
    let shifts = u64x4::splat(simd, 4 * u64::from(u32::from_le_bytes(cells)));
    let shifts = (shifts >> u64x4::simd_from(simd, [0, 8, 16, 24])) & 0xff;
    let board = u64x4::splat(simd, board);
    let tiles = (board >> shifts) & 15;
    (board ^ (tiles << shifts) ^ (tiles << (4 * blank as u32))).to_array()
}

#[derive(Clone, Copy)]
pub(super) struct PackedBoards<'a> {
    geometry: &'a SlidingGeometry,
    /// XORed into a move's index: 1 when walking backward, where the forward move is the opposite.
    label_flip: u32,
    level: Level,
}

impl<'a> PackedBoards<'a> {
    pub(super) fn new(geometry: &'a SlidingGeometry) -> Option<Self> {
        let fits = geometry.len() <= nibbles::MAX_LEN;
        fits.then(|| Self { geometry, label_flip: 0, level: Level::new() })
    }

    /// Returns the blank's cell, and its moves but the one back to `origin`.
    #[inline(always)]
    fn exits(&self, board: u64, origin: Option<u64>) -> (usize, &Exits) {
        let cell = blank(board);
        (cell, &self.geometry.packed_exits()[cell][blank(origin.unwrap_or(board))])
    }

    /// Expands one or more boards into a batch that has room for four children of each.
    #[inline(always)]
    fn slide_all<S: Simd>(&self, simd: S, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        let (first, done) = (batch.next_parent(), batch.generated.len());
        let mut len = batch.nodes.len();
        // The first pass finds the place of each board's children. Were it one loop with the second,
        // the address of each store would wait for a long chain of loads.
        let mut plans = [([0; 4], 0); MAX_BOARDS];
        let mut generated = batch.dropped + len as u64;
        batch.generated.resize(done + parents.nodes.len(), 0);
        let mut origins = [0; MAX_BOARDS];
        parents.copy_origins(&mut origins);
        let table = self.geometry.packed_exits();
        let boards = parents.nodes.iter().zip(&origins).zip(&mut plans);
        for (((&board, &origin), plan), total) in boards.zip(&mut batch.generated[done..]) {
            let cell = blank(board);
            let exits = table[cell][blank(origin)];
            *plan = (exits.cells, (len as u32) << 4 | cell as u32);
            len += usize::from(exits.count);
            generated += u64::from(exits.count + exits.left_out);
            *total = generated;
        }
        batch.nodes.resize(len + 4, 0);
        batch.parents.resize(len + 4, 0);
        let (nodes, ids) = (&mut batch.nodes[..len + 4], &mut batch.parents[..len + 4]);
        for ((&board, &(cells, place)), id) in parents.nodes.iter().zip(&plans).zip(first..) {
            let (at, blank) = (place as usize >> 4, place as usize % 16);
            // All four are written, and the next board's overwrite those that are no moves.
            let places = at..at + 4;
            nodes[places.clone()].copy_from_slice(&slide_four(simd, board, blank, cells));
            ids[places].fill(id);
        }
        batch.nodes.truncate(len);
        batch.parents.truncate(len);
        batch.dropped = generated - len as u64;
    }
}

impl PackedMoves for PackedBoards<'_> {
    #[inline]
    fn pack(&self, cells: &[u8]) -> u64 {
        nibbles::pack(cells)
    }

    #[inline]
    fn unpack(&self, board: u64) -> Bytes {
        Bytes::inline(nibbles::unpack(board), self.geometry.len())
    }

    fn reversed(self) -> Self {
        Self { label_flip: self.label_flip ^ 1, ..self }
    }

    fn expand(&self, parents: Parents<'_, u64>, batch: &mut Batch<u64>) {
        let parents = parents.first(MAX_BOARDS);
        if batch.reserve(4 * parents.nodes.len() + 4) {
            dispatch!(self.level, simd => self.slide_all(simd, parents, batch));
        } else {
            batch.close_parent();
        }
    }

    #[inline(always)]
    fn edges(
        &self,
        board: u64,
        origin: Option<u64>,
        mut emit: impl FnMut(Edge<u32, u64>),
    ) -> usize {
        let (blank, exits) = self.exits(board, origin);
        for (index, cell) in exits.iter() {
            let cell = cell % nibbles::MAX_LEN;
            let to = slide(board, board >> (4 * cell) & 15, cell, blank);
            emit(Edge { label: index as u32 ^ self.label_flip, to, cost: 1 });
        }
        exits.left_out.into()
    }

    fn nth_children(
        &self,
        boards: &[u64],
        first: StateId,
        index: usize,
        batch: &mut Batch<u64>,
    ) -> usize {
        let (mut len, mut staying) = (batch.nodes.len(), 0);
        batch.nodes.resize(len + boards.len(), 0);
        batch.parents.resize(len + boards.len(), 0);
        for (&board, id) in boards.iter().zip(first..) {
            let (blank, exits) = self.exits(board, None);
            let cell = usize::from(exits.cells[index % 4]) % nibbles::MAX_LEN;
            // The next board overwrites a child that is no move, which spares a branch.
            batch.nodes[len] = slide(board, board >> (4 * cell) & 15, cell, blank);
            batch.parents[len] = id;
            len += usize::from(index < exits.count.into());
            staying += usize::from(index + 1 < exits.count.into());
        }
        batch.nodes.truncate(len);
        batch.parents.truncate(len);
        staying
    }

    fn rank_count(&self) -> Option<u64> {
        rank::count(self.geometry.len()).ok()
    }

    fn rank_into(&self, boards: &[u64], ranks: &mut [u64]) {
        nibbles::rank_all(self.level, self.geometry.len(), boards, ranks);
    }

    #[inline]
    fn unrank_into(&self, ranks: &[u64], boards: &mut [u64]) {
        nibbles::unrank_all(self.level, self.geometry.len(), ranks, boards);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SearchSpace;
    use crate::puzzles::SlidingPuzzle;

    #[test]
    fn every_back_end_slides_as_the_puzzle_does() {
        for (width, height) in [(2, 2), (3, 3), (4, 4), (8, 2), (1, 16)] {
            let puzzle = SlidingPuzzle::new(width, height).unwrap();
            let packed = PackedBoards::new(&puzzle.grid).unwrap();
            for board in puzzle.random_boards(&puzzle.solved(), 3).unwrap().take(40) {
                let mut expected = Vec::new();
                puzzle.successors(&board, |_, next| expected.push(nibbles::pack(next.cells())));
                let word = nibbles::pack(board.cells());
                let (blank, exits) = packed.exits(word, Some(expected.remove(0)));
                for level in rank::tests::levels() {
                    let four = dispatch!(level, simd => slide_four(simd, word, blank, exits.cells));
                    assert_eq!(four[..exits.count.into()], expected, "{level:?}");
                }
            }
        }
    }
}
