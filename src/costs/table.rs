//! The store of the searches from closures: one vector of states, found by hash or by number.

use super::engine::{Label, NodeStore, OpenList};

use crate::store::{Lookup, RankIndex};

use super::{Cost, SearchError};
use crate::graph::{NO_PARENT, StateId};
use crate::runtime::alloc::growth::{self, OutOfMemory};
use crate::runtime::hasher::StateHasher;
use crate::runtime::heap;
use hashbrown::HashTable;
use std::hash::Hash;
use std::marker::PhantomData;

/// What a table of 256 buckets holds, so that a search of a hundred states never grows.
const FIRST_CAPACITY: usize = 224;
/// Up to here the hash table quadruples, which saves rehashing while memory is of no account.
const SMALL_CAPACITY: usize = 2048;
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
    Hashed { ids: HashTable<StateId>, hasher: StateHasher },
    Numbered { ids: RankIndex, count: usize, number: N },
}

impl<S, T, N> StateTable<S, T, N> {
    pub(super) fn hashed() -> Self {
        Self {
            entries: Vec::new(),
            index: Index::Hashed { ids: HashTable::new(), hasher: StateHasher::default() },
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
    /// Looks a state up. `None` if the numbering is at fault.
    #[inline(always)]
    pub(super) fn look_up(&self, state: &S) -> Option<Lookup> {
        match &self.index {
            Index::Hashed { ids, hasher } => {
                let key = hasher.hash(state);
                let id = ids.find(key, |&id| self.state(id) == state);
                Some(id.map_or(Lookup::New(key), |&id| Lookup::Known(id)))
            }
            Index::Numbered { ids, count, number } => {
                let key = Some(number(state)).filter(|number| number < count)? as u64;
                match ids.get(key) {
                    Some(id) => (self.state(id) == state).then_some(Lookup::Known(id)),
                    None => Some(Lookup::New(key)),
                }
            }
        }
    }

    pub(super) fn id(&self, state: &S) -> Option<StateId> {
        match self.look_up(state)? {
            Lookup::Known(id) => Some(id),
            Lookup::New(_) => None,
        }
    }

    /// Adds a state under the key that `look_up` gave.
    #[inline(always)]
    pub(super) fn insert(&mut self, key: u64, state: S, value: T) -> Result<StateId, OutOfMemory> {
        if self.entries.len() == self.entries.capacity() {
            self.grow(heap::estimate(&state))?;
        }
        let entries = &mut self.entries;
        let id = entries.len() as StateId;
        match &mut self.index {
            Index::Hashed { ids, hasher } => {
                ids.insert_unique(key, id, |&id| hasher.hash(&entries[id as usize].0));
            }
            Index::Numbered { ids, .. } => ids.insert(key, id)?,
        }
        entries.push((state, value));
        Ok(id)
    }

    /// Makes room for more states, of which the next owns `heap_bytes`. A hash table always has
    /// room for as many as the vector has.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, heap_bytes: usize) -> Result<(), OutOfMemory> {
        let len = self.entries.len();
        let wanted = match &mut self.index {
            Index::Hashed { ids, hasher } => {
                if ids.capacity() <= len {
                    grow_index(ids, *hasher, &self.entries)?;
                }
                ids.capacity() - len
            }
            Index::Numbered { .. } => len.max(4),
        };
        let wanted = Some(wanted.min(NO_PARENT as usize - len)).filter(|&more| more > 0);
        let newest = self.entries.iter().rev().take(HEAP_SAMPLE);
        let heap_bytes =
            newest.map(|(state, _)| heap::estimate(state)).fold(heap_bytes, usize::max);
        let more =
            growth::allowed(len, wanted.ok_or(OutOfMemory)?, size_of::<(S, T)>(), heap_bytes)?;
        Ok(self.entries.try_reserve_exact(more)?)
    }

    /// Adds a state to a hashed table, unless it is there.
    #[inline(always)]
    pub(super) fn insert_if_new(
        &mut self,
        state: S,
        value: T,
    ) -> Result<Option<StateId>, OutOfMemory> {
        match self.look_up(&state) {
            Some(Lookup::New(key)) => self.insert(key, state, value).map(Some),
            Some(Lookup::Known(_)) | None => Ok(None),
        }
    }

    /// Empties the table in time that follows what it holds, and keeps its memory.
    pub(super) fn clear(&mut self) {
        match &mut self.index {
            // Wiping a bucket is about a hundred times quicker than finding one.
            Index::Hashed { ids, hasher } if ids.capacity() / 128 > ids.len() => {
                for (id, (state, _)) in (0..).zip(&self.entries) {
                    if let Ok(entry) = ids.find_entry(hasher.hash(state), |&other| other == id) {
                        entry.remove();
                    }
                }
            }
            Index::Hashed { ids, .. } => ids.clear(),
            Index::Numbered { ids, .. } => ids.clear(),
        }
        self.entries.clear();
    }
}

/// Rebuilds from the entries, which reads them in order and never holds two tables.
fn grow_index<S: Hash, T>(
    ids: &mut HashTable<StateId>,
    hasher: StateHasher,
    entries: &[(S, T)],
) -> Result<(), OutOfMemory> {
    let factor = if entries.len() < SMALL_CAPACITY { 4 } else { 2 };
    let hash = |&id: &StateId| hasher.hash(&entries[id as usize].0);
    if entries.len() >= SMALL_CAPACITY {
        growth::require(ids.allocation_size())?;
    }
    *ids = HashTable::new();
    let reserved = ids.try_reserve((factor * entries.len()).max(FIRST_CAPACITY), hash);
    if reserved.is_err() {
        // The old table is made again, in the memory that it has just left.
        *ids = HashTable::with_capacity(entries.len());
    }
    for (id, (state, _)) in (0..).zip(entries) {
        ids.insert_unique(hasher.hash(state), id, hash);
    }
    reserved.map_err(|_| OutOfMemory)
}

/// A search node: a state's g-value, parent and status.
#[derive(Clone, Copy)]
pub(super) struct NodeInfo<C> {
    pub(super) g: C,
    pub(super) step: C,
    pub(super) parent: StateId,
    pub(super) status: Status,
    /// Rounding can open a goal again, so this is apart from the status.
    pub(super) goal: Goal,
    /// Whether the move from the parent was read for an earlier question.
    pub(super) is_stale: bool,
}

impl<C> NodeInfo<C> {
    pub(super) fn is_start(&self) -> bool {
        self.parent == NO_PARENT
    }
}

/// The part of a state in the list of goals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    No,
    /// The test has accepted it, and its turn is still to come.
    Waiting,
    Returned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    /// Settled, but back on the open list to take its turn as a goal. It is not expanded again.
    Requeued,
    Settled,
    /// Settled, and a goal test has said that it is no goal.
    Rejected,
}

