//! The common searches as plain functions of a start and closures.

use super::engine::{NO_NODE, NodeId};
use super::table::Table;
use super::{BestFirst, Cost, SearchError};
use std::hash::Hash;

/// A path with the fewest moves from `start` to a goal, both included, or `None` if there is none.
///
/// It runs until it knows. For limits, statistics or threads, use [`Bfs`](crate::Bfs).
///
/// ```
/// let path = searchspace::bfs(&1, |&n| [n + 1, n * 2], |&n| n == 10);
/// assert_eq!(path, Some(vec![1, 2, 4, 5, 10]));
/// ```
///
/// # Panics
/// If it has to store 2³² states. So do [`dijkstra`] and [`astar`].
#[must_use]
pub fn bfs<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    start: &S,
    mut successors: impl FnMut(&S) -> I,
    mut is_goal: impl FnMut(&S) -> bool,
) -> Option<Vec<S>> {
    if is_goal(start) {
        return Some(vec![start.clone()]);
    }
    // In the order found, the states are their own queue.
    let mut parents: Table<S, NodeId> = Table::hashed();
    parents.insert_if_new(start.clone(), NO_NODE);
    let mut parent = 0;
    while let Some((state, _)) = parents.entries.get(parent as usize) {
        for child in successors(state) {
            if let Some(id) = parents.insert_if_new(child, parent)
                && is_goal(parents.state(id))
            {
                return Some(path_to(&parents, id));
            }
        }
        parent += 1;
    }
    None
}

fn path_to<S: Clone>(parents: &Table<S, NodeId>, goal: NodeId) -> Vec<S> {
    let parent = |&id: &NodeId| Some(*parents.value(id)).filter(|&parent| parent != NO_NODE);
    let ancestry = std::iter::successors(Some(goal), parent);
    let mut path = Vec::with_capacity(ancestry.clone().count());
    path.extend(ancestry.map(|id| parents.state(id).clone()));
    path.reverse();
    path
}

/// A cheapest path from `start` to a goal and its cost, or `None` if there is none, by Dijkstra's
/// algorithm. `successors` lists `(successor, cost)` pairs, of any [`Cost`].
///
/// It runs until it knows. For a budget use [`BestFirst`], and for limits
/// [`Dijkstra`](crate::Dijkstra).
///
/// ```
/// let found = searchspace::dijkstra(&1, |&n| [(n + 1, 1.0), (n * 2, 2.5)], |&n| n == 10)?;
/// assert_eq!(found, Some((vec![1, 2, 3, 4, 5, 10], 6.5)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// If it meets a cost that is negative or NaN, or a sum [overflows](SearchError::Overflow).
pub fn dijkstra<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    astar(start, successors, |_| C::ZERO, is_goal)
}

/// As [`dijkstra`], guided by an `estimate` of the cost from a state to the nearest goal.
///
/// The path is a cheapest one if the estimate is never too high. It need not be consistent.
///
/// ```
/// let moves = |&n: &i32| [(n + 1, 2), (n - 1, 2), (n + 5, 7)];
/// let found = searchspace::astar(&0, moves, |&n| n.abs_diff(10), |&n| n == 10)?;
/// assert_eq!(found, Some((vec![0, 5, 10], 14)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// As for [`dijkstra`], and if an estimate is negative or NaN.
pub fn astar<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    estimate: impl FnMut(&S) -> C,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<(Vec<S>, C)>, SearchError> {
    BestFirst::new([start.clone()]).run(successors, estimate, is_goal)
}
