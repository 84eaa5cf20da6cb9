//! Compares the memory that a run has reserved with what the system sees, as the run grows.
//!
//! The gauge has two jobs. It stops any run before the whole process is out of memory. And where
//! the heap of the states is only [estimated](super::heap), it corrects the run's total by how much
//! the process has grown since the run began.

use super::ownership::Ownership;
use super::usage::{Usage, last_default_limit};
use super::{heap, os};
use crate::Limit;

/// A run that reserves less than this never calls the gauge.
const FIRST_STEP: u64 = 16 << 10;
/// The least that a run reserves between two readings.
const MIN_STEP: u64 = 4 << 10;
/// A smaller rise of the process says nothing of the run's rate.
const MIN_RISE: u64 = 64 << 10;
/// Until a run's true rate of growth is known, its limit has room for this many steps. A state may
/// own hundreds of times what its hash shows.
const SHORT_STEPS: u64 = 1024;
/// A run whose reservations are exact takes no reading below this size.
const SMALL_BYTES: u64 = 1 << 20;

/// The state of the process at one reading.
#[derive(Clone, Copy)]
struct Reading {
    private_bytes: u64,
    own_faults: u64,
    /// The page faults of all other threads, just before and just after the reading.
    other_faults: [u64; 2],
    reserved: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct MemoryGauge {
    /// The next reading is due once more bytes than this are reserved.
    pub(crate) due: u64,
    /// What the run holds beyond its reservations. It is negative if states share their heap.
    pub(crate) correction: i64,
    /// All that has ever been reserved for the heap of states.
    pub(crate) heap_bytes: u64,
    /// This thread's count of estimates when the run began. `None` once the run is measured.
    estimates_before: Option<u64>,
    ownership: Ownership,
    /// The room that the system had at the last reading.
    available: u64,
    /// The most that one page fault of this run has been seen to add.
    page_bytes: u64,
    last: Option<Reading>,
    /// The sum of all rises of the process's memory. The run cannot have added more than this.
    rises: u64,
    /// The run's own share of the growth.
    growth: u64,
    /// The growth for each reserved byte, between the last few readings that have shown growth.
    rates: [f32; 3],
    /// The growth and the reserved bytes at the latest of those readings.
    last_rise: (u64, u64),
    /// The growth that an earlier attempt of this run has left with the allocator.
    left_over: u64,
}

impl Default for MemoryGauge {
    #[inline]
    fn default() -> Self {
        Self {
            due: FIRST_STEP,
            correction: 0,
            heap_bytes: 0,
            estimates_before: Some(heap::estimates_made()),
            ownership: Ownership::new(),
            available: u64::MAX,
            page_bytes: os::PAGE_BYTES as u64,
            last: None,
            rises: 0,
            growth: 0,
            rates: [0.0; 3],
            last_rise: (0, 0),
            left_over: 0,
        }
    }
}

impl MemoryGauge {
    /// Takes a reading for a run that has `reserved` bytes of its `limit`, and wants `more`.
    #[cold]
    pub(crate) fn read(&mut self, reserved: u64, more: u64, limit: u64) -> Result<(), Limit> {
        self.estimates_before.take_if(|before| *before != heap::estimates_made());
        let is_measured = self.estimates_before.is_none();
        let wanted = reserved.saturating_add(more);
        let scale = limit.min(self.available).min(last_default_limit());
        let short_step = (scale / SHORT_STEPS).max(MIN_STEP);
        let first_reading = if is_measured { short_step.min(SMALL_BYTES) } else { SMALL_BYTES };
        if wanted < first_reading {
            self.due = first_reading.min(2 * wanted);
            return Ok(());
        }
        self.due = wanted.saturating_add(short_step.min(wanted));
        // Near the system's limit, a run may live on memory that earlier work has freed. It then
        // shows no growth until an allocation fails, so every step takes a reading.
        let is_roomy = |available| available > last_default_limit() / 2;
        if is_measured && more <= short_step && is_roomy(self.available) && self.is_unchanged(0) {
            self.correct(reserved, limit);
            return Ok(());
        }
        let usage = if is_measured { self.take_reading(reserved, limit) } else { Usage::now() };
        let Some(usage) = usage else { return Ok(()) };
        let held = reserved.saturating_add_signed(self.correction);
        let needed = more.max(MIN_STEP);
        self.available = usage.room_for(needed, held);
        let room = limit.saturating_sub(held).min(self.available);
        if room < more || self.available < needed {
            self.due = reserved;
            return Err(Limit::Memory);
        }
        // Short steps go on until growth is seen, since pages that are used again show none.
        if !is_measured || (self.steady_rate() >= 0.25 && is_roomy(self.available)) {
            // The next reading comes when a quarter of the room is gone, at the rate so far.
            // Tables are reserved in large steps, so between those only the heap of states counts.
            let counted =
                if is_measured && self.heap_bytes > 0 { self.heap_bytes } else { reserved };
            let rate = self.growth as f32 / counted.min(reserved).max(1) as f32;
            let rate = self.rates.into_iter().fold(rate.max(1.0), f32::max);
            let step = (((room - more) / 4).max(held / 128) as f32 / rate) as u64;
            self.due = wanted.saturating_add(step.min(wanted));
        }
        Ok(())
    }

