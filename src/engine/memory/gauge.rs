//! Compares the memory that a run has reserved with what the system sees, as the run grows.
//!
//! Any run must stop before the process is out of memory. And where the heap of the states is only
//! [estimated](super::heap), the total is corrected by what the run has really taken. Other threads
//! of the program may grow meanwhile, so growth counts only as far as the run's own threads have
//! touched new pages.

use super::system::Usage;
use super::{heap, os};
use crate::Limit;
use std::cell::Cell;

/// The first reading comes early, since a state may own a hundred times what its hash shows.
const FIRST_READING_BYTES: u64 = 16 << 10;
/// A smaller run is not worth reading the system's figures for.
const SMALL_BYTES: u64 = 1 << 20;

thread_local! {
    static FAULTS_OF_HELPERS: Cell<u64> = const { Cell::new(0) };
}

/// Counts the page faults of a helper's finished task as this thread's.
pub(crate) fn adopt_page_faults(faults: u64) {
    FAULTS_OF_HELPERS.set(FAULTS_OF_HELPERS.get() + faults);
}

/// Returns the bytes of new pages that this thread and its helpers have touched.
fn touched_bytes() -> u64 {
    (os::page_faults() + FAULTS_OF_HELPERS.get()) * os::page_bytes()
}

pub(crate) struct MemoryGauge {
    /// The next reading is due once more bytes than this are reserved.
    pub(crate) due: u64,
    /// What the run holds beyond its reservations. It is negative if states share their heap.
    pub(crate) correction: i64,
    /// All that has ever been reserved for the heap of states.
    pub(crate) heap_bytes: u64,
    estimates_before: u64,
    /// [`touched_bytes`] and the resident memory of the process, as they were last read.
    touched: Option<u64>,
    resident: u64,
    /// The resident memory that the run has added, and what it had reserved by then.
    growth: u64,
    reserved: u64,
    /// Whether the allocator may still hold pages that earlier work has touched.
    may_reuse_pages: bool,
}

impl MemoryGauge {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            due: FIRST_READING_BYTES,
            correction: 0,
            heap_bytes: 0,
            estimates_before: heap::estimates_made(),
            touched: None,
            resident: 0,
            growth: 0,
            reserved: 0,
            may_reuse_pages: true,
        }
    }

    /// Takes a reading for a run that has `reserved` bytes of its `limit`, and wants `more`.
    #[cold]
    pub(crate) fn read(&mut self, reserved: u64, more: u64, limit: u64) -> Result<(), Limit> {
        let wanted = reserved.saturating_add(more);
        let is_estimated = heap::estimates_made() != self.estimates_before;
        if !is_estimated && wanted > limit {
            return Err(Limit::Memory);
        }
        let touched = is_estimated.then(touched_bytes);
        self.touched = self.touched.or(touched);
        let newly_touched = touched.zip(self.touched).map_or(0, |(now, last)| now - last);
        self.due = wanted.saturating_mul(2);
        if is_estimated && self.may_reuse_pages && wanted > limit / 64 {
            self.release_old_pages(limit);
        }
        if wanted.max(self.growth + newly_touched) < SMALL_BYTES.min(limit / 4) {
            return Ok(());
        }
        let Some(usage) = Usage::now() else { return Ok(()) };
        if is_estimated {
            self.touched = touched;
            self.correct(reserved, usage.resident, newly_touched);
        }
        let held = reserved.saturating_add_signed(self.correction);
        let allowed = limit.saturating_sub(held);
        let room = usage.room_for(more.min(allowed)).min(allowed);
        if more > room {
            self.due = reserved;
            return Err(Limit::Memory);
        }
        // The next reading comes when a quarter of the room is gone, at the rate so far.
        let rate = self.growth.div_ceil(reserved.max(1)).max(1);
        self.due = wanted.saturating_add((((room - more) / 4).max(held / 128) / rate).min(wanted));
        Ok(())
    }

    /// Takes a reading for a run that cannot estimate its heap, if it has touched enough new pages.
    #[inline]
    pub(crate) fn measure(&mut self, reserved: u64, limit: u64) -> Result<(), Limit> {
        // No count is this, so every reading corrects the total.
        self.estimates_before = u64::MAX;
        match self.touched {
            Some(last) if touched_bytes() - last < limit / 64 => Ok(()),
            _ => self.read(reserved, 1, limit),
        }
    }

    /// Pages that are used again show no growth. So if earlier work may have freed enough to matter,
    /// they go back to the system.
    fn release_old_pages(&mut self, limit: u64) {
        self.may_reuse_pages = false;
        let resident = || Usage::now().map_or(0, |usage| usage.resident);
        let before = resident();
        if before > limit / 4 {
            os::release_free_memory();
            self.resident = self.resident.saturating_sub(before.saturating_sub(resident()));
        }
    }

    fn correct(&mut self, reserved: u64, resident: u64, newly_touched: u64) {
        self.growth = match resident.checked_sub(self.resident) {
            Some(rise) => self.growth + rise.min(newly_touched),
            // Another thread may have freed that, so the run is taken to keep its rate.
            None => {
                let rate = self.growth as f64 / self.reserved.max(1) as f64;
                ((rate * reserved as f64) as u64).min(self.growth + newly_touched).min(resident)
            }
        };
        (self.resident, self.reserved) = (resident, reserved);
        // A total that is nearly right is left alone, so that such a run always ends at one point.
        let with_margin = |bytes: u64| bytes + bytes / 8 + SMALL_BYTES / 4;
        let missing = self.growth.saturating_sub(with_margin(reserved));
        // The run cannot hold more than the whole process does.
        let excess = reserved.saturating_sub(with_margin(resident)).min(self.heap_bytes);
        self.correction = missing as i64 - excess as i64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    /// Returns the correction after readings of `(reserved, resident, newly touched)`, in MiB.
    fn correction(heap: u64, readings: &[(u64, u64, u64)]) -> i64 {
        let mut gauge = MemoryGauge { heap_bytes: heap * MIB, ..MemoryGauge::new() };
        for &(reserved, resident, touched) in readings {
            gauge.correct(reserved * MIB, resident * MIB, touched * MIB);
        }
        gauge.correction / MIB as i64
    }

    #[test]
    fn only_the_growth_of_the_run_itself_corrects_its_total() {
        assert_eq!(correction(8, &[(8, 508, 8), (16, 517, 9)]), 0, "a right total");
        assert_eq!(correction(8, &[(8, 540, 40), (16, 580, 40)]), 61, "hidden heap");
        assert_eq!(correction(8, &[(8, 508, 8), (16, 900, 8)]), 0, "another thread has grown");
        assert_eq!(correction(8, &[(8, 508, 8), (16, 516, 700)]), 0, "pages came and went");
        assert_eq!(correction(8, &[(8, 540, 40), (16, 280, 40)]), 61, "another thread has ended");
        assert_eq!(correction(800, &[(800, 8, 8)]), -790, "shared heap");
        assert_eq!(correction(1, &[(800, 8, 8)]), -1, "a table that is not yet touched");
    }
}
