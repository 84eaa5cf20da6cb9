//! The store of the best-first searches: states in the order found, each with a value, and an index
//! that finds them by hash or by number.
//!
//! An array by number is quicker than a hash table, but can take four bytes for every number. So a
//! table may start hashed, and change over once the array is small beside the work that is done.

use super::hashed::IdTable;
use super::rank_index::RankIndex;
use super::slots::Lookup;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::memory::os::prefetch;
use crate::engine::memory::{SegmentedVec, heap};
use crate::{Limit, Store};
use std::cell::Cell;
use std::hash::{Hash, Hasher};

/// The states that a new table has room for. This is seven sixteenths of a power of two, so that
/// the list of states fills when a hash table does.
const FIRST_STATES: usize = 112;
/// A hash table with room for fewer states than this grows fourfold, which saves rehashing.
const SMALL_TABLE: usize = 1 << 13;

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

/// How a table starts, and when it uses an array by number.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The number of states that it first has room for.
    pub(crate) first_states: usize,
    /// Numbers are below this. It is `None` if they are not to be used.
    pub(crate) count: Option<u64>,
    /// Whether the array is reserved page by page, so that a short search stays short.
    pub(crate) is_paged: bool,
    /// The array may always take this many bytes.
    pub(crate) free_bytes: u64,
    /// The array may also take this many bytes for each state found.
    pub(crate) bytes_per_state: u64,
}

impl Layout {
    pub(crate) const HASHED: Self = Self {
        first_states: FIRST_STATES,
        count: None,
        is_paged: true,
        free_bytes: u64::MAX,
        bytes_per_state: 0,
    };
}

/// The result of looking a state up.
pub(crate) enum Found<'t, T> {
    Known(StateId, &'t T),
    /// The key that [`StateTable::insert`] takes.
    New(u64),
}

/// A state lies beside its value, so that one cache line serves both.
#[derive(Clone)]
struct Entry<S, T> {
    state: S,
    value: T,
}

impl<S: Hash, T> Hash for Entry<S, T> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

/// Distinct states, each with a `T`. A call that fails for lack of memory leaves it as it was.
#[derive(Clone)]
pub(crate) struct StateTable<S, T, N = Unnumbered> {
    entries: SegmentedVec<Entry<S, T>>,
    index: Index,
    numbering: N,
    /// The memory that is reserved for the heap of the states.
    heap_bytes: usize,
}

/// The part of a table that does not depend on the type of its states.
#[derive(Clone)]
struct Index {
    hashed: IdTable,
    /// `None` while the table is hashed.
    ranked: Option<RankIndex>,
    /// The index must grow before it takes more states than this.
    capacity: usize,
    /// Whether look-ups seldom miss the cache.
    is_quick: bool,
    layout: Layout,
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
        let count = layout.count.filter(|&count| count <= RankIndex::MAX_COUNT);
        let index = Index {
            hashed: IdTable::new(),
            ranked: None,
            capacity: 0,
            is_quick: true,
            layout: Layout { count, ..layout },
        };
        Self { entries: SegmentedVec::new(), index, numbering, heap_bytes: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> StateId {
        self.entries.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, id: StateId) -> (&S, &T) {
        let entry = &self.entries[id];
        (&entry.state, &entry.value)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, id: StateId) -> (&mut S, &mut T) {
        let entry = &mut self.entries[id];
        (&mut entry.state, &mut entry.value)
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
        prefetch(self.entries.get_far(id));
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
                let entry = &self.entries[id];
                value.set(Some(&entry.value));
                entry.state == *state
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

    /// Adds a state under the key that `find` has just given.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        mut key: u64,
        state: S,
        value: T,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, StoreError> {
        let lacks_page = self.numbering.if_numbered(
            #[inline(always)]
            || self.index.ranked.as_ref().filter(|index| !index.has_room_for(key)),
        );
        if self.len() as usize >= self.index.capacity || lacks_page.is_some() {
            key = self.grow(&state, budget)?;
        }
        let id = self.push(state, value, budget)?;
        let by_number = self.numbering.if_numbered(
            #[inline(always)]
            || self.index.ranked.as_mut().map(|index| index.insert(key, id)),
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
        self.entries.push(Entry { state, value }, budget)?;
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
        match self.find(&state, None)? {
            Found::Known(id, _) => Ok(id),
            Found::New(key) => self.insert(key, state, value, budget),
        }
    }

    /// Makes room in the index, or in the other kind of index. Returns the new key of `next`.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, next: &S, budget: &mut Budget<'_>) -> Result<u64, StoreError> {
        let Self { entries, index, numbering, .. } = self;
        let len = entries.len();
        if len == 0 {
            entries.preallocate(index.layout.first_states, budget)?;
        }
        let by_number = numbering.if_numbered(|| {
            let number = &|id| numbering.number(if id < len { &entries[id].state } else { next });
            index.grow_ranked(len, number, budget).transpose()
        });
        by_number.unwrap_or_else(|| {
            index.grow_hashed(len, budget, &|table, wanted, budget| {
                table.rebuild(wanted, entries, budget)
            })?;
            match index.hashed.slots().look_up(index.hashed.key(next), |_| false) {
                Lookup::New(key) => Ok(key),
                Lookup::Known(_) => unreachable!("no id was accepted"),
            }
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
                    hashed.slots().wipe(hashed.key(&self.entries[id]));
                }
            }
            None => hashed.clear(),
        }
        self.entries.clear();
        budget.release(std::mem::take(&mut self.heap_bytes));
    }
}

/// Fills a hash table with the states, and gives it room for the wanted number.
type Rebuild<'a> = dyn Fn(&mut IdTable, usize, &mut Budget<'_>) -> Result<(), Limit> + 'a;

