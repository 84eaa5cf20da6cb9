//! The one place that counts work and memory, reads the clock and reports progress.

pub(crate) mod memory;

use super::clock::{self, Instant};
use super::system::gauge::MemoryGauge;
use crate::{CancelToken, Limit, Limits, Progress, Stats};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

/// The least time between two progress reports.
const PROGRESS_PERIOD: Duration = Duration::from_millis(50);
/// The work between two readings of the clock adapts, so that they are about this far apart.
const POLL_PERIOD: Duration = Duration::from_micros(500);
/// The most work, in states, between two readings of the clock.
const MAX_POLL_WORK: usize = 4096;

pub(crate) const MISSING_MOVE: &str = "each move of a path must be one of `successors`, but one is \
    missing. The usual cause is a one-way move in an `undirected()` space, `predecessors` that do \
    not mirror the moves, or moves that change between calls. `SpaceCheck` names the states. If \
    the moves depend on a field that `Eq` ignores, compare it too, and add a `dominance` rule";

type Callback<'a> = dyn Fn(&Progress) + 'a;

/// Takes the place of a limit on expansions. It gets the counts of a run, and returns how many more
/// states may be expanded before it is asked again. It may do other work first.
pub(crate) type Pacer<'a> = dyn Fn(&Stats) -> Result<u64, Limit> + 'a;

/// The limits and the progress callback of a run.
#[derive(Clone, Default)]
pub(crate) struct RunOptions<'a> {
    pub(crate) limits: Limits,
    pub(crate) progress: Option<Rc<Callback<'a>>>,
    pub(crate) pacer: Option<&'a Pacer<'a>>,
}

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limits.fmt(f)
    }
}

/// Gives a builder with an `options` field its `limits` and `on_progress` methods.
macro_rules! run_option_methods {
    ($lifetime:lifetime) => {
        /// Replaces the default [`Limits`](crate::Limits).
        #[must_use]
        pub fn limits(mut self, limits: $crate::Limits) -> Self {
            self.options.limits = limits;
            self
        }

        /// Calls `callback` on the calling thread as the work goes on.
        #[must_use]
        pub fn on_progress(mut self, callback: impl Fn(&$crate::Progress) + $lifetime) -> Self {
            self.options.progress = Some(std::rc::Rc::new(callback));
            self
        }
    };
}
pub(crate) use run_option_methods;

/// The deadline and the cancellation flag, which any thread may check.
#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    instant: Option<Instant>,
    cancel: Option<CancelToken>,
}

impl Deadline {
    fn check_cancelled(&self) -> Result<(), Limit> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(Limit::Cancelled);
        }
        Ok(())
    }

    #[cfg(feature = "puzzles")]
    #[inline]
    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.instant.map(|instant| instant - Instant::now())
    }

    pub(crate) fn check(&self) -> Result<(), Limit> {
        self.check_cancelled()?;
        if self.instant.is_some_and(|instant| Instant::now() >= instant) {
            return Err(Limit::Time);
        }
        Ok(())
    }
}

/// The counts and the reserved memory at some point of a run.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    stats: Stats,
    bytes: u64,
}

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
        let RunOptions { limits, progress, pacer } = options;
        let max_expanded = if pacer.is_some() { 0 } else { limits.expanded };
        Self { progress: progress.as_deref(), pacer: *pacer, max_expanded, ..Self::silent(limits) }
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
        let limits = Limits::new().memory(bytes);
        Budget { deadline: self.deadline.clone(), ..Budget::silent(&limits) }
    }

    /// Runs `work`, and returns `None` if it needs more than this number of `expansions`.
    #[cfg(feature = "puzzles")]
    pub(crate) fn within_expansions<T>(
        &mut self,
        expansions: u64,
        work: impl FnOnce(&mut Self) -> Result<T, Limit>,
    ) -> Result<Option<T>, Limit> {
        let most = self.max_expanded;
        self.max_expanded = most.min(self.stats.expanded.saturating_add(expansions));
        let result = work(self);
        self.max_expanded = most;
        match result {
            Err(Limit::Expanded) => self.expansions_left().map(|_| None),
            result => result.map(Some),
        }
    }

    /// Goes on with the counts and the deadline, once all of the run's memory is freed.
    pub(crate) fn afresh(mut self) -> Self {
        self.gauge.restart();
        Self { bytes: 0, ..self }
    }

    pub(crate) fn finish(&self) -> Stats {
        Stats {
            time: self.started.map_or(Duration::ZERO, |started| started.elapsed()),
            ..self.stats
        }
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

    /// Returns the count of expansions at which the run stops.
    #[inline]
    pub(crate) fn max_expanded(&self) -> u64 {
        self.max_expanded
    }

    /// Returns the memory limit.
    #[inline]
    pub(crate) fn max_bytes(&self) -> u64 {
        self.max_bytes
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

    /// Lowers the memory limit for good.
    #[inline]
    pub(crate) fn lower_max_bytes(&mut self, bytes: usize) {
        self.max_bytes = self.max_bytes.min(bytes as u64);
    }

    /// Gives a run that is out of time, or cancelled, `time` to finish its answer.
    #[inline]
    pub(crate) fn grant_overtime(&mut self, time: Duration) {
        self.deadline = Deadline { instant: Instant::now().checked_add(time), cancel: None };
    }

    /// Runs `work` under the limits on time and memory alone. Its counts and reservations are
    /// then forgotten.
    #[cfg(feature = "puzzles")]
    pub(crate) fn uncounted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, outer) = (self.checkpoint(), (self.max_expanded, self.max_depth, self.depth));
        (self.max_expanded, self.max_depth) = (u64::MAX, usize::MAX);
        let result = work(self);
        self.roll_back(start);
        (self.max_expanded, self.max_depth, self.depth) = outer;
        result
    }
}

/// A budget, or a search that holds one. These methods narrow a limit for a part of the work.
pub(crate) trait HasBudget<'a>: Sized {
    fn budget_mut(&mut self) -> &mut Budget<'a>;

    /// Runs `work` with a deadline that is at most `time` away.
    fn within_time<T>(&mut self, time: Duration, work: impl FnOnce(&mut Self) -> T) -> T {
        let budget = self.budget_mut();
        let outer = budget.deadline.instant;
        budget.deadline.instant = Instant::now().checked_add(time).into_iter().chain(outer).min();
        (budget.work_per_poll, budget.work_left) = (1, 0);
        let result = work(self);
        self.budget_mut().deadline.instant = outer;
        result
    }

    /// Repeats `attempt` until it gives a result. An attempt whose threads have run out of memory
    /// frees all that it holds, arranges for fewer threads, and returns `None`. Its counts are
    /// then taken back, since threads must not show in a report.
    fn retry_on_fewer_threads<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = self.budget_mut().checkpoint();
        loop {
            match attempt(self) {
                Some(result) => return result,
                None => self.budget_mut().roll_back(start),
            }
        }
    }

    /// Runs `work`, whose paths may cost at most `cost`.
    fn within_cost<T>(&mut self, cost: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.budget_mut().max_cost;
        self.budget_mut().max_cost = outer.min(cost);
        let result = work(self);
        self.budget_mut().max_cost = outer;
        result
    }
}

impl<'a> HasBudget<'a> for Budget<'a> {
    fn budget_mut(&mut self) -> &mut Budget<'a> {
        self
    }
}
