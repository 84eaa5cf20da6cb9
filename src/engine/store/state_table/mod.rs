//! The store of the best-first searches: states in the order found, each with a value, and an index
//! that finds them by hash or by number.

mod entry_list;
mod index;

pub(crate) use index::Layout;

use super::slots::Lookup;
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::hasher::StateHasher;
use crate::engine::memory::heap;
use entry_list::EntryList;
use index::Index;
use std::cell::Cell;
use std::hash::Hash;

/// Why a table cannot take or find a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StoreError {
    Limit(Limit),
    /// A state's number is out of range, or another state has it too.
    Numbering,
}

impl StoreError {
    /// Returns the limit, where the numbers are the library's own and so cannot be at fault.
    pub(crate) fn limit(self) -> Limit {
        match self {
            Self::Limit(limit) => limit,
            Self::Numbering => unreachable!("each state has a number of its own"),
        }
    }
}

impl From<Limit> for StoreError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// What a table needs to know about its states besides `Eq` and `Hash`.
pub(crate) trait Numbering<S: Clone + Hash> {
    /// Runs `work`, which uses numbers. Where there can be none, it is not even compiled.
    #[inline(always)]
    fn if_numbered<R>(&self, work: impl FnOnce() -> Option<R>) -> Option<R> {
        work()
    }

    fn number(&self, state: &S) -> u64;

    #[inline(always)]
    fn heap_bytes(&self, state: &S) -> usize {
        heap::of_state(state)
    }
}

/// The numbering of a table that is always hashed.
#[derive(Clone, Copy)]
pub(crate) struct Unnumbered;

impl<S: Clone + Hash> Numbering<S> for Unnumbered {
    #[inline(always)]
    fn if_numbered<R>(&self, _: impl FnOnce() -> Option<R>) -> Option<R> {
        None
    }

    fn number(&self, _: &S) -> u64 {
        unreachable!("a hashed table numbers no state")
    }
}

/// A user's closure, if one was given.
impl<S: Clone + Hash, F: Fn(&S) -> usize> Numbering<S> for Option<F> {
    #[inline(always)]
    fn number(&self, state: &S) -> u64 {
        self.as_ref().map_or(u64::MAX, |number| number(state) as u64)
    }
}

/// The result of looking a state up.
pub(crate) enum Found<'t, T> {
    Known(StateId, &'t T),
    /// The key that [`StateTable::insert`] takes.
    New(u64),
}

/// Distinct states, each with a `T`. A call that fails for lack of memory leaves it as it was.
#[derive(Clone)]
pub(crate) struct StateTable<S, T, N = Unnumbered> {
    /// A state lies beside its value, so that one cache line serves both.
    entries: EntryList<(S, T)>,
    index: Index,
    numbering: N,
    /// The memory that is reserved for the heap of the states.
    heap_bytes: usize,
}

impl<S, T> StateTable<S, T> {
    pub(crate) fn hashed() -> Self {
        Self::new(Unnumbered, Layout::HASHED)
    }
}

impl<S, T, F> StateTable<S, T, Option<F>> {
    /// Creates a table that uses a user's numbering from the start, if there is one.
    pub(crate) fn numbered(numbering: Option<(usize, F)>) -> Self {
        let (count, number) = numbering.unzip();
        Self::new(number, Layout { count: count.map(|count| count as u64), ..Layout::HASHED })
    }
}

impl<S, T, N> StateTable<S, T, N> {
    #[inline]
    pub(crate) fn new(numbering: N, layout: Layout) -> Self {
        Self { entries: EntryList::new(), index: Index::new(layout), numbering, heap_bytes: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> StateId {
        self.entries.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: StateId) -> (&S, &T) {
        let (state, value) = &self.entries[id];
        (state, value)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, id: StateId) -> (&mut S, &mut T) {
        let (state, value) = &mut self.entries[id];
        (state, value)
    }

    #[inline(always)]
    pub(crate) fn state(&self, id: StateId) -> &S {
        self.get(id).0
    }

    #[inline(always)]
    pub(crate) fn value(&self, id: StateId) -> &T {
        self.get(id).1
    }

    #[inline(always)]
    pub(crate) fn value_mut(&mut self, id: StateId) -> &mut T {
        self.get_mut(id).1
    }

    /// Yields the states and their values, in the order found.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&S, &T)> + Clone {
        (0..self.len()).map(|id| self.get(id))
    }

    /// Returns whether look-ups are too quick to gain from prefetching.
    #[inline(always)]
    pub(crate) fn is_quick(&self) -> bool {
        self.index.is_quick
    }

    /// Starts to fetch a state that is in the table.
    #[inline(always)]
    pub(crate) fn prefetch(&self, id: StateId) {
        self.entries.prefetch(id);
    }

    /// Starts to fetch the state that a look-up with this hash will probably read. The table must
    /// not be empty.
    #[inline(always)]
    pub(crate) fn prefetch_likely(&self, hash: u32) {
        self.prefetch(self.index.hashed.slots().likely_id(hash.into()));
    }
}

impl<S: Clone + Eq + Hash, T, N: Numbering<S>> StateTable<S, T, N> {
    /// Returns the hash of a state, and starts to fetch its slot.
    #[inline(always)]
    pub(crate) fn prefetch_slot(&self, state: &S) -> u32 {
        let hash = self.index.hashed.key(state) as u32;
        self.index.hashed.slots().prefetch_home(hash.into());
        hash
    }

