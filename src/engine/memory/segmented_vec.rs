//! The list that searches keep their states in.

use super::deferred_drop::DeferredDrop;
use super::os::{RawAllocation, populate};
use crate::Limit;
use crate::engine::budget::Budget;
use std::mem::replace;
use std::ops::{Index, IndexMut, Range};

/// An index into a list. States are numbered as they are found.
pub(crate) type StateId = u32;

/// The size of a segment. It is large enough that most look-ups, which are for recent items, end in
/// the tail.
const SEGMENT_BYTES: usize = 1 << 20;
/// The first allocation. It is small enough for the allocator's quickest lists, since most
/// searches are tiny.
const FIRST_BYTES: usize = 512;

/// A growing list that never moves its bulk, so it has little slack and no long pauses.
pub(crate) struct SegmentedVec<T> {
    full: Vec<Vec<T>>,
    tail: Vec<T>,
    /// The number of items in `full`.
    tail_start: StateId,
    /// Empty segments, reserved already.
    spare: Vec<Vec<T>>,
    deferred_drop: DeferredDrop,
}

impl<T> Drop for SegmentedVec<T> {
    fn drop(&mut self) {
        // The items are dropped here, since they need not be `Send`.
        let segments = || Vec::from_iter(self.full.drain(..).map(RawAllocation::from));
        self.deferred_drop.drop_in_background(segments);
    }
}

impl<T> SegmentedVec<T> {
    const LEN: usize = (SEGMENT_BYTES / size_of::<T>().next_power_of_two()).next_power_of_two();
    const FIRST_LEN: usize = Self::LEN.div_ceil(SEGMENT_BYTES / FIRST_BYTES);

    pub(crate) fn new() -> Self {
        Self {
            full: Vec::new(),
            tail: Vec::new(),
            tail_start: 0,
            spare: Vec::new(),
            deferred_drop: DeferredDrop::default(),
        }
    }

    /// Marks it as a result, which outlives the run and its limits.
    pub(crate) fn keep(&mut self) {
        self.deferred_drop = DeferredDrop::default();
    }

    #[inline]
    pub(crate) fn len(&self) -> StateId {
        self.tail_start + self.tail.len() as StateId
    }

    /// Returns the memory that is reserved for it.
    pub(crate) fn bytes(&self) -> usize {
        let segments = self.full.len() + self.spare.len();
        let lists = self.full.capacity() + self.spare.capacity();
        (segments * Self::LEN + self.tail.len() + self.tail_room()) * size_of::<T>()
            + lists * size_of::<Vec<T>>()
    }

    #[inline]
    fn tail_room(&self) -> usize {
        // A vector of zero-sized items claims endless capacity; any other has what it was given.
        let capacity = if size_of::<T>() == 0 { Self::LEN } else { self.tail.capacity() };
        capacity - self.tail.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if self.tail_room() == 0 {
            self.grow(budget)?;
        }
        self.tail.push(item);
        Ok(())
    }

    #[inline]
    pub(crate) fn pop(&mut self, budget: &mut Budget<'_>) -> Option<T> {
        if self.tail.is_empty() {
            self.step_back(budget)?;
        }
        self.tail.pop()
    }

    /// Makes the last full segment the tail. The empty one is kept as a spare, or a stack that
    /// hovers at the boundary would allocate at each crossing.
    #[cold]
    fn step_back(&mut self, budget: &mut Budget<'_>) -> Option<()> {
        let emptied = replace(&mut self.tail, self.full.pop()?);
        self.tail_start -= Self::LEN as StateId;
        if self.spare.is_empty() && self.spare.capacity() > 0 {
            self.spare.push(emptied);
        } else {
            budget.release(Self::LEN * size_of::<T>());
        }
        Some(())
    }

