//! The budget's account of memory. A search reserves bytes before it allocates them.

use super::{Budget, Deadline};
use crate::engine::system::gauge::MemoryGauge;
use crate::{Error, Limit};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The memory that a kept search holds between two calls.
#[derive(Clone, Copy, Default)]
pub(crate) struct MemoryAccount {
    bytes: u64,
    gauge: MemoryGauge,
}

impl Budget<'_> {
    /// Creates a budget [for the process](Self::for_process), which holds the memory of `account`.
    #[inline]
    pub(crate) fn resume(account: MemoryAccount) -> Self {
        Self { bytes: account.bytes, gauge: account.gauge, ..Self::for_process() }
    }

    /// Returns the account with which a later call can [`resume`](Self::resume).
    #[inline]
    pub(crate) fn suspend(&self) -> MemoryAccount {
        MemoryAccount { bytes: self.bytes, gauge: self.gauge }
    }

    /// Returns the memory limit.
    #[inline]
    pub(crate) fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// Lowers the memory limit for good.
    #[inline]
    pub(crate) fn lower_max_bytes(&mut self, bytes: usize) {
        self.max_bytes = self.max_bytes.min(bytes as u64);
    }

    /// Runs `work`, which may reserve at most `room` more bytes.
    pub(crate) fn within_bytes<T>(&mut self, room: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.max_bytes;
        self.lower_max_bytes(self.bytes().saturating_add(room));
        let result = work(self);
        self.max_bytes = outer;
        result
    }

    /// Returns the bytes that are reserved.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes as usize
    }

    /// Returns the bytes that count towards the limit.
    #[inline]
    pub(super) fn held_bytes(&self) -> u64 {
        self.bytes.saturating_add_signed(self.gauge.correction)
    }

    /// Returns the bytes that may still be allocated.
    #[inline]
    pub(crate) fn bytes_left(&self) -> usize {
        self.max_bytes.saturating_sub(self.held_bytes()) as usize
    }

    /// Refuses a table that cannot fit, before any of it is allocated.
    pub(crate) fn require(&self, needed: u128) -> Result<(), Error> {
        if needed > self.bytes_left() as u128 {
            return Err(Error::TooLarge {
                needed: needed + u128::from(self.bytes),
                limit: self.max_bytes,
            });
        }
        Ok(())
    }

    /// Reserves memory, before it is allocated.
    #[inline]
    pub(crate) fn reserve_bytes(&mut self, bytes: usize) -> Result<(), Limit> {
        if self.bytes.saturating_add(bytes as u64) > self.gauge.due {
            self.gauge.read(self.bytes, bytes as u64, self.max_bytes)?;
        }
        if self.held_bytes().saturating_add(bytes as u64) > self.max_bytes {
            return Err(Limit::Memory);
        }
        self.bytes += bytes as u64;
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.held_bytes());
        Ok(())
    }

    /// Reserves a state's own heap. Most spaces have none, and then this compiles away.
    #[inline(always)]
    pub(crate) fn reserve_heap(&mut self, bytes: usize) -> Result<(), Limit> {
        if bytes > 0 { self.reserve_owned(bytes) } else { Ok(()) }
    }

    fn reserve_owned(&mut self, bytes: usize) -> Result<(), Limit> {
        // It is counted before the test, since a reading may show that the states share it.
        self.bytes = self.bytes.saturating_add(bytes as u64);
        self.gauge.heap_bytes = self.gauge.heap_bytes.saturating_add(bytes as u64);
        self.reserve_bytes(0).inspect_err(|_| self.release(bytes))
    }

    /// Counts the heap of values that are not even `Hash`, by how the process has grown.
    #[inline]
    pub(crate) fn measure_heap(&mut self) -> Result<(), Limit> {
        self.gauge.measure(self.bytes, self.max_bytes)?;
        self.reserve_bytes(0)
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes as u64);
    }

    /// Runs `work`, which frees all that it allocates, and releases its reservations.
    pub(crate) fn scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.bytes;
        let result = work(self);
        self.bytes = held;
        result
    }

    /// Raises the reservation for a buffer from `*reserved` bytes to `bytes`, if that is more.
    #[inline]
    pub(crate) fn grow_reservation(
        &mut self,
        reserved: &mut usize,
        bytes: usize,
    ) -> Result<(), Limit> {
        if bytes > *reserved {
            self.reserve_bytes(bytes - *reserved)?;
            *reserved = bytes;
        }
        Ok(())
    }

    /// Makes room in `items` for one more.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, items: &mut Vec<T>) -> Result<(), Limit> {
        if items.len() == items.capacity() {
            self.grow(items, (items.len() * 2).max(16))?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<(), Limit> {
        self.reserve(items)?;
        items.push(item);
        Ok(())
    }

    /// Raises the capacity of `items`.
    #[inline(never)]
    pub(crate) fn grow<T>(&mut self, items: &mut Vec<T>, capacity: usize) -> Result<(), Limit> {
        self.resize(items.capacity() * size_of::<T>(), capacity.saturating_mul(size_of::<T>()))?;
        items.try_reserve_exact(capacity - items.len()).map_err(|_| Limit::Memory)
    }

    /// Reserves a block that grows from `old` bytes to `new`. The allocator may have to move it, so
    /// the limit must have room for both.
    #[inline(never)]
    pub(crate) fn resize(&mut self, old: usize, new: usize) -> Result<(), Limit> {
        if new > self.bytes_left() {
            return Err(Limit::Memory);
        }
        self.release(old);
        self.reserve_bytes(new)
    }
}

/// Equal shares of a run's memory, for helper threads that each keep a budget of their own.
pub(crate) struct Allotment {
    deadline: Deadline,
    helpers: u64,
    bytes_each: u64,
    /// The sum of the peaks of the budgets that are closed, and how many those are.
    peak_bytes: AtomicUsize,
    closed: AtomicUsize,
}

impl Allotment {
    pub(crate) fn budget(&self) -> Budget<'static> {
        Budget::until(self.deadline.clone(), self.bytes_each)
    }

    pub(crate) fn close(&self, budget: &Budget<'_>) {
        self.peak_bytes.fetch_add(budget.stats.peak_bytes as usize, Ordering::Relaxed);
        self.closed.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn closed(&self) -> usize {
        self.closed.load(Ordering::Relaxed)
    }
}

impl Budget<'_> {
    /// Sets aside `bytes` of the free memory for `helpers`, until `take_back`.
    pub(crate) fn allot(&mut self, helpers: usize, bytes: usize) -> Allotment {
        let helpers = helpers as u64;
        let bytes_each = bytes as u64 / helpers.max(1);
        self.max_bytes -= helpers * bytes_each;
        let deadline = self.deadline.clone();
        Allotment { deadline, helpers, bytes_each, peak_bytes: 0.into(), closed: 0.into() }
    }

    pub(crate) fn take_back(&mut self, allotment: &Allotment) {
        self.max_bytes += allotment.helpers * allotment.bytes_each;
        let peak = self.bytes + allotment.peak_bytes.load(Ordering::Relaxed) as u64;
        self.stats.peak_bytes = self.stats.peak_bytes.max(peak);
    }
}
