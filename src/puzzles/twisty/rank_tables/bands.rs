//! Moves on 64 runs of ranks at once, for the layers that fill much of the space.
//!
//! Write the seen ranks as a matrix of bits with a run in each row. A move permutes the rows by the
//! other parts, and the columns by the part with the last digit. So for a *band* of 64 rows, fetch
//! the rows that a move leads to, and transpose them. Each column is then a word, and one look-up
//! makes the move on 64 states.

use super::RankTables;
use crate::engine::interface::bits::with_bit_instructions;
use crate::engine::interface::os::prefetch;
use crate::engine::interface::sweep::SeenRanks;
use crate::engine::interface::{Budget, StopFlag, Zeroed};
use crate::{Limit, Ranking};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The number of squares of 64 by 64 bits that are transposed side by side, in the lanes of a vector.
const LANES: usize = 4;
/// The width of a tile, which is a row of such squares.
const TILE_COLUMNS: usize = 64 * LANES;
/// Finding where a row's move leads costs about as much as moving this many of its words.
const ROW_WORDS: u64 = 2;

type Tile = [[u64; LANES]; 64];

/// Returns the index of a column's word among transposed tiles.
fn place(column: usize) -> usize {
    column / TILE_COLUMNS * TILE_COLUMNS + column % 64 * LANES + column / 64 % LANES
}

/// Swaps the blocks off the diagonal, for blocks of each size (Warren, "Hacker's Delight", 7-3).
#[inline(always)]
fn transpose(tile: &mut Tile) {
    swap_blocks::<32>(tile);
    swap_blocks::<16>(tile);
    swap_blocks::<8>(tile);
    swap_blocks::<4>(tile);
    swap_blocks::<2>(tile);
    swap_blocks::<1>(tile);
}

#[inline(always)]
fn swap_blocks<const SIZE: usize>(tile: &mut Tile) {
    let left_columns = u64::MAX / ((1 << SIZE) + 1);
    for rows in tile.chunks_exact_mut(2 * SIZE) {
        let (upper, lower) = rows.split_at_mut(SIZE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let difference = (*upper >> SIZE ^ *lower) & left_columns;
            *upper ^= difference << SIZE;
            *lower ^= difference;
        }
    }
}

/// Returns one row of a tile: the bits from rank `first` on, or zeros past the end.
#[inline(always)]
fn fetch(seen: SeenRanks<'_>, first: u64) -> [u64; LANES] {
    let (rest, shift) = (seen.words.get((first / 64) as usize..).unwrap_or(&[]), first % 64);
    prefetch(rest.as_ptr().wrapping_add(2 * LANES));
    let load = |pair: &[AtomicU64; 2]| pair[usize::from(seen.is_second)].load(Relaxed);
    let mut words = [0; LANES + 1];
    match rest.first_chunk::<{ LANES + 1 }>() {
        Some(pairs) => words.iter_mut().zip(pairs).for_each(|(word, pair)| *word = load(pair)),
        None => words.iter_mut().zip(rest).for_each(|(word, pair)| *word = load(pair)),
    }
    let mut row = [0; LANES];
    for (lane, word) in row.iter_mut().enumerate() {
        *word = ((u128::from(words[lane + 1]) << 64 | u128::from(words[lane])) >> shift) as u64;
    }
    row
}

