//! How a search with `u64` costs uses its estimate, and what its limits cut off.

use super::cost::Extended;
use crate::Limit;

/// The order in which open states are expanded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// By g + h.
    Sum,
    /// By g plus this multiple of h.
    Weighted(f64),
    /// By h, and then by g.
    Greedy,
}

/// How an estimate is to be used.
#[derive(Clone, Copy)]
pub(crate) struct Guide {
    pub(crate) order: Order,
    pub(crate) is_admissible: bool,
    /// Whether a closed state is expanded again once it gets a cheaper way.
    pub(crate) reopens: bool,
}

impl Guide {
    /// The guide of Dijkstra's algorithm.
    pub(crate) const BLIND: Self = Self { order: Order::Sum, is_admissible: true, reopens: true };

    /// Returns whether any way to a goal will do, as in a greedy search that no limit binds.
    #[inline(always)]
    pub(crate) fn ignores_cost(self) -> bool {
        self.order == Order::Greedy && !self.reopens
    }

    /// Returns the g and h under which a state goes on the open list.
    #[inline(always)]
    pub(crate) fn priority(self, g: u64, h: u64) -> (u64, u64) {
        if let Order::Sum = self.order { (g, h) } else { self.order.bias(g, h) }
    }
}

impl Order {
    /// If this were inlined, it would be computed for plain A* too, and delay every step.
    #[inline(never)]
    fn bias(self, g: u64, h: u64) -> (u64, u64) {
        const HALF: u32 = u64::BITS / 2;
        match self {
            Self::Sum => (g, h),
            Self::Weighted(weight) => (g, (h as f64 * weight) as u64),
            // A small estimate shares the key with g, and a large one comes after all of those.
            Self::Greedy if h < 1 << (HALF - 1) => (h << HALF | g.min(u32::MAX.into()), 0),
            Self::Greedy => (h.saturating_add(1 << (u64::BITS - 1)), 0),
        }
    }
}

/// The limits on depth and cost, and what a search has left out.
pub(crate) struct Cuts {
    pub(crate) max_depth: usize,
    pub(crate) max_cost: u64,
    /// Whether a state must be [admitted](Self::admits) before it is expanded.
    pub(crate) may_cut: bool,
    /// Whether the estimate can show that a path must pass the limit on cost.
    prunes: bool,
    /// Whether a way is followed even if its cost overflows, since any path will do.
    saturates: bool,
    pub(crate) has_cut_by_depth: bool,
    pub(crate) has_cut_by_cost: bool,
    pub(crate) has_dead_ends: bool,
    /// No path through a state that the depth limit has cut off costs less than this.
    pub(crate) least_cut_f: u64,
}

impl Cuts {
    pub(crate) fn new(guide: Guide, max_depth: usize, max_cost: u64) -> Self {
        let prunes = guide.is_admissible && max_cost < u64::MAX;
        Self {
            max_depth,
            max_cost,
            may_cut: prunes || max_depth < usize::MAX,
            prunes,
            saturates: guide.ignores_cost(),
            has_cut_by_depth: false,
            has_cut_by_cost: false,
            has_dead_ends: false,
            least_cut_f: u64::MAX,
        }
    }

    #[inline(always)]
    pub(crate) fn limits_depth(&self) -> bool {
        self.max_depth < usize::MAX
    }

    /// Adds a move to a way that costs `g`.
    #[inline(always)]
    pub(crate) fn extend(&self, g: u64, step: u64) -> Extended<u64> {
        match g.checked_add(step) {
            Some(sum) if sum <= self.max_cost => Extended::Costs(sum),
            None if self.saturates => Extended::Costs(u64::MAX),
            _ => Extended::TooCostly,
        }
    }

    /// Passes an estimate on, unless it marks a dead end.
    #[inline(always)]
    pub(crate) fn unless_dead_end(&mut self, h: u64) -> Option<u64> {
        if h == u64::MAX {
            self.has_dead_ends = true;
            return None;
        }
        Some(h)
    }

    /// Returns whether to expand a state at `depth` that costs `g` to reach.
    pub(crate) fn admits(&mut self, g: u64, depth: u32, estimate: &dyn Fn() -> u64) -> bool {
        if self.prunes && estimate() > self.max_cost - g {
            self.has_cut_by_cost = true;
        } else if depth as usize >= self.max_depth {
            self.has_cut_by_depth = true;
            self.least_cut_f = self.least_cut_f.min(g.saturating_add(estimate()));
        } else {
            return true;
        }
        false
    }

    /// Returns the limit that may hide a goal, if one has cut anything off.
    pub(crate) fn limit(&self) -> Option<Limit> {
        let by_cost = self.has_cut_by_cost.then_some(Limit::Cost);
        self.has_cut_by_depth.then_some(Limit::Depth).or(by_cost)
    }
}
