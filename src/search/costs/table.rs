//! The store of the searches from closures: one vector of states, found by hash or by number.

use super::SearchError;
use crate::engine::graph::{NO_PARENT, StateId};
use crate::engine::hasher::StateHasher;
use crate::engine::memory::growth::{self, OutOfMemory};
use crate::engine::memory::heap;
use crate::engine::memory::os::prefetch;
use crate::engine::store::{Child, FreeSlots, Lookup, RankIndex};
use std::hash::Hash;

/// So many of the newest states show how much heap a state owns.
const HEAP_SAMPLE: usize = 16;

/// The numbering of a table that has none.
pub(super) type Unnumbered<S> = fn(&S) -> usize;

/// States in the order found, each with a `T`.
#[derive(Clone)]
pub(super) struct StateTable<S, T, N = Unnumbered<S>> {
    pub(super) entries: Vec<(S, T)>,
    index: Index<N>,
}

#[derive(Clone)]
enum Index<N> {
    Hashed { ids: FreeSlots, hasher: StateHasher },
    Numbered { ids: RankIndex, count: usize, number: N },
}

impl<S, T> StateTable<S, T> {
    /// Works like `hashed`, with a type from which the compiler sees that there are no numbers.
    pub(super) fn hashed_only() -> StateTable<S, T, impl Fn(&S) -> usize> {
        fn like<S, T, N: Fn(&S) -> usize>(_: N) -> StateTable<S, T, N> {
            StateTable::hashed()
        }
        like(|_: &S| unreachable!("a hashed table numbers no state"))
    }
}

impl<S, T, N> StateTable<S, T, N> {
    pub(super) fn hashed() -> Self {
        Self {
            entries: Vec::new(),
            index: Index::Hashed { ids: FreeSlots::default(), hasher: StateHasher::default() },
        }
    }

    pub(super) fn numbered(count: usize, number: N) -> Self {
        if count as u64 > RankIndex::MAX_COUNT {
            return Self::hashed();
        }
        let ids = RankIndex::new(count as u64);
        Self { entries: Vec::new(), index: Index::Numbered { ids, count, number } }
    }

    #[inline(always)]
    pub(super) fn state(&self, id: StateId) -> &S {
        &self.entries[id as usize].0
    }

    #[inline(always)]
    pub(super) fn value(&self, id: StateId) -> &T {
        &self.entries[id as usize].1
    }

    #[inline(always)]
    pub(super) fn value_mut(&mut self, id: StateId) -> &mut T {
        &mut self.entries[id as usize].1
    }
}

impl<S: Eq + Hash, T, N: Fn(&S) -> usize> StateTable<S, T, N> {
    /// Returns the low half of a state's hash, or its number. A number that is too large stays so.
    #[inline(always)]
    pub(super) fn key(&self, state: &S) -> u32 {
        match &self.index {
            Index::Hashed { hasher, .. } => hasher.hash(state) as u32,
            Index::Numbered { number, .. } => number(state).try_into().unwrap_or(u32::MAX),
        }
    }

    /// Returns whether look-ups are too quick to gain from being prepared.
    #[inline(always)]
    pub(super) fn is_quick(&self) -> bool {
        !matches!(&self.index, Index::Hashed { ids, .. } if !ids.get().is_cached())
    }

    /// Starts to fetch an entry. Any id will do.
    #[inline(always)]
    pub(super) fn prefetch(&self, id: StateId) {
        prefetch(self.entries.as_ptr().wrapping_add(id as usize));
    }

    /// Gives `children` their keys, and starts to fetch what looking them up will read.
    #[inline(always)]
    pub(super) fn prepare<C>(&self, children: &mut [Child<S, C>]) {
        let Index::Hashed { ids, hasher } = &self.index else {
            return children.iter_mut().for_each(|child| child.key = self.key(&child.state));
        };
        let slots = ids.get();
        for child in &mut *children {
            child.key = hasher.hash(&child.state) as u32;
            slots.prefetch_home(child.key.into());
        }
        if !slots.is_cached() {
            for child in children {
                self.prefetch(slots.likely_id(child.key.into()));
            }
        }
    }

