//! Starts a method: on packed or plain states, and turns its result into a report.

mod checks;
mod run;

pub(super) use run::{Answer, Closest, Incompleteness, Run, SearchResult};

use crate::engine::budget::{Budget, HasBudget};
use crate::engine::graph::{Graph, Packed};
use crate::engine::interface::packed::PackedMoves;
use crate::engine::workers::Workers;
use crate::space::packed;
use crate::space::promises::{ASYMMETRIC_GOAL_TEST, BROKEN_SYMMETRY};
use crate::space::symmetry::make_playable;
use crate::space::{Unpacked, if_present};
use crate::{Limit, Outcome, Path, Problem, Report, SearchSpace};

impl<'a, S: SearchSpace> Problem<'a, S> {
    /// The packed form of the space, if it has one that covers the starts, the goals and `more`.
    #[inline]
    pub(super) fn packed<'s>(
        &'s self,
        more: &'s [S::State],
    ) -> Option<Packed<'a, impl PackedMoves, S::State, S::Move>> {
        if_present(self.space.packed_moves(), |_| {
            packed(self.space, self.starts.iter().chain(self.goals().unwrap_or(&[])).chain(more))
        })
    }

    /// Turns a path through classes of symmetric states into one from a real start.
    ///
    /// # Errors
    /// [`Limit::Cancelled`], if the space has stopped emitting a move because of that.
    pub(super) fn make_playable(&self, path: &mut Path<S::State, S::Move>) -> Result<(), Limit> {
        let is_broken = if_present(self.space.canonical_form(), |_| {
            let goals = self.given_goals();
            let is_wanted = |end: &_| goals.is_empty() || goals.contains(end);
            (!make_playable(self.space, path, self.starts(), &is_wanted)).then_some(())
        });
        is_broken
            .map_or(Ok(()), |()| Err(Budget::new(&self.options).broken_promise(BROKEN_SYMMETRY)))
    }

    /// Tests the real end of a solution, of which the goal test has seen only the canonical form.
    pub(super) fn check_end(&self, end: &S::State) -> Result<(), Limit> {
        let is_asymmetric = if_present(self.space.canonical_form(), |form| {
            (form(end) != *end && !self.is_goal(end)).then_some(())
        });
        is_asymmetric.map_or(Ok(()), |()| {
            Err(Budget::new(&self.options).broken_promise(ASYMMETRIC_GOAL_TEST))
        })
    }

    /// Makes the paths of a finished search playable.
    #[inline]
    pub(super) fn finish(
        &self,
        mut report: Report<S::State, S::Move>,
    ) -> Report<S::State, S::Move> {
        if_present(self.space.canonical_form(), |_| {
            let found =
                if let Outcome::Found(path) = &mut report.outcome { Some(path) } else { None };
            let played = self.make_playable(found.or(report.closest.as_mut())?);
            let limit = played.err().or_else(|| self.check_end(report.path()?.end()).err())?;
            (report.outcome, report.closest) = (Outcome::LimitReached(limit), None);
            Some(())
        });
        report
    }
}

/// Runs `method` on the packed form of `problem` if it has one, and else on its states as they are.
///
/// This is a macro because `method` is a closure that has to be compiled for two types of graph.
/// The long form names more states that the packed form must cover, and the driver for the other.
macro_rules! run_search {
    ($problem:expr, $method:expr) => {
        run_search!($problem, &[], $crate::search::driver::run_unpacked, $method)
    };
    ($problem:expr, $more_states:expr, $run_unpacked:path, $method:expr) => {
        match $problem.packed($more_states) {
            Some(graph) => $crate::search::driver::run_packed(&graph, $problem, $method),
            None => $run_unpacked($problem, $method),
        }
    };
}
pub(super) use run_search;

/// Runs `method` on the packed form of the problem. For a user's space this compiles to nothing.
pub(super) fn run_packed<'g, S: SearchSpace, M: PackedMoves>(
    graph: &Packed<'g, M, S::State, S::Move>,
    problem: &Problem<'_, S>,
    method: impl FnOnce(
        &mut Run<'_, Packed<'g, M, S::State, S::Move>>,
    ) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    graph.enter(|graph| run_on(graph, problem, method))
}

/// Runs `method` on the problem's states as they are.
pub(crate) fn run_unpacked<'a, S: SearchSpace>(
    problem: &Problem<'a, S>,
    method: impl FnOnce(&mut Run<'_, Unpacked<&'a S>>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    problem.finish(run_on(&Unpacked(problem.space), problem, method))
}

/// Runs a `method` for a built-in puzzle, even if a start is a goal or the goals are ruled out.
#[cfg(feature = "puzzles")]
pub(crate) fn run_in_full<S: SearchSpace>(
    problem: &Problem<'_, S>,
    method: impl FnOnce(&mut Budget<'_>) -> Result<Outcome<S::State, S::Move>, Limit>,
) -> Report<S::State, S::Move> {
    let graph = Unpacked(problem.space);
    let mut run = Run::new(&graph, problem, &problem.starts, problem.goals());
    let result = method(&mut run.budget);
    run.into_report(result)
}

/// Runs a `method` that shares its work among `workers`, and again on the calling thread alone if
/// they run out of memory.
pub(super) fn with_fallback<'r, S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
    run: &mut Run<'r, G>,
    problem: &Problem<'_, S>,
    workers: &Workers,
    method: impl Fn(&mut Run<'r, G>) -> SearchResult<G>,
) -> SearchResult<G> {
    run.retry_on_fewer_threads(|run| {
        let result = method(run);
        if !workers.falls_back(&result) {
            return Some(result);
        }
        run.recorder.restart(&problem.starts);
        run.closest = None;
        None
    })
}

fn run_on<S: SearchSpace, G: Graph<State = S::State, Move = S::Move>>(
    graph: &G,
    problem: &Problem<'_, S>,
    method: impl FnOnce(&mut Run<'_, G>) -> SearchResult<G>,
) -> Report<S::State, S::Move> {
    let starts = graph.nodes(&problem.starts);
    let goals = problem.goals().map(|goals| graph.nodes(goals));
    let mut run = Run::new(graph, problem, &starts, goals.as_deref());
    let result = run.trivial_outcome(problem).transpose().unwrap_or_else(|| method(&mut run));
    run.into_report(result)
}
