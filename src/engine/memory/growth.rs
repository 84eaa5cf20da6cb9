//! Growth that stops at what the system allows, for the searches that have no memory limit.
//!
//! In a container no allocation fails, and a state's `clone` aborts if one does. So a large search
//! asks how much room the process has left whenever one of its vectors is full.

use super::probe;
use crate::Limit;
use crate::engine::memory::system::{Usage, last_default_limit};
use std::collections::TryReserveError;

/// Less than this is taken without asking the system.
const SMALL_BYTES: usize = 4 << 20;
/// Items that own heap memory may own more than was estimated, so fewer of them are small.
const SMALL_LEN: usize = 2048;

#[derive(Debug)]
pub(crate) struct OutOfMemory;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> Self {
        Self
    }
}

impl From<OutOfMemory> for Limit {
    fn from(_: OutOfMemory) -> Self {
        Self::Memory
    }
}

/// Returns the bytes that the process can still take, unless they are fewer than are `needed`. What
/// the search has `held` stands in where the process cannot be measured.
fn room(usage: Option<Usage>, needed: u64, held: usize) -> Result<u64, OutOfMemory> {
    let room = match usage {
        Some(usage) => usage.room_for(needed, usage.resident),
        None => last_default_limit().saturating_sub(held as u64),
    };
    if room < needed { Err(OutOfMemory) } else { Ok(room) }
}

/// Checks that there is room for one block of `bytes`.
pub(crate) fn require(bytes: usize) -> Result<(), OutOfMemory> {
    ask_system(bytes)?;
    probe(bytes).map_err(|_| OutOfMemory)
}

/// Works like `require`, before an allocation that can fail without aborting.
pub(crate) fn ask_system(bytes: usize) -> Result<(), OutOfMemory> {
    if bytes > SMALL_BYTES {
        room(Usage::now(), bytes as u64, 0)?;
    }
    Ok(())
}

/// Returns how many items a full collection of `len` may add: as many as are `wanted`, or fewer as
/// memory runs out. Each takes `bytes` in the collection, and owns about `heap_bytes`.
#[cold]
pub(crate) fn allowed(
    len: usize,
    wanted: usize,
    bytes: usize,
    heap_bytes: usize,
) -> Result<usize, OutOfMemory> {
    let each = (bytes + heap_bytes).max(1);
    if (len + wanted).saturating_mul(each) <= SMALL_BYTES && (heap_bytes == 0 || len < SMALL_LEN) {
        return Ok(wanted);
    }
    let usage = Usage::now();
    // Each step takes a quarter of the room, since a search has several collections that grow.
    let share = 4 * each as u64;
    let fewest = (len / 64).max(1).min(wanted) as u64;
    let room = room(usage, fewest.saturating_mul(share), len.saturating_mul(each))?;
    let mut more = (wanted as u64).min(room / share);
    if let Some(usage) = usage
        && heap_bytes > 0
        && len >= SMALL_LEN
    {
        // At the worst, these items own all that the process holds.
        let most_each = usage.resident / len as u64 + 1;
        more = more.min((room / 2 / most_each).max(len as u64 / 32));
    }
    Ok(more as usize)
}

/// Returns how many items of type `T`, which own no heap, a full collection of `len` may add.
pub(crate) fn doubling<T>(len: usize) -> Result<usize, OutOfMemory> {
    allowed(len, len.max(4), size_of::<T>(), 0)
}

#[inline(always)]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    #[cold]
    #[inline(never)]
    fn double<T>(items: &mut Vec<T>) -> Result<(), OutOfMemory> {
        Ok(items.try_reserve_exact(doubling::<T>(items.len())?.max(8))?)
    }
    if items.len() == items.capacity() {
        double(items)?;
    }
    items.push(item);
    Ok(())
}

/// Watches memory that is taken in many small blocks.
pub(crate) struct Meter {
    held: usize,
    unchecked: usize,
    most_unchecked: usize,
}

impl Meter {
    /// Creates a meter for blocks of `T`. One that owns heap may own far more than was estimated.
    pub(crate) fn new<T>() -> Self {
        let most_unchecked =
            if std::mem::needs_drop::<T>() { SMALL_BYTES / 64 } else { SMALL_BYTES };
        Self { held: 0, unchecked: 0, most_unchecked }
    }

    /// Checks that there is room for `bytes`, before they are allocated.
    pub(crate) fn take(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        self.held = self.held.saturating_add(bytes);
        self.unchecked += bytes;
        if self.unchecked > self.most_unchecked {
            room(Usage::now(), (bytes + 2 * SMALL_BYTES) as u64, self.held)?;
            self.unchecked = 0;
        }
        probe(bytes).map_err(|_| OutOfMemory)
    }

    pub(crate) fn give_back(&mut self, bytes: usize) {
        self.held = self.held.saturating_sub(bytes);
    }
}
