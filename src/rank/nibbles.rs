//! Rows of up to 16 signs packed four bits a place into a `u64`, place 0 lowest. The searches and
//! sweeps work on these.

use super::columns::{self, join_words, load_words, split_words, store_words};
use super::lanes::CastLe;
use super::width::{BLOCK, GroupKernel, Width};
use super::{scalar, vector, with_shuffles};
use fearless_simd::Level;
use fearless_simd::prelude::*;

pub(crate) const MAX_LEN: usize = 16;

pub(crate) const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;

#[inline]
pub(crate) fn pack(signs: &[u8]) -> u64 {
    signs.iter().rev().fold(0, |row, &sign| row << 4 | u64::from(sign))
}

#[inline]
pub(crate) fn unpack(row: u64) -> [u8; 16] {
    let spread = |half: u64| {
        let half = (half | half << 16) & 0x0000_ffff_0000_ffff;
        let half = (half | half << 8) & 0x00ff_00ff_00ff_00ff;
        u128::from((half | half << 4) & LOW_NIBBLES)
    };
    (spread(row & 0xffff_ffff) | spread(row >> 32) << 64).to_le_bytes()
}

/// Ranks packed permutations of `len` signs.
pub(crate) fn rank_all(level: Level, len: usize, rows: &[u64], ranks: &mut [u64]) {
    if (RankWords { len, rows, ranks }).run(level) > 0 {
        return;
    }
    let one_by_one = with_shuffles!(level, simd => for (rank, &row) in ranks.iter_mut().zip(rows) {
        *rank = vector::rank_word(simd, len, row);
    });
    if one_by_one.is_none() {
        for (rank, &row) in ranks.iter_mut().zip(rows) {
            *rank = scalar::rank(&unpack(row)[..len]);
        }
    }
}

/// Undoes [`rank_all`], for ranks that are in range.
pub(crate) fn unrank_all(level: Level, len: usize, ranks: &[u64], rows: &mut [u64]) {
    let done = UnrankWords { len, ranks, rows }.run(level);
    for (row, &rank) in rows.iter_mut().zip(ranks).skip(done) {
        let signs = &mut [0; MAX_LEN][..len];
        super::unrank(rank, signs).expect("the rank is in range");
        *row = pack(signs);
    }
}

/// Returns the shift that puts a row's last sign in the top nibble, where it is column 0.
#[inline(always)]
fn spare_bits(len: usize) -> u32 {
    4 * (MAX_LEN - len.max(1)) as u32
}

pub(super) struct RankWords<'a> {
    pub(super) len: usize,
    pub(super) rows: &'a [u64],
    pub(super) ranks: &'a mut [u64],
}

impl GroupKernel for RankWords<'_> {
    #[inline]
    fn rows(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    fn run_group<S: Simd, W: Width<S>>(&mut self, simd: S, first: usize) -> bool {
        let mut words = load_words::<S, W>(simd, &self.rows[first..]);
        for word in &mut words {
            *word <<= spare_bits(self.len);
        }
        let bytes = split_words::<S, W>(words);
        let mut signs = [W::I8::splat(simd, 0); BLOCK + 1];
        for at in 0..8 {
            signs[2 * at] = (bytes[7 - at] >> 4).cast_le();
            signs[2 * at + 1] = (bytes[7 - at] & 15).cast_le();
        }
        store_words::<S, W>(
            columns::rank::<S, W>(simd, &signs, self.len),
            &mut self.ranks[first..],
        );
        true
    }
}

pub(super) struct UnrankWords<'a> {
    pub(super) len: usize,
    pub(super) ranks: &'a [u64],
    pub(super) rows: &'a mut [u64],
}

impl GroupKernel for UnrankWords<'_> {
    #[inline]
    fn rows(&self) -> usize {
        self.ranks.len()
    }

    #[inline(always)]
    fn run_group<S: Simd, W: Width<S>>(&mut self, simd: S, first: usize) -> bool {
        let ranks = load_words::<S, W>(simd, &self.ranks[first..]);
        let signs = columns::unrank::<S, W>(simd, ranks, self.len);
        let mut bytes = [W::U8::splat(simd, 0); 8];
        for at in 0..8 {
            bytes[7 - at] = (signs[2 * at] << 4 | signs[2 * at + 1]).cast_le();
        }
        let mut words = join_words::<S, W>(bytes);
        for word in &mut words {
            *word >>= spare_bits(self.len);
        }
        store_words::<S, W>(words, &mut self.rows[first..]);
        true
    }
}
