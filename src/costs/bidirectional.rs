//! Dijkstra's algorithm from both ends.
//!
//! The sides take turns. Whenever one lowers the cost of a state that the other has seen, the two
//! ways join into a path. The first such path need not be the cheapest: the search ends only when
//! the least open costs of the two sides add up to as much as the best path.
//!
//! The answer rests on the two closures listing the same moves. That is tested along the path, and
//! on a sample of the states of each side.

use super::cost::{has_radix_key, is_wall, valid};
use super::engine::Relaxed;
use super::search_tree::{SearchTree, no_estimate};
use super::table::{StateTable, Status};
use super::{Cost, SearchError};
use crate::graph::StateId;
use crate::promises::MAX_ONE_WAY_DEPTH;
use crate::runtime::alloc::growth;
use std::hash::Hash;

/// The start's side sees so many states before a "no path" from the goal's side is trusted.
const STATES_BEFORE_NO_PATH: usize = 1024;
/// So many moves of a sampled state are tested.
const SAMPLED_MOVES: usize = 8;

/// Finds a cheapest path to one goal, by Dijkstra's algorithm from both ends.
///
/// It returns what [`dijkstra`](crate::dijkstra) does. On a map it expands about half as many
/// states, and on a space that branches, far fewer.
///
/// `predecessors` lists `(previous, cost)` for each move that leads from `previous` to the state.
/// If every move can be made backwards at the same cost, pass `successors` again.
///
/// ```
/// use searchspace::costs::dijkstra_bidirectional;
///
/// let successors = |&n: &i32| [(n + 1, 2), (n + 5, 7)];
/// let predecessors = |&n: &i32| [(n - 1, 2), (n - 5, 7)];
/// let found = dijkstra_bidirectional(&0, &15, successors, predecessors)?;
/// assert_eq!(found, Some((vec![0, 5, 10, 15], 21)));
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// As for `dijkstra`; and [`SearchError::Predecessors`] if the two closures are seen to disagree.
pub fn dijkstra_bidirectional<S, C, I, J>(
    start: &S,
    goal: &S,
    mut successors: impl FnMut(&S) -> I,
    mut predecessors: impl FnMut(&S) -> J,
) -> Result<Option<(Vec<S>, C)>, SearchError>
where
    S: Clone + Eq + Hash,
    C: Cost,
    I: IntoIterator<Item = (S, C)>,
    J: IntoIterator<Item = (S, C)>,
{
    if start == goal {
        return Ok(Some((vec![start.clone()], C::ZERO)));
    }
    let mut forward = Side::new(start)?;
    let mut backward = Side::new(goal)?;
    let mut meeting = Meeting { best: None, has_overflowed: false };
    while let (Some(ahead), Some(behind)) = (forward.next, backward.next) {
        if meeting.is_unbeatable(forward.tree.g(ahead), backward.tree.g(behind)) {
            break;
        }
        // The smaller side goes, which pays where one end has few moves.
        if forward.tree.table.entries.len() <= backward.tree.table.entries.len() {
            forward.expand(ahead, &mut successors, &backward, &mut meeting)?;
        } else {
            backward.expand(behind, &mut predecessors, &forward, &mut meeting)?;
        }
    }
    let is_two_way = meeting.best.is_none()
        && predecessors(start)
            .into_iter()
            .any(|(from, _)| from != *start && forward.tree.table.id(&from).is_some());
    while let (Some(ahead), None) = (forward.next, &meeting.best)
        && forward.tree.table.entries.len() < STATES_BEFORE_NO_PATH
        && (is_two_way || forward.tree.ancestry(ahead).nth(MAX_ONE_WAY_DEPTH).is_none())
    {
        forward.expand(ahead, &mut successors, &backward, &mut meeting)?;
    }
    // Only numbers can be set aside as too costly: see `extended`.
    if meeting.has_overflowed && (meeting.best.is_none() || !has_radix_key::<C>()) {
        return Err(SearchError::Overflow);
    }
    if meeting.best.is_none() && forward.next.is_none() {
        let proof = forward.tree.check_exhausted();
        if proof.is_ok() || backward.next.is_some() {
            return proof.map(|()| None);
        }
    }
    let middle = meeting.best.as_ref().map(|(middle, _)| middle);
    let (successors, predecessors) = (&mut successors, &mut predecessors);
    if !(forward.is_mirrored(middle, successors, predecessors)
        && backward.is_mirrored(middle, predecessors, successors))
    {
        return Err(SearchError::Predecessors);
    }
    match middle {
        Some(middle) => join(&forward.tree, &backward.tree, middle).map(Some),
        None => backward.tree.check_exhausted().map(|()| None),
    }
}

