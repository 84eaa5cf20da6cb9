//! Rows of up to 16 signs packed four bits a place into a `u64`, place 0 lowest.
//!
//! The searches work on these. Four rows share a 32-byte vector, which is split into the signs at
//! even and at odd places, so that no row is ever unpacked.

use super::FACTORIALS;
use super::lanes::CastLe;
use super::vector::{greater, radix};
use fearless_simd::{
    Level, dispatch, i8x32, prelude::*, u8x16, u8x32, u16x16, u32x8, u64x2, u64x4,
};

pub(crate) const MAX_LEN: usize = 16;

const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;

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

/// A fixed list of moves on packed rows, which are made four to a vector.
pub(crate) trait VectorMoves {
    fn moves(&self) -> usize;

    /// Writes whole vectors of children of `row` while they fit, from move `first` on.
    fn apply<S: Simd>(&self, simd: S, first: usize, row: u64, children: &mut [u64]);

    /// Appends every move of every row to `children`.
    fn apply_all(&self, level: Level, rows: &[u64], children: &mut Vec<u64>) {
        let start = children.len();
        let end = start + rows.len() * self.moves();
        // The last vector of a row may spill over; the next row overwrites that.
        children.resize(end + 3, 0);
        let out = &mut children[start..];
        dispatch!(level, simd => for (index, &row) in rows.iter().enumerate() {
            self.apply(simd, 0, row, &mut out[index * self.moves()..]);
        });
        children.truncate(end);
    }

    /// Makes as many moves of `row` as fit `children`, from move `first`, a multiple of four, on.
    fn apply_some<'a>(
        &self,
        level: Level,
        row: u64,
        first: usize,
        children: &'a mut [u64; 32],
    ) -> &'a [u64] {
        dispatch!(level, simd => self.apply(simd, first, row, children));
        &children[..children.len().min(self.moves() - first)]
    }
}

/// Applies a fixed list of place permutations to packed rows, four moves to a pair of shuffles.
#[derive(Clone, Debug)]
pub(crate) struct Shuffler {
    moves: usize,
    /// For four moves at a time, where the signs at even and at odd places come from.
    sources: Vec<[[u8; 32]; 2]>,
}

impl Shuffler {
    /// Builds the shuffles. Move `p` turns row `x` into `y[i] = x[p[i]]`.
    pub(crate) fn new<P: std::ops::Deref<Target = [u8]>>(moves: &[P]) -> Self {
        let sources = |four: &[P], parity: usize| {
            std::array::from_fn(|lane| {
                let place = lane % 8 * 2 + parity;
                let source = four.get(lane / 8).and_then(|places| places.get(place));
                source.copied().unwrap_or(place as u8)
            })
        };
        Self {
            moves: moves.len(),
            sources: moves.chunks(4).map(|four| [sources(four, 0), sources(four, 1)]).collect(),
        }
    }
}

impl VectorMoves for Shuffler {
    fn moves(&self) -> usize {
        self.moves
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, first: usize, row: u64, children: &mut [u64]) {
        let word = u64x2::splat(simd, row);
        let even: u8x16<S> = (word & LOW_NIBBLES).cast_le();
        let odd: u8x16<S> = ((word >> 4) & LOW_NIBBLES).cast_le();
        let low = u8x32::block_splat(even.zip_low(odd));
        let high: u8x32<S> = (low.cast_le::<u64x4<S>>() << 4).cast_le();
        for ([even, odd], slot) in self.sources[first / 4..].iter().zip(children.as_chunks_mut().0)
        {
            let four = low.swizzle_dyn_within_blocks(*even) | high.swizzle_dyn_within_blocks(*odd);
            *slot = four.cast_le::<u64x4<S>>().to_array();
        }
    }
}
