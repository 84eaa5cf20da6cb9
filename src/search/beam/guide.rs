//! The heuristic, as a beam uses it.

use crate::engine::graph::{Batch, Graph};
use crate::search::estimator::NodeEstimator;
use crate::space::heuristic::Heuristic;
use crate::{Problem, SearchSpace};

/// With fewer moves than this, most children are kept, and estimating them beforehand does not pay.
const MIN_SCREENED_MOVES: usize = 8;

/// What a beam asks of its heuristic, about the nodes of the graph `G`.
pub(super) trait Guide<G: Graph> {
    fn estimate_all(&self, graph: &G, nodes: &[G::Node], estimates: &mut [u64]);

    /// Returns whether an estimate costs less than a look-up in a hash table.
    fn is_cheap(&self, graph: &G) -> bool;

    /// Returns whether it can *screen* moves: estimate a child without making it.
    fn screens(&self) -> bool;

    /// Expands `parent`, but makes only the children that may be goals, or whose estimates may be
    /// below `cutoff`. It must be able to screen.
    fn expand_below(&self, graph: &G, parent: &G::Node, cutoff: u64, batch: &mut Batch<G::Node>);
}

pub(super) struct HeuristicGuide<'a, S, H> {
    heuristic: &'a H,
    estimator: NodeEstimator<'a, S, H>,
    /// The highest estimate of a goal, if moves are screened.
    goal_estimate: Option<u64>,
}

impl<'a, S: SearchSpace, H: Heuristic<S>> HeuristicGuide<'a, S, H> {
    pub(super) fn new(heuristic: &'a H, problem: &Problem<'_, S>) -> Self {
        let goal_estimate =
            if const { is_puzzle::<S>() } { Self::goal_estimate(heuristic, problem) } else { None };
        Self { heuristic, estimator: NodeEstimator::new(heuristic, problem), goal_estimate }
    }

    /// Returns the highest estimate of a goal, if screening is possible and pays. It is only tried on
    /// built-in puzzles, whose equal states are alike, so that a child's estimate can rule it out as
    /// a goal. Packed rows are quicker to make than to screen.
    fn goal_estimate(heuristic: &H, problem: &Problem<'_, S>) -> Option<u64> {
        let goals = problem.goals().filter(|_| problem.space.packed_moves().is_none())?;
        let start = problem.starts().get(..1)?;
        let highest = |states: &[S::State]| {
            let mut estimates = vec![0; states.len()];
            heuristic.estimate_all(states, &mut estimates);
            estimates.into_iter().max()
        };
        let (own, mut screened) = (highest(start)?, 0);
        problem.space.successors(&start[0], |step, _| {
            screened += usize::from(heuristic.estimate_after(&start[0], own, &step).is_some());
        });
        if screened >= MIN_SCREENED_MOVES && goals.len() <= super::expansion::CHUNK_LEN {
            highest(goals)
        } else {
            None
        }
    }
}

#[allow(clippy::extra_unused_type_parameters, reason = "the light build has no puzzles")]
const fn is_puzzle<S: SearchSpace>() -> bool {
    #[cfg(feature = "puzzles")]
    return S::IS_PUZZLE;
    #[cfg(not(feature = "puzzles"))]
    false
}

impl<S, H, G> Guide<G> for HeuristicGuide<'_, S, H>
where
    S: SearchSpace,
    H: Heuristic<S>,
    G: Graph<State = S::State, Move = S::Move>,
{
    fn estimate_all(&self, graph: &G, nodes: &[G::Node], estimates: &mut [u64]) {
        self.estimator.estimate_all(graph, nodes, estimates);
    }

    fn is_cheap(&self, graph: &G) -> bool {
        self.estimator.reads_words(graph)
    }

    #[inline(always)]
    fn screens(&self) -> bool {
        is_puzzle::<S>() && self.goal_estimate.is_some()
    }

    fn expand_below(&self, graph: &G, parent: &G::Node, cutoff: u64, batch: &mut Batch<G::Node>) {
        if const { is_puzzle::<S>() && !G::CAN_EXPAND_AHEAD } {
            let highest = cutoff.saturating_sub(1).max(self.goal_estimate.unwrap_or(u64::MAX));
            graph.with_state(parent, |state| {
                let mut after =
                    self.heuristic.child_estimator(state, self.heuristic.estimate(state));
                graph.expand_where(
                    parent,
                    |step| after(step).is_none_or(|it| it <= highest),
                    batch,
                );
            });
        }
    }
}