impl Index {
    /// Makes a hash table that has room for more than the `len` states.
    fn grow_hashed(
        &mut self,
        len: StateId,
        budget: &mut Budget<'_>,
        rebuild: &Rebuild<'_>,
    ) -> Result<(), Limit> {
        budget.stats_mut().store = Some(Store::Hashed);
        let len = len as usize;
        let wanted = if len < SMALL_TABLE { 2 * len + 1 } else { len + 1 };
        let wanted = wanted.max(self.layout.first_states).max(2 * FIRST_STATES);
        // The old table stays until the new one is whole, so that a kept search survives a
        // refusal. A search near its memory limit cannot afford that, and ends at a refusal.
        if self.hashed.bytes_for(wanted) <= budget.bytes_left() / 16 {
            // It is released first, since the budget reads the system's figures as its total rises.
            budget.release(self.hashed.bytes());
            let mut larger = IdTable::new();
            rebuild(&mut larger, wanted, budget)?;
            self.hashed = larger;
        } else {
            rebuild(&mut self.hashed, len + 1, budget)?;
        }
        budget.release(self.ranked.take().map_or(0, |index| index.bytes()));
        self.capacity = self.hashed.capacity();
        self.is_quick = self.hashed.slots().is_cached();
        Ok(())
    }

    /// Makes room in the array for the state with the id `len`, and returns its number. Returns
    /// `None` if the array is not worth its memory.
    fn grow_ranked(
        &mut self,
        len: StateId,
        number: &dyn Fn(StateId) -> u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<u64>, StoreError> {
        let Layout { count: Some(count), is_paged, free_bytes, bytes_per_state, .. } = self.layout
        else {
            return Ok(None);
        };
        let old_bytes = self.ranked.as_ref().map_or(0, RankIndex::bytes);
        let pages = match &self.ranked {
            Some(index) => index.next_capacity(),
            None if is_paged && len == 0 => RankIndex::FIRST_PAGES,
            None => usize::MAX,
        };
        // Three quarters of the memory are left for the states.
        let room = (budget.bytes_left() + old_bytes + self.hashed.bytes()) as u64 / 4;
        let worth = free_bytes.max(bytes_per_state * u64::from(len));
        if RankIndex::bytes_for(count, pages) > worth.min(room) {
            return Ok(None);
        }
        if let Some(index) = &mut self.ranked {
            index.reserve(pages, budget)?;
            return Ok(Some(number(len)));
        }
        let mut index = RankIndex::new(count, pages, budget)?;
        let unused = |index: &RankIndex, id| {
            Some(number(id)).filter(|&number| index.get(number) == Some(None))
        };
        for id in 0..len {
            index.insert(unused(&index, id).ok_or(StoreError::Numbering)?, id);
            budget.tick(1)?;
        }
        let next = unused(&index, len).ok_or(StoreError::Numbering)?;
        budget.release(std::mem::replace(&mut self.hashed, IdTable::new()).bytes());
        budget.stats_mut().store = Some(Store::Ranked);
        (self.ranked, self.capacity, self.is_quick) = (Some(index), usize::MAX, true);
        Ok(Some(next))
    }
}
