//! The outer loop of iterative deepening: search to a bound, raise it to the least f that was left
//! out, and search again (Korf, "Depth-first iterative-deepening", 1985).

use super::schedule::{BfsSchedule, slice_between_polls};
use super::split::{Iteration, ThreadPlan, can_split, share};
use crate::Limit;
use crate::graph::{Pause, Route, SmallSpace, Subtree, SubtreeResult, SubtreeSearch, lower};
use crate::runtime::budget::Budget;
use smallvec::SmallVec;

/// An iteration is shared once it has run this long, which takes about as long as starting a thread.
const UNSHARED_EXPANSIONS: u64 = 1 << 10;

/// How the iterations ended, short of a limit.
#[derive(Debug)]
pub(crate) enum Conclusion {
    Found(Route),
    /// Every state that the starts reach has been seen.
    Exhausted,
    /// See [`IterationStep::NeedsFewerThreads`].
    NeedsFewerThreads,
}

pub(crate) struct Iterations {
    /// The indexes of the starts that may reach a goal.
    starts: SmallVec<[usize; 1]>,
    /// The position in `starts` of the next to open.
    next_start: usize,
    is_open: bool,
    pub(super) bound: u64,
    /// The limit on cost, if the estimate is admissible.
    pub(super) max_bound: u64,
    /// Expansions in this iteration.
    expanded: u64,
    /// The least f that the depth limit has cut off in earlier iterations. No path through such a
    /// state costs less.
    least_earlier_cut: Option<u64>,
    /// Whether the search was told to [prune by depth](SubtreeSearch::prune_by_depth).
    prunes_by_depth: bool,
    bfs_schedule: BfsSchedule,
    max_threads: usize,
    /// How many threads have shared an iteration, or 1.
    threads_used: usize,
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
        Self {
            starts,
            next_start: 0,
            is_open: false,
            bound: 0,
            max_bound: u64::MAX,
            expanded: 0,
            least_earlier_cut: None,
            prunes_by_depth: false,
            bfs_schedule: BfsSchedule::new(),
            max_threads: usize::MAX,
            threads_used: 1,
            findings: SubtreeResult::default(),
        }
    }

    /// Runs iterations until one meets a goal.
    pub(crate) fn run(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: Option<&ThreadPlan<'_>>,
        budget: &mut Budget<'_>,
    ) -> Result<Conclusion, Limit> {
        self.begin(0, search, budget)?;
        loop {
            let bound = match self.step(search, plan, budget)? {
                IterationStep::Found(route) => return Ok(Conclusion::Found(route)),
                IterationStep::NeedsFewerThreads => return Ok(Conclusion::NeedsFewerThreads),
                IterationStep::Small(SmallSpace::HasNoGoal) => return Ok(Conclusion::Exhausted),
                IterationStep::Small(SmallSpace::HasGoal) => self.bound,
                // The way that was cut off may have pruned a shorter one that costs more.
                IterationStep::Finished
                    if self.findings.least_cut.is_some() && search.prune_by_depth(budget) =>
                {
                    self.prunes_by_depth = true;
                    self.findings.least_cut = None;
                    self.bound
                }
                IterationStep::Finished => match self.next_bound()? {
                    Some(bound) => bound,
                    None => return Ok(Conclusion::Exhausted),
                },
            };
            self.begin(bound, search, budget)?;
        }
    }

    /// Returns whether the depth limit may have hidden a path that is cheaper than the bound.
    pub(super) fn may_have_missed_cheaper(&self) -> bool {
        self.least_earlier_cut.is_some_and(|f| f < self.bound)
    }

    /// Returns the bound of the next iteration. `None` if nothing was left out.
    fn next_bound(&self) -> Result<Option<u64>, Limit> {
        match &self.findings {
            SubtreeResult { next_bound: Some(bound), .. } if *bound > self.max_bound => {
                Err(Limit::Cost)
            }
            SubtreeResult { next_bound: Some(bound), .. } => Ok(Some(*bound)),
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
    ) -> Result<(), Limit> {
        self.bound = bound;
        self.next_start = 0;
        self.is_open = false;
        self.expanded = 0;
        // Each iteration meets again what earlier ones left out, unless it has found a better way.
        self.findings.next_bound = None;
        lower(&mut self.least_earlier_cut, self.findings.least_cut.take());
        self.findings.has_overflowed = false;
        budget.depth = usize::try_from(bound).unwrap_or(usize::MAX);
        search.begin_iteration(bound, budget)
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
        let max_bound = self.max_bound;
        *self = Self { max_threads, max_bound, ..Self::new(std::mem::take(&mut self.starts)) };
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
                && let Some(verdict) = search.advance_bfs(work, budget)?
            {
                return Ok(IterationStep::Small(verdict));
            }
            match pause {
                Pause::Restart => self.begin(self.bound, search, budget)?,
                Pause::Exhausted => self.is_open = false,
                Pause::Spent | Pause::Goal => {}
            }
            if let Some(plan) = plan
                // Work past the goal would count against this limit, so only one thread meets it.
                && !budget.limits_expansions()
                && self.expanded >= UNSHARED_EXPANSIONS
                && search.is_shareable()
                && can_split(search, &self.findings, budget)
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
            .min(budget.max_expanded.saturating_sub(budget.stats.expanded))
            // Ending exactly there keeps the counts free of the clock.
            .min(self.bfs_schedule.expansions_left());
        let pause = search.advance(slice, &mut self.findings, budget);
        let expanded = self.findings.expanded;
        self.expanded += expanded;
        self.bfs_schedule.searched += expanded;
        self.findings.flush_counts(&mut budget.stats);
        Ok((pause?, expanded))
    }

    fn share_rest(
        &mut self,
        search: &mut dyn SubtreeSearch,
        plan: &ThreadPlan<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<IterationStep, Limit> {
        self.threads_used = plan.workers.threads().min(self.max_threads);
        let iteration = Iteration {
            starts: &self.starts[self.next_start..],
            bound: self.bound,
            prunes_by_depth: self.prunes_by_depth,
            threads: self.threads_used,
        };
        let shared = share(search, plan, iteration, &mut self.bfs_schedule, budget);
        self.bfs_schedule.searched += shared.findings.expanded;
        self.findings.merge(shared.findings);
        self.findings.flush_counts(&mut budget.stats);
        let goal = self.findings.goal.take();
        let mut is_small = shared.is_small;
        if let Some(limit) = shared.limit {
            // An earlier subtree may hold another goal, but this one is as cheap. If only memory is
            // short, fewer threads can find out.
            return goal.filter(|_| limit != Limit::Memory).map(IterationStep::Found).ok_or(limit);
        }
        while !is_small && let Some(work) = self.bfs_schedule.due(0) {
            match search.advance_bfs(work, budget) {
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