    /// Looks a state up under its `key`. `None` if the numbering is at fault.
    #[inline(always)]
    pub(super) fn find(&self, key: u32, state: &S) -> Option<Lookup> {
        let key = u64::from(key);
        match &self.index {
            Index::Hashed { ids, .. } => Some(ids.get().look_up(
                key,
                #[inline(always)]
                |id| self.state(id) == state,
            )),
            Index::Numbered { count, .. } if key >= *count as u64 => None,
            Index::Numbered { ids, .. } => match ids.get(key) {
                Some(id) => (self.state(id) == state).then_some(Lookup::Known(id)),
                None => Some(Lookup::New(key)),
            },
        }
    }

    #[inline(always)]
    pub(super) fn look_up(&self, state: &S) -> Option<Lookup> {
        self.find(self.key(state), state)
    }

    pub(super) fn id(&self, state: &S) -> Option<StateId> {
        match self.look_up(state)? {
            Lookup::Known(id) => Some(id),
            Lookup::New(_) => None,
        }
    }

    /// Adds a state under the key that a look-up has just given.
    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        mut key: u64,
        state: S,
        value: T,
    ) -> Result<StateId, OutOfMemory> {
        if self.entries.len() == self.entries.capacity() {
            key = self.grow(key, heap::estimate(&state))?;
        }
        let id = self.entries.len() as StateId;
        match &mut self.index {
            Index::Hashed { ids, .. } => ids.get().enter(key, id),
            Index::Numbered { ids, .. } => ids.insert(key, id)?,
        }
        self.entries.push((state, value));
        Ok(id)
    }

    /// Makes room for more states, of which the next owns `heap_bytes`, and returns its new `key`.
    /// A hash table always has room for as many as the vector has.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, mut key: u64, heap_bytes: usize) -> Result<u64, OutOfMemory> {
        let (entries, len) = (&self.entries, self.entries.len());
        let wanted = match &mut self.index {
            Index::Hashed { ids, hasher } => {
                if ids.capacity() <= len {
                    ids.grow(len, &|first, keys| {
                        let states = &entries[first as usize..][..keys.len()];
                        for index in 0..keys.len() {
                            keys[index] = hasher.hash(&states[index].0);
                        }
                    })?;
                    if let Lookup::New(moved) = ids.get().look_up(key, |_| false) {
                        key = moved;
                    }
                }
                // The first slots serve twice as many states as most small searches find.
                (ids.capacity() - len) / if len == 0 { 2 } else { 1 }
            }
            Index::Numbered { .. } => len.max(4),
        };
        let wanted = Some(wanted.min(NO_PARENT as usize - len)).filter(|&more| more > 0);
        let newest = self.entries.iter().rev().take(HEAP_SAMPLE);
        let heap_bytes =
            newest.map(|(state, _)| heap::estimate(state)).fold(heap_bytes, usize::max);
        let more =
            growth::allowed(len, wanted.ok_or(OutOfMemory)?, size_of::<(S, T)>(), heap_bytes)?;
        self.entries.try_reserve_exact(more)?;
        Ok(key)
    }

    /// Returns the id of a state, which is added with `value` if it is new.
    #[inline(always)]
    pub(super) fn intern<E>(&mut self, state: S, value: T) -> Result<StateId, SearchError<E>> {
        match self.look_up(&state).ok_or(SearchError::Numbering)? {
            Lookup::Known(id) => Ok(id),
            Lookup::New(key) => Ok(self.insert(key, state, value)?),
        }
    }

    /// Empties the table in time that follows what it holds, and keeps its memory.
    pub(super) fn clear(&mut self) {
        match &mut self.index {
            // Wiping a slot is about a hundred times quicker than finding one.
            Index::Hashed { ids, hasher } if ids.capacity() / 64 > self.entries.len() => {
                self.entries.iter().for_each(|(state, _)| ids.get().wipe(hasher.hash(state)));
            }
            Index::Hashed { ids, .. } => ids.clear(),
            Index::Numbered { ids, .. } => ids.clear(),
        }
        self.entries.clear();
    }
}

/// A search node: a state's g-value, parent and status.
#[derive(Clone, Copy)]
pub(super) struct NodeInfo<C> {
    pub(super) g: C,
    pub(super) step: C,
    pub(super) parent: StateId,
    pub(super) status: Status,
    /// Whether it has been listed as a goal. Rounding can open a goal again.
    pub(super) is_returned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    Settled,
}
