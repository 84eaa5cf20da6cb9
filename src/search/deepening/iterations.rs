//! The outer loop of iterative deepening: search to a bound, raise it to the least f that was left
//! out, and search again (Korf, "Depth-first iterative-deepening", 1985).

use super::schedule::{BfsSchedule, slice_between_polls};
use super::split::{ThreadPlan, can_split};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{
    Pause, Route, SmallSpace, Subtree, SubtreeResult, SubtreeSearch, lower,
};
use smallvec::SmallVec;

/// An iteration is shared once it has run this long, which takes about as long as starting a thread.
const UNSHARED_EXPANSIONS: u64 = 1 << 10;

#[derive(Default)]
pub(crate) struct Iterations {
    /// The indexes of the starts that may reach a goal.
    pub(super) starts: SmallVec<[usize; 1]>,
    /// The position in `starts` of the next to open.
    pub(super) next_start: usize,
    is_open: bool,
    pub(super) bound: u64,
    /// The limit on cost, if the estimate is admissible.
    pub(super) max_bound: u64,
    /// Expansions in this iteration.
    pub(super) expanded: u64,
    /// Soon after so many, the iteration fails with [`Limit::Expanded`]. Unlike the budget's limit,
    /// this one is not exact, and so allows threads.
    pub(crate) allowance: Option<u64>,
    /// The least f that the depth limit has cut off in earlier iterations. No path through such a
    /// state costs less.
    least_earlier_cut: Option<u64>,
    /// Whether the search was told to [prune by depth](crate::engine::graph::Pruning::prune_by_depth).
    pub(super) prunes_by_depth: bool,
    pub(super) bfs_schedule: BfsSchedule,
    /// The memory of one state that is kept for a subtree. A built-in search keeps none.
    pub(super) state_bytes: usize,
    max_threads: usize,
    /// How many threads have shared an iteration, if any have.
    pub(super) threads_used: usize,
    pub(crate) findings: SubtreeResult,
}

/// How one iteration has paused or ended.
pub(crate) enum IterationStep {
    Found(Route),
    Finished,
    Small(SmallSpace),
    /// The threads cannot give the answer of one: they have run out of memory, or the background
    /// BFS has ended while they were ahead of it by some unknown amount. The iterations are reset,
    /// and must be run again with a new search. In the end that is on one thread.
    NeedsFewerThreads,
}

impl Iterations {
    pub(crate) fn new(starts: SmallVec<[usize; 1]>) -> Self {
        Self { starts, max_bound: u64::MAX, max_threads: usize::MAX, ..Self::default() }
    }

    /// Runs iterations until one meets a goal. It is `Finished` if every state has been seen.
    pub(super) fn run(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: Option<&ThreadPlan<'_>>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        let mut next_bound = Some(0);
        while let Some(bound) = next_bound {
            self.begin(bound, search, budget);
            match self.step(search, plan, budget)? {
                IterationStep::Small(SmallSpace::HasNoGoal) => break,
                IterationStep::Small(SmallSpace::HasGoal) => {}
                // The way that was cut off may have pruned a shorter one that costs more.
                IterationStep::Finished
                    if self.findings.least_cut.is_some()
                        && search.pruning().prune_by_depth(budget) =>
                {
                    self.prunes_by_depth = true;
                    self.findings.least_cut = None;
                }
                IterationStep::Finished => next_bound = self.next_bound()?,
                step => return Ok(step),
            }
        }
        Ok(IterationStep::Finished)
    }

    /// Returns whether the depth limit may have hidden a path that is cheaper than the bound.
    pub(super) fn may_have_missed_cheaper(&self) -> bool {
        self.least_earlier_cut.is_some_and(|f| f < self.bound)
    }

    /// Returns the bound of the next iteration. `None` if nothing was left out.
    fn next_bound(&self) -> Result<Option<u64>, Limit> {
        match self.findings {
            SubtreeResult { next_bound: Some(f), .. } if f > self.max_bound => Err(Limit::Cost),
            SubtreeResult { next_bound: Some(f), .. } => Ok(Some(f)),
            SubtreeResult { least_cut: Some(_), .. } => Err(Limit::Depth),
            SubtreeResult { has_overflowed: true, .. } => Err(Limit::Cost),
            _ => Ok(None),
        }
    }

    pub(crate) fn begin(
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

    /// Returns whether threads may have taken over this iteration, after which it cannot go on to a
    /// further goal. One thread gives the same answer.
    #[cfg(feature = "puzzles")]
    pub(crate) fn may_have_shared(&self) -> bool {
        self.expanded >= UNSHARED_EXPANSIONS
    }

    /// Goes on with the iteration, to its next goal or its end.
    pub(crate) fn step(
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
        let Self { max_bound, state_bytes, .. } = *self;
        *self = Self {
            max_threads,
            max_bound,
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
        let shared = self.share(search, plan, budget);
        self.bfs_schedule.searched += self.findings.expanded;
        self.findings.flush_counts(budget.stats_mut());
        let goal = self.findings.goal.take();
        let mut is_small = match shared {
            Ok(is_small) => is_small,
            // If only memory is short, fewer threads can find the first goal.
            // The same goes for another try after the allowance.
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
