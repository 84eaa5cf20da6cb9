//! A plain breadth-first walk. It shares no code with the searchers, so it can check them.

use crate::SearchSpace;
use crate::engine::hasher::StateHasher;
use crate::space::symmetry::into_canonical;
use std::collections::{HashSet, VecDeque};

/// Iterates over the states that `starts` reach, each once and with its depth, nearest first. On a
/// space with a [canonical form](SearchSpace::canonical_form) it yields one state of each class.
///
/// A state is expanded only when all those found have been yielded, so the space may be infinite.
/// No limits apply: the caller decides when to stop.
///
/// ```
/// use searchspace::{from_fn, reachable};
///
/// let space = from_fn(|&n: &u64| [n * 2, n * 3]);
/// let nearest: Vec<_> = reachable(&space, [1]).take(6).collect();
/// assert_eq!(nearest, [(1, 0), (2, 1), (3, 1), (4, 2), (6, 2), (9, 2)]);
/// ```
pub fn reachable<'a, S: SearchSpace, I: IntoIterator<Item = S::State>>(
    space: &'a S,
    starts: I,
) -> impl Iterator<Item = (S::State, usize)> + use<'a, S, I> {
    let mut seen = HashSet::with_hasher(StateHasher::default());
    let mut queue: VecDeque<_> = starts
        .into_iter()
        .map(|start| into_canonical(space, start))
        .filter(|start| seen.insert(start.clone()))
        .map(|start| (start, 0))
        .collect();
    // How many at the head of the queue have been yielded, and only wait to be expanded.
    let mut yielded = 0;
    std::iter::from_fn(move || {
        while yielded == queue.len() {
            let (state, depth) = queue.pop_front()?;
            yielded -= 1;
            space.successors(&state, |_, next| {
                let next = into_canonical(space, next);
                if !seen.contains(&next) {
                    seen.insert(next.clone());
                    queue.push_back((next, depth + 1));
                }
            });
        }
        yielded += 1;
        Some(queue[yielded - 1].clone())
    })
}