    /// Takes a reading for a run that cannot estimate its heap, unless it has hardly grown.
    pub(crate) fn measure(&mut self, reserved: u64, limit: u64) -> Result<(), Limit> {
        self.estimates_before = None;
        if !self.is_unchanged(limit.min(last_default_limit()) / 64)
            && let Some(usage) = self.take_reading(reserved, limit)
        {
            let held = reserved.saturating_add_signed(self.correction);
            if usage.room_for(held / 16, held) <= held / 16 {
                return Err(Limit::Memory);
            }
        }
        Ok(())
    }

    /// Begins another attempt, once all of the run's memory is freed.
    pub(crate) fn restart(&mut self) {
        let before = self.last.map_or(0, |last| last.private_bytes);
        let now = self.last.and_then(|_| Reading::take(0)).map(|(reading, _)| reading);
        let returned = before.saturating_sub(now.map_or(0, |now| now.private_bytes));
        let left_over = (self.left_over + self.growth).saturating_sub(returned);
        *self = Self { last: now, left_over, ..Self::default() };
    }

    /// Returns whether the run has surely added at most `bytes` since the last reading. That takes
    /// far less time than a reading does.
    fn is_unchanged(&self, bytes: u64) -> bool {
        // A system that does not count page faults reports none.
        let last = self.last.filter(|last| last.own_faults > 0);
        last.is_some_and(|last| {
            os::own_page_faults().abs_diff(last.own_faults) <= bytes / os::HUGE_PAGE_BYTES as u64
        })
    }

    fn take_reading(&mut self, reserved: u64, limit: u64) -> Option<Usage> {
        let (reading, usage) = Reading::take(reserved)?;
        self.note(reading);
        self.correct(reserved, limit);
        Some(usage)
    }

    /// Adds up the growth since the last reading.
    fn note(&mut self, now: Reading) {
        let Some(last) = self.last.replace(now) else {
            // What was reserved before the first reading is taken to be right, if it is little.
            self.growth = now.reserved.saturating_sub(self.heap_bytes.saturating_sub(SMALL_BYTES));
            self.rises = self.growth;
            return;
        };
        let own = now.own_faults.saturating_sub(last.own_faults) as f64;
        let others = now.other_faults[1].saturating_sub(last.other_faults[0]) as f64;
        let mut change = now.private_bytes as f64 - last.private_bytes as f64;
        self.rises += change as u64;
        if others == 0.0 {
            self.page_bytes = self.page_bytes.max((change / own.max(1.0)) as u64);
        } else {
            // Pages differ in size, so page faults do not tell how much the process has grown. But
            // they do tell which threads have caused it.
            change = (change * own / (own + others)).min(own * self.page_bytes as f64);
        }
        self.growth = self.growth.saturating_add_signed(change as i64);
        self.last_rise.0 = self.last_rise.0.min(self.growth);
        let (growth, reserved) = self.last_rise;
        if self.growth >= growth + MIN_RISE && now.reserved >= reserved.saturating_add(MIN_STEP) {
            self.rates.rotate_left(1);
            self.rates[0] = (self.growth - growth) as f32 / (now.reserved - reserved) as f32;
            self.last_rise = (self.growth, now.reserved);
        }
    }