impl Status {
    /// Returns whether the state belongs on the open list.
    #[inline(always)]
    pub(super) fn is_queued(self) -> bool {
        matches!(self, Self::Open | Self::Requeued)
    }
}

impl<C> From<Label<C>> for NodeInfo<C> {
    #[inline(always)]
    fn from(Label { g, step, parent }: Label<C>) -> Self {
        Self { g, step, parent, status: Status::Open, goal: Goal::No, is_stale: false }
    }
}

/// A table as the engine sees it during a call whose closures fail with `E`.
pub(super) struct TableStore<'a, S, C, N, E>(&'a mut StateTable<S, NodeInfo<C>, N>, PhantomData<E>);

impl<'a, S, C, N, E> TableStore<'a, S, C, N, E> {
    #[inline(always)]
    pub(super) fn new(table: &'a mut StateTable<S, NodeInfo<C>, N>) -> Self {
        Self(table, PhantomData)
    }
}

impl<S: Eq + Hash, C: Cost, N: Fn(&S) -> usize, E> NodeStore<C> for TableStore<'_, S, C, N, E> {
    type State = S;
    type Error = SearchError<E>;

    #[inline(always)]
    fn look_up(&self, state: &S) -> Result<Lookup, Self::Error> {
        self.0.look_up(state).ok_or(SearchError::Numbering)
    }

    #[inline(always)]
    fn g(&self, id: StateId) -> C {
        self.0.value(id).g
    }

    #[inline(always)]
    fn is_open(&self, id: StateId) -> bool {
        self.0.value(id).status.is_queued()
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, state: S, label: Label<C>) -> Result<StateId, Self::Error> {
        Ok(self.0.insert(key, state, label.into())?)
    }

    #[inline(always)]
    fn improve(&mut self, id: StateId, label: Label<C>) {
        let info = self.0.value_mut(id);
        *info = NodeInfo { goal: info.goal, ..label.into() };
    }

    #[inline(always)]
    fn before_push(&mut self, open: &mut OpenList<C>) -> Result<(), Self::Error> {
        Ok(open.make_room()?)
    }
}
