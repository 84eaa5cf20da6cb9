//! The common searches as plain functions of a start and closures.

use super::precise::{Precise, needs_precise_sums};
use super::search::{Options, Search, Stop, Visit};
use super::{Cost, SearchError};
use crate::engine::budget::Budget;
use crate::engine::store::StateTable;
use std::hash::Hash;

/// Finds a cheapest path, by Dijkstra's algorithm.
///
/// - `start` is the state to search from.
/// - `successors` lists a state's moves, as `(next state, cost)` pairs. A [`Cost`] is an integer, a
///   float, a `Duration`, a tuple of those, or a type of your own.
/// - `is_goal` says whether a state is a goal.
///
/// Returns the states from `start` to the cheapest goal, both included, and the cost of that path;
/// or `None` if no goal can be reached. For many queries use [`BestFirst`](super::BestFirst),
/// and for limits [`Dijkstra`](crate::Dijkstra).
///
/// Of two equal states it keeps the one that is cheaper to reach. If `Eq` ignores a field on which
/// the moves depend, the path and its cost are real, but a cheaper path may be missed.
///
/// ```
/// let found = searchspace::dijkstra(&1, |&n| [(n + 1, 1.0), (n * 2, 2.5)], |&n| n == 10)?;
/// assert_eq!(found, Some((vec![1, 2, 3, 4, 5, 10], 6.5)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// If it meets a cost that is negative or NaN, if a sum [overflows](SearchError::Overflow), or if
/// it needs more [memory](SearchError::Memory) than the system allows.
pub fn dijkstra<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    cheapest::<true, _, _, _>(start, successors, |_| C::ZERO, is_goal)
}

/// Finds a cheapest path, by A*.
///
/// - `start` is the state to search from.
/// - `successors` lists a state's moves, as `(next state, cost)` pairs. A [`Cost`] is an integer, a
///   float, a `Duration`, a tuple of those, or a type of your own.
/// - `estimate` gives a lower bound on the cost from a state to the nearest goal. It need not be
///   consistent. If it is too high, a path is still found, but perhaps not the cheapest. An
///   infinite estimate marks a dead end, which is never expanded. So does the greatest value of an
///   integer type that has 32 bits or more.
/// - `is_goal` says whether a state is a goal.
///
/// Returns the states from `start` to the cheapest goal, both included, and the cost of that path;
/// or `None` if no goal can be reached. For many queries use [`BestFirst`](super::BestFirst),
/// and for limits [`AStar`](crate::AStar).
///
/// ```
/// let moves = |&n: &i32| [(n + 1, 2), (n - 1, 2), (n + 5, 7)];
/// let found = searchspace::astar(&0, moves, |&n| n.abs_diff(10), |&n| n == 10)?;
/// assert_eq!(found, Some((vec![0, 5, 10], 14)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// If it meets a cost or an estimate that is negative or NaN, if a sum
/// [overflows](SearchError::Overflow), or if it needs more [memory](SearchError::Memory) than the
/// system allows.
///
/// # Panics
/// If the path cannot be played, because its moves depend on a field that `Eq` ignores.
pub fn astar<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    estimate: impl FnMut(&S) -> C,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    cheapest::<false, _, _, _>(start, successors, estimate, is_goal)
}

fn cheapest<const IS_BLIND: bool, S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    mut successors: impl FnMut(&S) -> I,
    mut estimate: impl FnMut(&S) -> C,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    if const { !needs_precise_sums::<C>() } {
        return search::<IS_BLIND, _, _, _>(start, successors, estimate, is_goal);
    }
    let found = search::<IS_BLIND, _, _, _>(
        start,
        |state| Precise::moves(successors(state)),
        |state| Precise::estimate(estimate(state)),
        is_goal,
    )?;
    Ok(found.map(|(path, cost)| (path, cost.sum)))
}

fn search<const IS_BLIND: bool, S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    mut successors: impl FnMut(&S) -> I,
    mut estimate: impl FnMut(&S) -> C,
    mut is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    let (budget, mut search) = (&mut Budget::for_process(), Search::new(StateTable::hashed()));
    search.add_start(start.clone(), C::ZERO, budget)?;
    let stop = search.run(
        #[inline(always)]
        |state| Ok(successors(state)),
        #[inline(always)]
        |state| Ok(estimate(state)),
        #[inline(always)]
        |_, state, _| Ok(Visit::stop_if(is_goal(state))),
        &mut Options { batches: IS_BLIND, ..Options::PLAIN },
        budget,
    )?;
    match stop {
        Stop::At(goal) if IS_BLIND => Ok(Some(search.path(goal, budget)?)),
        Stop::At(goal) => {
            search.replayed_path(goal, &mut |state| Ok(successors(state)), budget).map(Some)
        }
        Stop::Paused | Stop::Exhausted => search.check_exhausted().map(|()| None),
    }
}