    /// Looks a state up. Its `hash` may be known already.
    #[inline(always)]
    pub(crate) fn find(&self, state: &S, hash: Option<u32>) -> Result<Found<'_, T>, StoreError> {
        let by_number = self.numbering.if_numbered(
            #[inline(always)]
            || {
                let index = self.index.ranked.as_ref()?;
                let number = self.numbering.number(state);
                Some(match index.get(number) {
                    None => Err(StoreError::Numbering),
                    Some(None) => Ok(Found::New(number)),
                    Some(Some(id)) => match self.get(id) {
                        (known, value) if known == state => Ok(Found::Known(id, value)),
                        _ => Err(StoreError::Numbering),
                    },
                })
            },
        );
        if let Some(found) = by_number {
            return found;
        }
        let value = Cell::new(None);
        let lookup = self.index.hashed.slots().look_up(
            match hash {
                Some(hash) => hash.into(),
                None => self.index.hashed.key(state),
            },
            #[inline(always)]
            |id| {
                let entry = self.get(id);
                value.set(Some(entry.1));
                entry.0 == state
            },
        );
        Ok(match lookup {
            Lookup::Known(id) => Found::Known(id, value.get().unwrap_or_else(|| self.value(id))),
            Lookup::New(key) => Found::New(key),
        })
    }

    /// Returns the id of a state, if it is in the table.
    #[inline]
    pub(crate) fn id(&self, state: &S) -> Option<StateId> {
        if let Ok(Found::Known(id, _)) = self.find(state, None) { Some(id) } else { None }
    }

    /// Makes room in the index for one more state. Call it before the `find` that precedes `insert`.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, budget: &mut Budget<'_>) -> Result<(), StoreError> {
        if self.len() as usize >= self.index.capacity { self.grow(budget) } else { Ok(()) }
    }

    /// Adds a state under the key that `find` has just given.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        key: u64,
        state: S,
        value: T,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        let id = self.push(state, value, budget)?;
        let by_number = self.numbering.if_numbered(
            #[inline(always)]
            || self.index.enter_ranked(key, id),
        );
        if by_number.is_none() {
            self.index.hashed.slots().enter(key, id);
        }
        Ok(id)
    }

    /// Adds a state to the list alone. A caller that does so keeps an index of its own.
    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        state: S,
        value: T,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        let (id, heap_bytes) = (self.len(), self.numbering.heap_bytes(&state));
        budget.reserve_heap(heap_bytes)?;
        self.heap_bytes += heap_bytes;
        self.entries.push((state, value), self.index.layout.first_states, budget)?;
        Ok(id)
    }

    /// Returns the id of a state, which is added with `value` if it is new.
    #[inline]
    pub(crate) fn intern(
        &mut self,
        state: S,
        value: T,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, StoreError> {
        self.make_room(budget)?;
        match self.find(&state, None)? {
            Found::Known(id, _) => Ok(id),
            Found::New(key) => Ok(self.insert(key, state, value, budget)?),
        }
    }

    /// Enlarges the index, or changes to the other kind.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, budget: &mut Budget<'_>) -> Result<(), StoreError> {
        let Self { entries, index, numbering, .. } = self;
        let by_number = numbering.if_numbered(|| {
            let number = &|id| numbering.number(&entries[id].0);
            index.grow_ranked(entries.len(), number, budget).transpose()
        });
        by_number.unwrap_or_else(|| {
            let hasher = StateHasher::default();
            let keys_from = &|first: StateId, keys: &mut [u64]| {
                for (key, id) in keys.iter_mut().zip(first..) {
                    *key = hasher.hash(&entries[id].0);
                }
            };
            Ok(index.grow_hashed(entries.len(), keys_from, budget)?)
        })
    }

    /// Empties the table in time that follows what it holds, and keeps its memory.
    pub(crate) fn clear(&mut self, budget: &mut Budget<'_>) {
        let Index { hashed, ranked, .. } = &mut self.index;
        match ranked {
            Some(index) => index.clear(),
            // Wiping a slot is about a hundred times quicker than finding one.
            None if hashed.capacity() / 64 >= self.entries.len() as usize => {
                for id in 0..self.entries.len() {
                    hashed.slots().wipe(hashed.key(&self.entries[id].0));
                }
            }
            None => hashed.clear(),
        }
        self.entries.clear();
        budget.release(std::mem::take(&mut self.heap_bytes));
    }
}
