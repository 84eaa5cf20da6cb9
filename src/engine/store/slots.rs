//! The array of a hash table of ids, with linear probing. Nothing here knows the type of a node.
//!
//! A slot is 32 bits. The low bits of a key choose the first slot to probe, the key's *home*. An id
//! is below the number of slots, so it fits in just as many bits, and the rest of the slot holds the
//! rest of the key's low half. So one load finds an id, and nearly always tells a wrong one.
//!
//! The slots are atomic so that threads can fill one table. On one thread that costs nothing.

use crate::engine::graph::StateId;
use crate::engine::memory::os::prefetch;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// More slots than this, with their nodes, do not fit the nearer caches.
const CACHED_SLOTS: usize = 1 << 16;
/// The bits of an id are stored inverted, so this is the entry of no id.
const EMPTY: u32 = 0;
/// Stands in for a table that has no slots yet, so that a look-up need not ask.
static NO_SLOTS: [AtomicU32; 1] = [AtomicU32::new(EMPTY)];

/// A power of two slots, of which one is always empty.
#[derive(Clone, Copy)]
pub(crate) struct Slots<'a>(&'a [AtomicU32]);

/// The result of a look-up.
pub(super) enum Lookup {
    Known(StateId),
    /// The key under which the state would be entered.
    New(u64),
}

/// The empty slot at which a probe has ended.
pub(super) struct Vacancy(usize);

/// What a thread has got by claiming a slot.
pub(super) enum Claim {
    Lost,
    /// It holds the slot, which it may have taken from a higher id.
    Won {
        slot: usize,
        from: Option<StateId>,
    },
}

impl<'a> Slots<'a> {
    #[inline(always)]
    pub(super) fn new(slots: &'a [AtomicU32]) -> Self {
        Self(if slots.is_empty() { &NO_SLOTS } else { slots })
    }

    #[inline(always)]
    fn mask(self) -> usize {
        self.0.len() - 1
    }

