//! Best plans: [`minimize`](crate::minimize) a cost or [`maximize`](crate::maximize) a gain, with a
//! proof, by dynamic programming and branch and bound.
//!
//! Both functions return an [`Optimizer`], which takes a bound, a dominance rule, limits and threads.
//! Its [`Optimum`] tells a proved best plan from the best so far, and both from a proof that there is
//! none. For a [`SearchSpace`](crate::SearchSpace), the same search is
//! [`AnytimeBeam`](crate::AnytimeBeam).

// `closures` and `searcher` each turn a user's problem into a `model`. `widening` runs ever wider
// beams on it, and `search` runs one. Each `step` makes a `layer`, which is checked against the
// `past`, and `merges` tests some of the equal states that meet there. Between beams, `dive` may run several depth-first searches, each in a `lane`.
mod closures;
mod dive;
mod lane;
mod layer;
mod merges;
mod model;
pub(crate) mod optimizer;
mod past;
mod search;
pub(crate) mod searcher;
mod step;
mod widening;

pub use optimizer::{Optimizer, ThreadedOptimizer, maximize, minimize};

use crate::{Limit, Stats};

/// The states and moves from the start to an end, and what they are worth.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan<State, Move, Value> {
    /// The states, the start included: one more than there are moves.
    pub states: Vec<State>,
    /// The labels of the moves.
    pub moves: Vec<Move>,
    /// The sum of the moves' costs or gains, and of the value of ending in the last state.
    pub value: Value,
}

/// How a search for the best plan ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<State, Move, Value> {
    /// It is proved that no plan is better than this one.
    Optimal(Plan<State, Move, Value>),
    /// A limit stopped the search, and this is the best plan that it had found.
    Best(Plan<State, Move, Value>, Limit),
    /// It is proved that there is no plan.
    Infeasible,
    /// A limit stopped the search before it had found a plan.
    LimitReached(Limit),
}

/// The result of an [`Optimizer`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Optimum<State, Move, Value> {
    /// The plan, and what is proved.
    pub verdict: Verdict<State, Move, Value>,
    /// No plan has a better value than this, so its distance from the plan's value is the gap. It is
    /// `None` if the search knows no such value, or if there is no plan at all.
    pub bound: Option<Value>,
    /// The work of the search.
    pub stats: Stats,
}

impl<State, Move, Value> Optimum<State, Move, Value> {
    /// The best plan that was found, proved or not.
    pub fn plan(&self) -> Option<&Plan<State, Move, Value>> {
        match &self.verdict {
            Verdict::Optimal(plan) | Verdict::Best(plan, _) => Some(plan),
            Verdict::Infeasible | Verdict::LimitReached(_) => None,
        }
    }
}
