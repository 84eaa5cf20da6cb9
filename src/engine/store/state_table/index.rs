//! What finds a state in a table: a hash table, or an array by number. None of it depends on the
//! type of the states.
//!
//! An array is quicker than a hash table, but can take four bytes for every number. So a table may
//! start hashed, and change over once the array is small beside the work that is done.

use super::StoreError;
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::store::hashed::{IdTable, KeysFrom};
use crate::engine::store::rank_index::RankIndex;
use crate::{Limit, Store};

/// The states that a new table has room for. This is seven sixteenths of a power of two, so that
/// the list of states fills when a hash table does.
const FIRST_STATES: usize = 112;
/// A hash table with room for fewer states than this grows fourfold, which saves rehashing.
const SMALL_TABLE: usize = 1 << 9;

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

#[derive(Clone)]
pub(super) struct Index {
    pub(super) hashed: IdTable,
    /// `None` while the table is hashed.
    pub(super) ranked: Option<RankIndex>,
    /// The index must grow before it takes more states than this.
    pub(super) capacity: usize,
    /// Whether look-ups seldom miss the cache.
    pub(super) is_quick: bool,
    pub(super) layout: Layout,
}

impl Index {
    #[inline]
    pub(super) fn new(layout: Layout) -> Self {
        let count = layout.count.filter(|&count| count <= RankIndex::MAX_COUNT);
        let layout = Layout { count, ..layout };
        Self { hashed: IdTable::new(), ranked: None, capacity: 0, is_quick: true, layout }
    }

    /// Enters a state in the array. Returns `None` if the table is hashed.
    #[inline(always)]
    pub(super) fn enter_ranked(&mut self, number: u64, id: StateId) -> Option<()> {
        if !self.ranked.as_mut()?.insert(number, id) {
            self.capacity = 0;
        }
        Some(())
    }

    /// Makes a hash table that has room for more than the `known` states.
    pub(super) fn grow_hashed(
        &mut self,
        known: StateId,
        keys_from: &KeysFrom<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        budget.stats_mut().store = Some(Store::Hashed);
        let len = known as usize;
        let wanted = if len < SMALL_TABLE { 2 * len + 1 } else { len + 1 };
        let wanted = wanted.max(self.layout.first_states).max(2 * FIRST_STATES);
        // The old table stays until the new one is whole, so that a kept search survives a
        // refusal. A search near its memory limit cannot afford that, and ends at a refusal.
        if self.hashed.bytes_for(wanted) <= budget.bytes_left() / 16 {
            // It is released first, since the budget reads the system's figures as its total rises.
            budget.release(self.hashed.bytes());
            let mut larger = IdTable::new();
            larger.rebuild_from(wanted, known, keys_from, budget)?;
            self.hashed = larger;
        } else {
            self.hashed.rebuild_from(len + 1, known, keys_from, budget)?;
        }
        budget.release(self.ranked.take().map_or(0, |index| index.bytes()));
        self.capacity = self.hashed.capacity();
        self.is_quick = self.hashed.slots().is_cached();
        Ok(())
    }

    /// Makes room in the array for one more state after the first `len`. Returns `None` if the
    /// array is not worth its memory.
    pub(super) fn grow_ranked(
        &mut self,
        len: StateId,
        number: &dyn Fn(StateId) -> u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<()>, StoreError> {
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
            self.capacity = usize::MAX;
            return Ok(Some(()));
        }
        let mut index = RankIndex::new(count, pages, budget)?;
        for id in 0..len {
            let number = number(id);
            if index.get(number) != Some(None) {
                return Err(StoreError::Numbering);
            }
            index.insert(number, id);
            budget.tick(1)?;
        }
        budget.release(std::mem::replace(&mut self.hashed, IdTable::new()).bytes());
        budget.stats_mut().store = Some(Store::Ranked);
        (self.ranked, self.capacity, self.is_quick) = (Some(index), usize::MAX, true);
        Ok(Some(()))
    }
}
