//! Casts between vectors whose lanes differ in width, with the same result on every processor.
//!
//! The kernels count on lane 0 of a narrow vector being the lowest bits of lane 0 of a wide one.
//! A plain `bitcast` gives that only on little-endian processors.

use fearless_simd::prelude::*;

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