    /// Returns the growth for each reserved byte that all of the latest rises have shown, up to 1.
    fn steady_rate(&self) -> f32 {
        self.rates.into_iter().fold(1.0, f32::min)
    }

    /// Moves the total into the range that the growth allows. A total that is nearly right is left
    /// alone, so that such a run always ends at the same point.
    fn correct(&mut self, reserved: u64, limit: u64) {
        // An attempt that outgrows its reservations has used up what the earlier one left.
        let has_outgrown = self.growth > reserved + limit / 16;
        let least = self.growth + if has_outgrown { self.left_over } else { 0 };
        let margin = reserved / 8 + (limit / 16).clamp(SMALL_BYTES / 4, os::HUGE_PAGE_BYTES as u64);
        let missing = least.saturating_sub(reserved + margin);
        // A run that fills pages which an earlier one has freed looks like one whose states share
        // their heap. Once those pages are used up, its steady rate shows what it really holds.
        // Without that, each run in turn would add its whole limit to the process.
        let most = self.rises.max((reserved as f32 * self.steady_rate()) as u64);
        let mut shared = reserved.saturating_sub(most + most / 8).min(self.heap_bytes);
        if shared > 0 {
            let doubtful = 1.0 - self.ownership.proven_share(reserved);
            shared = shared.min((self.heap_bytes as f64 * doubtful) as u64);
        }
        self.correction = missing as i64 - shared as i64;
    }
}

impl Reading {
    fn take(reserved: u64) -> Option<(Self, Usage)> {
        let (own_faults, all_before) = (os::own_page_faults(), os::all_page_faults());
        let usage = Usage::now()?;
        let all_after = os::all_page_faults();
        let other_faults = [
            all_before.saturating_sub(own_faults),
            all_after.saturating_sub(os::own_page_faults()),
        ];
        Some((
            Self { private_bytes: usage.private_bytes, own_faults, other_faults, reserved },
            usage,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    /// Returns the correction after readings of `(reserved, process, own faults, all faults)`. The
    /// sizes are in MiB, and the process begins at 500.
    fn correction(heap: u64, readings: &[(u64, u64, u64, u64)]) -> i64 {
        let mut gauge = MemoryGauge { heap_bytes: heap * MIB, ..MemoryGauge::default() };
        for &(reserved, process, own_faults, all_faults) in [(0, 500, 0, 0)].iter().chain(readings)
        {
            let (reserved, private_bytes) = (reserved * MIB, process * MIB);
            let other_faults = [all_faults - own_faults; 2];
            gauge.note(Reading { private_bytes, own_faults, other_faults, reserved });
            gauge.correct(reserved, 1000 * MIB);
        }
        gauge.correction / MIB as i64
    }

    #[test]
    fn only_the_growth_of_the_run_itself_corrects_its_total() {
        assert_eq!(correction(8, &[(8, 508, 8, 8), (16, 517, 17, 17)]), 0, "a right total");
        assert_eq!(correction(8, &[(16, 580, 20_000, 20_000)]), 60, "hidden heap");
        assert_eq!(correction(8, &[(16, 580, 40, 40)]), 60, "hidden heap in huge pages");
        assert_eq!(correction(8, &[(16, 580, 0, 0)]), 60, "a system that counts no faults");
        assert_eq!(correction(8, &[(16, 900, 4096, 102_400)]), 0, "another thread has grown");
        assert_eq!(correction(8, &[(16, 900, 4096, 4288)]), 0, "in huge pages");
        assert_eq!(
            correction(8, &[(8, 508, 8, 8), (16, 100, 16, 16)]),
            -7,
            "another thread has ended"
        );
        assert_eq!(correction(8, &[(16, 516, 700, 700)]), 0, "pages came and went");
        assert_eq!(correction(800, &[(800, 508, 8, 8)]), -791, "shared heap");
        assert_eq!(correction(1, &[(800, 508, 8, 8)]), -1, "a table that is not yet touched");
    }

    #[test]
    fn steady_growth_shows_that_pages_were_used_again_and_one_jump_does_not() {
        let later = |sizes: [u64; 4]| {
            correction(800, &[0, 1, 2, 3].map(|at| (800 + at as u64, sizes[at], 0, 0)))
        };
        assert_eq!(later([501, 502, 503, 504]), 0);
        assert_eq!(later([501, 516, 516, 516]), -785);
    }
}
