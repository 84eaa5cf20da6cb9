//! The one place that counts work and memory, reads the clock and reports progress.

mod counts;
mod deadline;
pub(crate) mod memory;
mod options;
mod passes;
mod polling;
mod scoped;

pub(crate) use counts::Checkpoint;
pub(crate) use deadline::Deadline;
pub(crate) use options::{Pacer, RunOptions, run_option_methods};
pub(crate) use scoped::HasBudget;

use super::clock::Instant;
use super::system::gauge::MemoryGauge;
use crate::{Limit, Limits, Stats};
use options::Callback;
use std::time::Duration;

pub(crate) const MISSING_MOVE: &str = "each move of a path must be one of `successors`, but one is \
    missing. The usual cause is a one-way move in an `undirected()` space, `predecessors` that do \
    not mirror the moves, or moves that change between calls. `SpaceCheck` names the states. If \
    the moves depend on a field that `Eq` ignores, compare it too, and add a `dominance` rule";

/// The limits of one run, and what it has spent. Each file of this folder has the methods for one job.
pub(crate) struct Budget<'a> {
    stats: Stats,
    /// Only for progress reports.
    depth: usize,
    total: Option<u64>,
    /// Expansions that other threads have made, and that are not yet in `stats`.
    expanded_elsewhere: u64,
    /// The limit on depth, or that on cost if it is lower and every move is taken to cost 1.
    max_depth: usize,
    /// Which of the two that is.
    depth_limit: Limit,
    max_cost: u64,
    max_expanded: u64,
    max_bytes: u64,
    deadline: Deadline,
    /// Whether states have been told apart by their ranks alone.
    has_trusted_ranks: bool,
    progress: Option<&'a Callback<'a>>,
    /// With a pacer, `max_expanded` is 0, so that it is asked each time.
    pacer: Option<&'a Pacer<'a>>,
    is_careful: bool,
    /// Expansions that `roll_back` has taken out of `stats`.
    expanded_in_vain: u64,
    bytes: u64,
    gauge: MemoryGauge,
    /// `None` in a run that never reads the clock.
    started: Option<Instant>,
    polled: Option<Instant>,
    reported: Option<Instant>,
    work_per_poll: usize,
    work_left: usize,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(options: &'a RunOptions<'_>) -> Self {
        let RunOptions { limits, progress, pacer, is_careful } = options;
        let max_expanded = if pacer.is_some() { 0 } else { limits.expanded };
        Self {
            progress: progress.as_deref(),
            pacer: *pacer,
            is_careful: *is_careful,
            max_expanded,
            ..Self::silent(limits)
        }
    }

    /// See [`RunOptions::is_careful`].
    pub(crate) fn is_careful(&self) -> bool {
        self.is_careful
    }

    /// Creates a budget that refuses nothing, for work that is known to be small.
    pub(crate) fn unlimited() -> Self {
        let mut budget = Self::for_process();
        budget.gauge.due = u64::MAX;
        budget
    }

    /// Creates a budget whose only limit is the memory that the system gives the process. It reads
    /// no clock, so it costs next to nothing.
    #[inline]
    pub(crate) fn for_process() -> Self {
        Self {
            stats: Stats::default(),
            depth: 0,
            total: None,
            expanded_elsewhere: 0,
            max_depth: usize::MAX,
            depth_limit: Limit::Depth,
            max_cost: u64::MAX,
            max_expanded: u64::MAX,
            max_bytes: isize::MAX as u64,
            deadline: Deadline { instant: None, cancel: None },
            has_trusted_ranks: false,
            progress: None,
            pacer: None,
            is_careful: false,
            expanded_in_vain: 0,
            bytes: 0,
            gauge: MemoryGauge::default(),
            started: None,
            polled: None,
            reported: None,
            work_per_poll: 1,
            work_left: 0,
        }
    }

    /// Creates a budget that keeps to `limits`, and reports no progress.
    pub(crate) fn silent(limits: &Limits) -> Self {
        let now = Instant::now();
        let max_depth = limits.depth.min(limits.cost.try_into().unwrap_or(usize::MAX));
        Self {
            max_depth,
            depth_limit: if max_depth < limits.depth { Limit::Cost } else { Limit::Depth },
            max_cost: limits.cost,
            max_expanded: limits.expanded,
            max_bytes: limits.max_bytes_at(now).min(isize::MAX as u64),
            deadline: Deadline {
                instant: limits.time.and_then(|time| now.checked_add(time)),
                cancel: limits.cancel.clone(),
            },
            started: Some(now),
            polled: Some(now),
            ..Self::for_process()
        }
    }

    /// Refuses a limit on cost for work that counts moves, unless that is the same.
    pub(crate) fn require_unit_costs(&self, has_unit_costs: bool) -> Result<(), Limit> {
        if has_unit_costs || self.max_cost == u64::MAX { Ok(()) } else { Err(Limit::Cost) }
    }

    /// Fails if the run is cancelled. Call it before claiming a result: a user's function that has
    /// failed cancels the token and emits nothing, so a cancelled run may have missed any move.
    pub(crate) fn check_cancelled(&self) -> Result<(), Limit> {
        self.deadline.check_cancelled()
    }

    /// Explains a move that was made once, and is no longer emitted.
    ///
    /// # Panics
    /// Unless the run was cancelled, since the space has then broken its contract.
    #[cold]
    pub(crate) fn missing_move(&self) -> Limit {
        self.broken_promise(MISSING_MOVE)
    }

    /// Explains a `promise` that the space seems to have broken. It panics as `missing_move` does.
    #[cold]
    pub(crate) fn broken_promise(&self, promise: &str) -> Limit {
        self.check_cancelled().err().unwrap_or_else(|| panic!("{promise}"))
    }

    /// Creates a budget with this one's deadline and memory limit, for uncounted work.
    pub(crate) fn aside(&self) -> Budget<'static> {
        self.aside_with(self.max_bytes)
    }

    /// Creates a budget with this one's deadline and a memory limit of `bytes`.
    pub(crate) fn aside_with(&self, bytes: u64) -> Budget<'static> {
        Budget::until(self.deadline.clone(), bytes)
    }

    /// Creates a budget whose only limits are a `deadline` and a memory limit of `bytes`.
    fn until(deadline: Deadline, bytes: u64) -> Self {
        Self { deadline, ..Self::silent(&Limits::new().memory(bytes)) }
    }

    /// Goes on with the counts and the deadline, once all of the run's memory is freed.
    pub(crate) fn afresh(mut self) -> Self {
        self.gauge.restart();
        Self { bytes: 0, ..self }
    }

    /// Returns the most moves that a path may have.
    #[inline]
    pub(crate) fn max_depth(&self) -> usize {
        self.max_depth
    }

    /// Returns the limit to report when a path would pass `max_depth`.
    #[inline]
    pub(crate) fn depth_limit(&self) -> Limit {
        self.depth_limit
    }

    /// Returns the most that a path may cost.
    #[inline]
    pub(crate) fn max_cost(&self) -> u64 {
        self.max_cost
    }

    /// Returns the deadline, which other threads may check too.
    #[inline]
    pub(crate) fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    /// Returns whether states have been told apart by their ranks alone.
    #[inline]
    pub(crate) fn has_trusted_ranks(&self) -> bool {
        self.has_trusted_ranks
    }

    /// Notes that states are told apart by their ranks alone.
    #[inline]
    pub(crate) fn note_trusted_ranks(&mut self) {
        self.has_trusted_ranks = true;
    }

    /// Stops taking the limit on cost for a limit on depth, since moves may cost other than 1.
    #[inline]
    pub(crate) fn allow_any_costs(&mut self, limits: &Limits) {
        (self.max_depth, self.depth_limit) = (limits.depth, Limit::Depth);
    }

    /// Gives a run that is out of time, or cancelled, `time` to finish its answer.
    #[inline]
    pub(crate) fn grant_overtime(&mut self, time: Duration) {
        self.deadline = Deadline { instant: Instant::now().checked_add(time), cancel: None };
    }
}
