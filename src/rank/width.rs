//! Vectors of 128, 256 and 512 bits behind one trait, and the choice among them.
//!
//! Every width runs on every instruction set, in pieces if need be. So the 512-bit kernels can be
//! tested on a processor that has no AVX-512.

use fearless_simd::prelude::*;
use fearless_simd::*;

#[cfg(target_arch = "x86")]
use std::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// The bytes of a *block*. A wider vector is several of them side by side.
pub(super) const BLOCK: usize = 16;

/// The vector types of one size, and what `fearless_simd` lacks for them.
pub(super) trait Width<S: Simd> {
    type U8: SimdInt<S, Element = u8, ByteVector = Self::U8, Block = u8x16<S>>;
    type I8: SimdInt<S, Element = i8, ByteVector = Self::U8>;
    type U16: SimdInt<S, Element = u16, ByteVector = Self::U8>;
    type I16: SimdIntWiden<
            S,
            Element = i16,
            ByteVector = Self::U8,
            Widened: SimdBase<S, ByteVector = Self::U8>,
        >;
    type U64: SimdInt<S, Element = u64, ByteVector = Self::U8>;
    type F64: SimdFloat<S, Element = f64, ByteVector = Self::U8>;

    /// Reads blocks that begin `stride` bytes apart.
    fn load_blocks(simd: S, bytes: &[u8], stride: usize) -> Self::U8;

    /// Takes bytes from `a` and `b` in turn, in each block on its own: first from the low half of
    /// the block, then from the high half.
    fn interleave_blocks(a: Self::U8, b: Self::U8) -> (Self::U8, Self::U8);
}

pub(super) enum Bits128 {}

impl<S: Simd> Width<S> for Bits128 {
    type U8 = u8x16<S>;
    type I8 = i8x16<S>;
    type U16 = u16x8<S>;
    type I16 = i16x8<S>;
    type U64 = u64x2<S>;
    type F64 = f64x2<S>;

    #[inline(always)]
    fn load_blocks(simd: S, bytes: &[u8], _: usize) -> u8x16<S> {
        u8x16::from_slice(simd, &bytes[..BLOCK])
    }

    #[inline(always)]
    fn interleave_blocks(a: u8x16<S>, b: u8x16<S>) -> (u8x16<S>, u8x16<S>) {
        a.interleave(b)
    }
}

/// Defines a width as two halves, but for the instruction set that has registers of that size.
macro_rules! double_width {
    (
        $name:ident = 2 * $half:ident: $u8:ident $i8:ident $u16:ident $i16:ident $u64:ident $f64:ident,
        $token:ident by $as_token:ident: $low:ident $high:ident
    ) => {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pub(super) enum $name {}

        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        impl<S: Simd> Width<S> for $name {
            type U8 = $u8<S>;
            type I8 = $i8<S>;
            type U16 = $u16<S>;
            type I16 = $i16<S>;
            type U64 = $u64<S>;
            type F64 = $f64<S>;

            #[inline(always)]
            fn load_blocks(simd: S, bytes: &[u8], stride: usize) -> $u8<S> {
                let second = &bytes[$u8::<S>::LEN / BLOCK / 2 * stride..];
                $half::load_blocks(simd, bytes, stride)
                    .combine($half::load_blocks(simd, second, stride))
            }

            #[inline(always)]
            fn interleave_blocks(a: $u8<S>, b: $u8<S>) -> ($u8<S>, $u8<S>) {
                type Bytes = <$u8<$token> as SimdBase<$token>>::Array;
                kernel!(
                    #[inline(always)]
                    fn unpack(token: $token, a: Bytes, b: Bytes) -> ($u8<$token>, $u8<$token>) {
                        let (a, b) =
                            ($u8::simd_from(token, a).into(), $u8::simd_from(token, b).into());
                        ($low(a, b).simd_into(token), $high(a, b).simd_into(token))
                    }
                );
                let simd = a.token();
                if let Some(token) = simd.level().$as_token() {
                    let (low, high) = unpack(token, *a, *b);
                    return ($u8::simd_from(simd, *low), $u8::simd_from(simd, *high));
                }
                let (a, b) = (a.split(), b.split());
                let (first, second) =
                    ($half::interleave_blocks(a.0, b.0), $half::interleave_blocks(a.1, b.1));
                (first.0.combine(second.0), first.1.combine(second.1))
            }
        }
    };
}

double_width!(
    Bits256 = 2 * Bits128: u8x32 i8x32 u16x16 i16x16 u64x4 f64x4,
    Avx2 by as_avx2: _mm256_unpacklo_epi8 _mm256_unpackhi_epi8
);
double_width!(
    Bits512 = 2 * Bits256: u8x64 i8x64 u16x32 i16x32 u64x8 f64x8,
    Avx512 by as_avx512: _mm512_unpacklo_epi8 _mm512_unpackhi_epi8
);

/// Work on rows in *groups*: as many at a time as a vector has bytes.
pub(super) trait GroupKernel: Sized {
    /// Returns how many rows it can take.
    fn rows(&self) -> usize;

    /// Does the group of rows from `first` on. `false` if it refuses one of them.
    fn run_group<S: Simd, W: Width<S>>(&mut self, simd: S, first: usize) -> bool;

    /// Does the rows up to the first group that is refused, and returns how many that was. There
    /// must be a group of them at least.
    #[inline(always)]
    fn run_with<S: Simd, W: Width<S>>(mut self, simd: S) -> usize {
        let (rows, mut done) = (self.rows(), 0);
        while done < rows {
            // The last group goes over some rows again, so that it is full.
            let first = done.min(rows - W::U8::LEN);
            if !self.run_group::<S, W>(simd, first) {
                break;
            }
            done = first + W::U8::LEN;
        }
        done
    }

    /// Runs in the widest registers that the rows fill, and returns how many are done: none if
    /// they fill no register, or if the processor has no byte shuffle.
    #[inline(always)]
    fn run(self, level: Level) -> usize {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            macro_rules! try_width {
                ($token:expr, $width:ident, $blocks:literal) => {
                    if let Some(simd) = $token.filter(|_| self.rows() >= $blocks * BLOCK) {
                        return simd.vectorize(
                            #[inline(always)]
                            || self.run_with::<_, $width>(simd),
                        );
                    }
                };
            }
            try_width!(level.as_avx512(), Bits512, 4);
            try_width!(level.as_avx2(), Bits256, 2);
            try_width!(level.as_sse4_2(), Bits128, 1);
        }
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        if !level.is_fallback() && self.rows() >= BLOCK {
            return dispatch!(level, simd => self.run_with::<_, Bits128>(simd));
        }
        0
    }
}