struct Side<S, C> {
    tree: SearchTree<S, C>,
    /// Its cheapest open state.
    next: Option<StateId>,
}

impl<S: Clone + Eq + Hash, C: Cost> Side<S, C> {
    fn new(end: &S) -> Result<Self, SearchError> {
        let mut tree = SearchTree::new(StateTable::hashed());
        tree.add_start(end.clone(), C::ZERO, &mut no_estimate)?;
        Ok(Self { next: tree.pop(), tree })
    }

    fn expand<I: IntoIterator<Item = (S, C)>>(
        &mut self,
        id: StateId,
        moves: &mut impl FnMut(&S) -> I,
        other: &Self,
        meeting: &mut Meeting<S, C>,
    ) -> Result<(), SearchError> {
        self.tree.close(id);
        let moves = moves(self.tree.table.state(id));
        self.tree.expand(id, moves, &mut no_estimate, |tree, Relaxed { id, is_better }, g| {
            let state = tree.table.state(id);
            if is_better && let Some(there) = other.tree.table.id(state) {
                meeting.offer(state, g.checked_add(other.tree.g(there)));
            }
        })?;
        self.next = self.tree.pop();
        Ok(())
    }

    /// Returns whether `opposite` lists this side's moves on the way to `middle`, and a sample.
    fn is_mirrored<I: IntoIterator<Item = (S, C)>, J: IntoIterator<Item = (S, C)>>(
        &self,
        middle: Option<&S>,
        moves: &mut dyn FnMut(&S) -> I,
        opposite: &mut dyn FnMut(&S) -> J,
    ) -> bool {
        let (tree, table) = (&self.tree, &self.tree.table);
        let at_most = |left: C, right: C| left.below_rounding() <= right;
        let on_path = middle.and_then(|middle| table.id(middle)).into_iter();
        let is_path_mirrored = on_path.flat_map(|id| tree.ancestry(id)).all(|id| {
            let Some(parent) = tree.parent(id) else { return true };
            let step = table.value(id).step;
            opposite(table.state(id)).into_iter().any(|(from, cost)| {
                from == *table.state(parent) && at_most(cost, step) && at_most(step, cost)
            })
        });
        // The sample is a shrinking share of the work.
        let len = table.entries.len();
        let size = len.isqrt() / 4 + if middle.is_some() { 4 } else { 32 };
        let sample = table.entries.iter().step_by(len.div_ceil(size));
        is_path_mirrored
            && sample.filter(|(_, info)| info.status != Status::Open).all(|(state, _)| {
                let is_move = |(to, step): &(S, C)| {
                    to != state && valid::<C, ()>(*step).is_ok() && !is_wall(*step)
                };
                moves(state).into_iter().filter(is_move).take(SAMPLED_MOVES).all(|(to, step)| {
                    opposite(&to)
                        .into_iter()
                        .any(|(from, cost)| from == *state && at_most(cost, step))
                })
            })
    }
}

struct Meeting<S, C> {
    /// Where the cheapest path so far joins, and its cost.
    best: Option<(S, C)>,
    has_overflowed: bool,
}

impl<S: Clone, C: Cost> Meeting<S, C> {
    fn offer(&mut self, state: &S, cost: Option<C>) {
        match cost {
            Some(cost) if self.best.as_ref().is_some_and(|&(_, best)| best <= cost) => {}
            Some(cost) => self.best = Some((state.clone(), cost)),
            None => self.has_overflowed = true,
        }
    }

    fn is_unbeatable(&self, ahead: C, behind: C) -> bool {
        let Some((_, best)) = self.best else { return false };
        ahead.checked_add(behind).map_or(has_radix_key::<C>(), |least| least >= best)
    }
}

/// Returns the path through `middle`. Its cost is added up from the start, so that floats round as
/// they do in the other searches.
fn join<S: Clone + Eq + Hash, C: Cost>(
    forward: &SearchTree<S, C>,
    backward: &SearchTree<S, C>,
    middle: &S,
) -> Result<(Vec<S>, C), SearchError> {
    let id_in = |tree: &SearchTree<S, C>| tree.table.id(middle).expect("both sides have seen it");
    let (mut path, mut cost) = forward.path(id_in(forward))?;
    let mut id = id_in(backward);
    while let Some(next) = backward.parent(id) {
        cost = cost.checked_add(backward.table.value(id).step).ok_or(SearchError::Overflow)?;
        growth::push(&mut path, backward.table.state(next).clone())?;
        id = next;
    }
    Ok((path, cost))
}
