//! What the limits on depth and cost cut from a search that keeps one way to each state.

use super::Guide;
use crate::Limit;
use crate::engine::budget::Budget;
use crate::search::driver::Incompleteness;

pub(super) struct Cuts {
    /// Whether a state must be [admitted](Self::admits) before it is expanded.
    pub(super) may_cut: bool,
    pub(super) limits_depth: bool,
    prunes: bool,
    steps: StepCosts,
    has_cut_by_depth: bool,
    pub(super) skipped: Incompleteness,
    /// No path through a state that the depth limit has cut off costs less than this.
    pub(super) least_cut_f: u64,
}

/// The costs of the moves that a search under a depth limit has met.
#[derive(Clone, Copy, PartialEq)]
enum StepCosts {
    Unknown,
    /// All cost this, which is above zero. The cheapest way to a state then has the fewest moves.
    Equal(u64),
    Mixed,
}

impl Cuts {
    pub(super) fn new(guide: Guide, budget: &Budget<'_>) -> Self {
        let (limits_depth, prunes) = (budget.max_depth() != usize::MAX, guide.prunes(budget));
        Self {
            may_cut: limits_depth || prunes,
            limits_depth,
            prunes,
            steps: StepCosts::Unknown,
            has_cut_by_depth: false,
            skipped: Incompleteness::default(),
            least_cut_f: u64::MAX,
        }
    }

    #[inline]
    pub(super) fn note_step(&mut self, step: u64) {
        self.steps = match self.steps {
            StepCosts::Unknown if step > 0 => StepCosts::Equal(step),
            StepCosts::Equal(cost) if cost == step => self.steps,
            _ => StepCosts::Mixed,
        };
    }

    #[inline]
    pub(super) fn has_mixed_steps(&self) -> bool {
        matches!(self.steps, StepCosts::Mixed)
    }

    /// Returns whether the depth limit may hide a path that only a dearer way to a state leads to.
    #[inline]
    pub(super) fn needs_more_ways(&self) -> bool {
        self.has_mixed_steps() && self.has_cut_by_depth
    }

    /// Returns whether to expand the state at the budget's depth, which costs `g` to reach.
    pub(super) fn admits(
        &mut self,
        g: u64,
        estimate: &dyn Fn() -> u64,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        if self.prunes && estimate() > budget.max_cost() - g {
            self.skipped.limit.get_or_insert(Limit::Cost);
        } else if budget.depth() < budget.max_depth() {
            return Ok(true);
        } else {
            (self.has_cut_by_depth, self.skipped.limit) = (true, Some(Limit::Depth));
            self.least_cut_f = self.least_cut_f.min(g.saturating_add(estimate()));
        }
        budget.tick(1).map(|()| false)
    }

    /// Notes a move to a new state that passes the limit on cost.
    #[cold]
    pub(super) fn drop_too_costly(&mut self) {
        self.skipped.limit.get_or_insert(Limit::Cost);
    }
}
