//! The flat tables of sweeps and pattern databases.

use super::deferred_drop::DeferredDrop;
use super::os::prefer_huge_pages;
use crate::Limit;
use crate::engine::budget::Budget;
use bytemuck::Zeroable;
use std::ops::{Deref, DerefMut};

/// A flat table that starts as zeros, whose pages cost nothing until they are touched.
#[derive(Default)]
pub(crate) struct Zeroed<T: Send + 'static> {
    items: Vec<T>,
    deferred_drop: DeferredDrop,
}

impl<T: Zeroable + Send> Zeroed<T> {
    pub(crate) fn new(len: u64, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let len = usize::try_from(len).map_err(|_| Limit::Memory)?;
        let bytes = len.saturating_mul(size_of::<T>());
        budget.reserve_bytes(bytes)?;
        let mut items = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Limit::Memory)?;
        prefer_huge_pages(&mut items, false);
        let mut deferred_drop = DeferredDrop::default();
        deferred_drop.note(bytes, budget);
        Ok(Self { items, deferred_drop })
    }

    /// Frees the table, and releases its reservation.
    pub(crate) fn release(self, budget: &mut Budget<'_>) {
        budget.release(size_of_val(&self.items[..]));
    }

    /// Marks the table as a result, which outlives the run and its limits.
    pub(crate) fn keep(&mut self) {
        self.deferred_drop = DeferredDrop::default();
    }
}

impl<T: Send> Deref for Zeroed<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Send> DerefMut for Zeroed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T: Send> Drop for Zeroed<T> {
    fn drop(&mut self) {
        self.deferred_drop.drop_in_background(|| std::mem::take(&mut self.items));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;

    #[test]
    fn a_new_table_is_all_zeros() {
        // Lengths on both sides of one and two huge pages.
        for len in [0, 1, (1 << 18) - 1, 1 << 18, (1 << 19) + 3, 1 << 20] {
            let words = Zeroed::<u64>::new(len, &mut Budget::silent(&Limits::new())).unwrap();
            assert!(words.len() as u64 == len && words.iter().all(|&word| word == 0));
        }
    }
}