impl RankTables<'_> {
    /// Implements [`RankMoves::prepare_bands`](crate::engine::interface::sweep::RankMoves::prepare_bands).
    pub(super) fn tabulate_columns(
        &mut self,
        states: u64,
        threads: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<usize>, Limit> {
        let (columns, moves) = (self.run_len(), self.moves as u64);
        let padded = columns.next_multiple_of(TILE_COLUMNS as u64);
        let rows = (self.ranking.count() / columns).next_multiple_of(64);
        // A word takes about as long as a state does on its own.
        let is_quicker = rows * (padded / 64 + ROW_WORDS) < states;
        if !is_quicker || self.parts[0].digits.len() > 1 || padded > u32::MAX.into() {
            return Ok(None);
        }
        if self.columns.is_empty() {
            let buffer_bytes = threads as u64 * 8 * (3 * padded + 64 * moves);
            if 4 * padded * moves + buffer_bytes > budget.bytes_left() as u64 / 2 {
                return Ok(None);
            }
            budget.reserve_bytes(buffer_bytes as usize)?;
            let mut table = Zeroed::new(padded * moves, budget)?;
            let spare = self.spare_rows();
            for column in 0..columns {
                budget.tick(self.moves)?;
                let terms = self.terms(&self.parts[0], (column, column), &spare[..=self.moves]);
                for (places, term) in table.chunks_mut(padded as usize).zip(terms) {
                    places[place(column as usize)] = place(term.load(Relaxed) as usize) as u32;
                }
            }
            self.columns = table;
        }
        Ok(Some(columns as usize))
    }

    /// Implements [`RankMoves::bands_next_to_seen`](crate::engine::interface::sweep::RankMoves::bands_next_to_seen).
    pub(super) fn move_bands(
        &self,
        bands: Range<usize>,
        seen: SeenRanks<'_>,
        stop: &StopFlag,
        emit: &mut dyn FnMut(usize, &[u64]),
    ) {
        let (columns, count) = (self.run_len() as usize, self.ranking.count());
        let tiles = || vec![[[0; LANES]; 64]; columns.div_ceil(TILE_COLUMNS)];
        let (mut moved, mut reached, mut words) = (tiles(), tiles(), vec![0; columns + 1]);
        let (spare, mut sums) = (self.spare_rows(), vec![0; self.moves]);
        // For each move and each row, the first rank of the row that it leads to.
        let mut sources = vec![[0; 64]; self.moves];
        for band in bands {
            for row in 0..64 {
                let first = (64 * band as u64 + row as u64) * columns as u64;
                if first < count {
                    self.sum_others(first, &spare, &mut sums);
                } else {
                    sums.fill(count.next_multiple_of(64));
                }
                sources.iter_mut().zip(&sums).for_each(|(sources, &sum)| sources[row] = sum);
            }
            reached.fill([[0; LANES]; 64]);
            for (sources, places) in
                sources.iter().zip(self.columns.chunks(moved.len() * TILE_COLUMNS))
            {
                if stop.is_set() {
                    return;
                }
                with_bit_instructions!(add_move(seen, (sources, places), &mut moved, &mut reached));
            }
            with_bit_instructions!(for tile in &mut reached {
                transpose(tile);
            });
            join_rows(&reached, columns, &mut words);
            emit(band, &words[..columns]);
        }
    }
}

/// Adds to the columns of `reached` the states from which one move leads to a `seen` one.
#[inline(always)]
fn add_move(
    seen: SeenRanks<'_>,
    (sources, places): (&[u64; 64], &[u32]),
    moved: &mut [Tile],
    reached: &mut [Tile],
) {
    for (tile, column) in moved.iter_mut().zip((0..).step_by(TILE_COLUMNS)) {
        for (row, first) in tile.iter_mut().zip(sources) {
            *row = fetch(seen, first + column);
        }
        transpose(tile);
    }
    let moved = moved.as_flattened().as_flattened();
    for (word, &place) in reached.as_flattened_mut().as_flattened_mut().iter_mut().zip(places) {
        *word |= moved[place as usize];
    }
}

/// Writes the rows of `tiles` end to end, without the columns that pad them. `words` has one to spare.
fn join_rows(tiles: &[Tile], columns: usize, words: &mut [u64]) {
    words.fill(0);
    for row in 0..64 {
        for (&bits, column) in
            tiles.iter().flat_map(|tile| &tile[row]).zip((0..columns).step_by(64))
        {
            let first = row * columns + column;
            let bits = bits & u64::MAX >> (64 - (columns - column).min(64));
            let shifted = u128::from(bits) << (first % 64);
            words[first / 64] |= shifted as u64;
            words[first / 64 + 1] |= (shifted >> 64) as u64;
        }
    }
}
