//! The entries of every pattern database: a byte each, by rank.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::memory::Zeroed;
use crate::engine::memory::os::prefetch;
use std::ops::Deref;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// The entries are atomic only so that the threads of a build can share them.
#[derive(Default)]
pub(crate) struct ByteTable(pub(super) Zeroed<AtomicU8>);

impl ByteTable {
    /// Creates a table of zeros.
    pub(crate) fn new(len: u64, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        Zeroed::new(len, budget).map(Self)
    }

    /// Marks the table as a result, which outlives the run and its limits.
    pub(crate) fn keep(&mut self) {
        self.0.keep();
    }

    #[inline(always)]
    pub(crate) fn entry(&self, index: usize) -> u8 {
        self.0[index].load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn set(&self, index: usize, entry: u8) {
        self.0[index].store(entry, Relaxed);
    }

    /// Starts to fetch an entry. The index may be out of range.
    #[inline(always)]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch(self.0.as_ptr().wrapping_add(index));
    }
}

impl Deref for ByteTable {
    type Target = [AtomicU8];

    #[inline(always)]
    fn deref(&self) -> &[AtomicU8] {
        &self.0
    }
}
