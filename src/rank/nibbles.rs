//! Rows of up to 16 signs packed four bits a place into a `u64`, place 0 lowest.
//!
//! The searches work on these. Four rows share a 32-byte vector, which is split into the signs at
//! even and at odd places, so that no row is ever unpacked.

use super::FACTORIALS;
use super::lanes::CastLe;
use super::vector::{greater, radix};
use fearless_simd::{Level, dispatch, i8x32, prelude::*, u16x16, u32x8, u64x4};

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

/// Ranks packed permutations of one length.
#[derive(Clone, Debug)]
pub(crate) struct Ranker {
    len: usize,
    /// For each quad of places, the radices of its second, third and fourth digit.
    radices: [[u16; 16]; 3],
    /// The number of values of the second and the fourth quad.
    quad_radices: [u32; 8],
}

impl Ranker {
    #[cfg_attr(not(debug_assertions), inline)]
    pub(crate) fn new(len: usize) -> Self {
        let radix = |place| radix(len, place);
        Self {
            len,
            radices: [1, 2, 3].map(|at| std::array::from_fn(|i| radix(i % 4 * 4 + at) as u16)),
            quad_radices: std::array::from_fn(|i| {
                (4..8).map(|at| radix(i % 2 * 8 + at) as u32).product()
            }),
        }
    }

    pub(crate) fn rank_all(&self, level: Level, rows: &[u64], ranks: &mut [u64]) {
        // Each `dispatch!` makes one function. Unoptimised, all three sizes in one would pass
        // WebAssembly's limit on local variables.
        match self.len.div_ceil(2) {
            ..=5 => dispatch!(level, simd => self.rank_slices::<_, 5>(simd, rows, ranks)),
            6 => dispatch!(level, simd => self.rank_slices::<_, 6>(simd, rows, ranks)),
            _ => dispatch!(level, simd => self.rank_slices::<_, 8>(simd, rows, ranks)),
        }
    }

    /// Ranks rows. `PAIRS` is at least half the length, and bounds how many later signs a sign is
    /// compared with.
    #[inline(always)]
    fn rank_slices<S: Simd, const PAIRS: u32>(&self, simd: S, rows: &[u64], ranks: &mut [u64]) {
        let (fours, rest) = rows.as_chunks();
        let (slots, rest_slots) = ranks.as_chunks_mut();
        for (four, slot) in fours.iter().zip(slots) {
            *slot = self.rank_four::<S, PAIRS>(simd, *four);
        }
        if !rest.is_empty() {
            let padded = std::array::from_fn(|i| rest[i.min(rest.len() - 1)]);
            for (slot, rank) in rest_slots.iter_mut().zip(self.rank_four::<S, PAIRS>(simd, padded))
            {
                *slot = rank;
            }
        }
    }

    #[inline(always)]
    fn rank_four<S: Simd, const PAIRS: u32>(&self, simd: S, rows: [u64; 4]) -> [u64; 4] {
        let live = u64::MAX.checked_shr(64 - 4 * self.len as u32).unwrap_or(0);
        // Complemented, a smaller sign is a greater one, so the zeros shifted in never count.
        let flipped = u64x4::simd_from(simd, rows) ^ live;
        let even_words = flipped & LOW_NIBBLES;
        let odd_words = (flipped >> 4) & LOW_NIBBLES;
        let even: i8x32<S> = even_words.cast_le();
        let odd: i8x32<S> = odd_words.cast_le();
        let mut even_digits = -greater(odd, even);
        let mut odd_digits = i8x32::splat(simd, 0);
        for shift in 1..PAIRS {
            for later in [even_words >> (8 * shift), odd_words >> (8 * shift)] {
                even_digits -= greater(later.cast_le(), even);
                odd_digits -= greater(later.cast_le(), odd);
            }
        }
        // The digits fold into quads, the quads into halves, and those into the rank.
        let even: u16x16<S> = even_digits.cast_le();
        let odd: u16x16<S> = odd_digits.cast_le();
        let mut quads = even & 0xff;
        for (radix, digit) in self.radices.iter().zip([odd & 0xff, even >> 8, odd >> 8]) {
            quads = quads * u16x16::simd_from(simd, *radix) + digit;
        }
        let quads: u32x8<S> = quads.cast_le();
        let halves = (quads & 0xffff) * u32x8::simd_from(simd, self.quad_radices) + (quads >> 16);
        let halves: u64x4<S> = halves.cast_le();
        let weight = FACTORIALS[self.len.saturating_sub(8)] & 0xffff;
        ((halves & 0xffff_ffff) * weight + (halves >> 32)).to_array()
    }
}
