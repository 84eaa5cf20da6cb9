//! The list of a state table: one vector while memory is plentiful, and segments after it.
//!
//! A best-first search reads its states in no order. One vector serves that best, since finding an
//! item takes no branch that is hard to predict. But a vector that doubles wastes memory and pauses
//! to move, so beyond some size the list grows by segments.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::SegmentedVec;
use crate::engine::memory::os::prefetch;
use std::ops::{Index, IndexMut};

/// The largest vector. It is moved or freed in a few milliseconds.
const MAX_VECTOR_BYTES: usize = 64 << 20;
/// The vector takes at most the free memory divided by this.
const VECTOR_SHARE: usize = 8;

#[derive(Clone)]
pub(super) struct EntryList<T> {
    first: Vec<T>,
    /// It is empty until `first` is full and can grow no more.
    rest: SegmentedVec<T>,
    len: StateId,
}

impl<T> EntryList<T> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { first: Vec::new(), rest: SegmentedVec::new(), len: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> StateId {
        self.len
    }

    /// Adds an item. The first one makes room for `first_len`.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        item: T,
        first_len: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if self.first.len() < self.first.capacity() || self.grow_vector(first_len, budget) {
            self.first.push(item);
        } else if self.len < StateId::MAX - 1 {
            self.rest.push(item, budget)?;
        } else {
            return Err(Limit::Memory);
        }
        self.len += 1;
        Ok(())
    }

    /// Doubles the vector if that is cheap, and returns whether it was.
    #[inline(never)]
    fn grow_vector(&mut self, first_len: usize, budget: &mut Budget<'_>) -> bool {
        let capacity = first_len.max(2 * self.first.len());
        let bytes = capacity.saturating_mul(size_of::<T>());
        self.rest.len() == 0
            && bytes <= MAX_VECTOR_BYTES.min(budget.bytes_left() / VECTOR_SHARE)
            && budget.grow(&mut self.first, capacity).is_ok()
    }

    /// Starts to fetch an item that is in the list.
    #[inline(always)]
    pub(super) fn prefetch(&self, id: StateId) {
        prefetch(self.first.get(id as usize).unwrap_or_else(|| self.far(id)));
    }

    #[inline(always)]
    fn far(&self, id: StateId) -> &T {
        self.rest.get_far(id - self.first.len() as StateId)
    }

    /// Empties the list, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.first.clear();
        self.rest.clear();
        self.len = 0;
    }
}

impl<T> Index<StateId> for EntryList<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: StateId) -> &T {
        match self.first.get(id as usize) {
            Some(item) => item,
            None => self.far(id),
        }
    }
}

impl<T> IndexMut<StateId> for EntryList<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: StateId) -> &mut T {
        let first_len = self.first.len() as StateId;
        match self.first.get_mut(id as usize) {
            Some(item) => item,
            None => &mut self.rest[id - first_len],
        }
    }
}
