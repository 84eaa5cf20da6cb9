//! Rank and unrank of a group of rows of up to 16 signs, with one byte lane for each row.
//!
//! A vector holds a *column*: the same place of every row. So one comparison serves 16 to 64 rows.
//! Columns count from the end of the row. The digit of column `k` is then at most `k`, and weighs
//! `k!`, whatever the length. Digit 0 is always 0. The others go into a rank by twos: as *pairs* of
//! 8 bits, *quads* of 16 and *halves* of 32.

use super::FACTORIALS;
use super::lanes::{CastLe, greater};
use super::width::{BLOCK, Width};
use fearless_simd::prelude::*;

/// One `u64` for each row of a group, in order.
pub(super) type Words<V> = [V; 8];

/// Returns the number of values that the digits `first..first + count` have together.
const fn radix(first: usize, count: usize) -> u64 {
    FACTORIALS[first + count] / FACTORIALS[first]
}

/// Returns a word with a 16-bit lane for each quad, from the `$radix` of its lower pair.
macro_rules! for_quads {
    (|$radix:ident| $lane:expr) => {
        const {
            let (mut word, mut quad) = (0, 0);
            while quad < 4 {
                let $radix = radix(4 * quad + 1, 2);
                word |= $lane << (16 * quad);
                quad += 1;
            }
            word
        }
    };
}

/// Shuffles the bytes of `N` blocks like a pack of cards, `times` times over. Each shuffle turns the
/// bits of a byte's index to the left by one. So four turn rows into columns, and `log2(N)` turn
/// them back.
#[inline(always)]
pub(super) fn riffle<S: Simd, W: Width<S>, const N: usize>(
    mut vectors: [W::U8; N],
    times: u32,
) -> [W::U8; N] {
    for _ in 0..times {
        let old = vectors;
        for at in 0..N / 2 {
            (vectors[2 * at], vectors[2 * at + 1]) = W::interleave_blocks(old[at], old[N / 2 + at]);
        }
    }
    vectors
}

#[inline(always)]
pub(super) fn load_words<S: Simd, W: Width<S>>(simd: S, words: &[u64]) -> Words<W::U64> {
    let (words, mut vectors) = (&words[..W::U8::LEN], [W::U64::splat(simd, 0); 8]);
    for at in 0..8 {
        vectors[at] = W::U64::from_slice(simd, &words[at * W::U64::LEN..][..W::U64::LEN]);
    }
    vectors
}

#[inline(always)]
pub(super) fn store_words<S: Simd, W: Width<S>>(vectors: Words<W::U64>, words: &mut [u64]) {
    let words = &mut words[..W::U8::LEN];
    for at in 0..8 {
        vectors[at].store_slice(&mut words[at * W::U64::LEN..][..W::U64::LEN]);
    }
}

/// Returns the first byte of every word, then the second, and so on.
#[inline(always)]
pub(super) fn split_words<S: Simd, W: Width<S>>(words: Words<W::U64>) -> [W::U8; 8] {
    let mut bytes = [words[0].cast_le(); 8];
    for at in 0..8 {
        bytes[at] = words[at].cast_le();
    }
    riffle::<S, W, 8>(bytes, 4)
}

/// Undoes [`split_words`].
#[inline(always)]
pub(super) fn join_words<S: Simd, W: Width<S>>(bytes: [W::U8; 8]) -> Words<W::U64> {
    let bytes = riffle::<S, W, 8>(bytes, 3);
    let mut words = [bytes[0].cast_le(); 8];
    for at in 0..8 {
        words[at] = bytes[at].cast_le();
    }
    words
}

/// Multiplies bytes whose products fit a byte. Processors do that only to wider lanes.
#[inline(always)]
fn times<S: Simd, W: Width<S>>(bytes: W::I8, factor: usize) -> W::I8 {
    (bytes.cast_le::<W::U16>() * factor as u16).cast_le()
}

/// Ranks permutations. Columns of zeros must follow the `len` others, to fill up the last quad.
#[inline(always)]
pub(super) fn rank<S: Simd, W: Width<S>>(simd: S, signs: &[W::I8], len: usize) -> Words<W::U64> {
    let mut pairs = [W::U8::splat(simd, 0); 8];
    for quad in 0..(len.min(BLOCK) + 2) / 4 {
        let first = 4 * quad + 1;
        let own = [signs[first], signs[first + 1], signs[first + 2], signs[first + 3]];
        let mut digits = [W::I8::splat(simd, 0); 4];
        for at in 0..4 {
            for later in 0..at {
                digits[at] -= greater(own[at], own[later]);
            }
        }
        for &later in &signs[..first] {
            for at in 0..4 {
                digits[at] -= greater(own[at], later);
            }
        }
        pairs[2 * quad] = (digits[0] + times::<S, W>(digits[1], first + 1)).cast_le();
        pairs[2 * quad + 1] = (digits[2] + times::<S, W>(digits[3], first + 3)).cast_le();
    }
    // In each step, the upper half of a lane goes from the weight of its bits to that of its digits.
    let pair_excess: W::U16 = W::U64::splat(simd, for_quads!(|radix| (256 - radix))).cast_le();
    let quad_weights = 1 | radix(1, 4) << 16 | 1 << 32 | radix(9, 4) << 48;
    let quad_weights: W::I16 = W::U64::splat(simd, quad_weights).cast_le();
    let mut words = join_words::<S, W>(pairs);
    for word in &mut words {
        let pairs: W::U16 = word.cast_le();
        let quads: W::I16 = (pairs - (pairs >> 8) * pair_excess).cast_le();
        let halves: W::U64 = quads.pairwise_dot_product(quad_weights).cast_le();
        *word = (halves & 0xffff_ffff) + (halves >> 32) * radix(1, 8);
    }
    words
}

