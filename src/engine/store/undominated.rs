//! An index of the states that no other state dominates, grouped by their dominance key.
//!
//! It holds only ids. The caller keeps the states and their costs, and answers questions about them
//! through closures. Offering a state takes three steps: [`find`](Undominated::find) its group,
//! [`sift`](Undominated::sift) that, and if the state is admitted, [`add`](Undominated::add) it.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::os::prefetch;

/// Ends a list of ids, and marks an empty slot.
const NONE: StateId = StateId::MAX;
/// The fewest slots that a table has.
const MIN_SLOTS: usize = 16;

/// How a stored state compares with a new one of the same key, their costs included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stored {
    /// It is at least as good, so the new state is refused.
    Dominates,
    /// The new state is better, so this one leaves the index.
    IsDominated,
    /// It stays, and does not stand in the new state's way.
    Stays,
}

/// One key: the low half of its hash, and the first of its ids.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    first: StateId,
}

const EMPTY: Slot = Slot { hash: 0, first: NONE };

/// The place of one key. It is valid until the index is changed through another.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    slot: usize,
    hash: u32,
}

/// A hash table with linear probing, from each key to a linked list of ids.
#[derive(Clone, Default)]
pub(crate) struct Undominated {
    /// A power of two of them, and at most half are used.
    slots: Vec<Slot>,
    /// For each id, the next one with the same key.
    next: Vec<StateId>,
    /// The number of used slots.
    keys: usize,
}

impl Undominated {
    /// Makes room for `more` states, whose ids are below `id_end`. Call it before `find`.
    #[inline]
    pub(crate) fn reserve(
        &mut self,
        more: usize,
        id_end: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if 2 * (self.keys + more) < self.slots.len() && id_end <= self.next.len() {
            return Ok(());
        }
        self.grow(self.keys + more, id_end, budget)
    }

    fn grow(&mut self, keys: usize, id_end: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        if id_end.max(keys) > (NONE / 4) as usize {
            return Err(Limit::Memory);
        }
        if id_end > self.next.len() {
            let len = id_end + id_end / 4 + MIN_SLOTS;
            budget.grow(&mut self.next, len)?;
            self.next.resize(len, NONE);
        }
        if 2 * keys < self.slots.len() {
            return Ok(());
        }
        let len = slots_for(keys);
        if self.keys == 0 && len <= self.slots.capacity() {
            self.slots.resize(len, EMPTY);
            return Ok(());
        }
        let mut slots = Vec::new();
        budget.grow(&mut slots, len)?;
        budget.extend(&mut slots, std::iter::repeat_n(EMPTY, len))?;
        let mut larger = Self { slots, ..Self::default() };
        budget.for_each_chunk(&self.slots, |chunk| {
            for &slot in chunk.iter().filter(|slot| slot.first != NONE) {
                let vacancy = larger.find(slot.hash.into(), |_| false).slot;
                larger.slots[vacancy] = slot;
            }
        })?;
        let old = std::mem::replace(&mut self.slots, larger.slots);
        budget.release(old.capacity() * size_of::<Slot>());
        Ok(())
    }

    /// Forgets every state. It takes time in proportion to their number, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.slots.truncate(4 * slots_for(self.keys));
        self.slots.fill(EMPTY);
        self.keys = 0;
    }

    /// The memory that is reserved for the index.
    pub(crate) fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>() + self.next.capacity() * size_of::<StateId>()
    }

    /// Starts to load what `find` will read first.
    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        prefetch(
            self.slots.as_ptr().wrapping_add(hash as usize & self.slots.len().wrapping_sub(1)),
        );
    }

    /// Finds the group of the key with this `hash`. `has_key` tells whether a stored state has it.
    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, has_key: impl Fn(StateId) -> bool) -> Group {
        let (hash, mask) = (hash as u32, self.slots.len() - 1);
        let mut slot = hash as usize & mask;
        loop {
            let found = self.slots[slot];
            if found.first == NONE || (found.hash == hash && has_key(found.first)) {
                return Group { slot, hash };
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Returns the ids in a group, newest first.
    #[inline(always)]
    pub(crate) fn members(&self, group: Group) -> impl Iterator<Item = StateId> {
        let some = |id| (id != NONE).then_some(id);
        std::iter::successors(some(self.slots[group.slot].first), move |&id| {
            some(self.next[id as usize])
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.keys == 0
    }

    /// Compares a new state with those of its group, newest first, and returns whether it is
    /// admitted. If that empties the group, the state must be added before the next `find`.
    #[inline(always)]
    pub(crate) fn sift(
        &mut self,
        group: Group,
        mut compare: impl FnMut(StateId) -> Stored,
    ) -> bool {
        let (mut previous, mut id) = (NONE, self.slots[group.slot].first);
        while id != NONE {
            let next = self.next[id as usize];
            match compare(id) {
                Stored::Dominates => return false,
                Stored::Stays => previous = id,
                Stored::IsDominated if previous != NONE => self.next[previous as usize] = next,
                Stored::IsDominated => {
                    self.slots[group.slot].first = next;
                    self.keys -= usize::from(next == NONE);
                }
            }
            id = next;
        }
        true
    }

    /// Enters a state that `sift` has admitted.
    #[inline(always)]
    pub(crate) fn add(&mut self, group: Group, id: StateId) {
        let slot = &mut self.slots[group.slot];
        self.keys += usize::from(slot.first == NONE);
        self.next[id as usize] = slot.first;
        *slot = Slot { hash: group.hash, first: id };
    }
}

/// The number of slots of which `keys` fill less than half.
fn slots_for(keys: usize) -> usize {
    (2 * keys + 1).next_power_of_two().max(MIN_SLOTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_admits_and_evicts_what_a_plain_list_would() {
        let (mut random, mut index) = (fastrand::Rng::with_seed(1), Undominated::default());
        for keys in [300, 1, 40] {
            let points = Vec::from_iter(
                (0..2000).map(|_| [keys, 9, 9].map(|end| random.u8(..) as u64 % end)),
            );
            let covers = |a: StateId, b: StateId| {
                let [a, b] = [a, b].map(|id| points[id as usize]);
                a[0] == b[0] && a[1] <= b[1] && a[2] <= b[2]
            };
            let mut list = Vec::new();
            for (new, &[key, ..]) in (0..).zip(&points) {
                index.reserve(1, new as usize + 1, &mut Budget::unlimited()).unwrap();
                // Pairs of keys share a hash.
                let group = index.find(key / 2 * 7, |old| points[old as usize][0] == key);
                let mut evicted = Vec::new();
                let is_admitted =
                    index.sift(group, |old| match (covers(old, new), covers(new, old)) {
                        (true, _) => Stored::Dominates,
                        (_, true) => {
                            evicted.insert(0, old);
                            Stored::IsDominated
                        }
                        _ => Stored::Stays,
                    });
                assert_eq!(is_admitted, !list.iter().any(|&old| covers(old, new)));
                if is_admitted {
                    index.add(group, new);
                    assert_eq!(
                        evicted,
                        Vec::from_iter(list.extract_if(.., |old| covers(new, *old)))
                    );
                    list.push(new);
                }
            }
            index.clear();
        }
    }
}
