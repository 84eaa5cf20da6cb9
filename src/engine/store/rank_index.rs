//! An array from a state's rank to its id, in pages that exist only once they are written.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::DeferredDrop;

/// Pages are laid side by side in the order of first use, so a short search on a huge space
/// touches little memory, and the next search touches the same memory again.
pub(super) struct RankIndex {
    /// Ranks are below this.
    count: u64,
    /// A page has 2 to this power slots.
    shift: u32,
    /// The bits of a rank that count within its page.
    slot_mask: u32,
    /// Where each page starts in `slots`. Those not in use share the first, which stays empty, so a
    /// look-up needs no branch for them.
    directory: Vec<u32>,
    /// A state's id plus one, or 0.
    slots: Vec<u32>,
    /// The pages in use, to clear them by.
    pages: Vec<u32>,
    deferred_drop: DeferredDrop,
}

impl RankIndex {
    /// The most ranks for which a place in `slots` fits a `u32`.
    pub(super) const MAX_COUNT: u64 = 1 << 31;
    /// The pages that an index has room for, if it is to grow page by page.
    pub(super) const FIRST_PAGES: usize = 16;

    /// Picks the page size at which the directory is as large as the pages of a short search.
    fn shift_for(count: u64) -> u32 {
        count.max(1).ilog2().saturating_sub(3) / 2
    }

    /// Creates an index for ranks below `count`, with room for this number of `pages`.
    pub(super) fn new(count: u64, pages: usize, budget: &mut Budget<'_>) -> Result<Self, Limit> {
        let shift = Self::shift_for(count);
        let len = count.div_ceil(1 << shift) as usize;
        budget.reserve_bytes(len * size_of::<u32>())?;
        let mut index = Self {
            count,
            shift,
            slot_mask: (1 << shift) - 1,
            directory: bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Limit::Memory)?,
            slots: Vec::new(),
            pages: Vec::new(),
            deferred_drop: DeferredDrop::default(),
        };
        index.reserve(pages, budget)?;
        index.slots.resize(1 << shift, 0);
        Ok(index)
    }

    #[inline(always)]
    fn slot(&self, place: u32, rank: u64) -> usize {
        (place | rank as u32 & self.slot_mask) as usize
    }

    /// Returns the id under `rank`, if there is one; or `None` if the rank is out of range.
    #[inline(always)]
    pub(super) fn get(&self, rank: u64) -> Option<Option<StateId>> {
        if rank >= self.count {
            return None;
        }
        let place = self.directory[(rank >> self.shift) as usize];
        Some(self.slots[self.slot(place, rank)].checked_sub(1))
    }

    /// Enters an id. Returns whether any further rank surely fits with no allocation.
    #[inline(always)]
    pub(super) fn insert(&mut self, rank: u64, id: StateId) -> bool {
        let page = (rank >> self.shift) as usize;
        let (place, has_room) = match self.directory[page] {
            0 => (self.add_page(page), self.pages.len() < self.pages.capacity() || self.is_whole()),
            place => (place, true),
        };
        let slot = self.slot(place, rank);
        self.slots[slot] = id + 1;
        has_room
    }

    fn is_whole(&self) -> bool {
        self.pages.len() == self.directory.len()
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> u32 {
        self.pages.push(page as u32);
        self.slots.resize((self.pages.len() + 1) << self.shift, 0);
        self.directory[page] = (self.pages.len() as u32) << self.shift;
        self.directory[page]
    }

    /// Returns the number of pages to have room for next.
    pub(super) fn next_capacity(&self) -> usize {
        (2 * self.pages.len()).max(self.pages.capacity()).max(Self::FIRST_PAGES)
    }

    /// Makes room for this number of `pages`, or for all if there are fewer.
    pub(super) fn reserve(&mut self, pages: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let pages = pages.min(self.directory.len());
        budget.grow(&mut self.slots, (pages + 1) << self.shift)?;
        self.deferred_drop.note(self.bytes(), budget);
        budget.grow(&mut self.pages, pages)
    }

    pub(super) fn bytes(&self) -> usize {
        (self.directory.len() + self.slots.capacity() + self.pages.capacity()) * size_of::<u32>()
    }

    /// Returns the size of an index for `count` ranks that has room for this number of `pages`.
    pub(super) fn bytes_for(count: u64, pages: usize) -> u64 {
        let shift = Self::shift_for(count);
        let all_pages = count.div_ceil(1 << shift);
        let pages = all_pages.min(pages as u64);
        (all_pages + ((pages + 1) << shift) + pages) * size_of::<u32>() as u64
    }

    /// Empties the index in time that follows the pages in use, and keeps its memory.
    pub(super) fn clear(&mut self) {
        for page in self.pages.drain(..) {
            self.directory[page as usize] = 0;
        }
        self.slots.truncate(1 << self.shift);
    }
}

impl Clone for RankIndex {
    fn clone(&self) -> Self {
        Self {
            directory: self.directory.clone(),
            slots: self.slots.clone(),
            pages: self.pages.clone(),
            deferred_drop: DeferredDrop::default(),
            ..*self
        }
    }
}

impl Drop for RankIndex {
    /// Frees a large array in the background, if the run is out of time.
    fn drop(&mut self) {
        self.deferred_drop.drop_in_background(|| std::mem::take(&mut self.slots));
    }
}
