//! A priority queue for keys that mostly rise: a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan,
//! 1990) with digits of six bits.
//!
//! An entry's *level* is the highest digit in which its key differs from `last`, the least key as
//! of the latest pop, and its *bucket* in that level is its own digit there. So the lowest bucket of
//! the lowest level holds the least key. To pop, `last` rises to that key, which sends the rest of
//! that bucket to lower levels and leaves all other entries where they are. An entry moves at most
//! once a level, and in practice about twice; a binary heap would mispredict a branch a level.
//!
//! Level 0 holds the keys that equal `last`, in buckets by a tie digit. A key below `last`, which
//! takes an estimate that is inconsistent or weighted, goes on a binary heap that is emptied first.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A level's buckets fit the bits of one word.
const DIGIT_BITS: u32 = 6;
const BUCKETS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = 1 + u64::BITS.div_ceil(DIGIT_BITS) as usize;
/// The levels that a heap starts with. They hold keys that differ in their lowest twelve bits.
const FIRST_LEVELS: usize = 3;
/// Tie digits are below this.
pub(super) const TIES: u32 = BUCKETS as u32;

/// The end of a list.
const NO_LINK: u32 = u32::MAX;
/// The links that a heap first has room for, which serve a search of a hundred states.
const FIRST_LINKS: usize = 64;
/// The links that are put on the free list at a time.
const LINKS_AT_ONCE: usize = 16;

#[derive(Clone)]
pub(super) struct RadixHeap {
    last: u64,
    /// A bit for each level above 0 that is not empty. That of level 0 means nothing.
    occupied_levels: u32,
    /// For each level, a bit for each bucket that is not empty.
    occupied: [u64; LEVELS],
    /// Each bucket is a list through `links`, so that moving an entry allocates nothing. The
    /// higher levels are added when they are needed, since a short search would notice their set-up.
    heads: Vec<[u32; BUCKETS]>,
    links: Vec<Link>,
    /// The list of links that hold no entry.
    free: u32,
    /// Key, tie digit and the complement of the id, from the top bit down.
    below_last: BinaryHeap<Reverse<u128>>,
}

/// Packed, it takes 17 bytes and not 24.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Link {
    key: u64,
    id: StateId,
    next: u32,
    tie: u8,
}

