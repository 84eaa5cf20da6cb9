//! Sets of up to 128 items as the bits of a word, so that choosing among them takes no branch.

use std::ops::{BitOr, Shl};

/// A `u64` or a `u128`.
pub(crate) trait Word:
    Copy + From<bool> + BitOr<Output = Self> + Shl<u32, Output = Self>
{
    /// Clears the lowest set bit, and returns its index.
    fn take_lowest(&mut self) -> Option<usize>;
}

macro_rules! impl_word {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn take_lowest(&mut self) -> Option<usize> {
                let lowest = (*self != 0).then(|| self.trailing_zeros() as usize);
                *self &= self.wrapping_sub(1);
                lowest
            }
        }
    )*};
}
impl_word!(u64, u128);

/// Returns a bit for each of `answers`, the first lowest.
#[inline(always)]
pub(crate) fn mask<W: Word>(answers: impl DoubleEndedIterator<Item = bool>) -> W {
    answers.rev().fold(false.into(), |mask: W, answer| mask << 1 | answer.into())
}

/// Returns the indexes of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: impl Word) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || word.take_lowest())
}

/// Compiles `$work` with the processor's instructions that count and shift bits, where the feature
/// `rank` has brought the means to choose them at run time.
macro_rules! with_bit_instructions {
    ($work:expr) => {{
        #[cfg(feature = "rank")]
        let result = fearless_simd::dispatch!(fearless_simd::Level::new(), _ => $work);
        #[cfg(not(feature = "rank"))]
        let result = $work;
        result
    }};
}
pub(crate) use with_bit_instructions;
