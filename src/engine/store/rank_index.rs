//! An array from a state's rank to its node, in pages that exist only once they are written.

use crate::engine::graph::StateId;
use crate::engine::memory::growth::{self, OutOfMemory};
use std::collections::TryReserveError;

/// The result of looking a state up, by hash or by rank.
pub(crate) enum Lookup {
    Known(StateId),
    /// The hash or the rank under which it would be filed.
    New(u64),
}

/// Pages are laid side by side in the order of first use, so a short search on a huge space
/// touches little memory, and the next search touches the same memory again.
#[derive(Clone)]
pub(crate) struct RankIndex {
    /// A page has 2 to this power slots.
    shift: u32,
    /// The bits of a rank that count within its page.
    slot_mask: u32,
    /// Where each page starts in `slots`. Those not in use share the first, which stays empty, so a
    /// look-up needs no branch for them.
    directory: Vec<u32>,
    /// A node's id plus one, or 0.
    slots: Vec<u32>,
    /// The pages in use, to clear them by.
    pages: Vec<u32>,
}

impl RankIndex {
    /// So that a place in `slots` fits a `u32`.
    pub(crate) const MAX_COUNT: u64 = 1 << 31;

    /// Picks the page size at which the directory is as large as the pages of a short search.
    fn shift_for(count: u64) -> u32 {
        count.max(1).ilog2().saturating_sub(3) / 2
    }

    /// Creates an index for ranks below `count`, which is at most `MAX_COUNT`.
    pub(crate) fn new(count: u64) -> Self {
        let shift = Self::shift_for(count);
        Self {
            shift,
            slot_mask: (1 << shift) - 1,
            directory: vec![0; count.div_ceil(1 << shift) as usize],
            slots: vec![0; 1 << shift],
            pages: Vec::new(),
        }
    }

    #[inline(always)]
    fn slot(&self, place: u32, rank: u64) -> usize {
        (place | rank as u32 & self.slot_mask) as usize
    }

    #[inline(always)]
    pub(crate) fn get(&self, rank: u64) -> Option<StateId> {
        let place = self.directory[(rank >> self.shift) as usize];
        self.slots[self.slot(place, rank)].checked_sub(1)
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, rank: u64, id: StateId) -> Result<(), OutOfMemory> {
        let page = (rank >> self.shift) as usize;
        let place = match self.directory[page] {
            0 => self.add_page(page)?,
            place => place,
        };
        let slot = self.slot(place, rank);
        self.slots[slot] = id + 1;
        Ok(())
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> Result<u32, OutOfMemory> {
        if self.room() == 0 {
            let len = self.pages.len();
            let more = growth::allowed(
                len,
                self.next_capacity(1) - len,
                size_of::<u32>() << self.shift,
                0,
            )?;
            self.reserve(len + more)?;
        }
        self.pages.push(page as u32);
        self.slots.resize((self.pages.len() + 1) << self.shift, 0);
        self.directory[page] = (self.pages.len() as u32) << self.shift;
        Ok(self.directory[page])
    }

    /// Returns how many ranks, whichever they are, can be inserted with no allocation.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        let is_whole = self.pages.capacity() >= self.directory.len();
        if is_whole { usize::MAX } else { self.pages.capacity() - self.pages.len() }
    }

    /// Returns the number of pages to have room for next, so that `more` ranks fit.
    pub(crate) fn next_capacity(&self, more: usize) -> usize {
        (2 * self.pages.len()).max(16).max(self.pages.len() + more)
    }

    /// Makes room for so many pages, or for all if there are fewer.
    pub(crate) fn reserve(&mut self, pages: usize) -> Result<(), TryReserveError> {
        let more = pages.min(self.directory.len()) - self.pages.len();
        self.slots.try_reserve_exact(more << self.shift)?;
        self.pages.try_reserve_exact(more)
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.directory.len() + self.slots.capacity() + self.pages.capacity()) * size_of::<u32>()
    }

    /// Returns what `bytes` is for `count` ranks after `reserve(pages)`.
    pub(crate) fn bytes_for(count: u64, pages: usize) -> u64 {
        let shift = Self::shift_for(count);
        let all_pages = count.div_ceil(1 << shift);
        let pages = all_pages.min(pages as u64);
        (all_pages + ((pages + 1) << shift) + pages) * size_of::<u32>() as u64
    }

    /// Empties the index in time that follows the pages in use, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        for page in self.pages.drain(..) {
            self.directory[page as usize] = 0;
        }
        self.slots.truncate(1 << self.shift);
    }
}
