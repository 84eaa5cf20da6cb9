//! Distinct rows of bytes, numbered in the order in which they were added.
//!
//! A breadth-first search that lists an orbit uses one list as both its queue and its visited set.

use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::hasher::StateHasher;
use hashbrown::HashTable;
use std::hash::BuildHasher;

#[derive(Default)]
pub(super) struct RowList {
    width: usize,
    /// The rows, end to end.
    cells: Vec<u8>,
    indexes: HashTable<u32>,
}

impl RowList {
    /// Creates an empty list for rows of `width` bytes.
    pub(super) fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.capacity() + self.indexes.allocation_size()
    }

    pub(super) fn len(&self) -> usize {
        self.indexes.len()
    }

    pub(super) fn get(&self, index: usize) -> &[u8] {
        &self.cells[index * self.width..][..self.width]
    }

    pub(super) fn find(&self, cells: &[u8]) -> Option<u32> {
        let hash = StateHasher::default().hash_one(cells);
        self.indexes.find(hash, |&index| self.get(index as usize) == cells).copied()
    }

    /// Returns the index of a row, which goes to the end of the list if it is new.
    #[inline]
    pub(super) fn find_or_add(
        &mut self,
        cells: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<u32, Limit> {
        if let Some(index) = self.find(cells) {
            return Ok(index);
        }
        let index = self.len();
        if self.cells.capacity() - self.cells.len() < cells.len() {
            budget.grow(&mut self.cells, (2 * index).max(1) * cells.len())?;
        }
        if index == self.indexes.capacity() {
            self.grow_indexes(budget)?;
        }
        self.cells.extend_from_slice(cells);
        self.link(index);
        Ok(index as u32)
    }

    /// Enters a row in the hash table. There is room for it, so the table never has to rehash.
    fn link(&mut self, index: usize) {
        let hash = StateHasher::default().hash_one(self.get(index));
        self.indexes.insert_unique(hash, index as u32, |_| unreachable!());
    }

    /// Fills a new table, since one that grows by itself does not look at the clock.
    #[cold]
    fn grow_indexes(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = self.len();
        budget.release(std::mem::take(&mut self.indexes).allocation_size());
        self.indexes.try_reserve(len + 1, |_| unreachable!()).map_err(|_| Limit::Memory)?;
        budget.reserve_bytes(self.indexes.allocation_size())?;
        (0..len).try_for_each(|index| budget.tick(1).map(|()| self.link(index)))
    }
}
