//! Small operations on vectors, with the same result on every processor.

use fearless_simd::prelude::*;

/// Tables for a byte shuffle: the two bytes of `1 << sign`.
pub(super) const LOW_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
pub(super) const HIGH_BITS: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128];

/// The kernels count on lane 0 of a narrow vector being the lowest bits of lane 0 of a wide one.
/// A plain `bitcast` gives that only on little-endian processors.
pub(crate) trait CastLe<S: Simd>: SimdBase<S> {
    /// Returns the same bytes in other lanes, with each lane's lowest byte first.
    #[inline(always)]
    fn cast_le<V: SimdBase<S, ByteVector = Self::ByteVector>>(self) -> V {
        #[allow(unused_mut, reason = "only big-endian processors change it")]
        let mut bytes = self.to_bytes();
        #[cfg(target_endian = "big")]
        for width in [size_of::<Self::Element>(), size_of::<V::Element>()] {
            bytes.as_mut_slice().chunks_mut(width).for_each(<[u8]>::reverse);
        }
        V::from_bytes(bytes)
    }
}

impl<S: Simd, V: SimdBase<S>> CastLe<S> for V {}

/// Returns -1 where `a > b`, else 0.
#[inline(always)]
pub(super) fn greater<S: Simd, V: SimdBase<S, Element = i8>>(a: V, b: V) -> V {
    let simd = a.token();
    a.simd_gt(b).select(V::splat(simd, -1), V::splat(simd, 0))
}
