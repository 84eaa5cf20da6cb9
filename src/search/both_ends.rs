//! The driver for the methods that walk back from the goals of a user's space.

use super::bfs::breadth_first;
use crate::engine::breadth_first::Sequential;
use crate::engine::graph::{Graph, Reversible};
use crate::search::driver::{Run, run_unpacked};
use crate::space::Unpacked;
use crate::{Limit, Outcome, Predecessors, Problem, Report, SearchSpace, Setback};

/// Runs a `method` that also walks back from the goals, and tests the predecessors along its path.
pub(super) fn run_from_both_ends<'a, S: Predecessors>(
    problem: &Problem<'a, S>,
    method: impl FnOnce(&mut Run<'_, Unpacked<&'a S>>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    run_with_reversed(problem, &Unpacked(problem.space).reversed(), method)
}

/// Runs such a `method` on a space whose predecessors are the moves of `reversed`.
pub(super) fn run_with_reversed<'a, S: SearchSpace>(
    problem: &Problem<'a, S>,
    reversed: &impl Graph<Node = S::State>,
    method: impl FnOnce(&mut Run<'_, Unpacked<&'a S>>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    run_unpacked(problem, |run| {
        let start = run.budget.checkpoint();
        let outcome = method(run)?;
        match (&outcome, run.goals) {
            (Outcome::GaveUp(Setback::GoalNeverEmitted), Some([_, _, ..])) => {
                // Another goal may be in reach, and a search that only goes forward is not misled.
                run.start_over(start, &problem.starts);
                return breadth_first(run, &Sequential::new());
            }
            (Outcome::Found(path), Some(_)) if path.has_fewest_moves() => {
                // Nothing needs to lead back to a start, which may be a wall.
                let moves = path.states().windows(2).skip(1);
                run.check_predecessors(reversed, moves.map(|ends| [&ends[0], &ends[1]]))?;
            }
            _ => {}
        }
        Ok(outcome)
    })
}