impl RadixHeap {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            last: 0,
            occupied_levels: 0,
            occupied: [0; LEVELS],
            heads: Vec::new(),
            links: Vec::new(),
            free: NO_LINK,
            below_last: BinaryHeap::new(),
        }
    }

    pub(super) fn clear(&mut self) {
        for (occupied, heads) in self.occupied.iter_mut().zip(&mut self.heads) {
            if std::mem::take(occupied) != 0 {
                heads.fill(NO_LINK);
            }
        }
        self.last = 0;
        self.occupied_levels = 0;
        self.links.clear();
        self.free = NO_LINK;
        self.below_last.clear();
    }

    /// Returns whether a push might allocate.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.free == NO_LINK || self.is_full_below_last()
    }

    /// Most searches never need it, and its first few entries are too small to ask for.
    #[inline(always)]
    fn is_full_below_last(&self) -> bool {
        !self.below_last.is_empty() && self.below_last.len() == self.below_last.capacity()
    }

    /// Makes room for a push.
    #[cold]
    pub(super) fn grow(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if self.free == NO_LINK {
            let len = self.links.len();
            u32::try_from(len + LINKS_AT_ONCE).map_err(|_| Limit::Memory)?;
            if len + LINKS_AT_ONCE > self.links.capacity() {
                budget.grow(&mut self.links, (2 * len).max(FIRST_LINKS))?;
            }
            self.add_links();
        }
        if self.is_full_below_last() {
            double(&mut self.below_last, budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: u64, tie: u8, id: StateId) {
        if key < self.last {
            return self.push_below_last(key, tie, id);
        }
        if self.free == NO_LINK {
            self.add_links();
        }
        let at = self.free;
        let next = self.enter(key, tie, at);
        let link = &mut self.links[at as usize];
        self.free = link.next;
        *link = Link { key, id, next, tie };
    }

    /// Makes the link `at` the head of its bucket, and returns the old head.
    #[inline(always)]
    fn enter(&mut self, key: u64, tie: u8, at: u32) -> u32 {
        let differing = key ^ self.last;
        let place = (differing | 1).ilog2() / DIGIT_BITS;
        // Whether a key ties is as good as random, so this must not be a branch.
        let level = place as usize + usize::from(differing != 0);
        let digit = (key >> (place * DIGIT_BITS)) as usize;
        let bucket = std::hint::select_unpredictable(differing == 0, tie.into(), digit) % BUCKETS;
        self.occupied_levels |= 1 << level;
        self.occupied[level] |= 1 << bucket;
        if level >= self.heads.len() {
            self.add_levels(level);
        }
        std::mem::replace(&mut self.heads[level][bucket], at)
    }

    #[cold]
    fn add_levels(&mut self, level: usize) {
        let levels = if level < FIRST_LEVELS { FIRST_LEVELS } else { LEVELS };
        self.heads.reserve_exact(levels - self.heads.len());
        self.heads.resize(levels, [NO_LINK; BUCKETS]);
    }

    #[inline(never)]
    fn push_below_last(&mut self, key: u64, tie: u8, id: StateId) {
        self.below_last
            .push(Reverse(u128::from(key) << 64 | u128::from(tie) << 32 | u128::from(!id)));
    }

    /// Puts a few more links on the empty free list.
    #[cold]
    fn add_links(&mut self) {
        let first = self.links.len();
        let end = u32::try_from(first + LINKS_AT_ONCE).expect("the queue is below 2³² entries");
        let nexts = (first as u32 + 1..end).chain([NO_LINK]);
        self.links.extend(nexts.map(|next| Link { key: 0, id: 0, next, tie: 0 }));
        self.free = first as u32;
    }

    /// Pops the entry with the least key and, among those, the least tie digit.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<StateId> {
        if !self.below_last.is_empty() {
            return self.pop_below_last();
        }
        if self.occupied[0] == 0 {
            return self.pop_from_above();
        }
        Some(self.pop_tied())
    }

    #[inline(always)]
    pub(super) fn likely_next(&self) -> StateId {
        let bucket = self.occupied[0].trailing_zeros() as usize % BUCKETS;
        let head = self.heads.first().map_or(NO_LINK, |heads| heads[bucket]);
        self.links.get(head as usize).map_or(0, |link| link.id)
    }

    #[inline(always)]
    pub(super) fn has_tie(&self) -> bool {
        self.occupied[0] != 0
    }

    #[inline(never)]
    fn pop_below_last(&mut self) -> Option<StateId> {
        self.below_last.pop().map(|Reverse(entry)| !(entry as StateId))
    }

    #[inline(always)]
    fn pop_tied(&mut self) -> StateId {
        let bucket = self.occupied[0].trailing_zeros() as usize % BUCKETS;
        let at = self.heads[0][bucket];
        let next = self.links[at as usize].next;
        self.heads[0][bucket] = next;
        // Clears the lowest bit if the bucket is now empty, with no branch.
        self.occupied[0] &= self.occupied[0] - u64::from(next == NO_LINK);
        self.release(at)
    }

    #[inline(always)]
    fn release(&mut self, at: u32) -> StateId {
        let link = &mut self.links[at as usize];
        link.next = std::mem::replace(&mut self.free, at);
        link.id
    }

    /// Raises `last` to the least key, and pops.
    fn pop_from_above(&mut self) -> Option<StateId> {
        let levels = self.occupied_levels & !1;
        let level = levels.trailing_zeros() as usize;
        let occupied = self.occupied.get_mut(level)?;
        let bucket = occupied.trailing_zeros() as usize % BUCKETS;
        *occupied &= *occupied - 1;
        self.occupied_levels = levels & (levels - u32::from(*occupied == 0));
        let head = std::mem::replace(&mut self.heads[level][bucket], NO_LINK);

        let Link { key, mut next, .. } = self.links[head as usize];
        self.last = key;
        if next == NO_LINK {
            return Some(self.release(head));
        }
        let mut at = head;
        // In a bucket of level 1 all keys are equal.
        if level == 1 {
            let (heads, mut occupied) = (&mut self.heads[0], 0);
            while let Some(link) = self.links.get_mut(at as usize) {
                let bucket = usize::from(link.tie) % BUCKETS;
                occupied |= 1 << bucket;
                (link.next, heads[bucket], at) = (heads[bucket], at, link.next);
            }
            self.occupied[0] = occupied;
            return Some(self.pop_tied());
        }
        while let Some(link) = self.links.get(next as usize) {
            self.last = self.last.min(link.key);
            next = link.next;
        }
        while at != NO_LINK {
            let Link { key, tie, next, .. } = self.links[at as usize];
            self.links[at as usize].next = self.enter(key, tie, at);
            at = next;
        }
        Some(self.pop_tied())
    }
}

/// Doubles the capacity of a binary heap that is full.
#[cold]
pub(super) fn double<T: Ord>(
    heap: &mut BinaryHeap<T>,
    budget: &mut Budget<'_>,
) -> Result<(), Limit> {
    let (len, more) = (heap.len(), heap.len().max(16));
    budget.resize(len * size_of::<T>(), (len + more).saturating_mul(size_of::<T>()))?;
    heap.try_reserve_exact(more).map_err(|_| Limit::Memory)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(200)
        })]

        #[test]
        fn pops_in_the_order_of_a_sorted_list(
            steps in prop::collection::vec((any::<u64>(), 0..64u32, 0..64u8, 0..20u8), 0..300),
        ) {
            let mut heap = RadixHeap::new();
            let mut held: Vec<(u64, u8, StateId)> = Vec::new();
            let mut last = 0u64;
            for (id, (bits, shift, tie, action)) in (0..).zip(steps) {
                let key = match action {
                    0..8 => last.saturating_add(bits >> shift),
                    8..10 => last,
                    10 => last.saturating_sub(bits >> shift),
                    11 if shift < 8 => {
                        heap.clear();
                        held.clear();
                        0
                    }
                    _ => {
                        let least = held.iter().map(|&(key, tie, _)| (key, tie)).min();
                        let popped = heap.pop().map(|id| {
                            held.swap_remove(held.iter().position(|entry| entry.2 == id).unwrap())
                        });
                        prop_assert_eq!(popped.map(|(key, tie, _)| (key, tie)), least);
                        last = least.map_or(last, |(key, _)| key);
                        continue;
                    }
                };
                heap.push(key, tie, id);
                held.push((key, tie, id));
            }
        }
    }
}