/// Returns the upper 16 bits of each product. The compiler makes one instruction of it.
#[inline(always)]
fn mul_high<S: Simd, V: SimdBase<S, Element = u16>>(mut a: V, b: V) -> V {
    for lane in 0..V::LEN {
        a[lane] = ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16;
    }
    a
}

/// Cuts halves into their two quads, of which the lower has `radix` values.
#[inline(always)]
fn split_half<S: Simd, W: Width<S>>(half: W::U64, radix: u64) -> W::U64 {
    // With a reciprocal of 32 bits, the quotient of any number of 31 bits is exact.
    let shift = 32 + radix.ilog2();
    let upper = (half * (1u64 << shift).div_ceil(radix)) >> shift;
    half + upper * ((1 << 16) - radix)
}

/// Cuts ranks below 16! into their pairs of digits.
#[inline(always)]
fn split_ranks<S: Simd, W: Width<S>>(simd: S, ranks: W::U64) -> W::U64 {
    // The floats from here to twice as much are the whole numbers, in the low bits.
    const WHOLE: f64 = (1u64 << 52) as f64;
    const INVERSE: f64 = 1.0 / radix(1, 8) as f64;
    let floats = (ranks | WHOLE.to_bits()).cast_le::<W::F64>() - WHOLE;
    // (rank + 1/2) / radix is never near a whole number, so it is safely rounded down.
    let quotients = floats * INVERSE + (INVERSE - 1.0) / 2.0 + 1.5 * WHOLE;
    let upper = quotients.cast_le::<W::U64>() & 0xffff_ffff;
    let lower = (ranks + upper * ((1 << 32) - radix(1, 8))) & 0xffff_ffff;
    let quads =
        split_half::<S, W>(lower, radix(1, 4)) | split_half::<S, W>(upper, radix(9, 4)) << 32;

    let quads: W::U16 = quads.cast_le();
    // Small radices are scaled up, so that one shift suits all and the reciprocals fit.
    let scales: W::U16 = W::U64::splat(simd, for_quads!(|radix| 48u64.div_ceil(radix))).cast_le();
    let inverses = for_quads!(|radix| (1u64 << 21).div_ceil(radix * 48u64.div_ceil(radix)));
    let excess: W::U16 = W::U64::splat(simd, for_quads!(|radix| (256 - radix))).cast_le();
    let upper = mul_high(quads * scales, W::U64::splat(simd, inverses).cast_le()) >> 5;
    (quads + upper * excess).cast_le()
}

/// Unranks ranks below `len!`. Columns from `len` on are zero.
#[inline(always)]
pub(super) fn unrank<S: Simd, W: Width<S>>(
    simd: S,
    mut ranks: Words<W::U64>,
    len: usize,
) -> [W::I8; BLOCK + 1] {
    /// `2^12 / radix`, rounded up, for the lower digit of each pair.
    const INVERSES: [u16; 8] = [2048, 1024, 683, 512, 410, 342, 293, 256];
    let len = len.min(BLOCK);
    for word in &mut ranks {
        *word = split_ranks::<S, W>(simd, *word);
    }
    let pairs = split_words::<S, W>(ranks);
    let zero = W::I8::splat(simd, 0);
    let mut signs = [zero; BLOCK + 1];
    for at in 0..BLOCK / 2 {
        if 2 * at + 1 >= len {
            break;
        }
        let both: W::U16 = pairs[at].cast_le();
        let (even, odd) = ((both & 0xff) * INVERSES[at], (both >> 8) * INVERSES[at]);
        let upper: W::I8 = (even >> 12 | odd >> 4 & 0xf00).cast_le();
        signs[2 * at + 1] = pairs[at].cast_le::<W::I8>() - times::<S, W>(upper, 2 * at + 2);
        signs[2 * at + 2] = upper;
    }
    // From the last place back, each digit lifts the later signs that are not below it. Those wait
    // one too high, so that a strict comparison serves. Written out, all of them stay in registers.
    macro_rules! lift_by {
        ($($column:literal)*) => {$(
            signs[$column - 1] += 1;
            if $column < len {
                for later in 0..$column {
                    signs[later] -= greater(signs[later], signs[$column]);
                }
            }
        )*};
    }
    lift_by!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    for sign in &mut signs[..BLOCK - 1] {
        *sign -= 1;
    }
    signs
}
