//! One iteration of iterative deepening: the depth-first searches from all starts under one bound.
//!
//! It runs them in slices, between which it looks at the limits and advances the background BFS.
//! Once an iteration is long enough, it hands the rest to the threads.

use super::iterations::{Ending, Iterations};
use super::schedule::{BfsSchedule, slice_between_polls};
use super::split::{Handover, ThreadPlan, can_split, share};
use crate::Limit;
use crate::engine::budget::{Budget, HasBudget};
use crate::engine::interface::subtree::{
    Pause, Route, SmallSpace, Subtree, SubtreeResult, SubtreeSearch, lower,
};
#[cfg(feature = "puzzles")]
use crate::engine::workers::Workers;
use smallvec::SmallVec;

/// An iteration is shared once it has run this long, which takes about as long as starting a thread.
const UNSHARED_EXPANSIONS: u64 = 1 << 10;

/// The iteration at hand, and what the earlier ones of the same search have left to it.
#[derive(Default)]
pub(crate) struct Iteration {
    /// The indexes of the starts that may reach a goal.
    starts: SmallVec<[usize; 1]>,
    /// The position in `starts` of the next to open.
    next_start: usize,
    is_open: bool,
    pub(super) bound: u64,
    /// Expansions in this iteration.
    expanded: u64,
    /// Soon after this many expansions, the iteration fails with [`Limit::Expanded`]. Unlike the budget's limit,
    /// this one is not exact, and so allows threads.
    pub(crate) allowance: Option<u64>,
    /// The least f that the depth limit has cut off in earlier iterations. No path through such a
    /// state costs less.
    least_earlier_cut: Option<u64>,
    /// Whether the search was told to [prune by depth](crate::engine::interface::subtree::Pruning::prune_by_depth).
    prunes_by_depth: bool,
    bfs_schedule: BfsSchedule,
    /// The memory of one state that is kept for a subtree. A built-in search keeps none.
    pub(super) state_bytes: usize,
    max_threads: usize,
    /// How many threads have shared an iteration, if any have.
    threads_used: usize,
    pub(super) findings: SubtreeResult,
}

/// How one iteration has paused or ended.
pub(super) enum IterationStep {
    Found(Route),
    Finished,
    Small(SmallSpace),
    /// The threads cannot give the answer of one: they have run out of memory, or the background
    /// BFS has ended while they were ahead of it by some unknown amount. The iteration is reset,
    /// and must be run again with a new search. In the end that is on one thread.
    NeedsFewerThreads,
}

impl Iteration {
    pub(crate) fn new(starts: SmallVec<[usize; 1]>) -> Self {
        Self { starts, max_threads: usize::MAX, ..Self::default() }
    }

