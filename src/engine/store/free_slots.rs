//! The slots of a hash table that has no budget, and grows as far as the system allows.

use super::hashed::{KeysFrom, MAX_SLOTS, capacity_of, enter_all, touch};
use super::slots::Slots;
use crate::engine::graph::StateId;
use crate::engine::memory::growth::{self, OutOfMemory};
use crate::engine::memory::os::prefer_huge_pages;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// So that a search of two hundred states never grows, and a smaller one has few collisions.
const FIRST_SLOTS: usize = 512;

#[derive(Default)]
pub(crate) struct FreeSlots(Vec<AtomicU32>);

impl FreeSlots {
    #[inline(always)]
    pub(crate) fn get(&self) -> Slots<'_> {
        Slots::new(&self.0)
    }

    /// Returns how many ids it is to hold.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        capacity_of(self.0.len(), false)
    }

    /// Doubles the table, which holds `len` ids. After an error it is as it was.
    pub(crate) fn grow(&mut self, len: usize, keys_from: &KeysFrom<'_>) -> Result<(), OutOfMemory> {
        let slots = (2 * self.0.len()).max(FIRST_SLOTS);
        if slots > MAX_SLOTS {
            return Err(OutOfMemory);
        }
        growth::ask_system(slots * size_of::<AtomicU32>())?;
        self.0 = bytemuck::allocation::try_zeroed_vec(slots).map_err(|()| OutOfMemory)?;
        if len > 0 {
            prefer_huge_pages(&mut self.0, false);
            touch(&self.0);
            enter_all(self.get(), 0..len as StateId, keys_from);
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.0.fill_with(AtomicU32::default);
    }
}

impl Clone for FreeSlots {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|slot| slot.load(Relaxed).into()).collect())
    }
}
