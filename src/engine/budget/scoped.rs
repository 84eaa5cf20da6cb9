//! Runs a part of the work under other limits than the rest.

use super::Budget;
#[cfg(feature = "puzzles")]
use crate::Limit;
use crate::engine::clock::Instant;
use std::time::Duration;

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

#[cfg(feature = "puzzles")]
impl Budget<'_> {
    /// Runs `work`, and returns `None` if it needs more than this number of `expansions`.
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

    /// Runs `work` under the limits on time and memory alone. Its counts and reservations are
    /// then forgotten.
    pub(crate) fn uncounted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, outer) = (self.checkpoint(), (self.max_expanded, self.max_depth, self.depth));
        (self.max_expanded, self.max_depth) = (u64::MAX, usize::MAX);
        let result = work(self);
        self.roll_back(start);
        (self.max_expanded, self.max_depth, self.depth) = outer;
        result
    }
}
