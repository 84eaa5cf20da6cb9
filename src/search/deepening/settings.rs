//! What all threads of one iterative deepening share, and none changes.

use crate::{Limits, Problem, SearchSpace};

/// The quantity that a search minimises, and which paths it wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objective {
    /// One path with the fewest moves.
    Moves,
    /// One path with the least cost.
    Cost,
    /// Every path that repeats no state.
    EveryPath,
}

pub(super) struct Settings<'a, S: SearchSpace, H> {
    pub(super) space: &'a S,
    pub(super) heuristic: &'a H,
    pub(super) starts: &'a [S::State],
    pub(super) objective: Objective,
    pub(super) max_depth: usize,
    pub(super) max_g: u64,
    pub(super) max_bytes: u64,
}

impl<'a, S: SearchSpace, H> Settings<'a, S, H> {
    pub(super) fn new(problem: &'a Problem<'_, S>, heuristic: &'a H, objective: Objective) -> Self {
        let Limits { depth: max_depth, cost, .. } = problem.options.limits;
        let g_is_cost = objective != Objective::Moves || problem.space.has_unit_costs();
        let max_g = if g_is_cost { cost } else { u64::MAX };
        Self {
            space: problem.space,
            heuristic,
            starts: problem.starts(),
            objective,
            max_depth,
            max_g,
            max_bytes: problem.options.limits.max_bytes(),
        }
    }
}

impl<S: SearchSpace, H> Clone for Settings<'_, S, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: SearchSpace, H> Copy for Settings<'_, S, H> {}
