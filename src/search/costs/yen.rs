//! The k cheapest loopless paths (Yen, 1971), with the partition of Lawler (1972).
//!
//! A candidate is the cheapest of a class of paths: those that share its states up to its *spur*,
//! and do not go from there to a banned state. When it is taken, the rest of its class splits into
//! one class for each state from the spur on, at which a path can first leave it. The classes never
//! overlap, so no path is found twice.

use super::precise::{Precise, needs_precise_sums};
use super::search::{Options, Search, Stop, Visit, no_estimate, path_bytes};
use super::{Cost, SearchError};
use crate::engine::budget::Budget;
use crate::engine::memory::probe;
use crate::engine::store::{StateTable, StoreError};
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::Hash;

/// Finds the `k` cheapest paths from `start` to a goal with their costs, cheapest first, by Yen's
/// algorithm. It returns all paths if there are fewer than `k`.
///
/// A path is a list of states that repeats none and ends at the first goal that it meets. Of
/// parallel moves it takes the cheapest. Each path but the last takes up to one search for each of
/// its moves. In an endless space one of those may never end, unless a goal stays in reach.
///
/// ```
/// use searchspace::costs::yen;
///
/// let roads = [vec![(1, 1), (2, 4)], vec![(2, 1), (3, 9)], vec![(3, 1)], vec![]];
/// let paths = yen(&0, |&town: &usize| roads[town].iter().copied(), |&town| town == 3, 2)?;
/// assert_eq!(paths, [(vec![0, 1, 2, 3], 3), (vec![0, 2, 3], 5)]);
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
///
/// # Errors
/// As for [`dijkstra`](crate::dijkstra).
pub fn yen<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    mut successors: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
    k: usize,
) -> Result<Vec<(Vec<S>, C)>, SearchError> {
    if const { !needs_precise_sums::<C>() } {
        return cheapest(start, successors, is_goal, k);
    }
    let paths = cheapest(start, |state| Precise::moves(successors(state)), is_goal, k)?;
    Ok(paths.into_iter().map(|(path, cost)| (path, cost.sum)).collect())
}

fn cheapest<S: Clone + Eq + Hash, C: Cost, I: IntoIterator<Item = (S, C)>>(
    start: &S,
    successors: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
    k: usize,
) -> Result<Vec<(Vec<S>, C)>, SearchError> {
    let mut paths = Vec::new();
    if k == 0 {
        return Ok(paths);
    }
    let mut yen = Yen {
        successors,
        is_goal,
        search: Search::new(StateTable::hashed()),
        root: StateTable::hashed(),
        banned: StateTable::hashed(),
        candidates: BTreeMap::new(),
        made: 0,
        budget: Budget::for_process(),
        wanted: k,
        has_overflowed: false,
    };
    yen.root.intern(start.clone(), C::ZERO, &mut yen.budget)?;
    yen.add_candidate(Vec::new())?;
    while let Some((Priority { cost, .. }, candidate)) = yen.candidates.pop_first() {
        reserve(path_bytes::<S>(candidate.path.len(), start), &mut yen.budget)?;
        let states = candidate.path.iter().map(|(state, _)| state.clone());
        yen.budget.push(&mut paths, (states.collect(), cost)).map_err(StoreError::Limit)?;
        yen.wanted -= 1;
        if yen.wanted == 0 {
            return Ok(paths);
        }
        yen.split(candidate)?;
    }
    if yen.has_overflowed { Err(SearchError::Overflow) } else { Ok(paths) }
}

/// Reserves the memory of a path, whose allocation would abort if it failed.
fn reserve(bytes: usize, budget: &mut Budget<'_>) -> Result<(), StoreError> {
    budget.reserve_heap(bytes)?;
    Ok(probe(bytes)?)
}

struct Candidate<S, C> {
    /// Each state, with the cost up to it.
    path: Vec<(S, C)>,
    spur: usize,
    banned: Vec<S>,
}

impl<S: Clone + Hash, C> Candidate<S, C> {
    fn bytes(len: usize, spur_state: &S) -> usize {
        size_of::<(Priority<C>, Self)>() + path_bytes::<(S, C)>(len, spur_state)
    }

    fn release(&self, budget: &mut Budget<'_>) {
        budget.release(Self::bytes(self.path.len(), &self.path[self.spur].0));
    }
}

/// Orders candidates by cost, and then as they were made.
#[derive(PartialEq)]
struct Priority<C> {
    cost: C,
    number: u64,
}

