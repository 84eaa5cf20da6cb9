//! Breadth-first search as a plain function of a start and closures.
//!
//! It uses the store of the searchers, but not their loop: here the closures are `FnMut`, and the
//! iterator of a state's moves may be endless. The flood fill uses the same loop.

use crate::Limit;
use crate::engine::breadth_first::is_direct;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, NO_PARENT, StateId};
use crate::engine::memory::heap;
use crate::engine::store::HashedRegistry;
use crate::search::costs::SearchError;
use crate::space::closures::for_each_state;
use std::hash::Hash;
use std::mem::needs_drop;
use std::ops::Range;

/// The most children of one state that wait in a batch.
const FEW_CHILDREN: usize = 1024;
/// The most children that wait if they own heap, which is not counted until they are stored.
const FEW_OWNERS: usize = 64;

/// Finds a path with the fewest moves, by breadth-first search.
///
/// - `start` is the state to search from.
/// - `successors` lists the states that one move leads to from a state.
/// - `is_goal` says whether a state is a goal.
///
/// Returns the states from `start` to the nearest goal, both included, or `None` if no goal can be
/// reached. `is_goal` sees each state once. A large search may ask for the successors of a few more
/// states than it needs, but of none as far away as the goal. For limits, statistics or threads,
/// use [`Bfs`](crate::Bfs).
///
/// ```
/// let path = searchspace::bfs(&1, |&n| [n + 1, n * 2], |&n| n == 10);
/// assert_eq!(path, Some(vec![1, 2, 4, 5, 10]));
/// ```
///
/// # Panics
/// If it needs more memory than the system allows, as it will in an endless space with no goal.
#[must_use]
pub fn bfs<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
) -> Option<Vec<S>> {
    try_bfs(start, successors, is_goal).unwrap_or_else(|_| panic!("{}", <SearchError>::Memory))
}

fn try_bfs<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    start: &S,
    mut successors: impl FnMut(&S) -> I,
    mut is_goal: impl FnMut(&S) -> bool,
) -> Result<Option<Vec<S>>, Limit> {
    if is_goal(start) {
        return Ok(Some(vec![start.clone()]));
    }
    let budget = &mut Budget::for_process();
    let mut seen = HashedRegistry::empty();
    seen.preallocate(budget)?;
    seen.add(start.clone(), NO_PARENT, budget)?;

    // In the order found, the states are their own queue.
    let mut layer = 0..1;
    let batch = &mut Batch::new();
    while !layer.is_empty() {
        let end = layer.end;
        let goal = expand_layer(&mut seen, layer, &mut successors, &mut is_goal, batch, budget)?;
        if let Some(goal) = goal {
            return path_to(&seen, goal, budget).map(Some);
        }
        layer = end..seen.len();
    }
    Ok(None)
}

/// Adds the children of `layer` to `seen`, and returns the first new one that is a goal.
#[inline(always)]
pub(super) fn expand_layer<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    seen: &mut HashedRegistry<S>,
    mut layer: Range<StateId>,
    successors: &mut impl FnMut(&S) -> I,
    is_goal: &mut impl FnMut(&S) -> bool,
    batch: &mut Batch<S>,
    budget: &mut Budget<'_>,
) -> Result<Option<StateId>, Limit> {
    let (width, end) = (layer.len(), layer.end);
    while is_direct::<S>(seen.len(), width) {
        let Some(parent) = layer.next() else { return Ok(None) };
        for child in successors(&seen.states.nodes[parent]) {
            let (id, is_new) = seen.add(child, parent, budget)?;
            if is_new && admit(&seen.states.nodes[id], is_goal, budget)? {
                return Ok(Some(id));
            }
        }
    }
    let (batch_len, few) = if needs_drop::<S>() {
        (FEW_OWNERS, FEW_OWNERS)
    } else {
        (Batch::<S>::TARGET, FEW_CHILDREN)
    };
    batch.reset(0, usize::MAX);
    for parent in layer {
        let children = successors(&seen.states.nodes[parent]).into_iter();
        if children.size_hint().1.is_some_and(|most| most <= few) {
            for_each_state(children, |child| batch.push_node(child, 0));
        } else {
            // There may be no end of them, so they are stored along the way.
            for child in children {
                batch.push_node(child, 0);
                if (batch.nodes.len() >= batch_len || batch.is_overfull())
                    && let Some(id) = store(batch, parent, seen, is_goal, budget)?
                {
                    return Ok(Some(id));
                }
            }
        }
        batch.assign_parent(parent);
        if (batch.nodes.len() >= batch_len || parent + 1 == end)
            && let Some(id) = store(batch, parent, seen, is_goal, budget)?
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Reserves the heap of a state that has just been stored, and returns whether it is a goal.
#[inline(always)]
fn admit<S: Clone + Hash>(
    state: &S,
    is_goal: &mut impl FnMut(&S) -> bool,
    budget: &mut Budget<'_>,
) -> Result<bool, Limit> {
    budget.reserve_heap(heap::of_state(state))?;
    Ok(is_goal(state))
}

/// Empties `batch`, whose last children are of `parent`, and returns the first new one that is a goal.
#[inline(never)]
fn store<S: Clone + Eq + Hash>(
    batch: &mut Batch<S>,
    parent: StateId,
    seen: &mut HashedRegistry<S>,
    is_goal: &mut impl FnMut(&S) -> bool,
    budget: &mut Budget<'_>,
) -> Result<Option<StateId>, Limit> {
    let first = seen.len();
    batch.assign_parent(parent);
    batch.account_memory(budget)?;
    seen.add_batch(batch, budget)?;
    batch.reset(0, usize::MAX);
    for id in first..seen.len() {
        if admit(&seen.states.nodes[id], is_goal, budget)? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Returns the states from a start to `goal`.
pub(super) fn path_to<S: Clone + Hash>(
    seen: &HashedRegistry<S>,
    goal: StateId,
    budget: &mut Budget<'_>,
) -> Result<Vec<S>, Limit> {
    let (ancestry, mut path) = (seen.states.ancestry(goal), Vec::new());
    budget.grow(&mut path, ancestry.clone().count())?;
    for state in ancestry.map(|id| &seen.states.nodes[id]) {
        budget.reserve_heap(heap::of_state(state))?;
        path.push(state.clone());
    }
    path.reverse();
    Ok(path)
}