    /// Empties the list, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.tail_start = 0;
        self.tail.clear();
        self.full.iter_mut().for_each(Vec::clear);
        self.spare.append(&mut self.full);
    }

    /// Moves all of `items` in.
    #[inline]
    pub(crate) fn append(
        &mut self,
        items: &mut Vec<T>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if items.len() <= self.tail_room() {
            self.tail.append(items);
            return Ok(());
        }
        items.drain(..).try_for_each(|item| self.push(item, budget))
    }

    /// Moves `items` into the room that `reserve` has made. It needs no budget, so any thread may.
    pub(crate) fn append_reserved(&mut self, items: &mut Vec<T>) {
        if items.len() <= self.tail_room() {
            return self.tail.append(items);
        }
        for item in items.drain(..) {
            if self.tail_room() == 0 {
                self.step_forward();
                populate(&mut self.tail);
            }
            self.tail.push(item);
        }
    }

    /// Makes room in the first segment for `len` items, which saves a new list its reallocations.
    #[inline]
    pub(crate) fn preallocate(&mut self, len: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let len = len.min(Self::LEN);
        if len > self.tail.capacity() { budget.grow(&mut self.tail, len) } else { Ok(()) }
    }

    /// Makes room for `more` items.
    pub(crate) fn reserve(&mut self, more: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let wanted = self.tail.len() + more;
        if wanted > self.tail.capacity() {
            self.preallocate(wanted.max(2 * self.tail.len()).max(Self::FIRST_LEN), budget)?;
        }
        if wanted <= Self::LEN {
            return Ok(());
        }
        let segments = (wanted - 1) / Self::LEN;
        // The last id stands for no parent.
        let end = u64::from(self.tail_start) + (segments as u64 + 1) * Self::LEN as u64;
        if end >= u64::from(StateId::MAX) {
            return Err(Limit::Memory);
        }
        let full = self.full.len() + segments;
        if full > self.full.capacity() {
            budget.grow(&mut self.full, 2 * full)?;
        }
        while self.spare.len() < segments {
            let mut segment = Vec::new();
            budget.grow(&mut segment, Self::LEN)?;
            budget.push(&mut self.spare, segment)?;
        }
        self.deferred_drop.note(self.tail_start as usize * size_of::<T>(), budget);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        let is_mapped = !self.spare.is_empty();
        self.reserve(1, budget)?;
        if self.tail_room() == 0 {
            self.step_forward();
            if !is_mapped {
                populate(&mut self.tail);
            }
        }
        Ok(())
    }

    /// Makes a spare segment the tail, in place of one that is full.
    fn step_forward(&mut self) {
        let next = self.spare.pop().expect("`reserve` has made a spare segment");
        self.full.push(replace(&mut self.tail, next));
        self.tail_start += Self::LEN as StateId;
    }

    /// Returns an item without a branch on whether it is in the tail. That is quicker than indexing
    /// when the ids are scattered.
    #[inline(always)]
    pub(crate) fn get_far(&self, id: StateId) -> &T {
        &self.full.get(id as usize / Self::LEN).unwrap_or(&self.tail)[id as usize % Self::LEN]
    }

    /// Returns as many items from the start of `ids` as lie side by side.
    #[inline]
    pub(crate) fn run(&self, ids: Range<StateId>) -> &[T] {
        let segment = self.full.get(ids.start as usize / Self::LEN).unwrap_or(&self.tail);
        let rest = &segment[ids.start as usize % Self::LEN..];
        &rest[..rest.len().min(ids.len())]
    }

    /// Yields `ids` as slices, each with its first id.
    #[inline]
    pub(crate) fn runs(&self, mut ids: Range<StateId>) -> impl Iterator<Item = (StateId, &[T])> {
        std::iter::from_fn(move || {
            let run = (!ids.is_empty()).then(|| (ids.start, self.run(ids.clone())))?;
            ids.start += run.1.len() as StateId;
            Some(run)
        })
    }

    /// Returns the first of `ids` whose item is wanted.
    #[inline(always)]
    pub(crate) fn position(
        &self,
        ids: Range<StateId>,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Option<StateId> {
        for (first, run) in self.runs(ids) {
            for (id, item) in (first..).zip(run) {
                if is_wanted(item) {
                    return Some(id);
                }
            }
        }
        None
    }
}

impl<T: Clone> Clone for SegmentedVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.full.clone_from(&self.full);
        copy.tail.reserve_exact(self.tail.len());
        copy.tail.extend_from_slice(&self.tail);
        copy.tail_start = self.tail_start;
        copy
    }
}

impl<T> Index<StateId> for SegmentedVec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: StateId) -> &T {
        match self.tail.get(id.wrapping_sub(self.tail_start) as usize) {
            Some(item) => item,
            None => &self.full[id as usize / Self::LEN][id as usize % Self::LEN],
        }
    }
}

impl<T> IndexMut<StateId> for SegmentedVec<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: StateId) -> &mut T {
        match self.tail.get_mut(id.wrapping_sub(self.tail_start) as usize) {
            Some(item) => item,
            None => &mut self.full[id as usize / Self::LEN][id as usize % Self::LEN],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;

    /// Sixteen of these fill a segment.
    type Large = [u8; SEGMENT_BYTES / 16];

    #[test]
    fn a_stack_that_hovers_at_a_boundary_keeps_one_spare_segment() {
        let budget = &mut Budget::silent(&Limits::new());
        let mut stack = SegmentedVec::<Large>::new();
        (0..49).for_each(|item| stack.push([item; _], budget).unwrap());
        let held = budget.bytes();
        for _ in 0..3 {
            assert_eq!([stack.pop(budget).unwrap()[0], stack.pop(budget).unwrap()[0]], [48, 47]);
            assert_eq!((budget.bytes(), stack.spare.len()), (held, 1));
            (47..49).for_each(|item| stack.push([item; _], budget).unwrap());
            assert_eq!((budget.bytes(), stack.spare.len()), (held, 0));
        }
        while stack.pop(budget).is_some() {}
        assert_eq!(budget.bytes(), held - 2 * SEGMENT_BYTES);
    }

    #[test]
    fn reserved_room_takes_any_number_of_items() {
        let budget = &mut Budget::silent(&Limits::new());
        let mut list = SegmentedVec::<Large>::new();
        for more in [0, 1, 2, 13, 1, 15, 40, 8] {
            let first = list.len() as u8;
            list.reserve(more.into(), budget).unwrap();
            list.append_reserved(&mut (first..first + more).map(|item| [item; _]).collect());
        }
        assert!((0..list.len()).map(|id| list[id][0]).eq(0..80));
    }
}