    #[inline(always)]
    fn slot(self, index: usize) -> &'a AtomicU32 {
        &self.0[index & self.mask()]
    }

    /// Turns an id into its entry under `key`, and back.
    #[inline(always)]
    fn code(self, key: u64, value: u32) -> u32 {
        (key as u32 | self.mask() as u32) ^ value
    }

    /// Returns the id in `entry`, unless that is empty or cannot be for `key`.
    #[inline(always)]
    fn id(self, key: u64, entry: u32) -> Option<StateId> {
        Some(self.code(key, entry)).filter(|&id| id < self.mask() as u32)
    }

    /// Starts to fetch the homes of these keys, so that the cache misses overlap.
    #[inline]
    pub(super) fn prefetch(self, keys: &[u64]) {
        if self.0.len() > CACHED_SLOTS {
            keys.iter().for_each(|&key| prefetch(self.slot(key as usize)));
        }
    }

    /// Writes the id at the home of each key, and returns a bit for those that may be the key's.
    #[inline]
    pub(super) fn ids_at_home(self, keys: &[u64], ids: &mut [StateId; 64]) -> u64 {
        let mut found = 0;
        for (&key, id) in keys.iter().zip(ids).rev() {
            *id = self.code(key, self.slot(key as usize).load(Relaxed));
            found = 2 * found + u64::from(*id < self.mask() as u32);
        }
        found
    }

    /// Returns the first id under `key` that `is_it`.
    #[inline(always)]
    pub(super) fn find(
        self,
        key: u64,
        is_it: impl Fn(StateId) -> bool,
    ) -> Result<StateId, Vacancy> {
        let mut slot = key as usize;
        loop {
            let entry = self.slot(slot).load(Relaxed);
            match self.id(key, entry) {
                Some(id) if is_it(id) => return Ok(id),
                _ if entry == EMPTY => return Err(Vacancy(slot)),
                _ => slot = slot.wrapping_add(1),
            }
        }
    }

    /// Enters an id at its home, whose entry moves to the vacancy. A search looks mostly for recent
    /// states, and so finds them at the first probe. No other thread may write to either slot.
    #[inline(always)]
    pub(super) fn fill(self, Vacancy(slot): Vacancy, key: u64, id: StateId) {
        let home = self.slot(key as usize);
        self.slot(slot).store(home.load(Relaxed), Relaxed);
        home.store(self.code(key, id), Relaxed);
    }

    /// Enters the id of a node that is known to be new.
    #[inline(always)]
    pub(super) fn insert(self, key: u64, id: StateId) {
        if let Err(vacancy) = self.find(key, |_| false) {
            self.fill(vacancy, key, id);
        }
    }

    #[inline(always)]
    pub(crate) fn is_cached(self) -> bool {
        self.0.len() <= CACHED_SLOTS / 4
    }

    #[inline(always)]
    pub(crate) fn prefetch_home(self, key: u64) {
        prefetch(self.slot(key as usize));
    }

    /// Returns the id at the home of `key` if it may be the key's, and else 0. It takes no branch.
    #[inline(always)]
    pub(crate) fn likely_id(self, key: u64) -> StateId {
        let id = self.code(key, self.slot(key as usize).load(Relaxed));
        std::hint::select_unpredictable(id < self.mask() as u32, id, 0)
    }

    /// Returns the id of a known node, or else a key for `enter`, whose high half is the vacancy.
    #[inline(always)]
    pub(super) fn look_up(self, key: u64, is_it: impl Fn(StateId) -> bool) -> Lookup {
        match self.find(key, is_it) {
            Ok(id) => Lookup::Known(id),
            Err(Vacancy(slot)) => Lookup::New((slot as u64) << 32 | u64::from(key as u32)),
        }
    }

    /// Enters an id under the key that `look_up` has just given.
    #[inline(always)]
    pub(crate) fn enter(self, key: u64, id: StateId) {
        self.fill(Vacancy((key >> 32) as usize), key, id);
    }

    /// Empties the slots from the home of `key` to the next empty one. Doing so for the key of
    /// every node empties the table.
    #[inline]
    pub(crate) fn wipe(self, key: u64) {
        let mut slot = key as usize;
        while self.slot(slot).load(Relaxed) != EMPTY {
            self.slot(slot).store(EMPTY, Relaxed);
            slot = slot.wrapping_add(1);
        }
    }

    /// Enters the id of a new node, unless the probe gets to `end`, where another thread's part begins.
    #[inline(always)]
    pub(super) fn insert_before(self, end: usize, key: u64, id: StateId) -> bool {
        let mut probe = key as usize & self.mask()..end;
        let vacancy = probe.find(|&slot| self.slot(slot).load(Relaxed) == EMPTY);
        vacancy.map(|slot| self.fill(Vacancy(slot), key, id)).is_some()
    }

    /// Enters an id beside other threads. Of ids that are `equal`, the least keeps the slot.
    #[inline(always)]
    pub(super) fn claim(self, key: u64, id: StateId, equal: impl Fn(StateId) -> bool) -> Claim {
        let (mut slot, own) = (key as usize, self.code(key, id));
        loop {
            let mut entry = self.slot(slot).load(Relaxed);
            if entry == EMPTY {
                match self.slot(slot).compare_exchange(EMPTY, own, Relaxed, Relaxed) {
                    Ok(_) => return Claim::Won { slot, from: None },
                    Err(taken) => entry = taken,
                }
            }
            if self.id(key, entry).is_some_and(&equal) {
                // Only equal nodes replace each other, and the lower id has the higher entry.
                if entry < own {
                    entry = self.slot(slot).fetch_max(own, Relaxed);
                }
                let from = self.id(key, entry);
                return if entry < own { Claim::Won { slot, from } } else { Claim::Lost };
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Returns `key` with `slot` as its home, by which [`renumber`](Self::renumber) finds it.
    #[inline(always)]
    pub(super) fn moved(self, key: u64, slot: usize) -> u64 {
        key & !(self.mask() as u64) | (slot & self.mask()) as u64
    }

    /// Changes the id at the home of `key`.
    #[inline(always)]
    pub(super) fn renumber(self, key: u64, id: StateId) {
        self.slot(key as usize).store(self.code(key, id), Relaxed);
    }
}
