//! An estimate of the heap memory that a value owns, from what it feeds to a hasher.
//!
//! Every state is `Hash`, and a collection hashes its length and then its items. That shows most of
//! its size, but not spare capacity, fields that the hash leaves out, or what is only borrowed. So
//! a run that rests on estimates also [measures](super::gauge) itself.

use super::ownership::{BLOCK_BYTES, sample_if_asked};
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// A value that needs dropping is taken to own this much, even if its hash shows nothing.
const MIN_BYTES: usize = 16;

thread_local! {
    static ESTIMATES: Cell<u64> = const { Cell::new(0) };
}

/// Estimates the bytes that `state` owns on the heap. It compiles to 0 for a type that owns none.
#[inline]
pub(crate) fn of_state<T: Clone + Hash>(state: &T) -> usize {
    if !std::mem::needs_drop::<T>() {
        return 0;
    }
    ESTIMATES.set(ESTIMATES.get().wrapping_add(1));
    let start = std::ptr::from_ref(state).addr();
    let mut counter =
        ByteCounter { inline: start..start + size_of::<T>(), bytes: 0, follows_length: false };
    state.hash(&mut counter);
    let bytes = counter.bytes.saturating_sub(size_of::<T>()).max(MIN_BYTES);
    sample_if_asked(state, bytes);
    bytes
}

/// Counts this thread's estimates, which tell a run whether its space declares its heap.
#[inline]
pub(super) fn estimates_made() -> u64 {
    ESTIMATES.get()
}

/// Counts the bytes of a value, those of the value itself included.
struct ByteCounter {
    /// The addresses of the value. A slice among them is an array, or a small vector.
    inline: Range<usize>,
    bytes: usize,
    /// Whether the last thing hashed was a `usize`, and so may have been a collection's length.
    follows_length: bool,
}

impl ByteCounter {
    /// Items that come one by one may lie in half-empty nodes of a tree, so they count twice.
    #[inline]
    fn item(&mut self, bytes: usize) {
        self.bytes += 2 * bytes + usize::from(self.follows_length) * BLOCK_BYTES;
        self.follows_length = false;
    }
}

macro_rules! count_items {
    ($($method:ident: $number:ty),*) => {$(
        #[inline]
        fn $method(&mut self, _: $number) {
            self.item(size_of::<$number>());
        }
    )*};
}

impl Hasher for ByteCounter {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let is_block = !bytes.is_empty() && !self.inline.contains(&bytes.as_ptr().addr());
        self.bytes -= usize::from(self.follows_length) * 2 * size_of::<usize>();
        self.bytes += bytes.len() + usize::from(is_block) * BLOCK_BYTES;
        self.follows_length = false;
    }

    #[inline]
    fn write_usize(&mut self, _: usize) {
        self.bytes += 2 * size_of::<usize>();
        self.follows_length = true;
    }

    /// Counts one byte: an enum hashes its tag as an `isize`, but stores it in a byte.
    #[inline]
    fn write_isize(&mut self, _: isize) {
        self.item(1);
    }

    // The other signed types come here too.
    count_items!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128);

    fn finish(&self) -> u64 {
        self.bytes as u64
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;
    use std::collections::{BTreeSet, VecDeque};

    #[track_caller]
    fn assert_near(value: impl Clone + Hash, bytes: usize) {
        let estimate = of_state(&value);
        assert!((bytes * 9 / 10..=bytes * 2 + 40).contains(&estimate), "{estimate} for {bytes}");
    }

    #[test]
    fn collections_are_estimated_within_a_factor_of_two() {
        assert_near("x".repeat(120), 120);
        assert_near((7usize, vec![0usize; 10]), 80);
        assert_near(vec![0u32; 500], 2000);
        assert_near(vec![(1i32, 2i32); 30], 240);
        assert_near(vec![Some(true); 100], 200);
        assert_near(vec![vec!['x'; 12]; 10], 10 * (24 + 48 + 16));
        assert_near(vec!["word".to_owned(); 50], 50 * (24 + 16));
        assert_near(VecDeque::from(vec![0u16; 64]), 128);
        assert_near(BTreeSet::from_iter(0..1000u64), 10_000);
        assert_near(Box::new([0u64; 32]), 256);
    }

    #[test]
    fn what_lies_in_the_value_itself_is_not_heap() {
        assert_eq!(of_state(&([0u8; 1000], "borrowed")), 0);
        assert_eq!(of_state(&smallvec::SmallVec::from_buf([0u8; 100])), MIN_BYTES);
        assert_near(([0u8; 1000], vec![0u8; 100]), 100);
    }
}