    /// Runs iterations up to `max_bound`. It is `Finished` if every state has been seen.
    pub(super) fn deepen(
        &mut self,
        max_bound: u64,
        search: &mut dyn SubtreeSearch,
        plan: Option<&ThreadPlan<'_>>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        let step = Iterations::new(0, 1).run((max_bound, Limit::Cost), |_, bound| {
            self.begin(bound, search, budget);
            Ok(match self.step(search, plan, budget)? {
                IterationStep::Small(SmallSpace::HasNoGoal) => Ending::Raise(None),
                IterationStep::Small(SmallSpace::HasGoal) => Ending::Raise(Some(bound)),
                // The way that was cut off may have pruned a shorter one that costs more.
                IterationStep::Finished
                    if self.findings.least_cut.is_some()
                        && search.pruning().prune_by_depth(budget) =>
                {
                    self.prunes_by_depth = true;
                    self.findings.least_cut = None;
                    Ending::Raise(Some(bound))
                }
                IterationStep::Finished => Ending::Raise(self.next_bound()?),
                step => Ending::Found(step),
            })
        })?;
        Ok(step.unwrap_or(IterationStep::Finished))
    }

    /// Runs one iteration of a built-in search, on as many of the `workers` as have the memory.
    ///
    /// `on_goal` returns `None` to go on to the next goal. It is also told whether threads may have
    /// taken over, after which the iteration cannot go on. One thread tells it the same.
    #[cfg(feature = "puzzles")]
    pub(crate) fn run<'s, T>(
        &mut self,
        bound: u64,
        new_search: &(dyn Fn() -> Box<dyn SubtreeSearch + 's> + Sync),
        workers: &Workers,
        budget: &mut Budget<'_>,
        mut on_goal: impl FnMut(Route, bool, &mut Budget<'_>) -> Result<Option<T>, Limit>,
    ) -> Result<Ending<T>, Limit> {
        let plan = ThreadPlan {
            workers,
            with_worker_search: &|_, work| work(&mut *new_search()),
            answer_goal_requests: None,
        };
        on_enough_threads(budget, |budget| {
            let search = &mut *new_search();
            self.begin(bound, search, budget);
            loop {
                match self.step(search, Some(&plan), budget)? {
                    IterationStep::Found(route) => {
                        let may_have_shared = self.expanded >= UNSHARED_EXPANSIONS;
                        if let Some(found) = on_goal(route, may_have_shared, budget)? {
                            return Ok(Some(Ending::Found(found)));
                        }
                    }
                    IterationStep::NeedsFewerThreads => return Ok(None),
                    _ => return Ok(Some(Ending::Raise(self.findings.next_bound))),
                }
            }
        })
    }

    /// Returns whether the depth limit may have hidden a path that is cheaper than the bound.
    pub(super) fn may_have_missed_cheaper(&self) -> bool {
        self.least_earlier_cut.is_some_and(|f| f < self.bound)
    }

    /// Returns the bound of the next iteration. `None` if nothing was left out.
    fn next_bound(&self) -> Result<Option<u64>, Limit> {
        match self.findings {
            SubtreeResult { next_bound: Some(f), .. } => Ok(Some(f)),
            SubtreeResult { least_cut: Some(_), .. } => Err(Limit::Depth),
            SubtreeResult { has_overflowed: true, .. } => Err(Limit::Cost),
            _ => Ok(None),
        }
    }

    pub(super) fn begin(
        &mut self,
        bound: u64,
        search: &mut dyn SubtreeSearch,
        budget: &mut Budget<'_>,
    ) {
        self.bound = bound;
        self.next_start = 0;
        self.is_open = false;
        self.expanded = 0;
        // Each iteration meets again what earlier ones left out, unless it has found a better way.
        self.findings.next_bound = None;
        lower(&mut self.least_earlier_cut, self.findings.least_cut.take());
        self.findings.has_overflowed = false;
        budget.set_depth(usize::try_from(bound).unwrap_or(usize::MAX));
        search.pruning().begin_iteration();
    }

    /// Goes on with the iteration, to its next goal or its end.
    pub(super) fn step(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: Option<&ThreadPlan<'_>>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        match self.try_step(search, plan, budget) {
            // Each stack then has twice the room, so the work that is lost adds up to little.
            Err(Limit::Memory) if self.threads_used > 1 => Ok(self.reset(self.threads_used / 2)),
            step => step,
        }
    }

    fn reset(&mut self, max_threads: usize) -> IterationStep {
        let Self { allowance, state_bytes, .. } = *self;
        *self = Self {
            max_threads,
            allowance,
            state_bytes,
            ..Self::new(std::mem::take(&mut self.starts))
        };
        IterationStep::NeedsFewerThreads
    }

    fn try_step(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: Option<&ThreadPlan<'_>>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        loop {
            if !self.is_open {
                let Some(&start) = self.starts.get(self.next_start) else {
                    return Ok(IterationStep::Finished);
                };
                budget.tick(1)?;
                search.open(&Subtree::whole(start), self.bound, &mut self.findings, budget)?;
                self.next_start += 1;
                self.is_open = true;
            }
            let (pause, expanded) = self.advance(search, budget)?;
            if let Some(goal) = self.findings.goal.take() {
                return Ok(IterationStep::Found(goal));
            }
            budget.tick(expanded as usize)?;
            if let Some(work) = self.bfs_schedule.due(0)
                && let Some(verdict) = search.pruning().advance_bfs(work, budget)?
            {
                return Ok(IterationStep::Small(verdict));
            }
            match pause {
                Pause::Restart => self.begin(self.bound, search, budget),
                Pause::Exhausted => self.is_open = false,
                Pause::Spent | Pause::Goal => {}
            }
            if self.is_open && self.allowance.is_some_and(|most| self.expanded >= most) {
                return Err(Limit::Expanded);
            }
            if let Some(plan) = plan
                // Work past the goal would count against this limit, so only one thread meets it.
                && !budget.limits_expansions()
                && self.expanded >= UNSHARED_EXPANSIONS
                && search.pruning().is_shareable()
                && can_split(search, &self.findings, self.state_bytes, budget)
                && plan.workers.threads().min(self.max_threads) > 1
            {
                return self.share_rest(search, plan, budget);
            }
        }
    }

    /// Searches one slice, and counts its work. Returns how it ended, and its expansions.
    fn advance(
        &mut self,
        search: &mut dyn SubtreeSearch,
        budget: &mut Budget<'_>,
    ) -> Result<(Pause, u64), Limit> {
        let slice = slice_between_polls(search, budget)
            .min(budget.max_expanded().saturating_sub(budget.stats().expanded))
            // Ending exactly there keeps the counts free of the clock.
            .min(self.bfs_schedule.expansions_left());
        let pause = search.advance(slice, &mut self.findings, budget);
        let expanded = self.findings.expanded;
        self.expanded += expanded;
        self.bfs_schedule.searched += expanded;
        self.findings.flush_counts(budget.stats_mut());
        Ok((pause?, expanded))
    }

    fn share_rest(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: &ThreadPlan<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        self.threads_used = plan.workers.threads().min(self.max_threads);
        let rest = Handover {
            starts: &self.starts[self.next_start..],
            bound: self.bound,
            threads: self.threads_used,
            allowance: self.allowance.map(|most| most.saturating_sub(self.expanded)),
            prunes_by_depth: self.prunes_by_depth,
            state_bytes: self.state_bytes,
            bfs_schedule: &mut self.bfs_schedule,
            findings: &mut self.findings,
        };
        let shared = share(rest, search, plan, budget);
        self.bfs_schedule.searched += self.findings.expanded;
        self.findings.flush_counts(budget.stats_mut());
        let goal = self.findings.goal.take();
        let mut is_small = match shared {
            Ok(is_small) => is_small,
            // Another try will find the first goal: on fewer threads, or with a new allowance.
            Err(limit @ (Limit::Memory | Limit::Expanded)) => return Err(limit),
            // An earlier subtree may hold another goal, but this one is as cheap.
            Err(limit) => return goal.map(IterationStep::Found).ok_or(limit),
        };
        while !is_small && let Some(work) = self.bfs_schedule.due(0) {
            match search.pruning().advance_bfs(work, budget) {
                Ok(verdict) => is_small = verdict.is_some(),
                Err(limit) => return goal.map(IterationStep::Found).ok_or(limit),
            }
        }
        Ok(if is_small {
            self.reset(1)
        } else {
            goal.map_or(IterationStep::Finished, IterationStep::Found)
        })
    }
}

/// Repeats `attempt`, which returns `None` if it needs fewer threads. Only the last try is counted.
pub(super) fn on_enough_threads<T>(
    budget: &mut Budget<'_>,
    mut attempt: impl FnMut(&mut Budget<'_>) -> Result<Option<T>, Limit>,
) -> Result<T, Limit> {
    budget.retry_on_fewer_threads(|budget| budget.scope(&mut attempt).transpose())
}

impl IterationStep {
    /// Returns the route to a goal if there is one, or `None` if the search must be repeated.
    pub(super) fn conclusion(self) -> Option<Option<Route>> {
        match self {
            Self::Found(route) => Some(Some(route)),
            Self::NeedsFewerThreads => None,
            Self::Finished | Self::Small(_) => Some(None),
        }
    }
}
