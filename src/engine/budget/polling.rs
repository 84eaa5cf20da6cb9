//! Reads the clock now and then, to keep the deadline and to report progress.

use super::Budget;
use crate::engine::clock::{self, Instant};
use crate::{Limit, Progress};
use std::time::Duration;

/// The least time between two progress reports.
const PROGRESS_PERIOD: Duration = Duration::from_millis(50);
/// The work between two readings of the clock adapts, so that they are about this far apart.
const POLL_PERIOD: Duration = Duration::from_micros(500);
/// The most work, in states, between two readings of the clock.
const MAX_POLL_WORK: usize = 4096;

impl Budget<'_> {
    /// Notes about `work` states' worth of effort, and polls when enough has added up.
    #[inline]
    pub(crate) fn tick(&mut self, work: usize) -> Result<(), Limit> {
        match self.work_left.checked_sub(work) {
            Some(left) => {
                self.work_left = left;
                Ok(())
            }
            None => self.poll(),
        }
    }

    /// Returns how much work `tick` takes without polling.
    pub(crate) fn work_before_poll(&self) -> usize {
        self.work_left
    }

    #[cold]
    pub(crate) fn poll(&mut self) -> Result<(), Limit> {
        self.work_per_poll = if self.progress.is_none() && self.deadline.instant.is_none() {
            // Only the flag is left to check, and that costs next to nothing.
            if self.deadline.cancel.is_some() { 1 } else { MAX_POLL_WORK }
        } else {
            let now = Instant::now();
            self.report(now);
            let is_early = self.polled.replace(now).is_none_or(|last| now - last < POLL_PERIOD);
            if is_early { self.work_per_poll * 2 } else { self.work_per_poll / 4 }
                .clamp(1, MAX_POLL_WORK)
        };
        self.work_left = self.work_per_poll;
        self.deadline.check()
    }

    fn report(&mut self, now: Instant) {
        if let Some(callback) = self.progress
            && self.reported.is_none_or(|last| clock::IS_STOPPED || now - last >= PROGRESS_PERIOD)
        {
            callback(&Progress {
                expanded: self.stats.expanded + self.expanded_elsewhere + self.expanded_in_vain,
                total: self.total,
                depth: self.depth,
                bytes: self.held_bytes(),
                time: now - self.started.unwrap_or(now),
            });
            self.reported = Some(Instant::now());
        }
    }

    /// Returns the depth that progress reports show.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// Sets the depth that progress reports show.
    #[inline]
    pub(crate) fn set_depth(&mut self, depth: usize) {
        self.depth = depth;
    }

    /// Returns the most expansions that the run can need, if that is known.
    #[inline]
    pub(crate) fn total(&self) -> Option<u64> {
        self.total
    }

    /// Sets the total that progress reports show.
    #[inline]
    pub(crate) fn set_total(&mut self, total: Option<u64>) {
        self.total = total;
    }

    /// Tells progress reports of expansions that other threads have made and not yet counted.
    #[inline]
    pub(crate) fn set_expanded_elsewhere(&mut self, states: u64) {
        self.expanded_elsewhere = states;
    }
}
