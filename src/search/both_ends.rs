//! What the methods that walk back from the goals do on a user's space, whose predecessors may be wrong.

use super::bfs::breadth_first;
use crate::engine::breadth_first::Sequential;
use crate::search::driver::{Run, claim, run_unpacked};
use crate::space::promises::{Claim, check_predecessors, check_ranking};
use crate::space::{Reversed, Unpacked};
use crate::{Limit, Outcome, Predecessors, Problem, Report, Setback};

/// As `run_unpacked`, for a method that also walks back from the goals.
pub(super) fn run_from_both_ends<'a, S: Predecessors>(
    problem: &Problem<'a, S>,
    method: impl FnOnce(&mut Run<'_, Unpacked<&'a S>>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    run_unpacked(problem, |run| {
        let start = run.budget.checkpoint();
        let outcome = method(run)?;
        let Some(goals) = run.goals else { return Ok(outcome) };
        if matches!(outcome, Outcome::GaveUp(Setback::GoalNeverEmitted)) {
            check_predecessors(problem.space, run.starts, Claim::Exhausted, &run.budget);
            if goals.len() > 1 {
                // Another goal may be in reach, and a search that only goes forward is not misled.
                run.start_over(start, &problem.starts);
                return breadth_first(run, &Sequential::new());
            }
        }
        if let Some(claim) = claim(&outcome) {
            check_predecessors(problem.space, run.starts, claim, &run.budget);
            if matches!(claim, Claim::Exhausted) && run.budget.has_trusted_ranks() {
                check_ranking(Reversed(problem.space), goals, claim, &run.budget);
            }
        }
        Ok(outcome)
    })
}
