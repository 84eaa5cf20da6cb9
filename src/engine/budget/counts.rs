//! Counts the work of a run, and keeps to the limit on expansions.

use super::Budget;
use crate::{Limit, Stats};
use std::time::Duration;

/// The counts and the reserved memory at some point of a run.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    stats: Stats,
    bytes: u64,
}

impl Budget<'_> {
    /// Returns the counts so far.
    #[inline]
    pub(crate) fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Returns the counts, for those that have no method of their own.
    #[inline]
    pub(crate) fn stats_mut(&mut self) -> &mut Stats {
        &mut self.stats
    }

    pub(crate) fn finish(&self) -> Stats {
        Stats {
            time: self.started.map_or(Duration::ZERO, |started| started.elapsed()),
            ..self.stats
        }
    }

    /// Counts expansions that are already made. It checks no limit.
    #[inline]
    pub(crate) fn count_expanded(&mut self, states: u64) {
        self.stats.expanded += states;
    }

    /// Counts children, whether they are new or not.
    #[inline]
    pub(crate) fn count_generated(&mut self, states: u64) {
        self.stats.generated += states;
    }

    /// Counts calls of the goal test.
    #[inline]
    pub(crate) fn count_goal_tests(&mut self, tests: u64) {
        self.stats.goal_tests += tests;
    }

    /// Notes how many states wait to be expanded.
    #[inline]
    pub(crate) fn note_front(&mut self, states: usize) {
        self.stats.peak_front = self.stats.peak_front.max(states as u64);
    }

    /// Returns the count of expansions at which the run stops.
    #[inline]
    pub(crate) fn max_expanded(&self) -> u64 {
        self.max_expanded
    }

    /// Returns whether the run has a limit on expansions, whatever `roll_back` has taken off it.
    pub(crate) fn limits_expansions(&self) -> bool {
        self.max_expanded.saturating_add(self.expanded_in_vain) < u64::MAX
    }

    /// Returns how many more states may be expanded; an error if none.
    #[inline]
    pub(crate) fn expansions_left(&self) -> Result<usize, Limit> {
        match self.max_expanded.saturating_sub(self.stats.expanded) {
            0 => self.ask_pacer(),
            left => Ok(usize::try_from(left).unwrap_or(usize::MAX)),
        }
    }

    #[cold]
    fn ask_pacer(&self) -> Result<usize, Limit> {
        let expanded = self.stats.expanded + self.expanded_in_vain;
        let left = self.pacer.ok_or(Limit::Expanded)?(&Stats { expanded, ..self.stats })?;
        Ok(usize::try_from(left).unwrap_or(usize::MAX))
    }

    /// Counts one state that is about to be expanded.
    #[inline]
    pub(crate) fn expand_one(&mut self) -> Result<(), Limit> {
        self.expansions_left()?;
        self.tick(1)?;
        self.stats.expanded += 1;
        Ok(())
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { stats: self.stats, bytes: self.bytes }
    }

    /// Goes back to the counts and the reservations of `checkpoint`. All that was allocated since
    /// then must be freed. The work since then still counts for progress and for the limit.
    pub(crate) fn roll_back(&mut self, checkpoint: Checkpoint) {
        let in_vain = self.stats.expanded - checkpoint.stats.expanded;
        self.expanded_in_vain += in_vain;
        self.max_expanded = self.max_expanded.saturating_sub(in_vain);
        self.stats = Stats { peak_bytes: self.stats.peak_bytes, ..checkpoint.stats };
        self.bytes = checkpoint.bytes;
    }
}