impl<C: Cost> Ord for Priority<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_cost = self.cost.partial_cmp(&other.cost).unwrap_or(Ordering::Equal);
        by_cost.then(self.number.cmp(&other.number))
    }
}

impl<C: Cost> PartialOrd for Priority<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: Cost> Eq for Priority<C> {}

struct Yen<S, C, Successors, IsGoal> {
    successors: Successors,
    is_goal: IsGoal,
    search: Search<S, C>,
    /// The states up to and including the spur, in order, with the cost up to each.
    root: StateTable<S, C>,
    /// The states that the search in progress may not go to from the spur.
    banned: StateTable<S, ()>,
    /// It holds no more candidates than are wanted.
    candidates: BTreeMap<Priority<C>, Candidate<S, C>>,
    made: u64,
    budget: Budget<'static>,
    wanted: usize,
    has_overflowed: bool,
}

impl<S, C, I, Successors, IsGoal> Yen<S, C, Successors, IsGoal>
where
    S: Clone + Eq + Hash,
    C: Cost,
    I: IntoIterator<Item = (S, C)>,
    Successors: FnMut(&S) -> I,
    IsGoal: FnMut(&S) -> bool,
{
    /// Adds a candidate for each way to leave `taken`.
    fn split(&mut self, mut taken: Candidate<S, C>) -> Result<(), SearchError> {
        taken.release(&mut self.budget);
        self.root.clear(&mut self.budget);
        for (index, pair) in taken.path.windows(2).enumerate() {
            self.root.intern(pair[0].0.clone(), pair[0].1, &mut self.budget)?;
            if index >= taken.spur {
                // The old bans hold at the old spur alone.
                let mut banned = std::mem::take(&mut taken.banned);
                self.budget.push(&mut banned, pair[1].0.clone()).map_err(StoreError::Limit)?;
                self.add_candidate(banned)?;
            }
        }
        Ok(())
    }

    /// Searches on from the end of the root, and not back into it.
    fn add_candidate(&mut self, banned: Vec<S>) -> Result<(), SearchError> {
        let Self { successors, is_goal, search, root, budget, .. } = self;
        let spur = root.len() - 1;
        let (spur_state, &spur_cost) = root.get(spur);
        let last =
            self.candidates.last_key_value().filter(|_| self.candidates.len() == self.wanted);
        let is_too_costly = |g| last.is_some_and(|(priority, _)| g >= priority.cost);
        self.banned.clear(budget);
        for state in &banned {
            self.banned.intern(state.clone(), (), budget)?;
        }
        search.clear(budget);
        search.add_start(spur_state.clone(), spur_cost, budget)?;
        // The spur is the first state to be expanded.
        let (root, mut bans) = (&*root, Some(&self.banned));
        let allowed_moves = |state: &S| {
            let bans = bans.take();
            Ok(successors(state).into_iter().filter(move |(to, _)| {
                root.id(to).is_none() && bans.is_none_or(|bans| bans.id(to).is_none())
            }))
        };
        let visit = |_, state: &S, g| Ok(Visit::stop_if(is_too_costly(g) || is_goal(state)));
        let goal =
            match search.run(allowed_moves, no_estimate, visit, &mut { Options::PLAIN }, budget)? {
                Stop::At(id) if is_too_costly(search.tree.g(id)) => return Ok(()),
                Stop::At(id) => id,
                Stop::Paused | Stop::Exhausted => {
                    self.has_overflowed |= search.check_exhausted::<()>().is_err();
                    return Ok(());
                }
            };

        let (tree, spur) = (&search.tree, spur as usize);
        let len = spur + tree.way_back(Some(goal)).count();
        reserve(Candidate::<S, C>::bytes(len, spur_state), budget)?;
        let mut path = Vec::with_capacity(len);
        path.extend(root.iter().take(spur).map(|(state, &g)| (state.clone(), g)));
        path.extend(tree.way_back(Some(goal)).map(|(state, label)| (state.clone(), label.g)));
        path[spur..].reverse();
        self.made += 1;
        let priority = Priority { cost: tree.g(goal), number: self.made };
        self.candidates.insert(priority, Candidate { path, spur, banned });
        if self.candidates.len() > self.wanted
            && let Some((_, dropped)) = self.candidates.pop_last()
        {
            dropped.release(&mut self.budget);
        }
        Ok(())
    }
}
