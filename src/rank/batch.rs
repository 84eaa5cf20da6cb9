//! Groups of rows that lie end to end, a byte a sign, on their way into columns and out of them.

use super::columns::{self, load_words, riffle, store_words};
use super::lanes::{CastLe, HIGH_BITS, LOW_BITS};
use super::width::{BLOCK, GroupKernel, Width};
use fearless_simd::prelude::*;
use fearless_simd::u8x16;

/// A row is read or written as a whole block, which reaches into the next. So the last
/// group of a batch goes through a buffer of this size.
const BUFFER: usize = 64 * BLOCK;

/// The most rows that are written at a time.
const RUN: usize = 4;

/// For each length, the bytes of two of the widest vectors that make their first and second run.
static RUN_ORDERS: [[[u8; RUN * BLOCK]; 2]; BLOCK + 1] = {
    let (mut orders, mut len) = ([[[0; RUN * BLOCK]; 2]; BLOCK + 1], 1);
    while len <= BLOCK {
        let mut at = 0;
        while at < 2 * RUN * len {
            let (row, place) = (at / len, at % len);
            let byte = (row % 2 * RUN + row / 2) * BLOCK + place;
            orders[len][row / RUN][at % (RUN * len)] = byte as u8;
            at += 1;
        }
        len += 1;
    }
    orders
};

/// Returns the row of a group that is in one block of one of 16 vectors. A block of words holds two
/// ranks, so rows are dealt out in twos.
#[inline(always)]
fn row_in(vector: usize, block: usize, blocks: usize) -> usize {
    (vector / 2 * blocks + block) * 2 + vector % 2
}

/// Ranks rows. It refuses those that are no permutations.
pub(super) struct RankRows<'a> {
    pub(super) len: usize,
    pub(super) rows: &'a [u8],
    pub(super) ranks: &'a mut [u64],
}

impl GroupKernel for RankRows<'_> {
    #[inline]
    fn rows(&self) -> usize {
        if (1..=BLOCK).contains(&self.len) { self.ranks.len() } else { 0 }
    }

    #[inline(always)]
    fn run_group<S: Simd, W: Width<S>>(&mut self, simd: S, first: usize) -> bool {
        let (len, zero) = (self.len.min(BLOCK), W::U8::splat(simd, 0));
        let (mut rows, mut buffer) = (&self.rows[first * len..], None);
        if rows.len() < BLOCK * W::U8::LEN {
            let buffer = buffer.insert([0; BUFFER]);
            buffer[..len * W::U8::LEN].copy_from_slice(&rows[..len * W::U8::LEN]);
            rows = buffer;
        }
        let (rows, mut vectors) = (&rows[..BLOCK * W::U8::LEN], [zero; BLOCK]);
        for (at, vector) in vectors.iter_mut().enumerate() {
            let row = row_in(at, 0, W::U8::LEN / BLOCK);
            *vector = W::load_blocks(simd, &rows[row * len..], 2 * len);
        }
        let places = riffle::<S, W, BLOCK>(vectors, 4);
        let mut signs = [W::I8::splat(simd, 0); BLOCK + 3];
        for at in 0..BLOCK {
            signs[at] = places[BLOCK - 1 - at].cast_le();
        }
        let signs = &signs[BLOCK - len..];

        let low_bits = W::U8::block_splat(u8x16::simd_from(simd, LOW_BITS));
        let high_bits = W::U8::block_splat(u8x16::simd_from(simd, HIGH_BITS));
        let (mut greatest, mut low, mut high) = (zero, zero, zero);
        for column in &signs[..len] {
            let column: W::U8 = column.cast_le();
            greatest = greatest.max(column);
            low |= low_bits.swizzle_dyn_within_blocks(column);
            high |= high_bits.swizzle_dyn_within_blocks(column);
        }
        let all = (1u32 << len) - 1;
        let faults = (greatest ^ (len - 1) as u8) | (low ^ all as u8) | (high ^ (all >> 8) as u8);
        if !faults.simd_eq(zero).all_true() {
            return false;
        }
        store_words::<S, W>(columns::rank::<S, W>(simd, signs, len), &mut self.ranks[first..]);
        true
    }
}

/// Unranks ranks that are in range.
pub(super) struct UnrankRows<'a> {
    pub(super) len: usize,
    pub(super) ranks: &'a [u64],
    pub(super) rows: &'a mut [u8],
}

impl GroupKernel for UnrankRows<'_> {
    #[inline]
    fn rows(&self) -> usize {
        if (1..=BLOCK).contains(&self.len) { self.ranks.len() } else { 0 }
    }

    #[inline(always)]
    fn run_group<S: Simd, W: Width<S>>(&mut self, simd: S, first: usize) -> bool {
        let (len, blocks) = (self.len.min(BLOCK), W::U8::LEN / BLOCK);
        let signs =
            columns::unrank::<S, W>(simd, load_words::<S, W>(simd, &self.ranks[first..]), len);
        let mut places = [W::U8::splat(simd, 0); BLOCK];
        for (place, sign) in places.iter_mut().zip(signs[..len].iter().rev()) {
            *place = sign.cast_le();
        }
        let vectors = riffle::<S, W, BLOCK>(places, 4);
        let (rest, mut buffer) = (&mut self.rows[first * len..], None);
        let rows = match rest.get_mut(..(W::U8::LEN - RUN) * len + RUN * BLOCK) {
            Some(rows) => rows,
            None => buffer.insert([0; BUFFER]),
        };
        // In the order of the rows, since each write reaches into the next.
        for two in 0..BLOCK / 2 {
            let rows = &mut rows[2 * two * blocks * len..];
            if blocks == RUN {
                // Only AVX-512 can close the gaps between blocks in one instruction.
                for (half, order) in RUN_ORDERS[len].iter().enumerate() {
                    let order = W::U8::from_slice(simd, &order[..W::U8::LEN]);
                    let run = vectors[2 * two].concat_swizzle_dyn(vectors[2 * two + 1], order);
                    run.store_slice(&mut rows[half * RUN * len..][..W::U8::LEN]);
                }
            } else {
                for row in 0..2 * blocks {
                    let block = &vectors[2 * two + row % 2].as_slice()[row / 2 * BLOCK..][..BLOCK];
                    rows[row * len..][..BLOCK].copy_from_slice(block);
                }
            }
        }
        if let Some(buffer) = &buffer {
            rest[..len * W::U8::LEN].copy_from_slice(&buffer[..len * W::U8::LEN]);
        }
        true
    }
}
