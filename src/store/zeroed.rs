use super::disposal::Disposal;
use super::memory::prefer_huge_pages;
use crate::Limit;
use crate::meter::Meter;
use bytemuck::Zeroable;
use std::ops::{Deref, DerefMut};

/// A flat table that starts as zeros, whose pages cost nothing until they are touched.
#[derive(Default)]
pub(crate) struct Zeroed<T: Send + 'static> {
    items: Vec<T>,
    disposal: Disposal,
}

impl<T: Zeroable + Send> Zeroed<T> {
    pub(crate) fn new(len: u64, meter: &mut Meter<'_>) -> Result<Self, Limit> {
        let len = usize::try_from(len).map_err(|_| Limit::Memory)?;
        let bytes = len.saturating_mul(size_of::<T>());
        meter.charge(bytes)?;
        let mut items = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Limit::Memory)?;
        prefer_huge_pages(&mut items, false);
        let mut disposal = Disposal::default();
        disposal.note(bytes, meter);
        Ok(Self { items, disposal })
    }

    /// Marks the table as a result, which outlives the run and its limits.
    pub(crate) fn keep(&mut self) {
        self.disposal = Disposal::default();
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
        self.disposal.hand_over(|| std::mem::take(&mut self.items));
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
            let words = Zeroed::<u64>::new(len, &mut Meter::silent(&Limits::new())).unwrap();
            assert!(words.len() as u64 == len && words.iter().all(|&word| word == 0));
        }
    }
}
